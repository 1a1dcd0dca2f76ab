#include "ica.h"

#include "arrange.h"
#include "matrix.h"

#include <math.h>

struct FabIca {
    FabScratch white;
};

FabIcaSettings fab_ica_defaults(void)
{
    return (FabIcaSettings){.max_iterations = 500, .tolerance = 5e-4};
}

FabIca *fab_ica_new(void)
{
    return g_new0(FabIca, 1);
}

void fab_ica_free(FabIca *ica)
{
    if (!ica)
        return;
    fab_scratch_clear(&ica->white);
    g_free(ica);
}

static FabIcaMatrix random_turn(int size, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    FabIcaMatrix turn = {size, size};
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            turn.at[i][j] = g_rand_double_range(random, -1, 1);
    return fab_ica_orthogonalise(&turn);
}

static void normalise_rows(FabIcaMatrix *w)
{
    for (int i = 0; i < w->rows; i++)
        fab_ica_scale_row(w, i, 1 / fmax(fab_ica_row_length(w, i), G_MINFLOAT));
}

static void run_search(FabIcaSearch *search)
{
    if (search->w.rows == 1) {
        search->w.at[0][0] = 1;
        search->converged = TRUE;
    } else if (search->settings->algorithm == FAB_ICA_FASTICA) {
        fab_ica_fastica(search);
    } else {
        fab_ica_gradient(search);
    }
    normalise_rows(&search->w);
    for (int i = 0; i < search->w.rows; i++)
        fab_ica_search_measure(search, i, search->w.at[i], 0, FAB_ICA_CUBIC);
}

void fab_ica_solve(FabIca *ica, const FabIcaSignals *signals, const FabIcaSettings *settings,
                   const FabIcaSolution *last, FabIcaSolution *solution)
{
    g_return_if_fail(signals->count >= 1 && signals->count <= FAB_ICA_MAX_INPUTS);
    g_return_if_fail(signals->length >= 1 && signals->length <= G_MAXINT / FAB_ICA_MAX_INPUTS);
    g_return_if_fail(last != solution && (!last || last->unmixing.columns == signals->count));

    FabIcaMatrix covariance;
    *solution = (FabIcaSolution){.unmixing = {0, signals->count}};
    FAB_CPU_PICK(fab_ica_sums)->covary(signals, solution->means, &covariance);

    FabIcaWhitening whitening = fab_ica_whitening(&covariance, signals->rounding);
    int wanted = last ? last->unmixing.rows : settings->components;
    int count = wanted > 0 ? MIN(wanted, whitening.rank) : whitening.rank;
    if (count == 0)
        return;
    whitening.whiten.rows = whitening.colour.rows = count;

    gboolean resumes = last && count == wanted;
    FabIcaSignals white = fab_ica_project(signals, solution->means, &whitening.whiten, &ica->white);
    FabIcaMatrix start = resumes ? fab_ica_times_transpose(&last->unmixing, &whitening.colour)
                                 : random_turn(count, settings->seed);
    normalise_rows(&start);
    FabIcaSearch search = {&white, settings, fab_ica_orthogonalise(&start), resumes};
    run_search(&search);
    if (resumes)
        fab_ica_arrange_like(&search, &start, last->gaussian);
    else
        fab_ica_arrange_by_strength(&search, &whitening);

    solution->unmixing = fab_ica_times(&search.w, &whitening.whiten);
    memcpy(solution->kurtosis, search.kurtosis, sizeof search.kurtosis);
    solution->gaussian = search.gaussian;
    solution->iterations = search.iterations;
    solution->converged = search.converged;
}
