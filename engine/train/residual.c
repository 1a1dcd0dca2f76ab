#include "residual.h"

#include "engine/base/product.h"

void fab_residual_forward(FabResidual *r, FabScratch *scratch)
{
    const int size = r->size;
    float transposed[FAB_MAX_FEATURES * FAB_MAX_FEATURES];

    fab_spread_fit(&r->spread, size, r->features, r->weights, r->count, scratch);
    FabProjection whitening = fab_spread_whitening(&r->spread);
    fab_project(&whitening, r->features, r->count, r->spare);
    for (int i = 0; i < r->count; i++) {
        const float *white = r->spare + i * size;
        float squares = 0;
#pragma omp simd reduction(+ : squares)
        for (int k = 0; k < size; k++)
            squares += white[k] * white[k];
        r->distances[i] = squares / size;
    }
    for (int k = 0; k < size * size; k++)
        transposed[k] = whitening.matrix[k % size * size + k / size];
    fab_multiply_plain(r->count, size, size, r->spare, transposed, NULL, r->pulls);
}

float *fab_residual_backward(FabResidual *r, const float *slopes)
{
    const int size = r->size;
    float through_mean[FAB_MAX_FEATURES] = {0}, trace = 0;
    FabProjection through_fit = {size};
    float *direct = r->spare;

    for (int i = 0; i < r->count; i++) {
        float slope = 2 * slopes[i] / size;
#pragma omp simd
        for (int k = 0; k < size; k++) {
            direct[i * size + k] = slope * r->pulls[i * size + k];
            through_mean[k] += direct[i * size + k];
        }
    }
    fab_multiply_transposed(size, r->count, size, direct, r->pulls, NULL, through_fit.matrix);
    for (int k = 0; k < size; k++)
        trace += through_fit.matrix[k * size + k];
    for (int k = 0; k < size; k++)
        through_fit.matrix[k * size + k] += FAB_RIDGE * trace / size;
    fab_multiply_plain(1, size, size, r->spread.mean, through_fit.matrix, NULL, through_fit.offset);
    for (int k = 0; k < size; k++)
        through_fit.offset[k] = through_mean[k] - through_fit.offset[k];

    fab_project(&through_fit, r->features, r->count, r->pulls);
    for (int i = 0; i < r->count; i++)
        for (int k = 0; k < size; k++)
            direct[i * size + k] -= r->weights[i] * r->pulls[i * size + k];
    return direct;
}
