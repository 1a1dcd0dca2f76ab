/* The paper's Algorithm 2 for eq. 12: the least |L|_* + lambda |S|_2,1 for which X = XL + S. Each
 * round takes the SVD of a count x count matrix. */
#pragma once

#include <glib.h>

/* All matrices have a row of `size` values for each of `count` blocks. `multiplier`, unless NULL,
 * gets Y1, which solves the dual problem. */
gboolean fab_alm_solve(const float *blocks, int count, int size, double lambda, float *sparse,
                       float *multiplier, GError **error);
