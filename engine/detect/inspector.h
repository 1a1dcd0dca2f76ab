/* Inspects a frame in one call, through the three stages that the elements wrap. */
#pragma once

#include "learner.h"
#include "segmenter.h"

G_BEGIN_DECLS

typedef struct {
    FabRecipe *recipe; /* or NULL; it must last while it is in use */
    gboolean stream;   /* frames follow each other on one roll; FALSE: each is a still */
    int threads;       /* 0: one for each core */
    /* The stages' other settings. Their own recipe, history and threads are not read. */
    FabExtractorSettings extractor;
    FabDecomposerSettings decomposer;
    FabSegmenterSettings segmenter;
} FabInspectorSettings;

#define FAB_INSPECTOR_DEFAULTS                                                                     \
    ((FabInspectorSettings){NULL, FALSE, 0, FAB_EXTRACTOR_DEFAULTS, FAB_DECOMPOSER_DEFAULTS,       \
                            FAB_SEGMENTER_DEFAULTS})

/* Holds threads, working memory and a stream's past. One caller at a time. */
typedef struct FabInspector FabInspector;
FAB_API FabInspector *fab_inspector_new(void);
FAB_API void fab_inspector_free(FabInspector *inspector);

/* The caller releases the findings, and the saliency unless it passes NULL for that. A frame that
 * cannot be judged is no error: see its verdict. */
FAB_API FabFindings *fab_inspector_run(FabInspector *inspector, const FabImage *image,
                                       const FabInspectorSettings *settings, FabSaliency **saliency,
                                       GError **error);

/* The first stage alone, for fab_learner_add(). */
FAB_API FabFeatures *fab_inspector_extract(FabInspector *inspector, const FabImage *image,
                                           const FabInspectorSettings *settings, GError **error);

/* These fill unpadded rows of the frame's size: with 255 on the defects and 0 elsewhere; and with a
 * grey or RGB frame as 8-bit RGB, under what `defectoverlay` draws. */
FAB_API void fab_findings_draw_mask(const FabFindings *findings, guint8 *mask);
FAB_API void fab_findings_annotate(const FabFindings *findings, const FabImage *image, guint8 *rgb);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabInspector, fab_inspector_free)

G_END_DECLS
