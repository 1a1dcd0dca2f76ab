/* Where each frame lies on the cloth, and which stretches no frame has inspected.
 *
 * Cloth coordinates are the first frame's pixels, carried on past its edges. Which of their axes
 * runs along the roll is known only once the cloth has moved. */
#pragma once

#include "engine/travel/odometer.h"
#include "grade.h"
#include "prints.h"
#include "tracker.h"

typedef struct {
    double low[2], high[2]; /* x, then y */
} FabRect;

typedef struct {
    double from, to; /* pixels along the roll */
    const char *reason;
    gboolean exact; /* FALSE: its length is an estimate, or not known at all */
} FabStretch;

typedef struct {
    FabTrackerSettings settings;
    int size[2];
    double origin[2]; /* of the last frame that was placed */
    int along;        /* the axis */
    int sense;        /* 1 if the roll runs the axis's way, else -1 */
    gboolean settled; /* those two will not change */

    FabRect first;     /* the cloth in the first frame */
    FabRect view;      /* the cloth in the last frame that was placed */
    FabRect accounted; /* all that is either inspected or given as a gap */
    FabRect mean_box;  /* the cloth's place in the frame, averaged over the roll */
    FabStretch gap;    /* what the last call found to be missing; no reason if nothing */
    /* The last call's better estimate of the gap before, if it has a reason; and how far along
     * the axis that moved the frame which followed the gap. */
    FabStretch revised;
    double slip;
    /* Why the last frame was skipped, and how many in a row have been. */
    const char *fault;
    gint64 faults;

    /*< private >*/
    FabOdometer *odometer;
    FabFramePrints prints;
    double unrecorded; /* travel that the pictures show since the encoder last moved */
    gboolean placed, guessed;
    double weight;      /* of mean_box */
    double measured[2]; /* net travel by the pictures */
    double reach[2];    /* the origin when it was farthest along */
    double encoder, encoder_travel;
    gint64 skipped;     /* frames since the last that was placed */
    gboolean broken;    /* and an unknown number more */
    const char *reason; /* for the first frame that fell short since then */
    double lost_since;  /* the end of the last step's gap if it was not measured, else NAN */
    double carried, carried_frames; /* the last step, if it was estimated from the speed before */
} FabCourse;

void fab_course_init(FabCourse *course, int width, int height, const FabTrackerSettings *settings);
void fab_course_clear(FabCourse *course);

#define FAB_ENCODER_STUCK "encoder-stuck"

typedef enum {
    FAB_COURSE_PLACED,
    FAB_COURSE_SKIPPED, /* the frame was not judged */
    FAB_COURSE_TURNED,  /* the direction assumed so far was wrong: start a new course */
} FabCourseResult;

FabCourseResult fab_course_advance(FabCourse *course, const FabTrackerFrame *frame);

/* Gives the frames after the last good one as a gap. */
void fab_course_end(FabCourse *course, gint64 missed);

/* A box of the last frame that was placed, in cloth coordinates. */
FabRect fab_course_place(const FabCourse *course, FabBox box);

/* The edge of `rect` that is farthest along the roll. */
double *fab_course_front(const FabCourse *course, FabRect *rect);

/* In pixels: y from the first row of cloth, and x from the edge of a frame at `origin`. */
FabPatch fab_course_patch(const FabCourse *course, FabRect rect, const double origin[2]);

/* The cloth's travel for each pixel along the axis: over 1 if it crosses the picture aslant. */
double fab_course_stretch(const FabCourse *course);

/* In millimetres; unchanged where there is no scale. */
FabPatch fab_course_scale(const FabCourse *course, FabPatch pixels);

FabRect fab_rect_union(FabRect a, FabRect b);
