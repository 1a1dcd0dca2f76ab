#include "spread.h"

#include "engine/base/numbers.h"
#include "engine/base/product.h"

#include <lapacke.h>
#include <math.h>

#define CHUNK 128 /* blocks that stay in cache */
#define LEAST_VARIANCE 1e-7

void fab_spread_fit(FabSpread *spread, int size, const float *blocks, const float *weights,
                    int count, FabScratch *scratch)
{
    float *scaled = fab_scratch_floats(scratch, (gsize)CHUNK * size);
    float mean[FAB_MAX_FEATURES], total = 0;

    for (int i = 0; i < count; i++)
        total += weights[i];
    fab_multiply_plain(1, count, size, weights, blocks, NULL, mean);
    *spread = (FabSpread){size};
    for (int k = 0; k < size; k++)
        spread->mean[k] = mean[k] /= total;

    for (int first = 0; first < count; first += CHUNK) {
        int taken = MIN(CHUNK, count - first);
        for (int i = 0; i < taken; i++) {
            const float *block = blocks + (gsize)(first + i) * size;
            float root = sqrtf(weights[first + i] / total);
            for (int k = 0; k < size; k++)
                scaled[i * size + k] = root * (block[k] - mean[k]);
        }
        fab_multiply_transposed(size, taken, size, scaled, scaled, spread->covariance,
                                spread->covariance);
    }
}

void fab_spread_blend(FabSpread *spread, const FabSpread *other, float share)
{
    for (int k = 0; k < spread->size; k++)
        spread->mean[k] = fab_mix(spread->mean[k], other->mean[k], share);
    for (int k = 0; k < spread->size * spread->size; k++)
        spread->covariance[k] = fab_mix(spread->covariance[k], other->covariance[k], share);
}

FabProjection fab_spread_whitening(const FabSpread *spread)
{
    const int size = spread->size;
    FabProjection whitening = {size};
    double root[FAB_MAX_FEATURES * FAB_MAX_FEATURES], variance = 0;

    for (int k = 0; k < size; k++)
        variance += spread->covariance[k * size + k] / size;
    for (int k = 0; k < size * size; k++)
        root[k] = spread->covariance[k];
    for (int k = 0; k < size; k++)
        root[k * size + k] += FAB_RIDGE * variance + LEAST_VARIANCE;

    /* This fails only on what is no covariance, and then no block passes for clean cloth. */
    gboolean factored = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, root, size) == 0 &&
                        LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', size, root, size) == 0;
    for (int j = 0; j < size; j++) {
        for (int i = 0; i <= j && factored; i++) {
            whitening.matrix[i * size + j] = (float)root[i * size + j];
            whitening.offset[j] -= spread->mean[i] * whitening.matrix[i * size + j];
        }
        if (!factored)
            whitening.offset[j] = 1e6F;
    }
    return whitening;
}

void fab_project(const FabProjection *projection, const float *blocks, int count, float *projected)
{
    const int size = projection->size;
    fab_multiply(&(FabProduct){.rows = count,
                               .columns = size,
                               .runs = 1,
                               .depth = size,
                               .a = blocks,
                               .a_row = size,
                               .a_step = 1,
                               .b = projection->matrix,
                               .bias = projection->offset,
                               .c = projected,
                               .ahead = blocks + (gsize)count * size,
                               .ahead_row = size});
}
