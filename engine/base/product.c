#include "product.h"

#include "vector.h"

#define VECTORS (FAB_PRODUCT_COLUMNS / FAB_LANES)

/* As many rows as leave registers for one row of b and one value of a. */
#if FAB_LANES == 16
#define TILE_ROWS 12
#elif FAB_LANES == 8 || defined(__aarch64__)
#define TILE_ROWS 6
#else
#define TILE_ROWS 2
#endif

/* The space that the fewest channels take. */
#ifdef __AVX512BF16__
#define NARROWEST ((gssize)FAB_PRODUCT_COLUMNS / 2)
#else
#define NARROWEST ((gssize)FAB_PRODUCT_COLUMNS)
#endif

#define UNROLLED _Pragma("GCC unroll 16")

typedef FabVector Tile[TILE_ROWS][VECTORS];

/* At the bf16 level, each "float" of a and b is two 16-bit values. */
FAB_INLINE FabVector add_product(FabVector sum, const float *a, FabVector b)
{
#ifdef __AVX512BF16__
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it does not see halve_run() fill `a`
    return _mm512_dpbf16_ps(sum, (__m512bh)b, (__m512bh)_mm512_set1_ps(*a));
#else
    return sum + *a * b;
#endif
}

FAB_INLINE void start_tile(const FabProduct *p, gssize row, int column, int rows, Tile sums)
{
    UNROLLED for (int v = 0; v < VECTORS; v++)
    {
        int at = column + v * FAB_LANES;
        FabVector bias = p->bias ? fab_load(p->bias + at) : fab_splat(0);
        UNROLLED for (int m = 0; m < rows; m++) sums[m][v] = bias;
        if (p->add) {
            UNROLLED for (int m = 0; m < rows; m++) sums[m][v] +=
                fab_load(p->add + (row + m) * p->columns + at);
        }
    }
}

FAB_INLINE void finish_tile(const FabProduct *p, gssize row, int column, int rows, Tile sums)
{
    const gssize columns = p->columns;
    const FabFinish finish = p->finish;
    float *c = p->c + (finish >= FAB_FINISH_POOL_FIRST ? row / 2 : row) * columns + column;

    if (finish == FAB_FINISH_STORE || finish == FAB_FINISH_RELU) {
        FabVector floor = fab_splat(finish == FAB_FINISH_RELU ? 0 : -G_MAXFLOAT);
        UNROLLED for (int m = 0; m < rows; m++) UNROLLED for (int v = 0; v < VECTORS; v++)
            fab_store(c + m * columns + v * FAB_LANES, fab_max(floor, sums[m][v]));
        return;
    }
    UNROLLED for (int m = 0; m + 1 < rows; m += 2) UNROLLED for (int v = 0; v < VECTORS; v++)
    {
        float *to = c + m / 2 * columns + v * FAB_LANES;
        FabVector floor = finish == FAB_FINISH_POOL_SECOND ? fab_load(to) : fab_splat(0);
        fab_store(to, fab_max(floor, fab_max(sums[m][v], sums[m + 1][v])));
    }
}

FAB_INLINE void multiply_tile(const FabProduct *p, gssize row, int column, int rows)
{
    const gssize a_row = p->a_row, a_step = p->a_step, columns = p->columns;
    Tile sums;

    start_tile(p, row, column, rows, sums);
    for (int run = 0; run < p->runs; run++) {
        const float *a = p->a + run * p->a_run + row * a_row;
        const float *b = p->b + run * p->b_run + column;
        _Pragma("GCC unroll 2") for (int k = p->depth; k > 0; k--, a += a_step, b += columns)
        {
            FabVector weights[VECTORS];
            UNROLLED for (int v = 0; v < VECTORS; v++) weights[v] = fab_load(b + v * FAB_LANES);
            UNROLLED for (int m = 0; m < rows; m++) UNROLLED for (int v = 0; v < VECTORS; v++)
                sums[m][v] = add_product(sums[m][v], a + m * a_row, weights[v]);
        }
    }
    finish_tile(p, row, column, rows, sums);
}

FAB_INLINE gssize multiply_rows(const FabProduct *p, gssize row, int rows)
{
    for (; row + rows <= p->rows; row += rows)
        for (int column = 0; column < p->columns; column += FAB_PRODUCT_COLUMNS)
            multiply_tile(p, row, column, rows);
    return row;
}

FAB_INLINE gssize multiply_whole_tiles(FabProduct p, gssize a_row)
{
    p.a_row = a_row;
    return multiply_rows(&p, 0, TILE_ROWS);
}

static void multiply(const FabProduct *product)
{
    const FabProduct p = *product; /* a copy that stores through c cannot touch */
    /* A tile has more rows than there are registers for their offsets, unless those are constant.
     */
    gssize row = p.a_row == 1               ? multiply_whole_tiles(p, 1)
                 : p.a_row == NARROWEST     ? multiply_whole_tiles(p, NARROWEST)
                 : p.a_row == 2 * NARROWEST ? multiply_whole_tiles(p, 2 * NARROWEST)
                 : p.a_row == 3 * NARROWEST ? multiply_whole_tiles(p, 3 * NARROWEST)
                                            : multiply_whole_tiles(p, p.a_row);

    if (TILE_ROWS > 4)
        row = multiply_rows(&p, row, MIN(4, TILE_ROWS));
    row = multiply_rows(&p, row, 2);
    multiply_rows(&p, row, 1);
}

#ifdef __AVX512BF16__
static void halve_run(const float *from, int count, float *to)
{
    int at = 0;

    for (; at + 2 * FAB_LANES <= count; at += 2 * FAB_LANES)
        fab_store(to + at / 2, (FabVector)_mm512_cvtne2ps_pbh(fab_load(from + at + FAB_LANES),
                                                              fab_load(from + at)));
    const guint32 rest = (1U << (count - at)) - 1;
    fab_store(to + at / 2, (FabVector)_mm512_cvtne2ps_pbh(
                               _mm512_maskz_loadu_ps(rest >> FAB_LANES, from + at + FAB_LANES),
                               _mm512_maskz_loadu_ps(rest, from + at)));
}

/* Rounds as much of a as stays in cache, multiplies that, and goes on. */
static void multiply_halved(const FabProduct *p)
{
    _Alignas(64) float pairs[FAB_PRODUCT_MOST_HALVED / 2 + FAB_LANES];
    const int room = FAB_PRODUCT_MOST_HALVED / 2 / p->runs - p->depth;
    const int most = MAX(room / (int)p->a_row / TILE_ROWS, 1) * TILE_ROWS;
    FabProduct part = *p;

    part.a = pairs;
    part.a_row /= 2;
    part.depth /= 2;
    part.b = p->halved;
    part.b_run /= 2;
    for (gssize row = 0; row < p->rows; row += most) {
        part.rows = MIN(most, p->rows - (int)row);
        part.a_run = (part.rows - 1) * part.a_row + part.depth;
        part.add = p->add ? p->add + row * p->columns : NULL;
        part.c = p->c + (p->finish >= FAB_FINISH_POOL_FIRST ? row / 2 : row) * p->columns;
        for (int run = 0; run < p->runs; run++)
            halve_run(p->a + run * p->a_run + row * p->a_row, 2 * (int)part.a_run,
                      pairs + run * part.a_run);
        multiply(&part);
    }
}

const FabProductKernel FAB_CPU_NAME(fab_product_kernel) = {multiply_halved};
#else
const FabProductKernel FAB_CPU_NAME(fab_product_kernel) = {multiply};
#endif
