#include "engine/base/vector.h"
#include "fast.h"

#include <math.h>

#define GROUP 16 /* blocks solved side by side */
#define MOST_STEPS 12
#define CLOSE_ENOUGH 0.01F /* Newton's next step would be about the square of this */

/* One feature to a row. A constant `size` lets the compiler do it with shuffles. */
FAB_INLINE void gather_squares(const float *restrict blocks, int size,
                               float (*restrict rows)[GROUP])
{
    for (int first = 0; first < size; first += GROUP) {
        float square[GROUP * GROUP];
        for (int i = 0; i < GROUP; i++)
            for (int k = 0; k < GROUP; k++)
                square[i * GROUP + k] = blocks[i * size + first + k] * blocks[i * size + first + k];
#pragma omp simd
        for (int i = 0; i < GROUP; i++)
            _Pragma("GCC unroll 16") for (int k = 0; k < GROUP; k++) rows[first + k][i] =
                square[i * GROUP + k];
    }
}

/* Newton's method on 1 / |y / (t + reach)| = 1, which is nearly linear in t, from below. */
static void solve_group(const FabBackground *background, float longest, const float *blocks,
                        float *restrict lengths)
{
    const int size = background->size;
    float squares[FAB_MAX_RANK][GROUP], t[GROUP] = {0};

    gather_squares(blocks, size, squares);
    for (int k = 0; k < size; k++)
#pragma omp simd
        for (int i = 0; i < GROUP; i++)
            t[i] += squares[k][i];
    for (int i = 0; i < GROUP; i++)
        t[i] = MAX(sqrtf(t[i]) - longest, 0);

    for (int step = 0, moving = TRUE; moving && step < MOST_STEPS; step++) {
        float total[GROUP] = {0}, slope[GROUP] = {0};
        for (int k = 0; k < size; k++)
#pragma omp simd
            for (int i = 0; i < GROUP; i++) {
                float inverse = 1 / (t[i] + background->reach[k]);
                float term = squares[k][i] * inverse * inverse;
                total[i] += term;
                slope[i] += term * inverse;
            }
        moving = FALSE;
#pragma omp simd reduction(| : moving)
        for (int i = 0; i < GROUP; i++) {
            float excess = sqrtf(total[i]) - 1;
            t[i] = MAX(t[i] + total[i] * excess / (slope[i] + 1e-30F), 0);
            moving |= excess > CLOSE_ENOUGH;
        }
    }
    memcpy(lengths, t, sizeof t);
}

static void lengths_of(const FabBackground *background, const float *turned, int count,
                       float *lengths)
{
    const gsize size = background->size;
    float longest = 0;
    int first = 0;

    for (gsize k = 0; k < size; k++)
        longest = MAX(longest, background->reach[k]);
    for (; first + GROUP <= count; first += GROUP)
        solve_group(background, longest, turned + first * size, lengths + first);
    if (first < count) {
        float blocks[GROUP * FAB_MAX_RANK] = {0}, last[GROUP];
        memcpy(blocks, turned + first * size, sizeof(float) * size * (count - first));
        solve_group(background, longest, blocks, last);
        memcpy(lengths + first, last, sizeof(float) * (count - first));
    }
}

const FabSparseKernel FAB_CPU_NAME(fab_sparse_kernel) = {lengths_of};
