#include "product.h"

#include "vector.h"

#define LEAST_VECTORS (FAB_PRODUCT_COLUMNS / FAB_LANES)
#define CACHE_LINE 16 /* floats */

/* A tile has as many sums as leave registers for some values of a and b. */
#if FAB_LANES == 16 || defined(__aarch64__)
#define SUMS 24
#elif FAB_LANES == 8
#define SUMS 12
#else
#define SUMS 8
#endif

#define UNROLLED _Pragma("GCC unroll 32")

/* All constant where they are used, so that the sums stay in registers. */
typedef struct {
    int rows, vectors;
} Shape;

FAB_INLINE void start_tile(const FabProduct *p, gssize row, int column, Shape tile, FabVector *sums)
{
    UNROLLED for (int v = 0; v < tile.vectors; v++)
    {
        int at = column + v * FAB_LANES;
        FabVector bias = p->bias ? fab_load(p->bias + at) : fab_splat(0);
        UNROLLED for (int m = 0; m < tile.rows; m++) sums[m * tile.vectors + v] = bias;
    }
    if (p->add) {
        const float *add = p->add + row * p->columns + column;
        UNROLLED for (int i = 0; i < tile.rows * tile.vectors; i++) sums[i] +=
            fab_load(add + i / tile.vectors * p->columns + i % tile.vectors * FAB_LANES);
    }
}

FAB_INLINE void finish_tile(const FabProduct *p, gssize row, int column, Shape tile,
                            const FabVector *sums)
{
    const gssize columns = p->columns;
    const FabVector floor = fab_splat(p->rectify ? 0 : -G_MAXFLOAT);
    float *c = p->c + row * columns + column;

    UNROLLED for (int i = 0; i < tile.rows * tile.vectors; i++) fab_store(
        c + i / tile.vectors * columns + i % tile.vectors * FAB_LANES, fab_max(floor, sums[i]));
}

/* Adds what one value in each row of a brings. */
FAB_INLINE void add_step(const FabProduct *p, const float *a, const float *b, Shape tile,
                         FabVector *sums)
{
    FabVector weights[SUMS];

    UNROLLED for (int v = 0; v < tile.vectors; v++) weights[v] = fab_load(b + v * FAB_LANES);
    UNROLLED for (int i = 0; i < tile.rows * tile.vectors; i++) sums[i] +=
        a[i / tile.vectors * p->a_row] * weights[i % tile.vectors];
}

FAB_INLINE void multiply_tile(const FabProduct *p, gssize row, int column, Shape tile)
{
    const gssize end = column == 0 ? (row + tile.rows) * p->ahead_row : 0;
    gssize ahead = row * p->ahead_row;
    FabVector sums[SUMS] = {};

    start_tile(p, row, column, tile, sums);
    for (int run = 0; run < p->runs; run++) {
        const float *a = p->a + run * p->a_run + row * p->a_row;
        const float *b = p->b + run * p->b_run + column;
        for (int k = p->depth; k > 0; k--, a += p->a_step, b += p->columns) {
            /* A little at each step: all at once, it would hold up the tile's own loads. */
            if (ahead < end) {
                __builtin_prefetch(p->ahead + ahead, 0, 2);
                __builtin_prefetch(p->ahead + ahead + CACHE_LINE, 0, 2);
                ahead += 2 * CACHE_LINE;
            }
            add_step(p, a, b, tile, sums);
        }
    }
    finish_tile(p, row, column, tile, sums);
}

/* `p` is a copy, which stores through c cannot touch. Returns the first row that is left. */
FAB_INLINE gssize multiply_rows(FabProduct p, gssize row, Shape tile)
{
    for (; row + tile.rows <= p.rows; row += tile.rows)
        for (int column = 0; column < p.columns; column += tile.vectors * FAB_LANES)
            multiply_tile(&p, row, column, tile);
    return row;
}

/* A whole tile has more rows than there are registers for their offsets, unless those are constant.
 * Returns the rows done: none, if the product is not of this kind. */
FAB_INLINE gssize multiply_kind(const FabProduct *p, gssize a_row, int groups)
{
    const int vectors = FAB_LANES == 16 ? groups : LEAST_VECTORS;

    if (p->a_row != a_row || p->columns != groups * FAB_PRODUCT_COLUMNS)
        return 0;
    return multiply_rows(*p, 0, (Shape){SUMS / vectors, vectors});
}

static void multiply(const FabProduct *p)
{
    const int rows = MIN(8, SUMS / LEAST_VECTORS);
    /* The kinds that the default network and the fit have. Others are merely slower. */
    gssize row = multiply_kind(p, 1, 1) + multiply_kind(p, 1, 2) + multiply_kind(p, 2, 1) +
                 multiply_kind(p, 16, 1) + multiply_kind(p, 16, 2) + multiply_kind(p, 32, 1) +
                 multiply_kind(p, 32, 2) + multiply_kind(p, 32, 3) + multiply_kind(p, 48, 2) +
                 multiply_kind(p, 48, 3);

    row = multiply_rows(*p, row, (Shape){rows, LEAST_VECTORS});
    if (rows > 4)
        row = multiply_rows(*p, row, (Shape){4, LEAST_VECTORS});
    if (rows > 2)
        row = multiply_rows(*p, row, (Shape){2, LEAST_VECTORS});
    multiply_rows(*p, row, (Shape){1, LEAST_VECTORS});
}

const FabProductKernel FAB_CPU_NAME(fab_product_kernel) = {multiply};
