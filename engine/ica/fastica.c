/* FastICA: Newton's iteration towards the least Gaussian directions. */
#include "matrix.h"
#include "search.h"

#include <math.h>

/* Newton's step can circle for ever. It is halved each time this many have not settled. */
#define PATIENCE 25
/* A second resting place with less than this times the contrast is no better than the first. */
#define LEAST_GAIN 1.001

/* The paper's w - μ [E{z g(y)} - βw] / [E{g'(y)} - β], times |E{g'(y)} - β|. That factor avoids
 * the division, and lets clear components outweigh vague ones when they are decorrelated. */
static void newton_step(FabIcaSearch *search, int row, double *next)
{
    const double *w = search->w.at[row];
    int n = search->w.columns;
    FabIcaMeans means = fab_ica_search_measure(search, row, w, 0, search->settings->nonlinearity);
    double beta = fab_ica_dot(w, means.g_z, n), curvature = means.slope - beta;
    double mu = copysign(fmax(ldexp(1, -search->iterations / PATIENCE), 0.125), curvature);

    for (int j = 0; j < n; j++)
        next[j] = (fabs(curvature) + 1e-9) * w[j] - mu * (means.g_z[j] - beta * w[j]);
}

/* Moves to `next`, and says whether that was too small a move to matter. */
static gboolean move(FabIcaSearch *search, const FabIcaMatrix *next, int rows)
{
    FabIcaMatrix change = fab_ica_times_transpose(next, &search->w);
    for (int i = 0; i < rows; i++)
        change.at[i][i] = 0;
    change.rows = rows;
    search->w = *next;
    search->iterations++;
    return fab_ica_search_is_settled(search, &change);
}

static void find_together(FabIcaSearch *search)
{
    while (!search->converged && search->iterations < search->settings->max_iterations) {
        FabIcaMatrix next = search->w;
        for (int i = 0; i < next.rows; i++)
            newton_step(search, i, next.at[i]);
        next = fab_ica_orthogonalise(&next);
        search->converged = move(search, &next, next.rows);
    }
}

/* (E{g'(y)} - β)², which is 0 for a Gaussian. */
static double contrast(const FabIcaSearch *search, const double *w)
{
    FabIcaMeans means;
    FAB_CPU_PICK(fab_ica_sums)->expect(search->white, w, 0, search->settings->nonlinearity, &means);
    return pow(means.slope - fab_ica_dot(w, means.g_z, search->w.columns), 2);
}

static double measure_contrasts(const FabIcaSearch *search, double *each)
{
    double total = 0;
    for (int i = 0; i < search->w.rows; i++)
        total += each[i] = contrast(search, search->w.at[i]);
    return total;
}

/* Turns by 45° the pair of rows that gains most contrast from it, if any does. */
static gboolean turn_a_pair(FabIcaSearch *search, const double *contrasts)
{
    const FabIcaMatrix w = search->w;
    double most = 0;

    for (int i = 0; i < w.rows; i++)
        for (int j = 0; j < i; j++) {
            if ((search->gaussian >> i) & (search->gaussian >> j) & 1)
                continue;
            FabIcaMatrix turned = w;
            for (int k = 0; k < w.columns; k++) {
                turned.at[i][k] = (w.at[i][k] + w.at[j][k]) / G_SQRT2;
                turned.at[j][k] = (w.at[i][k] - w.at[j][k]) / G_SQRT2;
            }
            double gain = contrast(search, turned.at[i]) + contrast(search, turned.at[j]) -
                          contrasts[i] - contrasts[j];
            if (gain > most) {
                most = gain;
                search->w = turned;
            }
        }
    return most > 0;
}

/* Newton's iteration also comes to rest midway between two sources. */
static void leave_saddles(FabIcaSearch *search)
{
    double contrasts[FAB_ICA_MAX_INPUTS] = {0}, total = measure_contrasts(search, contrasts);
    FabIcaSearch trial = *search;

    while (trial.converged && turn_a_pair(&trial, contrasts)) {
        trial.converged = FALSE;
        find_together(&trial);
        double reached = measure_contrasts(&trial, contrasts);
        if (reached < LEAST_GAIN * total)
            return;
        total = reached;
        *search = trial;
    }
}

/* Gram-Schmidt on the rows from `first` on. */
static void deflate(FabIcaMatrix *w, int first)
{
    for (int i = first; i < w->rows; i++) {
        for (int found = 0; found < i; found++) {
            double share = fab_ica_dot(w->at[i], w->at[found], w->columns);
            for (int j = 0; j < w->columns; j++)
                w->at[i][j] -= share * w->at[found][j];
        }
        fab_ica_scale_row(w, i, 1 / fab_ica_row_length(w, i));
    }
}

/* Each component has the whole allowance of iterations, and the slowest is reported. */
static void find_one_by_one(FabIcaSearch *search)
{
    int most = 0;
    search->converged = TRUE;
    for (int i = 0; i < search->w.rows - 1; i++) {
        gboolean settled = FALSE;
        search->iterations = 0;
        while (!settled && search->iterations < search->settings->max_iterations) {
            FabIcaMatrix next = search->w;
            newton_step(search, i, next.at[i]);
            deflate(&next, i);
            /* The stopping rule needs to know whether only Gaussians are left. */
            for (int j = i + 1; j < next.rows && (search->gaussian >> i) & 1; j++)
                fab_ica_search_measure(search, j, next.at[j], 0, FAB_ICA_CUBIC);
            settled = move(search, &next, i + 1);
        }
        search->converged &= settled;
        most = MAX(most, search->iterations);
    }
    search->iterations = most;
}

void fab_ica_fastica(FabIcaSearch *search)
{
    search->w = fab_ica_orthogonalise(&search->w);
    if (search->settings->deflation) {
        find_one_by_one(search);
        return;
    }
    find_together(search);
    if (!search->resumed)
        leave_saddles(search);
}
