#include "problem.h"

#include "compare.h"

#include <cblas.h>
#include <lapacke.h>

Problem problem_new(int count, int size, double lambda)
{
    const int area = count * size;
    return (Problem){
        count, size, lambda, g_new0(float, area), g_new0(float, area), g_new0(float, area)};
}

Problem problem_plant(int seed, int count, int size, int rank, double noise, double lambda)
{
    FabRandom random = fab_random_stream(12, seed);
    g_autofree float *basis = random_floats(&random, (gsize)rank * size);
    Problem problem = problem_new(count, size, lambda);

    for (int k = 0; k < count * size; k++)
        problem.blocks[k] = fab_normal(&random);
    for (int i = 0; i < count; i++) {
        float *block = problem.blocks + i * size;
        cblas_sscal(size, (i % OUTLIER_SPACING ? noise : 1) / sqrt(size), block, 1);
        for (int k = 0; k < rank; k++)
            cblas_saxpy(size, fab_normal(&random) / sqrt(rank * size), basis + k * size, 1, block,
                        1);
    }
    return problem;
}

void problem_clear(Problem *problem)
{
    g_free(problem->blocks);
    g_free(problem->sparse);
    g_free(problem->multiplier);
}

void problem_answer(Problem *p, const FabBackground *background)
{
    g_autofree float *turned = g_new(float, p->count * p->size);
    g_autofree float *lengths = g_new(float, p->count);

    fab_background_split(background, p->blocks, p->count, turned, lengths);
    for (int at = 0; at < p->count * p->size; at++) {
        const int i = at / p->size;
        double way = 0;
        for (int k = 0; k < p->size; k++)
            way += (double)background->basis[at % p->size * p->size + k] * turned[i * p->size + k] /
                   (lengths[i] + background->reach[k]);
        p->sparse[at] = (float)(lengths[i] * way);
        p->multiplier[at] = (float)(p->lambda * way);
    }
}

/* A size x count matrix, column by column, as LAPACK wants it. */
static double *widen(const Problem *p, const float *values)
{
    double *wide = g_new(double, p->count * p->size);
    for (int k = 0; k < p->count * p->size; k++)
        wide[k] = values[k];
    return wide;
}

/* Its singular values, falling, and in `left` their vectors. Destroys `matrix`. */
static void decompose(const Problem *p, double *matrix, double *values, double *left)
{
    double spare[FAB_MAX_RANK];
    memset(values, 0, sizeof(double) * p->size);
    if (LAPACKE_dgesvd(LAPACK_COL_MAJOR, left ? 'A' : 'N', 'N', p->size, p->count, matrix, p->size,
                       values, left, p->size, NULL, 1, spare))
        g_error("no SVD");
}

/* With X = U s V', gives s ^ power U' matrix. For a power of 1 that has the singular values of
 * X' matrix, and for -1 those of pinv(X) matrix. */
static void singular_values(const Problem *p, const double *matrix, int power, double *values)
{
    g_autofree double *x = widen(p, p->blocks);
    double left[FAB_MAX_RANK * FAB_MAX_RANK];

    decompose(p, x, values, left);
    for (int k = 0; k < p->size; k++) /* what is below 1e-5 is the floats' rounding */
        cblas_dscal(p->size, values[k] > 1e-5 * values[0] ? pow(values[k], power) : 0,
                    left + k * p->size, 1);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, p->size, p->count, p->size, 1, left,
                p->size, matrix, p->size, 0, x, p->size);
    decompose(p, x, values, NULL);
}

double problem_objective(const Problem *p)
{
    g_autofree double *background = widen(p, p->blocks);
    double values[FAB_MAX_RANK], lengths = 0;

    for (int k = 0; k < p->count * p->size; k++)
        background[k] -= p->sparse[k];
    for (int i = 0; i < p->count; i++)
        lengths += cblas_snrm2(p->size, p->sparse + i * p->size, 1);
    singular_values(p, background, -1, values);
    return cblas_dasum(p->size, values, 1) + p->lambda * lengths;
}

/* The dual problem is the most <Y, X> for which |X'Y|_2 <= 1 and no column is longer than lambda.
 */
double problem_lower_bound(const Problem *p)
{
    g_autofree double *x = widen(p, p->blocks);
    g_autofree double *y = widen(p, p->multiplier);
    double values[FAB_MAX_RANK];

    for (double *column = y; column < y + p->count * p->size; column += p->size)
        cblas_dscal(p->size, MIN(1, p->lambda / cblas_dnrm2(p->size, column, 1)), column, 1);
    singular_values(p, y, 1, values);
    return cblas_ddot(p->count * p->size, x, 1, y, 1) / MAX(1, values[0]);
}
