/* The engine's three stages in a row, through their public interface. */
#pragma once

#include "engine/detect/learner.h"
#include "engine/detect/segmenter.h"
#include "frame.h"

typedef struct {
    FabExtractorSettings extract;
    FabDecomposerSettings decompose;
    FabSegmenterSettings segment;

    /* Of the last frame. */
    FabSaliency *saliency;
    FabFindings *findings;

    FabExtractor *extractor;
    FabDecomposer *decomposer;
    FabSegmenter *segmenter;
} Rig;

/* At the defaults, but on one thread. It holds the recipe, unless that is NULL. */
Rig *rig_new(FabRecipe *recipe);
void rig_free(Rig *rig);

/* The findings last until the next frame. NULL with an error. */
const FabFindings *rig_try(Rig *rig, const FabImage *image, GError **error);

/* Also checks what must hold of any findings. */
const FabFindings *rig_inspect(Rig *rig, const FabImage *image);

/* A recipe from these frames, at the rig's settings. */
FabRecipe *rig_learn(Rig *rig, Frame *const *frames, int count);

/* A recipe from the first frames of this cloth. */
FabRecipe *rig_learn_cloth(Rig *rig, const FabSimulatorSettings *cloth, int count);

/* The last frame's score for each pixel. */
float *rig_scores(const Rig *rig);

/* How many pixels of the box the defects' masks cover. */
int marked_within(const FabFindings *findings, FabBox box);

/* Inspected, with no defect. */
gboolean is_clean(const FabFindings *findings);

/* The strongest defect touches the box. */
gboolean is_found(const FabFindings *findings, FabBox box);

/* A defect touches the box, and none lies away from it. */
gboolean is_found_alone(const FabFindings *findings, FabBox box);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)
