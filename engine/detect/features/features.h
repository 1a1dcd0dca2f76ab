/* What the extractor hands on. */
#pragma once

#include "engine/base/pool.h"
#include "engine/detect/extractor.h"
#include "engine/detect/frame/cells.h"
#include "engine/detect/map.h"
#include "engine/detect/saliency/shading.h"
#include "engine/detect/verdict.h"
#include "engine/network/layers.h"
#include "engine/network/tensor.h"

#define FAB_BLOCK FAB_LEVEL_SCALE(FAB_FINE)

/* The background is fitted on blocks from cells spread evenly over the cloth. */
#define FAB_SAMPLE_CELLS 768
#define FAB_SAMPLE_GROUP 4 /* blocks of each level from each cell */

typedef struct {
    int cells;
    float *blocks[FAB_LEVELS];
} FabSample;

/* What is true of a frame as a whole. */
typedef struct {
    float level;
    float tint[2];    /* 0 for grey */
    float texture[2]; /* logarithms of the cloth's contrast, and of how fine it is */
    float coverage;   /* the share of the region that is cloth */
} FabShade;

struct FabFeatures {
    int width, height; /* of the frame */
    FabVerdict verdict;
    FabModel *model;
    int block_size;

    /* The rest is set only if the frame is inspected. All grids start at the corner of cells.box.
     */
    FabCells cells;
    FabShade shade;
    FabShading shading;
    FabTensor levels[FAB_LEVELS];
    FabMap
        colour; /* each coarse block's saliency by colour alone, with 1 as the threshold; or none */
    FabSample sample;
    FabLoan loans[2];
};

static inline gboolean fab_block_size_is_valid(int size)
{
    return size >= FAB_MIN_BLOCK_SIZE && size <= FAB_MAX_BLOCK_SIZE && !(size & (size - 1));
}

/* With no tint or coverage. */
FabShade fab_shade_of(FabCell typical);

/* Fills the sample from the levels. */
void fab_features_draw_sample(FabFeatures *features, FabWorkers *workers);

/* Gives each place of the levels the mean over its block of `block_size` pixels. */
void fab_features_merge_blocks(FabFeatures *features, FabWorkers *workers);
