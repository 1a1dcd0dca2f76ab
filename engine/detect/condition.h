/* What a frame shows besides defects: where it cannot vouch for the cloth, and the cloth's width
 * and shade. */
#pragma once

#include "../base/image.h"

G_BEGIN_DECLS

typedef enum {
    FAB_DOUBT_LOST_ROWS, /* they arrived as zeros */
    FAB_DOUBT_DARK,
    FAB_DOUBT_GLARE,
    FAB_DOUBT_BLUR,
    FAB_DOUBT_FOG,
    FAB_DOUBT_ARTICLE,
    FAB_DOUBT_SIDE_SHADE, /* a third of the frame is far darker than the recipe has it */
} FabDoubtCause;

/* A short fixed name, such as "lost-rows". */
FAB_API const char *fab_doubt_name(FabDoubtCause cause);

/* A place that was not seen well enough to show a defect. A frame that has one is never clean: if
 * it has no other defect, the place is one, whatever the settings. */
typedef struct {
    FabBox box;
    FabDoubtCause cause;
} FabDoubt;

#define FAB_DOUBTED 2.0F /* its score then */
#define FAB_MAX_DOUBTS 8 /* past this many, the last takes in the rest */

typedef struct {
    float level;   /* in the camera's grey levels */
    float tint[2]; /* Cb and Cr as shares of that; on patterned cloth, less the pattern's */
} FabTone;

/* Sides go left, right, top, bottom. 0 stands for what was not in view. */
typedef struct {
    float edges[4];       /* the column or row at which the cloth ends */
    float backgrounds[4]; /* the grey level beyond it */
    FabTone thirds[2][3]; /* from left to right, and from top to bottom */
} FabGauge;

/* Bands of light and dark over a frame's rows, which were divided out as a lamp's flicker. */
typedef struct {
    float period;      /* rows, or 0 if there were none */
    float depth;       /* as a share of the level, each way */
    float phase;       /* radians, at the middle row */
    gboolean on_table; /* the background has them too */
} FabWave;

typedef struct {
    int doubt_count;
    FabDoubt doubts[FAB_MAX_DOUBTS];
    FabGauge gauge;
    FabGauge known;       /* the recipe's; all 0 if there is none for this view */
    float level_slack;    /* by which the level's logarithm varies on sound cloth */
    float span_slacks[2]; /* and the share by which its width does, by x and by y */
    int article;          /* with no recipe, how often the stream has started anew on other cloth */
    FabWave flicker;
} FabCondition;

G_END_DECLS
