/* Follows the cloth, and turns each frame's findings into a roll's records: its travel, one record
 * for each physical defect, the stretches not inspected, and alarms. docs/rolls.md has their form.
 */
#pragma once

#include "../detect/segmenter.h"

G_BEGIN_DECLS

#define FAB_ROLL_VERSION 1
/* In place of a number of frames that were lost. */
#define FAB_FRAMES_UNKNOWN (-1)
#define FAB_FRAMES_SUSPECTED (-2) /* there may have been none */
#define FAB_MAX_ROLL_NAME 256     /* characters; the rest is cut off */

/* The way that the cloth moves in the picture. */
typedef enum {
    FAB_DIRECTION_AUTO,
    FAB_DIRECTION_UP,
    FAB_DIRECTION_DOWN,
    FAB_DIRECTION_LEFT,
    FAB_DIRECTION_RIGHT,
} FabDirection;

/* Where there is no scale, lengths in millimetres are taken as pixels. */
typedef struct {
    gboolean line_scan;
    FabDirection direction;
    double mm_per_pixel;  /* 0: no scale */
    double mm_per_row;    /* line scan only; 0: as mm_per_pixel */
    double camera_offset; /* mm from the web's left edge to the frame's */
    double camera_lead;   /* mm by which this camera is upstream of the others */
    /* A hole is at least this bright against the cloth, or as dark as a table under it. If this is
     * under 1, a hole is at most so bright; if 0, nothing is one. */
    double hole_brightness;
    double alarm_score;     /* 0: only size makes a defect severe */
    double alarm_length;    /* mm at which a defect is running; 0: no such alarm */
    int alarm_repeats;      /* evenly spaced defects in one lane; under 3: no such alarm */
    double width_tolerance; /* per cent by which cloth may be narrower than the article */
    double least_width;     /* mm, in place of that; 0: not set */
    double shade_tolerance; /* delta E; 0: shade is measured and not judged */
    gboolean free_seams;    /* a seam costs no points */
} FabTrackerSettings;

#define FAB_TRACKER_DEFAULTS                                                                       \
    ((FabTrackerSettings){.hole_brightness = 1.5,                                                  \
                          .alarm_length = 1000,                                                    \
                          .alarm_repeats = 4,                                                      \
                          .width_tolerance = 2,                                                    \
                          .shade_tolerance = 3})

typedef struct {
    const FabImage *image;
    const FabFindings *findings;
    gint64 missed;  /* frames lost since the last one, or FAB_FRAMES_UNKNOWN or SUSPECTED */
    double encoder; /* the cloth's position in mm, or NAN */
    double time;    /* when a live camera took the frame, in seconds since 1970; or NAN */
    int late;       /* periods that its timestamp skipped: a hint at how far the cloth has gone */
} FabTrackerFrame;

typedef enum {
    FAB_RECORD_PLAIN,
    FAB_RECORD_DEFECT, /* the final record of a defect */
    FAB_RECORD_ALARM,
} FabRecordKind;

/* `json` is one object, and lasts until the function returns. */
typedef void (*FabRecordFunc)(FabRecordKind kind, const char *json, gpointer data);

/* Follows one roll, whose name may be NULL. Its memory is bounded. One caller at a time. */
typedef struct FabTracker FabTracker;
FAB_API FabTracker *fab_tracker_new(const char *roll, FabRecordFunc record, gpointer data);
FAB_API void fab_tracker_free(FabTracker *tracker);

/* The records given so far always make a true report, should there be no more. */
FAB_API void fab_tracker_add(FabTracker *tracker, const FabTrackerFrame *frame,
                             const FabTrackerSettings *settings);

/* Gives the last records. `missed` frames were lost after the last one added. */
FAB_API void fab_tracker_end(FabTracker *tracker, gint64 missed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabTracker, fab_tracker_free)

G_END_DECLS
