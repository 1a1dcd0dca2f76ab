/* The widest float vector of the CPU level being compiled. For vector sources only. */
#pragma once

#include <glib.h>
#include <math.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define FAB_LANES 16
#elif defined(__AVX2__)
#define FAB_LANES 8
#else
#define FAB_LANES 4
#endif

#define FAB_INLINE [[gnu::always_inline]] static inline

typedef float FabVector __attribute__((vector_size(FAB_LANES * sizeof(float))));
typedef int FabLaneMask __attribute__((vector_size(FAB_LANES * sizeof(int))));

FAB_INLINE FabVector fab_load(const float *from)
{
    FabVector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

FAB_INLINE void fab_store(float *to, FabVector vector)
{
    memcpy(to, &vector, sizeof vector);
}

FAB_INLINE FabVector fab_splat(float value)
{
    return value - (FabVector){0};
}

FAB_INLINE FabVector fab_select(FabLaneMask where, FabVector yes, FabVector no)
{
    return (FabVector)(((FabLaneMask)yes & where) | ((FabLaneMask)no & ~where));
}

FAB_INLINE FabVector fab_max(FabVector a, FabVector b)
{
    /* GCC does not find the one instruction by itself. */
#if FAB_LANES == 16
    return _mm512_max_ps(a, b);
#elif FAB_LANES == 8
    return _mm256_max_ps(a, b);
#else
    return fab_select(a > b, a, b);
#endif
}

FAB_INLINE FabVector fab_root(FabVector vector)
{
#if FAB_LANES == 16
    return _mm512_sqrt_ps(vector);
#elif FAB_LANES == 8
    return _mm256_sqrt_ps(vector);
#else
    return (FabVector){sqrtf(vector[0]), sqrtf(vector[1]), sqrtf(vector[2]), sqrtf(vector[3])};
#endif
}

/* To 11 bits, at least. */
FAB_INLINE FabVector fab_rough_inverse(FabVector vector)
{
#if FAB_LANES == 16
    return _mm512_rcp14_ps(vector);
#elif FAB_LANES == 8
    return _mm256_rcp_ps(vector);
#else
    return 1 / vector;
#endif
}

FAB_INLINE int fab_any_over(FabVector vector, float limit)
{
#if FAB_LANES == 16
    return _mm512_cmp_ps_mask(vector, fab_splat(limit), _CMP_GT_OQ);
#elif FAB_LANES == 8
    return _mm256_movemask_ps((FabVector)(vector > limit));
#else
    const FabLaneMask over = vector > limit;
    return over[0] | over[1] | over[2] | over[3];
#endif
}

/* Shuffles stay within each four lanes, where every CPU has them in one instruction. */
#if FAB_LANES == 16
#define FAB_EACH_FOUR(pick) pick(0), pick(4), pick(8), pick(12)
#elif FAB_LANES == 8
#define FAB_EACH_FOUR(pick) pick(0), pick(4)
#else
#define FAB_EACH_FOUR(pick) pick(0)
#endif
#define FAB_SHUFFLE(a, b, pick) __builtin_shufflevector(a, b, FAB_EACH_FOUR(pick))
#define FAB_ZIP_LOW(at) (at), FAB_LANES + (at), (at) + 1, FAB_LANES + (at) + 1
#define FAB_ZIP_HIGH(at) FAB_ZIP_LOW((at) + 2)

/* Four lanes from each of the places that are `stride` bytes apart. */
FAB_INLINE FabVector fab_load_fours(const void *first, gssize stride)
{
    const char *from = first;
#if FAB_LANES == 16
    const __m256i low = _mm256_loadu2_m128i((const void *)(from + stride), first);
    const __m256i high =
        _mm256_loadu2_m128i((const void *)(from + 3 * stride), (const void *)(from + 2 * stride));
    return (FabVector)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif FAB_LANES == 8
    return (FabVector)_mm256_loadu2_m128i((const void *)(from + stride), first);
#else
    FabVector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
#endif
}

/* The first four columns of FAB_LANES rows, each as a vector. */
FAB_INLINE void fab_load_turned(const float *from, gssize stride, FabVector columns[4])
{
    FabVector rows[4];

    for (int i = 0; i < 4; i++)
        rows[i] = fab_load_fours(from + i * stride, 4 * stride * (gssize)sizeof(float));
    const FabVector zipped[] = {
        FAB_SHUFFLE(rows[0], rows[2], FAB_ZIP_LOW), FAB_SHUFFLE(rows[1], rows[3], FAB_ZIP_LOW),
        FAB_SHUFFLE(rows[0], rows[2], FAB_ZIP_HIGH), FAB_SHUFFLE(rows[1], rows[3], FAB_ZIP_HIGH)};
    for (int i = 0; i < 4; i += 2) {
        columns[i] = FAB_SHUFFLE(zipped[i], zipped[i + 1], FAB_ZIP_LOW);
        columns[i + 1] = FAB_SHUFFLE(zipped[i], zipped[i + 1], FAB_ZIP_HIGH);
    }
}
