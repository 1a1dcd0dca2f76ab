#include "sums.h"

#include "../base/vector.h"

/* Floats add up this many samples before doubles take over. */
#define RUN 2048

/* Doubles throughout: the weakest direction of a 16-bit mixture may be 10⁻¹⁰ of the strongest. */
enum {
    CENTRED_RUN = 128,
    DOUBLE_LANES = FAB_LANES / 2,
    CHAINS = 4
};
typedef double Doubles __attribute__((vector_size(sizeof(FabVector))));
typedef union {
    double at[CENTRED_RUN];
    Doubles vectors[CENTRED_RUN / DOUBLE_LANES];
} Run;

FAB_INLINE Doubles sum_products(const Run *a, const Run *b)
{
    Doubles sums[CHAINS] = {0};
    for (int t = 0; t < CENTRED_RUN / DOUBLE_LANES; t += CHAINS)
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] += a->vectors[t + chain] * b->vectors[t + chain];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

FAB_INLINE double mean_of(Doubles sums, int length)
{
    double sum = 0;
    for (int lane = 0; lane < DOUBLE_LANES; lane++)
        sum += sums[lane];
    return sum / length;
}

/* One pass, about each signal's first sample. A last signal of ones gives the means. */
static void covary(const FabIcaSignals *signals, double *means, FabIcaMatrix *covariance)
{
    int n = signals->count;
    Run runs[FAB_ICA_MAX_INPUTS + 1];
    Doubles sums[FAB_ICA_MAX_INPUTS][FAB_ICA_MAX_INPUTS + 1] = {0};

    for (int t = 0; t < CENTRED_RUN; t++)
        runs[n].at[t] = 1;
    for (int first = 0; first < signals->length; first += CENTRED_RUN) {
        int length = MIN(CENTRED_RUN, signals->length - first);
        for (int i = 0; i < n; i++) {
            for (int t = 0; t < length; t++)
                runs[i].at[t] = (double)signals->at[i][first + t] - signals->at[i][0];
            for (int t = length; t < CENTRED_RUN; t++)
                runs[i].at[t] = 0;
        }
        for (int i = 0; i < n; i++)
            for (int j = i; j <= n; j++)
                sums[i][j] += sum_products(&runs[i], &runs[j]);
    }

    *covariance = (FabIcaMatrix){n, n};
    for (int i = 0; i < n; i++) {
        double offset = mean_of(sums[i][n], signals->length);
        means[i] = signals->at[i][0] + offset;
        for (int j = i; j < n; j++)
            covariance->at[i][j] = covariance->at[j][i] =
                mean_of(sums[i][j], signals->length) -
                offset * mean_of(sums[j][n], signals->length);
    }
}

static void project(const FabIcaSignals *signals, const double *means, const double *weights,
                    float *restrict out)
{
    for (int first = 0; first < signals->length; first += RUN) {
        int end = MIN(first + RUN, signals->length);
        for (int j = 0; j < signals->count; j++) {
            const float *in = signals->at[j];
            float weight = (float)weights[j], mean = (float)means[j];
            for (int t = first; t < end; t++)
                out[t] = (j ? out[t] : 0) + weight * (in[t] - mean);
        }
    }
}

/* Lambert's continued fraction, cut off where it reaches 1. It is within 10⁻⁴. */
FAB_INLINE FabVector vector_tanh(FabVector y)
{
    FabVector x = -fab_max(-fab_max(y, fab_splat(-4.97F)), fab_splat(-4.97F)), s = x * x;
    return x * (135135 + s * (17325 + s * (378 + s))) /
           (135135 + s * (62370 + s * (3150 + s * 28)));
}

/* exp(-s/2), as the 16th power of a short series. */
FAB_INLINE FabVector vector_bell(FabVector s)
{
    FabVector x = fab_max(s * (-1.0F / 32), fab_splat(-1.5F));
    FabVector e =
        1 + x * (1 + x * (1.0F / 2 + x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120)))));
    for (int i = 0; i < 4; i++)
        e *= e;
    return e;
}

typedef struct {
    FabVector g_z[FAB_ICA_MAX_INPUTS], g, slope, slope_y2, y3, y4;
} Totals;

