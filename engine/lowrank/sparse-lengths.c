#include "engine/base/vector.h"
#include "fast.h"

/* Blocks that are solved side by side, so that no division waits for another. */
#define GROUP MIN(4 * FAB_LANES, 32)
#define VECTORS (GROUP / FAB_LANES)
#define EACH_VECTOR _Pragma("GCC unroll 4") for (int v = 0; v < VECTORS; v++)
#define MOST_STEPS 12
#define CLOSE_ENOUGH 0.04F /* Newton's next step would be about the square of this */

/* Four features of a vector's worth of blocks, squared, with one feature to a row. */
FAB_INLINE void gather_squares(const float *blocks, gssize size, float *rows)
{
    FabVector four[4];

    fab_load_turned(blocks, size, four);
    for (int k = 0; k < 4; k++)
        fab_store(rows + k * GROUP, four[k] * four[k]);
}

/* By Jensen's inequality, t is at least |y| less the mean reach, weighted by y's squares. This is
 * a little more, since steps from near 0 are short. */
FAB_INLINE FabVector first_guess(FabVector squares, FabVector weighted_reach)
{
    const FabVector length = fab_root(squares), reach = weighted_reach / (squares + 1e-30F);

    return fab_max(0.14F * length, length - 0.94F * reach);
}

/* Newton's method on 1 / |y / (t + reach)| = 1, which is nearly linear in t. */
static void solve_group(const FabBackground *background, const float *blocks,
                        float *restrict lengths)
{
    const int size = background->size;
    const FabVector zero = fab_splat(0);
    alignas(64) float squares[FAB_MAX_RANK * GROUP];
    FabVector t[VECTORS] = {0}, reach[VECTORS] = {0};

    for (int i = 0; i < GROUP; i += FAB_LANES)
        for (int k = 0; k < size; k += 4)
            gather_squares(blocks + i * size + k, size, squares + k * GROUP + i);
    for (int k = 0; k < size; k++)
        EACH_VECTOR {
            const FabVector square = fab_load(squares + k * GROUP + v * FAB_LANES);
            t[v] += square;
            reach[v] += square * background->reach[k];
        }
    EACH_VECTOR
        t[v] = first_guess(t[v], reach[v]);

    for (int step = 0; step < MOST_STEPS; step++) {
        FabVector total[VECTORS] = {0}, slope[VECTORS] = {0}, worst = zero;
        for (int k = 0; k < size; k++)
            EACH_VECTOR {
                const FabVector inverse = fab_rough_inverse(t[v] + background->reach[k]);
                const FabVector term =
                    fab_load(squares + k * GROUP + v * FAB_LANES) * inverse * inverse;
                total[v] += term;
                slope[v] += term * inverse;
            }
        EACH_VECTOR {
            const FabVector excess = fab_root(total[v]) - 1;
            worst = fab_max(worst, fab_select(t[v] > 0, fab_max(excess, -excess), excess));
            t[v] = fab_max(t[v] + total[v] * excess / (slope[v] + 1e-30F), zero);
        }
        if (!fab_any_over(worst, CLOSE_ENOUGH))
            break;
    }
    memcpy(lengths, t, sizeof t);
}

static void lengths_of(const FabBackground *background, const float *turned, int count,
                       float *lengths)
{
    const gsize size = background->size;
    int first = 0;

    for (; first + GROUP <= count; first += GROUP)
        solve_group(background, turned + first * size, lengths + first);
    if (first < count) {
        float blocks[GROUP * FAB_MAX_RANK] = {0}, last[GROUP];
        memcpy(blocks, turned + first * size, sizeof(float) * size * (count - first));
        solve_group(background, blocks, last);
        memcpy(lengths + first, last, sizeof(float) * (count - first));
    }
}

const FabSparseKernel FAB_CPU_NAME(fab_sparse_kernel) = {lengths_of};
