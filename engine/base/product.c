#include "product.h"

#include "round-part.h"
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

/* The space that the fewest channels take. */
#ifdef __AVX512BF16__
#define NARROWEST ((gssize)FAB_PRODUCT_COLUMNS / 2)
#define WINDOW 3
#elif defined(FAB_INT16)
#define NARROWEST ((gssize)FAB_PRODUCT_COLUMNS / 2)
#define WINDOW 1
#else
#define NARROWEST ((gssize)FAB_PRODUCT_COLUMNS)
#define WINDOW 1
#endif

#define UNROLLED _Pragma("GCC unroll 32")

/* All constant where they are used, so that the sums stay in registers. */
typedef struct {
    int rows, vectors;
    int window; /* if depth is this many times a_row, each value of a serves so many rows */
} Shape;

/* Once rounded, each "float" of a and b holds two 16-bit values, and both products are added. */
FAB_INLINE FabVector add_product(FabVector sum, const float *a, FabVector b)
{
#ifdef __AVX512BF16__
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it does not see round_run() fill `a`
    return _mm512_dpbf16_ps(sum, (__m512bh)b, (__m512bh)_mm512_set1_ps(*a));
#elif defined(FAB_INT16)
    return (FabVector)_mm256_add_epi32(
        (__m256i)sum, _mm256_madd_epi16((__m256i)b, (__m256i)_mm256_broadcast_ss(a)));
#else
    return sum + *a * b;
#endif
}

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
    const int vectors = tile.vectors;
    const FabFinish finish = p->finish;
    float *c = p->c + (finish >= FAB_FINISH_POOL_FIRST ? row / 2 : row) * columns + column;

    if (finish == FAB_FINISH_STORE || finish == FAB_FINISH_RELU) {
        FabVector floor = fab_splat(finish == FAB_FINISH_RELU ? 0 : -G_MAXFLOAT);
        UNROLLED for (int i = 0; i < tile.rows * vectors; i++)
            fab_store(c + i / vectors * columns + i % vectors * FAB_LANES, fab_max(floor, sums[i]));
        return;
    }
    UNROLLED for (int m = 0; m + 1 < tile.rows; m += 2) UNROLLED for (int v = 0; v < vectors; v++)
    {
        float *to = c + m / 2 * columns + v * FAB_LANES;
        FabVector floor = finish == FAB_FINISH_POOL_SECOND ? fab_load(to) : fab_splat(0);
        fab_store(to, fab_max(floor, fab_max(sums[m * vectors + v], sums[(m + 1) * vectors + v])));
    }
}

/* Adds what one value in each row of a brings. */
FAB_INLINE void add_step(const FabProduct *p, const float *a, const float *b, Shape tile,
                         FabVector *sums)
{
    FabVector weights[SUMS];

    UNROLLED for (int i = 0; i < tile.window * tile.vectors; i++) weights[i] =
        fab_load(b + i / tile.vectors * p->a_row * p->columns + i % tile.vectors * FAB_LANES);
    UNROLLED for (int from = 0; from < tile.rows + tile.window - 1; from++)
        UNROLLED for (int i = 0; i < tile.window * tile.vectors; i++)
    {
        const int m = from - i / tile.vectors, at = m * tile.vectors + i % tile.vectors;
        if (m >= 0 && m < tile.rows)
            sums[at] = add_product(sums[at], a + from * p->a_row, weights[i]);
    }
}

