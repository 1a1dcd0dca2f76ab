/* Rounds a part of a product's a to 16 bits: bfloat16, or integers. It is a header because GCC
 * keeps a tile's sums in registers only when it compiles the two together.
 *
 * round_part() fills `pairs` from `a`, for the rows of `part`, and gives that its b and steps. */
#pragma once

#include "product.h"
#include "vector.h"

#include <float.h>

#ifdef __AVX512BF16__
static inline void round_run(const float *from, int count, float *to)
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

static inline void round_part(const FabProduct *p, const float *a, FabProduct *part, float *pairs,
                              float *steps)
{
    part->b = p->rounded;
    for (int run = 0; run < p->runs; run++)
        round_run(a + run * p->a_run, 2 * (int)part->a_run, pairs + run * part->a_run);
}
#elif defined(FAB_INT16)
/* The `count` values from `at` on, or as many as fit; zeros after them. */
FAB_INLINE __m256 load_some(const float *at, int count)
{
    return count >= FAB_LANES
               ? _mm256_loadu_ps(at)
               : _mm256_maskload_ps(at,
                                    _mm256_cmpgt_epi32(_mm256_set1_epi32(count),
                                                       _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
}

FAB_INLINE __m256 widen(__m256 most, __m256 values)
{
    return _mm256_max_ps(most, _mm256_andnot_ps(_mm256_set1_ps(-0.0F), values));
}

static inline float largest_in(const float *a, int runs, gssize stride, int count)
{
    __m256 most[4] = {};
    float largest = FLT_MIN * FAB_PRODUCT_MOST_INT16;

    for (int run = 0; run < runs; run++, a += stride) {
        int at = 0;
        for (; at + 4 * FAB_LANES <= count; at += 4 * FAB_LANES)
            _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++) most[i] =
                widen(most[i], _mm256_loadu_ps(a + at + i * FAB_LANES));
        for (; at < count; at += FAB_LANES)
            most[0] = widen(most[0], load_some(a + at, count - at));
    }
    most[0] = widen(widen(most[0], most[1]), widen(most[2], most[3]));
    for (int i = 0; i < FAB_LANES; i++)
        largest = MAX(largest, most[0][i]);
    return largest;
}

FAB_INLINE void round_some(const float *from, int count, float scale, float *to)
{
    const __m256i pairs = _mm256_packs_epi32(
        _mm256_cvtps_epi32(load_some(from, count) * scale),
        _mm256_cvtps_epi32(load_some(from + FAB_LANES, count - FAB_LANES) * scale));

    fab_store(to, (FabVector)_mm256_permute4x64_epi64(pairs, 0xD8));
}

/* Each part has a step of its own, so a strong mark coarsens only its neighbours. */
static inline void round_part(const FabProduct *p, const float *a, FabProduct *part, float *pairs,
                              float *steps)
{
    const gssize half = ((p->runs - 1) * p->b_run + (gssize)p->depth * p->columns) / 2;
    const int count = 2 * (int)part->a_run;
    const float step = largest_in(a, p->runs, p->a_run, count) / FAB_PRODUCT_MOST_INT16;

    for (int run = 0; run < p->runs; run++, a += p->a_run, pairs += part->a_run) {
        int at = 0;
        for (; at + 2 * FAB_LANES <= count; at += 2 * FAB_LANES)
            round_some(a + at, 2 * FAB_LANES, 1 / step, pairs + at / 2);
        if (at < count)
            round_some(a + at, count - at, 1 / step, pairs + at / 2);
    }
    part->b = p->rounded + half;
    for (int n = 0; n < p->columns; n++)
        steps[n] = step * p->rounded[2 * half + n];
}
#endif
