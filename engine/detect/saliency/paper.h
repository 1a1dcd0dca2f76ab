/* The problem that the paper poses for one frame. */
#pragma once

#include "engine/detect/features/features.h"

#define FAB_RAW_FEATURES (FAB_LEVEL_FEATURES(FAB_FINE) + FAB_LEVEL_FEATURES(FAB_COARSE))

/* X: a row for each block on the cloth, centred and with a mean length of 1. Returns how many. */
int fab_raw_gather(const FabFeatures *features, float *blocks);

/* Eq. 12's weight for `count` blocks, from the decomposer's setting. */
double fab_raw_lambda(double setting, int count);
