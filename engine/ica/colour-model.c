#include "colour-model.h"

#include "engine/base/numbers.h"
#include "matrix.h"
#include "sums.h"
#include "whitening.h"

#include <math.h>

/* These are ratios of power. */
#define LEAST_SLACK 1.4
#define MOST_SLACK 8
#define STRANGE 16
#define FADED 0.6
#define GONE 0.25
/* The mean moves by this much when the variance all came from a tenth of the picture. */
#define LARGE_SHIFT (1.0 / 9)

#define TRACE_HASTE 10 /* times the rate of adaptation */

typedef struct {
    float tiles[FAB_TILES];
    float usual; /* of the calmer tiles, but no less than the colours cloth's, which is 1 */
} Power;

/* In each component, and then in each direction that the components leave out. */
static void measure(FabColourModel *colours, const FabIcaSignals *samples,
                    const FabIcaMatrix *unmixing, Power *powers)
{
    FabIcaMatrix basis = fab_ica_whitening(&colours->covariance, samples->rounding).whiten;
    int each = samples->length / FAB_TILES;

    for (int i = 0; i < unmixing->rows; i++) {
        const double *row = unmixing->at[i];
        double variance = fmax(fab_ica_covariance(row, row, &colours->covariance),
                               pow(fab_ica_rounding_of(row, samples), 2) / 12);
        memcpy(basis.at[i], row, sizeof basis.at[i]);
        fab_ica_scale_row(&basis, i, 1 / sqrt(variance));
    }
    FabIcaSignals along = fab_ica_project(samples, colours->means, &basis, &colours->projected);
    for (int i = 0; i < along.count; i++) {
        for (int tile = 0; tile < FAB_TILES; tile++) {
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int t = tile * each; t < (tile + 1) * each; t++)
                sum += fab_square(along.at[i][t]);
            powers[i].tiles[tile] = fminf(sum / each, G_MAXFLOAT);
        }
        powers[i].usual = fmaxf(1, fab_quantile(powers[i].tiles, FAB_TILES, 0.25F));
    }
}

void fab_colour_model_start(FabColourModel *colours, const FabIcaSignals *samples,
                            const FabIcaMatrix *unmixing)
{
    Power powers[FAB_ICA_MAX_INPUTS] = {0};

    memcpy(colours->centre, colours->means, sizeof colours->centre);
    measure(colours, samples, unmixing, powers);
    for (int i = 0; i < samples->count; i++) {
        colours->slack[i] = LEAST_SLACK;
        for (int tile = 0; tile < FAB_TILES; tile++)
            colours->slack[i] =
                CLAMP(LEAST_SLACK * powers[i].tiles[tile], colours->slack[i], MOST_SLACK);
    }
}

gboolean fab_colour_model_sift(FabColourModel *colours, const FabIcaSignals *samples,
                               const FabIcaMatrix *unmixing, FabIcaSignals *kept)
{
    Power powers[FAB_ICA_MAX_INPUTS] = {0};
    gboolean odd[FAB_TILES] = {0};
    gsize each = samples->length / FAB_TILES;

    measure(colours, samples, unmixing, powers);
    for (int i = 0; i < samples->count; i++) {
        if (powers[i].usual > STRANGE)
            return FALSE;
        for (int tile = 0; tile < FAB_TILES; tile++)
            odd[tile] |= powers[i].tiles[tile] > colours->slack[i] * powers[i].usual;
    }

    float *out = fab_scratch_floats(&colours->kept, (gsize)samples->count * samples->length);
    *kept = *samples;
    for (int i = 0; i < samples->count; i++) {
        kept->at[i] = out;
        for (int tile = 0; tile < FAB_TILES; tile++)
            if (!odd[tile]) {
                memcpy(out, samples->at[i] + tile * each, each * sizeof *out);
                out += each;
            }
        kept->length = (int)(out - kept->at[i]);
    }
    return TRUE;
}

