/* Natural gradient, Infomax and extended Infomax all follow W += μ [I - f(y) yᵀ] W, and differ in
 * f. A fixed μ takes hundreds of passes on cloth, which is nearly Gaussian. So by default the
 * bracket is scaled by the cost's curvature (L-BFGS), which comes to rest at the same W. */
#include "matrix.h"
#include "search.h"

#include <math.h>

#define MEMORY 6
#define LEAST_CURVATURE 0.01
#define LONGEST_STEP 0.5
#define MOST_HALVINGS 6
#define MOST_BIAS_STEPS 8
#define BIAS_TOLERANCE 1e-4

typedef struct {
    FabIcaMatrix bracket;   /* I - E{f(y) yᵀ} */
    FabIcaMatrix curvature; /* of the cost in each entry, if the components were independent */
} Slope;

typedef struct {
    FabIcaSearch *search;
    guint32 flat; /* a bit for each component taken as sub-Gaussian: the -1s of the paper's K4 */
    double biases[FAB_ICA_MAX_INPUTS];
    Slope slope;
    int remembered;
    FabIcaMatrix steps[MEMORY], bends[MEMORY]; /* past steps, and what each took off the bracket */
} Descent;

/* f(y) = linear × y + weight × g(scale × y) */
typedef struct {
    double linear, weight, scale;
    FabIcaNonlinearity g;
} Score;

static Score score_for(FabIcaAlgorithm algorithm, gboolean flat)
{
    if (algorithm == FAB_ICA_INFOMAX) /* 2 logistic(y) - 1 */
        return (Score){0, 1, 0.5, FAB_ICA_TANH};
    if (algorithm == FAB_ICA_EXTENDED_INFOMAX)
        return (Score){1, flat ? -1 : 1, 1, FAB_ICA_TANH};
    return (Score){0, 1, 1, flat ? FAB_ICA_CUBIC : FAB_ICA_TANH};
}

/* Infomax's logistic has a bias, which centres it on a skewed source. For each W it is moved to
 * its best place, where the mean of g is 0. */
static FabIcaMeans measure_row(Descent *descent, int row, const double *weights,
                               FabIcaNonlinearity g)
{
    FabIcaSearch *search = descent->search;
    double *bias = &descent->biases[row];

    for (int steps = 0;; steps++) {
        FabIcaMeans means = fab_ica_search_measure(search, row, weights, *bias, g);
        if (search->settings->algorithm != FAB_ICA_INFOMAX || fabs(means.g) < BIAS_TOLERANCE ||
            steps == MOST_BIAS_STEPS)
            return means;
        *bias -= means.g / fmax(means.slope, fabs(means.g));
    }
}

static Slope measure(Descent *descent, const FabIcaMatrix *w)
{
    int n = w->rows;
    FabIcaMatrix covariance = fab_ica_times_transpose(w, w), scaled = *w;
    Slope slope = {fab_ica_identity(n), {n, n}};

    for (int i = 0; i < n; i++) {
        Score f = score_for(descent->search->settings->algorithm, ((descent->flat >> i) & 1) != 0);
        fab_ica_scale_row(&scaled, i, f.scale);
        FabIcaMeans means = measure_row(descent, i, scaled.at[i], f.g);
        for (int j = 0; j < n; j++) {
            slope.bracket.at[i][j] -=
                f.linear * covariance.at[i][j] + f.weight * fab_ica_dot(means.g_z, w->at[j], n);
            slope.curvature.at[i][j] =
                (f.linear + f.weight * f.scale * means.slope) * covariance.at[j][j];
        }
        slope.curvature.at[i][i] =
            1 + f.linear * covariance.at[i][i] + f.weight * means.slope_y2 / f.scale;
    }
    return slope;
}

/* Entries (i, j) and (j, i) bend together, as the matrix [a 1; 1 b]. */
static FabIcaMatrix over_curvature(const FabIcaMatrix *m, const FabIcaMatrix *curvature)
{
    FabIcaMatrix out = *m;
    for (int i = 0; i < m->rows; i++) {
        out.at[i][i] /= curvature->at[i][i];
        for (int j = 0; j < i; j++) {
            double a = curvature->at[i][j], b = curvature->at[j][i];
            double lift = fmax(0, LEAST_CURVATURE - (a + b - hypot(a - b, 2)) / 2);
            a += lift;
            b += lift;
            out.at[i][j] = (b * m->at[i][j] - m->at[j][i]) / (a * b - 1);
            out.at[j][i] = (a * m->at[j][i] - m->at[i][j]) / (a * b - 1);
        }
    }
    return out;
}

