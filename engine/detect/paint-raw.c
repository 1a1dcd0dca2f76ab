/* The paper's own saliency: all the features of all one frame's blocks, as one matrix X. */
#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/lowrank/alm.h"
#include "saliency.h"

#include <cblas.h>
#include <math.h>

#define SIZE (FAB_LEVEL_FEATURES(FAB_FINE) + FAB_LEVEL_FEATURES(FAB_COARSE))
#define MOST_ROUNDS 200

typedef struct {
    const FabFeatures *features;
    FabMap grid; /* a value for each block */
    int count;   /* of the blocks on the cloth */
    float *blocks, *turned, *lengths;
} Matrix;

static gboolean is_cloth(const Matrix *m, int block)
{
    const int side = m->features->block_size;
    return fab_cell(&m->features->cells, block % m->grid.width * side / FAB_CELL,
                    block / m->grid.width * side / FAB_CELL)
        ->cloth;
}

/* Centred, and with a mean length of 1. */
static void gather(Matrix *m)
{
    const int side = m->features->block_size;
    float mean[SIZE] = {0}, length = 1e-12F, *to = m->blocks;

    for (int block = 0; block < m->grid.width * m->grid.height; block++)
        for (int level = 0; level < FAB_LEVELS && is_cloth(m, block); level++) {
            const int scale = FAB_LEVEL_SCALE(level);
            memcpy(to,
                   fab_tensor_at(&m->features->levels[level], block % m->grid.width * side / scale,
                                 block / m->grid.width * side / scale),
                   sizeof(float) * FAB_LEVEL_FEATURES(level));
            to += FAB_LEVEL_FEATURES(level);
        }
    m->count = (int)((to - m->blocks) / SIZE);
    for (float *block = m->blocks; block < to; block += SIZE)
        cblas_saxpy(SIZE, 1.0F / m->count, block, 1, mean, 1);
    for (float *block = m->blocks; block < to; block += SIZE) {
        cblas_saxpy(SIZE, -1, mean, 1, block, 1);
        length += cblas_snrm2(SIZE, block, 1) / m->count;
    }
    for (float *block = m->blocks; block < to; block += SIZE)
        cblas_sscal(SIZE, 1 / length, block, 1);
}

static gboolean solve(const Matrix *m, const FabDecomposerSettings *settings, GError **error)
{
    const double lambda = settings->lambda * sqrt((double)SIZE / m->count);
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

gboolean fab_saliency_paint_raw(FabSaliency *saliency, const FabFeatures *features,
                                const FabDecomposerSettings *settings, FabScratch *scratch,
                                GError **error)
{
    const int side = features->block_size;
    const FabMap *out = &saliency->map;
    Matrix m = {
        features,
        {fab_divide_up(saliency->cloth.width, side), fab_divide_up(saliency->cloth.height, side)}};
    const gsize total = (gsize)m.grid.width * m.grid.height;
    float mean = 1e-12F;

    m.blocks = fab_scratch_floats(scratch, total * (2 * SIZE + 2));
    m.turned = m.blocks + total * SIZE;
    m.lengths = m.turned + total * SIZE;
    m.grid.values = m.lengths + total;
    gather(&m);
    if (m.count == 0) {
        saliency->verdict = FAB_VERDICT_TOO_SMALL;
        saliency->cloth = (FabBox){0};
        return TRUE;
    }
    if (!solve(&m, settings, error))
        return FALSE;
    for (int block = 0, i = 0; block < (int)total; block++) {
        m.grid.values[block] = is_cloth(&m, block) ? fab_square(m.lengths[i++]) : 0;
        mean += m.grid.values[block] / m.count;
    }
    for (int y = 0; y < out->height; y++) {
        float *row = fab_map_row(out, y);
        FAB_CPU_PICK(fab_map_rows)
            ->smooth(&m.grid, MIN(y * FAB_BLOCK / side, m.grid.height - 1), m.lengths);
        for (int x = 0; x < out->width; x++)
            row[x] = m.lengths[MIN(x * FAB_BLOCK / side, m.grid.width - 1)] / mean;
        fab_clear_off_cloth(&features->cells, FAB_BLOCK, y, out->width, row);
    }
    return TRUE;
}
