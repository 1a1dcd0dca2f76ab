/* The one matrix product behind every convolution, gradient, covariance and projection. Unlike
 * BLAS it reads overlapping windows in place, and finishes each result while it is in a register.
 */
#pragma once

#include "cpu.h"

#define FAB_PRODUCT_COLUMNS 16
#define FAB_PRODUCT_MOST_ROUNDED 12288
#define FAB_PRODUCT_MOST_ROUNDED_COLUMNS 256
#define FAB_PRODUCT_MOST_INT16 4095 /* that a value of a is rounded to */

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
    /* Or NULL. With fab_product_round()'s form of b, a and b may be rounded to 16 bits. Then
     * a_step is 1, a_row and depth are even, and 24 rows of a take at most FAB_PRODUCT_MOST_ROUNDED
     * values, and c has at most FAB_PRODUCT_MOST_ROUNDED_COLUMNS. */
    const float *rounded;
    /* What the caller will read next, or NULL: so many floats of it are fetched with each row. */
    const float *ahead;
    gssize ahead_row;
    const float *steps; /* the kernel's own: what 1 in each column's sum of integers is worth */
} FabProduct;

typedef struct {
    void (*multiply)(const FabProduct *product);
} FabProductKernel;

FAB_CPU_DECLARE(FabProductKernel, fab_product_kernel);

extern const FabProductKernel fab_product_kernel_bf16, fab_product_kernel_int16;

/* Fills rows + 1 rows: b in bfloat16; b in whole steps of 16 bits; and each column's step. In the
 * first two, each two rows' values lie side by side in the space of one float. */
void fab_product_round(const float *b, int rows, int columns, float *rounded);

static inline void fab_multiply(const FabProduct *product)
{
#ifdef __x86_64__
    const FabCpuLevel level = fab_cpu_level();

    if (product->rounded && (level == FAB_CPU_BF16 || level == FAB_CPU_AVX2)) {
        (level == FAB_CPU_BF16 ? fab_product_kernel_bf16 : fab_product_kernel_int16)
            .multiply(product);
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
