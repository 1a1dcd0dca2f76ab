/* From a frame's features to its map of saliency. Inspection and learning both go through here. */
#pragma once

#include "engine/detect/recipe/content.h"
#include "saliency.h"

/* Working memory. Starts as zeros, but for the workers, which are the caller's. */
typedef struct {
    FabWorkers *workers;
    FabFit fit;
    FabScratch scratch;
    gboolean network_only;  /* leaves the differences off the map */
    FabSelvedges selvedges; /* of the last frame */
} FabScorer;

/* Fills the map, and sets the scale. The reference steadies the fit. It is the recipe's, a stream's
 * own, or NULL; if there is one, fab_fit_distance() comes first. */
gboolean fab_score(FabScorer *scorer, const FabFeatures *features, const FabReference *reference,
                   double lambda, FabSaliency *saliency, GError **error);

/* Whether the features' recipe knows what is fixed in a frame of their size. */
gboolean fab_knows_dust(const FabFeatures *features);

void fab_scorer_clear(FabScorer *scorer);
