/* The mean and covariance of blocks' features: the units in which they are decomposed. */
#pragma once

#include "engine/base/scratch.h"
#include "engine/network/layers.h"

/* Added to every variance, as a share of their mean, so that no direction is trusted blindly. */
#define FAB_RIDGE 0.02F

typedef struct {
    int size; /* a multiple of FAB_PRODUCT_COLUMNS */
    float mean[FAB_MAX_FEATURES];
    float covariance[FAB_MAX_FEATURES * FAB_MAX_FEATURES];
} FabSpread;

/* `blocks` has a row for each block. The weights need not sum to 1, but must not all be 0. */
void fab_spread_fit(FabSpread *spread, int size, const float *blocks, const float *weights,
                    int count, FabScratch *scratch);

/* Moves `share` of the way to `other`. The distance between the means adds nothing. */
void fab_spread_blend(FabSpread *spread, const FabSpread *other, float share);

/* features * matrix + offset has no mean and unit covariance. */
typedef struct {
    int size;
    float offset[FAB_MAX_FEATURES];
    float matrix[FAB_MAX_FEATURES * FAB_MAX_FEATURES];
} FabProjection;

FabProjection fab_spread_whitening(const FabSpread *spread);

void fab_project(const FabProjection *projection, const float *blocks, int count, float *projected);
