/* What the algorithms share: a search for the square W that separates whitened signals. */
#pragma once

#include "sums.h"

typedef struct {
    const FabIcaSignals *white;
    const FabIcaSettings *settings;
    FabIcaMatrix w;
    gboolean resumed; /* from an earlier solution, which it should stay near */
    double kurtosis[FAB_ICA_MAX_INPUTS];
    guint32 gaussian;
    int iterations;
    gboolean converged;
} FabIcaSearch;

/* One pass over the samples for component `row`. It also notes that component's shape. */
FabIcaMeans fab_ica_search_measure(FabIcaSearch *search, int row, const double *weights,
                                   double bias, FabIcaNonlinearity g);

/* The stopping rule, given how much of component j the next step would add to component i. */
gboolean fab_ica_search_is_settled(const FabIcaSearch *search, const FabIcaMatrix *change);

void fab_ica_fastica(FabIcaSearch *search);

/* Natural gradient, Infomax and extended Infomax. */
void fab_ica_gradient(FabIcaSearch *search);