static double power_in(const FabColourModel *colours, const double *row,
                       const FabIcaMatrix *covariance)
{
    return fab_ica_covariance(row, row, covariance) /
           fmax(fab_ica_covariance(row, row, &colours->covariance), G_MINDOUBLE);
}

static gboolean is_shifted(const FabColourModel *colours, const double *row, const double *shifts)
{
    return pow(fab_ica_dot(row, shifts, colours->covariance.rows), 2) >
           LARGE_SHIFT * fab_ica_covariance(row, row, &colours->covariance);
}

/* What has gone took its variance with it: from a component, or the way that the mean moved. */
gboolean fab_colour_model_has_lost(const FabColourModel *colours, const FabIcaSignals *samples,
                                   const FabIcaMatrix *unmixing, int best)
{
    double shifts[FAB_ICA_MAX_INPUTS], along[FAB_ICA_MAX_INPUTS] = {0};
    FabIcaMatrix covariance;

    FAB_CPU_PICK(fab_ica_sums)->covary(samples, shifts, &covariance);
    for (int j = 0; j < samples->count; j++)
        shifts[j] -= colours->centre[j];

    double power = power_in(colours, unmixing->at[best], &covariance);
    if (power > FADED && power < 1 / FADED && !is_shifted(colours, unmixing->at[best], shifts))
        return FALSE;

    FabIcaWhitening whitening = fab_ica_whitening(&colours->covariance, samples->rounding);
    for (int i = 0; i < whitening.rank; i++) {
        const double *row = whitening.whiten.at[i];
        double shift = fab_ica_dot(row, shifts, samples->count);
        for (int j = 0; j < samples->count; j++)
            along[j] += shift * row[j];
    }
    for (int i = 0; i <= unmixing->rows; i++) {
        const double *row = i < unmixing->rows ? unmixing->at[i] : along;
        if (is_shifted(colours, row, shifts) && power_in(colours, row, &covariance) < GONE)
            return TRUE;
    }
    return FALSE;
}

/* Beside a defect, a trace of the print in its component was too faint to matter. Alone, it looks
 * like a defect itself. */
static void remove_traces(FabIcaMatrix *unmixing, const double *powers,
                          const FabIcaMatrix *covariance, double rate)
{
    for (int i = 0; i < unmixing->rows; i++)
        for (int j = 0; j < unmixing->rows; j++) {
            if (powers[i] > GONE || powers[j] < FADED)
                continue;
            const double *other = unmixing->at[j];
            double trace = fab_ica_covariance(unmixing->at[i], other, covariance) /
                           fab_ica_covariance(other, other, covariance);
            for (int k = 0; k < unmixing->columns; k++)
                unmixing->at[i][k] -= rate * trace * other[k];
        }
}

gboolean fab_colour_model_follow(FabColourModel *colours, const FabIcaSignals *samples,
                                 FabIcaMatrix *unmixing, double rate)
{
    double means[FAB_ICA_MAX_INPUTS], powers[FAB_ICA_MAX_INPUTS];
    FabIcaMatrix covariance;
    gboolean faded = FALSE;

    FAB_CPU_PICK(fab_ica_sums)->covary(samples, means, &covariance);
    for (int i = 0; i < samples->count; i++)
        colours->means[i] += rate * (means[i] - colours->means[i]);
    for (int i = 0; i < unmixing->rows; i++) {
        powers[i] = power_in(colours, unmixing->at[i], &covariance);
        faded |= powers[i] < FADED;
    }
    if (faded) {
        remove_traces(unmixing, powers, &covariance, fmin(1, TRACE_HASTE * rate));
        return FALSE;
    }
    fab_ica_scale(&colours->covariance, 1 - rate);
    fab_ica_add(&colours->covariance, rate, &covariance);
    memcpy(colours->centre, colours->means, sizeof colours->centre);
    return TRUE;
}
