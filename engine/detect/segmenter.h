/* Stage 3: decides whether there are defects, and outlines them by the iterative optimal
 * threshold. */
#pragma once

#include "condition.h"
#include "decomposer.h"
#include "verdict.h"

G_BEGIN_DECLS

/* Past this many in a frame, the weakest are joined into one. */
#define FAB_MAX_DEFECTS 256

typedef enum {
    FAB_THRESHOLD_ABSOLUTE,  /* a defect must score over 1 */
    FAB_THRESHOLD_STRETCHED, /* the paper's eq. 16, which marks part of every frame */
} FabThreshold;

typedef struct {
    FabThreshold threshold;
    double sensitivity; /* multiplies every score */
    int min_size;       /* pixels; a defect whose box is smaller both ways is left out */
} FabSegmenterSettings;

#define FAB_SEGMENTER_DEFAULTS ((FabSegmenterSettings){.sensitivity = 1})

typedef struct {
    FabBox box;
    int area; /* pixels of the mask */
    float score;
    float brightness; /* mean level of its middle, over that of the cloth around it */
    guint8 *mask;     /* the box's pixels row by row, 0 or 255 */
} FabDefect;

/* One frame's result, in the frame's pixels. It never changes and may be shared by threads. */
typedef struct {
    int width, height;
    FabVerdict verdict;
    FabNotice notices;
    FabBox cloth;      /* the box around what was inspected */
    float score;       /* the frame's highest */
    float sensitivity; /* multiply fab_saliency_read()'s scores by this to match */
    int defect_count;
    FabDefect *defects; /* highest score first */
    FabCondition condition;
} FabFindings;

FAB_API FabFindings *fab_findings_ref(FabFindings *findings);
FAB_API void fab_findings_unref(FabFindings *findings);

/* Holds working memory, and nothing of past frames. One caller at a time. */
typedef struct FabSegmenter FabSegmenter;
FAB_API FabSegmenter *fab_segmenter_new(void);
FAB_API void fab_segmenter_free(FabSegmenter *segmenter);

/* `image` is the frame that the saliency was made from. */
FAB_API FabFindings *fab_segmenter_run(FabSegmenter *segmenter, const FabSaliency *saliency,
                                       const FabImage *image, const FabSegmenterSettings *settings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabFindings, fab_findings_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSegmenter, fab_segmenter_free)

G_END_DECLS
