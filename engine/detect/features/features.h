/* What the extractor hands on. */
#pragma once

#include "engine/detect/expected/difference.h"
#include "engine/detect/expected/gauge.h"
#include "engine/detect/extractor.h"
#include "engine/detect/saliency/shading.h"
#include "engine/network/layers.h"
#include "engine/network/tensor.h"

static_assert(FAB_LEVEL_SCALE(FAB_FINE) == FAB_BLOCK);

/* The background is fitted on blocks from cells spread evenly over the cloth. */
#define FAB_SAMPLE_CELLS 768
#define FAB_SAMPLE_GROUP 4 /* blocks of each level from each cell */

typedef struct {
    int cells;
    float *blocks[FAB_LEVELS];
} FabSample;

struct FabFeatures {
    int width, height; /* of the frame */
    FabVerdict verdict;
    FabExtractorSettings
        settings; /* with the model and the recipe that were used, which it holds */

    /* The rest is set only if the frame is inspected. All grids start at the corner of the cloth's
     * box. */
    FabCapture *capture;
    FabWeb cloth;
    FabShade shade;
    FabGauge gauge;
    FabWave flicker;
    FabShading shading;
    FabDifferences differences;
    guint8 *grounds;   /* of each block, if the cloth was matched; or NULL */
    float unexplained; /* then, while a recipe is first learnt: fab_expectation_unexplained() */
    FabTensor levels[FAB_LEVELS];
    FabSample sample;
    FabLoan loans[2];
};

static inline gboolean fab_is_matched(const FabFeatures *features)
{
    return features->grounds != NULL;
}

static inline gboolean fab_block_size_is_valid(int size)
{
    return size >= FAB_MIN_BLOCK_SIZE && size <= FAB_MAX_BLOCK_SIZE && !(size & (size - 1));
}

/* Takes a recipe's model and block size, if there is one. */
FabFeatures *fab_features_new(int width, int height, const FabExtractorSettings *settings);

/* Places the maps, the levels and the sample, for the cloth. */
void fab_features_place(FabFeatures *features, gboolean matched, FabPool *pool);

/* Fills the sample from the levels. */
void fab_features_draw_sample(FabFeatures *features, FabWorkers *workers);

/* Gives each place of the levels the mean over its block of `block_size` pixels. */
void fab_features_merge_blocks(FabFeatures *features, FabWorkers *workers);

/* An inspected frame's features again, by other settings. The recipe's sheet of number `own`, if
 * any, is the frame's own, and is not matched. With FAB_NO_MATCHES, nothing is. */
#define FAB_NO_SHEET (-1)
#define FAB_NO_MATCHES (-2)
FabFeatures *fab_extractor_rerun(FabExtractor *extractor, FabCapture *capture,
                                 const FabExtractorSettings *settings, int own);
