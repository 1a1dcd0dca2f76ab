#include "matrix.h"

#include <lapacke.h>
#include <math.h>

FabIcaMatrix fab_ica_identity(int size)
{
    FabIcaMatrix identity = {size, size};
    for (int i = 0; i < size; i++)
        identity.at[i][i] = 1;
    return identity;
}

FabIcaMatrix fab_ica_transpose(const FabIcaMatrix *a)
{
    FabIcaMatrix turned = {a->columns, a->rows};
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < a->columns; j++)
            turned.at[j][i] = a->at[i][j];
    return turned;
}

double fab_ica_dot(const double *a, const double *b, int length)
{
    double sum = 0;
    for (int i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

FabIcaMatrix fab_ica_times_transpose(const FabIcaMatrix *a, const FabIcaMatrix *b)
{
    FabIcaMatrix product = {a->rows, b->rows};
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < b->rows; j++)
            product.at[i][j] = fab_ica_dot(a->at[i], b->at[j], a->columns);
    return product;
}

FabIcaMatrix fab_ica_times(const FabIcaMatrix *a, const FabIcaMatrix *b)
{
    FabIcaMatrix turned = fab_ica_transpose(b);
    return fab_ica_times_transpose(a, &turned);
}

void fab_ica_add(FabIcaMatrix *a, double weight, const FabIcaMatrix *b)
{
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < a->columns; j++)
            a->at[i][j] += weight * b->at[i][j];
}

void fab_ica_scale_row(FabIcaMatrix *a, int row, double factor)
{
    for (int j = 0; j < a->columns; j++)
        a->at[row][j] *= factor;
}

void fab_ica_scale(FabIcaMatrix *a, double factor)
{
    for (int i = 0; i < a->rows; i++)
        fab_ica_scale_row(a, i, factor);
}

double fab_ica_inner(const FabIcaMatrix *a, const FabIcaMatrix *b)
{
    double sum = 0;
    for (int i = 0; i < a->rows; i++)
        sum += fab_ica_dot(a->at[i], b->at[i], a->columns);
    return sum;
}

double fab_ica_row_length(const FabIcaMatrix *a, int row)
{
    return sqrt(fab_ica_dot(a->at[row], a->at[row], a->columns));
}

double fab_ica_covariance(const double *a, const double *b, const FabIcaMatrix *covariance)
{
    double sum = 0;
    for (int i = 0; i < covariance->rows; i++)
        sum += a[i] * fab_ica_dot(covariance->at[i], b, covariance->columns);
    return sum;
}

/* A = left × diag(values) × right, for a square A. LAPACK reads rows as columns, so it factors Aᵀ
 * and the two sides change places. Unlike dsyev, dgesvd wakes no threads at this size. */
static void factor(FabIcaMatrix a, FabIcaMatrix *left, double *values, FabIcaMatrix *right)
{
    double work[8 * FAB_ICA_MAX_INPUTS];
    *left = *right = fab_ica_identity(a.rows);
    LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'A', 'A', a.rows, a.rows, (double *)a.at,
                        FAB_ICA_MAX_INPUTS, values, (double *)right->at, FAB_ICA_MAX_INPUTS,
                        (double *)left->at, FAB_ICA_MAX_INPUTS, work, G_N_ELEMENTS(work));
}

FabIcaMatrix fab_ica_eigenvectors(const FabIcaMatrix *covariance, double *eigenvalues)
{
    FabIcaMatrix left, right;
    factor(*covariance, &left, eigenvalues, &right);
    return right;
}

FabIcaMatrix fab_ica_orthogonalise(const FabIcaMatrix *a)
{
    FabIcaMatrix left, right;
    double values[FAB_ICA_MAX_INPUTS];
    factor(*a, &left, values, &right);
    return fab_ica_times(&left, &right);
}
