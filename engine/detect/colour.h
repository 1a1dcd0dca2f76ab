/* The network sees brightness alone. This finds the stains that differ only in colour. */
#pragma once

#include "features/features.h"

#define FAB_TINT_BLOCK FAB_LEVEL_SCALE(FAB_COARSE)

/* Sets the features' colour map, which has its memory already, and their tint. */
void fab_colour_measure(FabFeatures *features, const FabImage *image, FabScratch *scratch,
                        FabWorkers *workers);

typedef struct {
    /* One channel's mean over each block in a row of the blocks of `box`. */
    void (*average)(const FabImage *image, int channel, FabBox box, int row, float *means);
} FabColourRows;

FAB_CPU_DECLARE(FabColourRows, fab_colour_rows);
