/* The paper's own saliency: all the features of all one frame's blocks, as one matrix X. */
#include "paper.h"

#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/lowrank/alm.h"
#include "saliency.h"

#include <cblas.h>
#include <math.h>

#define SIZE FAB_RAW_FEATURES
#define LEAST_BLOCKS 4 /* among fewer, none can stand out */
#define MOST_ROUNDS 200

typedef struct {
    int count; /* of the blocks on the cloth */
    float *blocks, *turned, *lengths;
} Matrix;

/* A place for each block, on the cloth or not. */
static FabMap grid_of(const FabFeatures *features)
{
    return (FabMap){fab_divide_up(features->cloth.cells.box.width, features->settings.block_size),
                    fab_divide_up(features->cloth.cells.box.height, features->settings.block_size)};
}

static gboolean is_cloth(const FabFeatures *features, int x, int y)
{
    const int side = features->settings.block_size;
    return fab_cell(&features->cloth.cells, x * side / FAB_CELL, y * side / FAB_CELL)->cloth;
}

int fab_raw_gather(const FabFeatures *features, float *blocks)
{
    const FabMap grid = grid_of(features);
    float mean[SIZE] = {0}, length = 1e-12F, *to = blocks;

    for (int y = 0; y < grid.height; y++)
        for (int x = 0; x < grid.width; x++)
            for (int level = 0; level < FAB_LEVELS && is_cloth(features, x, y); level++) {
                const int side = features->settings.block_size, scale = FAB_LEVEL_SCALE(level);
                memcpy(to,
                       fab_tensor_at(&features->levels[level], x * side / scale, y * side / scale),
                       sizeof(float) * FAB_LEVEL_FEATURES(level));
                to += FAB_LEVEL_FEATURES(level);
            }
    const int count = (int)((to - blocks) / SIZE);
    for (float *block = blocks; block < to; block += SIZE)
        cblas_saxpy(SIZE, 1.0F / count, block, 1, mean, 1);
    for (float *block = blocks; block < to; block += SIZE) {
        cblas_saxpy(SIZE, -1, mean, 1, block, 1);
        length += cblas_snrm2(SIZE, block, 1) / count;
    }
    for (float *block = blocks; block < to; block += SIZE)
        cblas_sscal(SIZE, 1 / length, block, 1);
    return count;
}

double fab_raw_lambda(double setting, int count)
{
    return setting * sqrt((double)SIZE / count);
}

static gboolean solve(const Matrix *m, const FabDecomposerSettings *settings, GError **error)
{
    const double lambda = fab_raw_lambda(settings->lambda, m->count);
    g_auto(FabScratch) scratch = {0};
    FabBackground background = {0};

    if (settings->solver == FAB_SOLVER_FAST) {
        if (!fab_background_fit(&background, m->blocks, m->count, SIZE, lambda, MOST_ROUNDS,
                                &scratch, error))
            return FALSE;
        fab_background_split(&background, m->blocks, m->count, m->turned, m->lengths);
        return TRUE;
    }
    if (m->count > FAB_ALM_MAX_BLOCKS) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT,
                    "Algorithm 2 takes up to %d blocks, and this frame has %d: scale it down, or "
                    "raise the block size",
                    FAB_ALM_MAX_BLOCKS, m->count);
        return FALSE;
    }
    if (!fab_alm_solve(m->blocks, m->count, SIZE, lambda, m->turned, NULL, error))
        return FALSE;
    for (int i = 0; i < m->count; i++)
        m->lengths[i] = cblas_snrm2(SIZE, m->turned + i * SIZE, 1);
    return TRUE;
}

gboolean fab_saliency_by_paper(FabSaliency *saliency, const FabFeatures *features,
                               const FabDecomposerSettings *settings, FabScratch *scratch,
                               GError **error)
{
    const int side = features->settings.block_size;
    const FabMap *out = &saliency->map;
    FabMap grid = grid_of(features);
    Matrix m;
    const gsize total = (gsize)grid.width * grid.height;
    float mean = 1e-12F;

    m.blocks = fab_scratch_floats(scratch, total * (2 * SIZE + 2));
    m.turned = m.blocks + total * SIZE;
    m.lengths = m.turned + total * SIZE;
    grid.values = m.lengths + total;
    m.count = fab_raw_gather(features, m.blocks);
    if (m.count < LEAST_BLOCKS) {
        saliency->verdict = FAB_VERDICT_TOO_SMALL;
        saliency->cloth = (FabBox){0};
        return TRUE;
    }
    if (!solve(&m, settings, error))
        return FALSE;
    for (int block = 0, i = 0; block < (int)total; block++) {
        grid.values[block] = is_cloth(features, block % grid.width, block / grid.width)
                                 ? fab_square(m.lengths[i++])
                                 : 0;
        mean += grid.values[block] / m.count;
    }
    for (int y = 0; y < out->height; y++) {
        float *row = fab_map_row(out, y);
        FAB_CPU_PICK(fab_map_rows)
            ->smooth(&grid, MIN(y * FAB_BLOCK / side, grid.height - 1), m.lengths);
        for (int x = 0; x < out->width; x++)
            row[x] = m.lengths[MIN(x * FAB_BLOCK / side, grid.width - 1)] / mean;
        fab_clear_off_cloth(&features->cloth, FAB_BLOCK, y, row);
    }
    return TRUE;
}
