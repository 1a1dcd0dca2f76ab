/* The one matrix product behind every convolution, gradient, covariance and projection. Unlike
 * BLAS it reads overlapping windows in place, and finishes each result while it is in a register.
 */
#pragma once

#include "cpu.h"

#define FAB_PRODUCT_COLUMNS 16
#define FAB_PRODUCT_MOST_BF16 12288

typedef enum {
    FAB_FINISH_STORE,
    FAB_FINISH_RELU,
    FAB_FINISH_POOL_FIRST,  /* c[m / 2] = max(0, rows m and m + 1); `rows` must be even */
    FAB_FINISH_POOL_SECOND, /* the same, with what c held in place of 0 */
} FabFinish;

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
    FabFinish finish;
    /* Or NULL. With fab_product_to_bf16()'s form of b, a and b may be rounded to 16 bits. Then
     * a_step is 1, a_row and depth are even, and 24 rows of a take at most FAB_PRODUCT_MOST_BF16
     * values.
     */
    const float *bf16;
    /* What the caller will read next, or NULL: so many floats of it are fetched with each row. */
    const float *ahead;
    gssize ahead_row;
} FabProduct;

typedef struct {
    void (*multiply)(const FabProduct *product);
} FabProductKernel;

FAB_CPU_DECLARE(FabProductKernel, fab_product_kernel);

extern const FabProductKernel fab_product_kernel_bf16;

/* Rounds b to bfloat16, with each two rows' values side by side in the space of one float. */
void fab_product_to_bf16(const float *b, int rows, int columns, float *bf16);

static inline void fab_multiply(const FabProduct *product)
{
#ifdef __x86_64__
    if (product->bf16 && fab_cpu_level() == FAB_CPU_BF16) {
        fab_product_kernel_bf16.multiply(product);
        return;
    }
#endif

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
