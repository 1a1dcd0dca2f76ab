/* The two measures by which the ICA paper judges a separation. */
#include "matrix.h"
#include "sums.h"

#include <math.h>

#define RUN 1024

double fab_ica_kurtosis(const FabIcaSignals *signals, const double *weights)
{
    double origin[FAB_ICA_MAX_INPUTS], m1 = 0, m2 = 0, m3 = 0, m4 = 0;
    for (int j = 0; j < signals->count; j++)
        origin[j] = signals->at[j][0];

    for (int first = 0; first < signals->length; first += RUN) {
        FabIcaSignals run = {signals->count, MIN(RUN, signals->length - first)};
        float y[RUN];
        for (int j = 0; j < run.count; j++)
            run.at[j] = signals->at[j] + first;
        FAB_CPU_PICK(fab_ica_sums)->project(&run, origin, weights, y);
#pragma omp simd reduction(+ : m1, m2, m3, m4)
        for (int t = 0; t < run.length; t++) {
            double square = (double)y[t] * y[t];
            m1 += y[t];
            m2 += square;
            m3 += square * y[t];
            m4 += square * square;
        }
    }
    double n = signals->length, mean = m1 / n, variance = m2 / n - mean * mean;
    double fourth = (m4 - 4 * mean * m3 + 6 * mean * mean * m2) / n - 3 * pow(mean, 4);
    return variance > 0 ? fourth / (variance * variance) - 3 : 0;
}

static double crosstalk_in_rows(const FabIcaMatrix *g)
{
    double crosstalk = 0;
    for (int i = 0; i < g->rows; i++) {
        double sum = 0, largest = 0;
        for (int j = 0; j < g->columns; j++) {
            sum += fabs(g->at[i][j]);
            largest = fmax(largest, fabs(g->at[i][j]));
        }
        crosstalk += largest > 0 ? sum / largest - 1 : g->columns - 1;
    }
    return crosstalk;
}

double fab_ica_performance_index(const FabIcaMatrix *unmixing, const FabIcaMatrix *mixing)
{
    g_return_val_if_fail(unmixing->columns == mixing->rows, NAN);
    g_return_val_if_fail(unmixing->rows == mixing->columns && unmixing->rows > 1, NAN);

    FabIcaMatrix g = fab_ica_times(unmixing, mixing), turned = fab_ica_transpose(&g);
    return (crosstalk_in_rows(&g) + crosstalk_in_rows(&turned)) / (g.rows * (g.rows - 1));
}
