#include "symmetric.h"

#include <lapacke.h>

/* The packed routine, because dsyev wakes OpenBLAS's threads at any size, and they then spin on
 * the cores that the network needs. */
gboolean fab_symmetric_eigen(int size, double *matrix, double *values)
{
    g_autofree double *work = g_new(double, 3 * size + size * (size + 1) / 2);
    double *packed = work + 3 * size;

    for (int j = 0, k = 0; j < size; j++)
        for (int i = j; i < size; i++)
            packed[k++] = matrix[j * size + i];
    return LAPACKE_dspev_work(LAPACK_COL_MAJOR, 'V', 'L', size, packed, values, matrix, size,
                              work) == 0;
}

void fab_symmetric_compose(int size, const double *vectors, const double *values, double *matrix)
{
    memset(matrix, 0, sizeof(double) * size * size);
    for (int k = 0; k < size; k++, vectors += size)
        for (int i = 0; i < size; i++) {
            double weight = values[k] * vectors[i];
            for (int j = 0; j < size; j++)
                matrix[i * size + j] += weight * vectors[j];
        }
}
