/* What the decomposer hands on, and the steps that make it. */
#pragma once

#include "engine/detect/decomposer.h"
#include "fit.h"

struct FabSaliency {
    int width, height; /* of the frame */
    FabVerdict verdict;
    FabNotice notices;

    /* The rest is set only if the frame is inspected. */
    FabBox cloth;
    FabMap map;  /* a value for each FAB_BLOCK pixels from the cloth's corner; 0 off the cloth */
    float scale; /* from values to scores */
    float peak;  /* the highest score */
    FabCondition condition;
    FabLoan loan;
};

/* With an unfilled map, if the frame is inspected. */
FabSaliency *fab_saliency_new(const FabFeatures *features, FabPool *pool);

/* Fills the map from the sparse part of each block (eq. 14 and 15). Sound cloth is near 1. */
void fab_saliency_by_fit(const FabMap *map, const FabFeatures *features, const FabFit *fit,
                         FabScratch *scratch, FabWorkers *workers);

/* The same for the paper's own decomposition of one frame's raw features. */
gboolean fab_saliency_by_paper(FabSaliency *saliency, const FabFeatures *features,
                               const FabDecomposerSettings *settings, FabScratch *scratch,
                               GError **error);

/* Raises the map to `threshold` where a difference is at the reference's limit, and so on in
 * proportion. The reference may be NULL. */
void fab_saliency_add_differences(const FabMap *map, const FabFeatures *features,
                                  const FabReference *reference, float threshold);
