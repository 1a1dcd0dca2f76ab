/* Solves eq. 12 in time linear in the number of blocks.
 *
 * L lies in the row space of X, so with X X' = R R' only W = inverse(R) X L is unknown, and it has
 * L's nuclear norm. That norm is the least (tr W' inverse(M) W + tr M) / 2 over positive M, reached
 * at M = sqrt(W W'). With M held, each block is a problem of its own. In the eigenvectors of
 * R M R', whose eigenvalues times lambda are the `reach`, block y has the sparse part
 * y t / (t + reach), where t is that part's length: 0 if y is inside the ellipsoid whose semi-axes
 * are the reach. The solver alternates between M and the blocks. */
#pragma once

#include "engine/base/cpu.h"
#include "engine/base/scratch.h"

#define FAB_MAX_RANK 48

/* The low-rank part, in a form that applies to blocks outside the fit too. */
typedef struct {
    int size; /* a multiple of FAB_PRODUCT_COLUMNS; 0 until there is a fit */
    float basis[FAB_MAX_RANK * FAB_MAX_RANK]; /* blocks * basis are the y above */
    float reach[FAB_MAX_RANK];
} FabBackground;

/* Starts from `background` if it has this size, and otherwise from L = I. Stops when the
 * objective settles, or after `rounds`. `blocks` has a row for each block. */
gboolean fab_background_fit(FabBackground *background, const float *blocks, int count, int size,
                            double lambda, int rounds, FabScratch *scratch, GError **error);

/* The length of each block's sparse part (eq. 14). `turned` gets the blocks in the basis. */
void fab_background_split(const FabBackground *background, const float *blocks, int count,
                          float *turned, float *lengths);

typedef struct {
    void (*lengths)(const FabBackground *background, const float *turned, int count,
                    float *lengths);
} FabSparseKernel;

FAB_CPU_DECLARE(FabSparseKernel, fab_sparse_kernel);