FAB_INLINE void multiply_tile(const FabProduct *p, gssize row, int column, Shape tile)
{
    const gssize end = column == 0 ? (row + tile.rows) * p->ahead_row : 0;
    gssize ahead = row * p->ahead_row;
    FabVector sums[SUMS] = {};

#ifndef FAB_INT16
    start_tile(p, row, column, tile, sums);
#endif
    for (int run = 0; run < p->runs; run++) {
        const float *a = p->a + run * p->a_run + row * p->a_row;
        const float *b = p->b + run * p->b_run + column;
        for (int k = p->depth / tile.window; k > 0; k--, a += p->a_step, b += p->columns) {
            /* A little at each step: all at once, it would hold up the tile's own loads. */
            if (ahead < end) {
                __builtin_prefetch(p->ahead + ahead, 0, 2);
                __builtin_prefetch(p->ahead + ahead + CACHE_LINE, 0, 2);
                ahead += 2 * CACHE_LINE;
            }
            add_step(p, a, b, tile, sums);
        }
    }
#ifdef FAB_INT16
    FabVector starts[SUMS];
    start_tile(p, row, column, tile, starts);
    UNROLLED for (int i = 0; i < tile.rows * tile.vectors; i++) sums[i] =
        starts[i] + (FabVector)_mm256_cvtepi32_ps((__m256i)sums[i]) *
                        fab_load(p->steps + column + i % tile.vectors * FAB_LANES);
#endif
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
FAB_INLINE gssize multiply_kind(const FabProduct *p, gssize a_row, int groups, int window)
{
    const int vectors = FAB_LANES == 16 ? groups : LEAST_VECTORS;

    if (p->a_row != a_row || p->columns != groups * FAB_PRODUCT_COLUMNS ||
        (window > 1 && p->depth != window * a_row))
        return 0;
    return multiply_rows(*p, 0, (Shape){SUMS / vectors, vectors, window});
}

static void multiply(const FabProduct *p)
{
    const int rows = MIN(8, SUMS / LEAST_VECTORS);
    /* The kinds that the default network and the fit have. Others are merely slower. */
    gssize row = multiply_kind(p, 1, 1, WINDOW) + multiply_kind(p, 1, 2, 1) +
                 multiply_kind(p, 2, 1, 1) + multiply_kind(p, NARROWEST, 1, WINDOW) +
                 multiply_kind(p, NARROWEST, 2, 1) + multiply_kind(p, 2 * NARROWEST, 1, 1) +
                 multiply_kind(p, 2 * NARROWEST, 2, 1) + multiply_kind(p, 2 * NARROWEST, 3, 1) +
                 multiply_kind(p, 3 * NARROWEST, 2, 1) + multiply_kind(p, 3 * NARROWEST, 3, 1);

    row = multiply_rows(*p, row, (Shape){rows, LEAST_VECTORS, 1});
    if (rows > 4)
        row = multiply_rows(*p, row, (Shape){4, LEAST_VECTORS, 1});
    if (rows > 2)
        row = multiply_rows(*p, row, (Shape){2, LEAST_VECTORS, 1});
    multiply_rows(*p, row, (Shape){1, LEAST_VECTORS, 1});
}

#if defined(__AVX512BF16__) || defined(FAB_INT16)
/* Rounds as much of a as stays in cache, multiplies that, and goes on. */
static void multiply_rounded(const FabProduct *p)
{
    alignas(64) float pairs[FAB_PRODUCT_MOST_ROUNDED / 2 + FAB_LANES];
    float steps[FAB_PRODUCT_MOST_ROUNDED_COLUMNS];
    const int room = FAB_PRODUCT_MOST_ROUNDED / 2 / p->runs - p->depth;
    const int most = MAX(room / (int)p->a_row / SUMS, 1) * SUMS;
    FabProduct part = *p;

    part.a = pairs;
    part.a_row /= 2;
    part.depth /= 2;
    part.b_run /= 2;
    part.steps = steps;
    for (gssize row = 0; row < p->rows; row += most) {
        part.rows = MIN(most, p->rows - (int)row);
        part.a_run = (part.rows - 1) * part.a_row + part.depth;
        part.add = p->add ? p->add + row * p->columns : NULL;
        part.ahead = p->ahead ? p->ahead + row * p->ahead_row : NULL;
        part.c = p->c + (p->finish >= FAB_FINISH_POOL_FIRST ? row / 2 : row) * p->columns;
        round_part(p, p->a + row * p->a_row, &part, pairs, steps);
        multiply(&part);
    }
}

const FabProductKernel FAB_CPU_NAME(fab_product_kernel) = {multiply_rounded};
#else
const FabProductKernel FAB_CPU_NAME(fab_product_kernel) = {multiply};
#endif
