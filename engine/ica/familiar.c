#include "familiar.h"

#include "../base/numbers.h"
#include "matrix.h"
#include "sums.h"
#include "whitening.h"

#include <math.h>

/* These are ratios of power. */
#define LEAST_SLACK 1.4
#define MOST_SLACK 8
#define STRANGE 16
#define FADED 0.6

typedef struct {
    float tiles[FAB_TILES];
    float usual; /* of the calmer tiles, but no less than the familiar cloth's, which is 1 */
} Power;

/* In each component, and then in each direction that the components leave out. */
static void measure(FabFamiliar *familiar, const FabIcaSignals *samples,
                    const FabIcaMatrix *unmixing, Power *powers)
{
    FabIcaMatrix basis = fab_ica_whitening(&familiar->covariance, samples->rounding).whiten;
    int each = samples->length / FAB_TILES;

    for (int i = 0; i < unmixing->rows; i++) {
        const double *row = unmixing->at[i];
        double variance = fmax(fab_ica_covariance(row, row, &familiar->covariance),
                               pow(fab_ica_rounding_of(row, samples), 2) / 12);
        memcpy(basis.at[i], row, sizeof basis.at[i]);
        fab_ica_scale_row(&basis, i, 1 / sqrt(variance));
    }
    FabIcaSignals along = fab_ica_project(samples, familiar->means, &basis, &familiar->projected);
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

void fab_familiar_start(FabFamiliar *familiar, const FabIcaSignals *samples,
                        const FabIcaMatrix *unmixing)
{
    Power powers[FAB_ICA_MAX_INPUTS];

    measure(familiar, samples, unmixing, powers);
    for (int i = 0; i < samples->count; i++) {
        familiar->slack[i] = LEAST_SLACK;
        for (int tile = 0; tile < FAB_TILES; tile++)
            familiar->slack[i] =
                CLAMP(LEAST_SLACK * powers[i].tiles[tile], familiar->slack[i], MOST_SLACK);
    }
}

gboolean fab_familiar_sift(FabFamiliar *familiar, const FabIcaSignals *samples,
                           const FabIcaMatrix *unmixing, FabIcaSignals *kept)
{
    Power powers[FAB_ICA_MAX_INPUTS];
    gboolean odd[FAB_TILES] = {0};
    gsize each = samples->length / FAB_TILES;

    measure(familiar, samples, unmixing, powers);
    for (int i = 0; i < samples->count; i++) {
        if (powers[i].usual > STRANGE)
            return FALSE;
        for (int tile = 0; tile < FAB_TILES; tile++)
            odd[tile] |= powers[i].tiles[tile] > familiar->slack[i] * powers[i].usual;
    }

    float *out = fab_scratch_floats(&familiar->kept, (gsize)samples->count * samples->length);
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

gboolean fab_familiar_follow(FabFamiliar *familiar, const FabIcaSignals *samples,
                             const FabIcaMatrix *unmixing, double rate)
{
    double means[FAB_ICA_MAX_INPUTS];
    FabIcaMatrix covariance;

    FAB_CPU_PICK(fab_ica_sums)->covary(samples, means, &covariance);
    for (int i = 0; i < samples->count; i++)
        familiar->means[i] += rate * (means[i] - familiar->means[i]);
    for (int i = 0; i < unmixing->rows; i++) {
        const double *row = unmixing->at[i];
        if (fab_ica_covariance(row, row, &covariance) <
            FADED * fab_ica_covariance(row, row, &familiar->covariance))
            return FALSE;
    }
    fab_ica_scale(&familiar->covariance, 1 - rate);
    fab_ica_add(&familiar->covariance, rate, &covariance);
    return TRUE;
}
