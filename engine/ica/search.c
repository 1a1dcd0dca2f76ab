#include "search.h"

#include "matrix.h"

#include <math.h>

/* Standard errors of skewness and kurtosis within which a component passes for Gaussian. */
#define GAUSSIAN_ERRORS 4
/* Before this, a pair may look Gaussian only because it is still mixed. */
#define FIRST_ITERATIONS 8

FabIcaMeans fab_ica_search_measure(FabIcaSearch *search, int row, const double *weights,
                                   double bias, FabIcaNonlinearity g)
{
    FabIcaMeans means;
    FAB_CPU_PICK(fab_ica_sums)->expect(search->white, weights, bias, g, &means);

    double variance = fab_ica_dot(weights, weights, search->white->count);
    double skewness = means.y3 / (variance * sqrt(variance));
    double kurtosis = means.y4 / (variance * variance) - 3;
    double margin = GAUSSIAN_ERRORS * sqrt(6.0 / search->white->length);
    search->kurtosis[row] = kurtosis;
    search->gaussian &= ~(1U << row);
    if (fabs(skewness) < margin && fabs(kurtosis) < 2 * margin)
        search->gaussian |= 1U << row;
    return means;
}

/* Any turn among Gaussian components is as good as any other, so none is waited for. */
gboolean fab_ica_search_is_settled(const FabIcaSearch *search, const FabIcaMatrix *change)
{
    guint32 free = search->iterations > FIRST_ITERATIONS ? search->gaussian : 0;
    for (int i = 0; i < change->rows; i++)
        for (int j = 0; j < change->columns; j++)
            if (!((free >> i) & (free >> j) & 1) &&
                !(fabs(change->at[i][j]) < search->settings->tolerance))
                return FALSE;
    return TRUE;
}