/* The two loops of L-BFGS. */
static FabIcaMatrix choose_step(const Descent *descent)
{
    FabIcaMatrix step = descent->slope.bracket;
    double shares[MEMORY] = {0};
    int oldest = MAX(0, descent->remembered - MEMORY);

    for (int k = descent->remembered - 1; k >= oldest; k--) {
        const FabIcaMatrix *s = &descent->steps[k % MEMORY], *y = &descent->bends[k % MEMORY];
        shares[k % MEMORY] = fab_ica_inner(s, &step) / fab_ica_inner(s, y);
        fab_ica_add(&step, -shares[k % MEMORY], y);
    }
    step = over_curvature(&step, &descent->slope.curvature);
    for (int k = oldest; k < descent->remembered; k++) {
        const FabIcaMatrix *s = &descent->steps[k % MEMORY], *y = &descent->bends[k % MEMORY];
        fab_ica_add(&step, shares[k % MEMORY] - fab_ica_inner(y, &step) / fab_ica_inner(s, y), s);
    }
    return step;
}

/* A step shorter than 1 cannot make W singular. */
static void shorten(FabIcaMatrix *step)
{
    fab_ica_scale(step, fmin(1, LONGEST_STEP / sqrt(fab_ica_inner(step, step))));
}

static FabIcaMatrix after_step(const FabIcaMatrix *w, const FabIcaMatrix *step)
{
    FabIcaMatrix next = fab_ica_times(step, w);
    fab_ica_add(&next, 1, w);
    return next;
}

static void take_fixed_step(Descent *descent)
{
    FabIcaSearch *search = descent->search;
    FabIcaMatrix step = descent->slope.bracket;
    fab_ica_scale(&step, search->settings->step);
    shorten(&step);
    search->w = after_step(&search->w, &step);
    descent->slope = measure(descent, &search->w);
}

/* The slopes at a step's two ends tell whether the cost fell, which saves taking its logarithms. */
static void take_curved_step(Descent *descent)
{
    FabIcaMatrix step = choose_step(descent), bend = descent->slope.bracket, next;
    shorten(&step);
    for (int halvings = 0;; halvings++) {
        next = after_step(&descent->search->w, &step);
        descent->slope = measure(descent, &next);
        if (halvings == MOST_HALVINGS ||
            fab_ica_inner(&descent->slope.bracket, &step) > -0.8 * fab_ica_inner(&bend, &step))
            break;
        fab_ica_scale(&step, 0.5);
    }
    descent->search->w = next;

    fab_ica_add(&bend, -1, &descent->slope.bracket);
    if (fab_ica_inner(&step, &bend) > 0) {
        descent->steps[descent->remembered % MEMORY] = step;
        descent->bends[descent->remembered++ % MEMORY] = bend;
    } else {
        descent->remembered = 0;
    }
}

/* A sign changes only once the kurtosis is past its standard error, or it would never rest. */
static void follow_kurtosis(Descent *descent)
{
    const FabIcaSearch *search = descent->search;
    double error = sqrt(24.0 / search->white->length);
    guint32 flat = descent->flat;

    for (int i = 0; i < MIN(search->w.rows, FAB_ICA_MAX_INPUTS); i++)
        if (fabs(search->kurtosis[i]) > error)
            flat = (flat & ~(1U << i)) | (guint32)(search->kurtosis[i] < 0) << i;
    if (flat != descent->flat && search->settings->algorithm != FAB_ICA_INFOMAX) {
        descent->flat = flat;
        descent->remembered = 0;
        descent->slope = measure(descent, &search->w);
    }
}

void fab_ica_gradient(FabIcaSearch *search)
{
    Descent descent = {search};
    descent.slope = measure(&descent, &search->w);
    while (search->iterations < search->settings->max_iterations) {
        search->iterations++;
        follow_kurtosis(&descent);
        FabIcaMatrix left = over_curvature(&descent.slope.bracket, &descent.slope.curvature);
        search->converged = fab_ica_search_is_settled(search, &left);
        if (search->converged)
            return;
        if (search->settings->step > 0)
            take_fixed_step(&descent);
        else
            take_curved_step(&descent);
    }
}
