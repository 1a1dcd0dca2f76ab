#include "whitening.h"

#include "matrix.h"
#include "sums.h"

#include <math.h>

/* Rounding alone has a variance of 1/12 of a step squared, in any direction. */
#define LEAST_VARIANCE 0.15
/* Floats hold nothing below this share of the strongest direction's variance. */
#define LEAST_SHARE 1e-11

FabIcaWhitening fab_ica_whitening(const FabIcaMatrix *covariance, const double *rounding)
{
    int n = covariance->rows;
    gboolean rounded = rounding[0] > 0;
    double steps[FAB_ICA_MAX_INPUTS], variances[FAB_ICA_MAX_INPUTS];
    FabIcaMatrix in_steps = *covariance;

    for (int i = 0; i < n; i++)
        steps[i] = rounded ? rounding[i] : 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            in_steps.at[i][j] /= steps[i] * steps[j];

    FabIcaMatrix directions = fab_ica_eigenvectors(&in_steps, variances);
    FabIcaWhitening whitening = {{n, n}, {n, n}};
    double least = fmax(rounded ? LEAST_VARIANCE : 0, LEAST_SHARE * variances[0]);
    for (int i = 0; i < n; i++) {
        double spread = variances[i] > least ? sqrt(variances[i]) : 1;
        whitening.rank += variances[i] > least;
        for (int j = 0; j < n; j++) {
            whitening.whiten.at[i][j] = directions.at[i][j] / (spread * steps[j]);
            whitening.colour.at[i][j] = directions.at[i][j] * spread * steps[j];
        }
    }
    return whitening;
}

double fab_ica_rounding_of(const double *weights, const FabIcaSignals *signals)
{
    double step = 0;
    for (int j = 0; j < signals->count; j++)
        step = hypot(step, weights[j] * signals->rounding[j]);
    return step;
}

FabIcaSignals fab_ica_project(const FabIcaSignals *signals, const double *means,
                              const FabIcaMatrix *matrix, FabScratch *memory)
{
    FabIcaSignals projected = {matrix->rows, signals->length};
    float *out = fab_scratch_floats(memory, (gsize)matrix->rows * signals->length);
    for (int i = 0; i < matrix->rows; i++, out += signals->length) {
        FAB_CPU_PICK(fab_ica_sums)->project(signals, means, matrix->at[i], out);
        projected.at[i] = out;
    }
    return projected;
}