/* `weights` has the bias after the n weights. */
FAB_INLINE void add_samples(Totals *totals, const float *const *z, int t, const float *weights,
                            int n, FabIcaNonlinearity nonlinearity)
{
    FabVector y = weights[0] * fab_load(z[0] + t), g, slope;
    for (int j = 1; j < n; j++)
        y += weights[j] * fab_load(z[j] + t);
    FabVector y2 = y * y, u = y + weights[n], u2 = u * u;

    if (nonlinearity == FAB_ICA_TANH) {
        g = vector_tanh(u);
        slope = 1 - g * g;
    } else if (nonlinearity == FAB_ICA_GAUSSIAN) {
        FabVector bell = vector_bell(u2);
        g = u * bell;
        slope = bell - u2 * bell;
    } else {
        g = u * u2;
        slope = 3 * u2;
    }
    for (int j = 0; j < n; j++)
        totals->g_z[j] += g * fab_load(z[j] + t);
    totals->g += g;
    totals->slope += slope;
    totals->slope_y2 += slope * y2;
    totals->y3 += y2 * y;
    totals->y4 += y2 * y2;
}

FAB_INLINE double total(FabVector vector)
{
    double sum = 0;
    for (int lane = 0; lane < FAB_LANES; lane++)
        sum += vector[lane];
    return sum;
}

FAB_INLINE void add_run(FabIcaMeans *means, double share, const float *const *z, int first, int end,
                        const float *weights, int n, FabIcaNonlinearity g)
{
    Totals totals = {0};
    for (int t = first; t < end; t += FAB_LANES)
        add_samples(&totals, z, t, weights, n, g);
    for (int j = 0; j < n; j++)
        means->g_z[j] += share * total(totals.g_z[j]);
    means->g += share * total(totals.g);
    means->slope += share * total(totals.slope);
    means->slope_y2 += share * total(totals.slope_y2);
    means->y3 += share * total(totals.y3);
    means->y4 += share * total(totals.y4);
}

/* With a constant count, the totals stay in registers. */
FAB_INLINE void add_runs(FabIcaMeans *means, double share, const float *const *z, int length,
                         const float *weights, int n, FabIcaNonlinearity g)
{
    for (int first = 0; first < length; first += RUN) {
        int end = MIN(first + RUN, length);
        if (n == 2)
            add_run(means, share, z, first, end, weights, 2, g);
        else if (n == 3)
            add_run(means, share, z, first, end, weights, 3, g);
        else
            add_run(means, share, z, first, end, weights, n, g);
    }
}

static void add_vectors(FabIcaMeans *means, double share, const float *const *z, int length,
                        const float *weights, int n, FabIcaNonlinearity g)
{
    if (g == FAB_ICA_TANH)
        add_runs(means, share, z, length, weights, n, FAB_ICA_TANH);
    else if (g == FAB_ICA_GAUSSIAN)
        add_runs(means, share, z, length, weights, n, FAB_ICA_GAUSSIAN);
    else
        add_runs(means, share, z, length, weights, n, FAB_ICA_CUBIC);
}

static void expect(const FabIcaSignals *signals, const double *weights, double bias,
                   FabIcaNonlinearity g, FabIcaMeans *means)
{
    int n = signals->count, left = signals->length % FAB_LANES, whole = signals->length - left;
    double share = 1.0 / signals->length;
    float narrow[FAB_ICA_MAX_INPUTS + 1] = {0}, padded[FAB_ICA_MAX_INPUTS][FAB_LANES] = {0};
    const float *tails[FAB_ICA_MAX_INPUTS];

    for (int j = 0; j < FAB_ICA_MAX_INPUTS; j++)
        tails[j] = padded[j];
    for (int j = 0; j < n; j++) {
        narrow[j] = (float)weights[j];
        memcpy(padded[j], signals->at[j] + whole, left * sizeof(float));
    }
    narrow[n] = (float)bias;
    *means = (FabIcaMeans){0};
    add_vectors(means, share, signals->at, whole, narrow, n, g);
    add_vectors(means, share, tails, FAB_LANES, narrow, n, g);
    /* What the padding added is taken off again. */
    memset(padded, 0, sizeof padded);
    add_vectors(means, -share * (FAB_LANES - left) / FAB_LANES, tails, FAB_LANES, narrow, n, g);
}

const FabIcaSums FAB_CPU_NAME(fab_ica_sums) = {covary, project, expect};
