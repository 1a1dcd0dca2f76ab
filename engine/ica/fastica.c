/* FastICA: Newton's iteration towards the least Gaussian directions. */
#include "matrix.h"
#include "search.h"

#include <math.h>

/* Newton's step can circle for ever. It is halved each time this many have not settled. */
#define PATIENCE 25

/* The paper's w - μ [E{z g(y)} - βw] / [E{g'(y)} - β], times |E{g'(y)} - β|. That factor avoids
 * the division, and lets clear components outweigh vague ones when they are decorrelated. */
static void newton_step(FabIcaSearch *search, int row, double *next)
{
    const double *w = search->w.at[row];
    int n = search->w.columns;
    FabIcaMeans means = fab_ica_search_measure(search, row, w, search->settings->nonlinearity);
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
                fab_ica_search_measure(search, j, next.at[j], FAB_ICA_CUBIC);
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
    if (search->settings->deflation)
        find_one_by_one(search);
    else
        find_together(search);
}
