/* Each block's squared distance from the background, in units of the background's own spread, and
 * the gradient of that through the fit. It stands in for eq. 12, which has no cheap gradient. */
#pragma once

#include "engine/lowrank/spread.h"
#include "labels.h"

#define FAB_PAIR_AREA (FAB_PAIR * FAB_CROP_AREA)
#define FAB_PAIR_FEATURES (FAB_PAIR_AREA * FAB_LEVEL_FEATURES(FAB_FINE))

typedef struct {
    int count, size;
    float features[FAB_PAIR_FEATURES], weights[FAB_PAIR_AREA]; /* given; the weights sum to 1 */
    float distances[FAB_PAIR_AREA];

    FabSpread spread;
    float pulls[FAB_PAIR_FEATURES]; /* the inverse covariance times each centred block */
    float spare[FAB_PAIR_FEATURES];
} FabResidual;

void fab_residual_forward(FabResidual *residual, FabScratch *scratch);

/* From the gradient with respect to each distance to that with respect to each feature. The result
 * lasts until the next call. */
float *fab_residual_backward(FabResidual *residual, const float *slopes);
