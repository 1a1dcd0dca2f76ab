#include "alm.h"

#include "engine/base/error.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#define FIRST_MU 1e-6
#define MOST_MU 1e10
#define RHO 1.1
#define EPSILON 1e-8
#define MOST_ROUNDS 1000

/* In the paper's names, and column by column. x, s, y1 and misfit are d x n; the rest n x n. */
typedef struct {
    int d, n;
    double *x, *s, *y1, *misfit;
    double *l, *j, *y2, *factor, *u, *vt, *singular;
    double mu;
} Problem;

static void start_j(const Problem *p)
{
    for (int k = 0; k < p->n * p->n; k++)
        p->j[k] = p->l[k] + p->y2[k] / p->mu;
}

/* Divide and conquer is much the faster, but now and then gives up on a matrix of low rank. */
static gboolean decompose_j(const Problem *p)
{
    const int n = p->n;

    if (LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', n, n, p->j, n, p->singular, p->u, n, p->vt, n) == 0)
        return TRUE;
    g_autofree double *spare = g_new(double, n);
    start_j(p);
    return LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'S', 'S', n, n, p->j, n, p->singular, p->u, n, p->vt, n,
                          spare) == 0;
}

/* Step 1: singular value thresholding. */
static gboolean update_j(const Problem *p)
{
    const int n = p->n;
    int rank = 0;

    start_j(p);
    /* No singular value passes the Frobenius norm. */
    if (cblas_dnrm2(n * n, p->j, 1) > 1 / p->mu) {
        if (!decompose_j(p))
            return FALSE;
        for (; rank < n && p->singular[rank] > 1 / p->mu; rank++)
            cblas_dscal(n, p->singular[rank] - 1 / p->mu, p->u + rank * n, 1);
    }
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, rank, 1, p->u, n, p->vt, n, 0,
                p->j, n);
    return TRUE;
}

/* Step 2, through the Cholesky factor of I + X'X. */
static gboolean update_l(const Problem *p)
{
    const int d = p->d, n = p->n;

    for (int k = 0; k < d * n; k++)
        p->misfit[k] = p->x[k] - p->s[k] + p->y1[k] / p->mu;
    for (int k = 0; k < n * n; k++)
        p->l[k] = p->j[k] - p->y2[k] / p->mu;
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, n, n, d, 1, p->x, d, p->misfit, d, 1, p->l,
                n);
    return LAPACKE_dpotrs(LAPACK_COL_MAJOR, 'L', n, n, p->factor, n, p->l, n) == 0;
}

/* Step 3: each column shrinks towards 0. Leaves X - XL - S in `misfit`. */
static void update_s(const Problem *p, double lambda)
{
    const int d = p->d, n = p->n;

    cblas_dcopy(d * n, p->x, 1, p->misfit, 1);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, d, n, n, -1, p->x, d, p->l, n, 1,
                p->misfit, d);
    for (int k = 0; k < d * n; k++)
        p->s[k] = p->misfit[k] + p->y1[k] / p->mu;
    for (int i = 0; i < n; i++) {
        double length = cblas_dnrm2(d, p->s + i * d, 1), cut = lambda / p->mu;
        cblas_dscal(d, length > cut ? 1 - cut / length : 0, p->s + i * d, 1);
    }
    cblas_daxpy(d * n, -1, p->s, 1, p->misfit, 1);
}

/* Steps 4 to 6. TRUE once both constraints hold. */
static gboolean update_multipliers(Problem *p)
{
    double worst = 0;

    for (int k = 0; k < p->d * p->n; k++) {
        p->y1[k] += p->mu * p->misfit[k];
        worst = MAX(worst, fabs(p->misfit[k]));
    }
    for (int k = 0; k < p->n * p->n; k++) {
        p->y2[k] += p->mu * (p->l[k] - p->j[k]);
        worst = MAX(worst, fabs(p->l[k] - p->j[k]));
    }
    p->mu = MIN(RHO * p->mu, MOST_MU);
    return worst < EPSILON;
}

static gboolean iterate(Problem *p, double lambda)
{
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, p->n, p->d, 1, p->x, p->d, 0, p->factor,
                p->n);
    for (int i = 0; i < p->n; i++)
        p->factor[i * p->n + i] += 1;
    if (LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', p->n, p->factor, p->n))
        return FALSE;
    for (int round = 0; round < MOST_ROUNDS && update_j(p) && update_l(p); round++) {
        update_s(p, lambda);
        if (update_multipliers(p))
            return TRUE;
    }
    return FALSE;
}

gboolean fab_alm_solve(const float *blocks, int count, int size, double lambda, float *sparse,
                       float *multiplier, GError **error)
{
    const gsize wide = (gsize)size * count, square = (gsize)count * count;
    g_autofree double *memory = g_new0(double, 4 * wide + 6 * square + count);
    double *squares = memory + 4 * wide;
    Problem p = {size,
                 count,
                 memory,
                 memory + wide,
                 memory + 2 * wide,
                 memory + 3 * wide,
                 squares,
                 squares + square,
                 squares + 2 * square,
                 squares + 3 * square,
                 squares + 4 * square,
                 squares + 5 * square,
                 squares + 6 * square,
                 FIRST_MU};

    for (gsize k = 0; k < wide; k++)
        p.x[k] = blocks[k];
    if (!iterate(&p, lambda)) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_NUMERIC, "Algorithm 2 did not converge");
        return FALSE;
    }
    for (gsize k = 0; k < wide; k++) {
        sparse[k] = (float)p.s[k];
        if (multiplier)
            multiplier[k] = (float)p.y1[k];
    }
    return TRUE;
}
