#include "fast.h"

#include "engine/base/error.h"
#include "engine/base/product.h"
#include "engine/base/symmetric.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#define AREA (FAB_MAX_RANK * FAB_MAX_RANK)
#define CHUNK 256    /* blocks that stay in cache */
#define SETTLED 1e-6 /* a round's change in the objective, as a share of it */
/* Keep R and M invertible, so that a direction that has died out can come back. */
#define LEAST_SQUARE 1e-7
#define LEAST_SINGULAR_VALUE 1e-5
/* A background turns only through directions that have some reach, and sticks short of the
 * optimum once they have died. So M is held above a share of its largest value, which falls to this
 * or less by the end. */
#define LAST_SLACK 0.03
#define SLACK_DECAY 0.5

void fab_background_split(const FabBackground *background, const float *blocks, int count,
                          float *turned, float *lengths)
{
    const int size = background->size;
    fab_multiply_plain(count, size, size, blocks, background->basis, NULL, turned);
    FAB_CPU_PICK(fab_sparse_kernel)->lengths(background, turned, count, lengths);
}

typedef struct {
    int size, count;
    const float *blocks;
    double lambda, objective;
    double root[AREA], inverse[AREA]; /* R' and its inverse, row by row */
    double matrix[AREA], vectors[AREA], spare[AREA], values[FAB_MAX_RANK];
    float gram[AREA], turned[CHUNK * FAB_MAX_RANK], lengths[CHUNK];
} Solver;

/* Replaces `matrix` by a' matrix a. OpenBLAS does products this small on the caller's thread. */
static void transform(Solver *s, const double *a, double *matrix)
{
    const int n = s->size;

    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, matrix, n, a, n, 0, s->spare,
                n);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, n, 1, a, n, s->spare, n, 0, matrix,
                n);
}

static gboolean factor_blocks(Solver *s)
{
    const int size = s->size;
    double trace = 1e-20;

    fab_multiply_transposed(size, s->count, size, s->blocks, s->blocks, NULL, s->gram);
    for (int k = 0; k < size * size; k++)
        s->root[k] = k / size <= k % size ? s->gram[k] : 0;
    for (int k = 0; k < size; k++)
        trace += s->root[k * size + k];
    for (int k = 0; k < size; k++)
        s->root[k * size + k] += LEAST_SQUARE * trace;
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, s->root, size))
        return FALSE;
    memcpy(s->inverse, s->root, sizeof(double) * size * size);
    return LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', size, s->inverse, size) == 0;
}

/* From M, in `matrix`, to the background. */
static gboolean update_background(Solver *s, FabBackground *background)
{
    const int size = s->size;

    transform(s, s->root, s->matrix);
    if (!fab_symmetric_eigen(size, s->matrix, s->values))
        return FALSE;
    for (int k = 0; k < size; k++) {
        background->reach[k] =
            (float)(s->lambda * MAX(s->values[k], 1e-12 * s->values[size - 1]) + 1e-12);
        for (int i = 0; i < size; i++)
            background->basis[i * size + k] = (float)s->matrix[k * size + i];
    }
    background->size = size;
    return TRUE;
}

/* From the background to M = sqrt(W W'), in `matrix`, and its objective. */
static gboolean update_weights(Solver *s, const FabBackground *background, double slack)
{
    const int size = s->size;

    s->objective = 0;
    memset(s->gram, 0, sizeof(float) * size * size);
    for (int first = 0; first < s->count; first += CHUNK) {
        int count = MIN(CHUNK, s->count - first);
        fab_background_split(background, s->blocks + (gsize)first * size, count, s->turned,
                             s->lengths);
        for (int i = 0; i < count; i++) {
            s->objective += s->lambda * s->lengths[i];
#pragma omp simd
            for (int k = 0; k < size; k++)
                s->turned[i * size + k] *=
                    background->reach[k] / (s->lengths[i] + background->reach[k]);
        }
        fab_multiply_transposed(size, count, size, s->turned, s->turned, s->gram, s->gram);
    }
    for (int k = 0; k < size * size; k++) {
        s->vectors[k] = s->gram[k];
        s->matrix[k] = background->basis[k % size * size + k / size];
    }
    transform(s, s->matrix, s->vectors);
    transform(s, s->inverse, s->vectors);
    if (!fab_symmetric_eigen(size, s->vectors, s->values))
        return FALSE;
    const double least = slack * sqrt(MAX(s->values[size - 1], 0));
    for (int k = 0; k < size; k++) {
        double singular = sqrt(MAX(s->values[k], 0));
        s->objective += singular;
        s->values[k] = MAX(singular, least) + LEAST_SINGULAR_VALUE;
    }
    fab_symmetric_compose(size, s->vectors, s->values, s->matrix);
    return TRUE;
}

static gboolean iterate(Solver *s, FabBackground *background, int rounds)
{
    double slack = MIN(1, LAST_SLACK / pow(SLACK_DECAY, rounds - 1)), before = 0;

    if (!factor_blocks(s))
        return FALSE;
    if (background->size != s->size) {
        for (int k = 0; k < s->size * s->size; k++)
            s->matrix[k] = k % (s->size + 1) == 0;
        if (!update_background(s, background))
            return FALSE;
    }
    for (int round = 0; round < rounds; round++) {
        if (!update_weights(s, background, slack) || !isfinite(s->objective) ||
            !update_background(s, background))
            return FALSE;
        if (fabs(s->objective - before) <= SETTLED * s->objective && slack < LEAST_SINGULAR_VALUE)
            break;
        before = s->objective;
        slack *= SLACK_DECAY;
    }
    return TRUE;
}

gboolean fab_background_fit(FabBackground *background, const float *blocks, int count, int size,
                            double lambda, int rounds, FabScratch *scratch, GError **error)
{
    Solver *solver = fab_scratch_get(scratch, sizeof *solver);

    solver->size = size;
    solver->count = count;
    solver->blocks = blocks;
    solver->lambda = lambda;
    if (iterate(solver, background, rounds))
        return TRUE;
    background->size = 0;
    g_set_error(error, FAB_ERROR, FAB_ERROR_NUMERIC, "the features cannot be decomposed");
    return FALSE;
}
