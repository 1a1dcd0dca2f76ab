/* The one matrix product behind every convolution in training, gradient, covariance and projection.
 * Unlike BLAS it reads overlapping windows in place, and finishes each result while it is in a
 * register.
 */
#pragma once

#include "cpu.h"

#define FAB_PRODUCT_COLUMNS 16

/* c[m][n] = bias[n] + add[m][n] + the sum over r < runs and k < depth of a[r][m][k] b[r][k][n].
 * Strides count floats. */
typedef struct {
    int rows, columns; /* of c; columns is a multiple of FAB_PRODUCT_COLUMNS */
    int runs, depth;
    const float *a;
    gssize a_run, a_row, a_step;
    const float *b;
    gssize b_run;            /* the rows of b, add and c are `columns` apart */
    const float *bias, *add; /* either may be NULL; add may be c */
    float *c;
    gboolean rectify; /* whether results below 0 become 0 */
    /* What the caller will read next, or NULL: so many floats of it are fetched with each row. */
    const float *ahead;
    gssize ahead_row;
} FabProduct;

typedef struct {
    void (*multiply)(const FabProduct *product);
} FabProductKernel;

FAB_CPU_DECLARE(FabProductKernel, fab_product_kernel);

static inline void fab_multiply(const FabProduct *product)
{
    FAB_CPU_PICK(fab_product_kernel)->multiply(product);
}

/* c = add + a b, for plain row-major matrices; a is rows x depth. */
static inline void fab_multiply_plain(int rows, int depth, int columns, const float *a,
                                      const float *b, const float *add, float *c)
{
    fab_multiply(&(FabProduct){.rows = rows,
                               .columns = columns,
                               .runs = 1,
                               .depth = depth,
                               .a = a,
                               .a_row = depth,
                               .a_step = 1,
                               .b = b,
                               .add = add,
                               .c = c});
}

/* c = add + a' b, where a is depth x rows. */
static inline void fab_multiply_transposed(int rows, int depth, int columns, const float *a,
                                           const float *b, const float *add, float *c)
{
    fab_multiply(&(FabProduct){.rows = rows,
                               .columns = columns,
                               .runs = 1,
                               .depth = depth,
                               .a = a,
                               .a_row = 1,
                               .a_step = rows,
                               .b = b,
                               .add = add,
                               .c = c});
}
