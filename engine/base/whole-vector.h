/* Vectors of whole numbers. For vector sources only. */
#pragma once

#include "vector.h"
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* As wide as a FabVector. Each lane is a pair of 16-bit numbers, or one of 32 bits. */
typedef gint32 FabPairs [[gnu::vector_size(sizeof(FabVector)), gnu::may_alias]];
typedef FabPairs FabSums;

/* In each lane, the sum of its two products. */
FAB_INLINE FabSums fab_multiply_pairs(FabPairs a, FabPairs b)
{
#if FAB_LANES == 16
    return (FabSums)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif FAB_LANES == 8
    return (FabSums)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
    return (FabSums)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
    typedef guint32 Bits [[gnu::vector_size(sizeof(FabVector))]];
    return ((FabSums)((Bits)a << 16) >> 16) * ((FabSums)((Bits)b << 16) >> 16) +
           (a >> 16) * (b >> 16);
#endif
}

/* Signed numbers of 16 bits, up to 16 of them. The type is unsigned so that sums may wrap around.
 */
#define FAB_SHORTS MIN(2 * FAB_LANES, 16)
typedef guint16 FabShorts
    [[gnu::vector_size(FAB_SHORTS * sizeof(gint16)), gnu::aligned(2), gnu::may_alias]];
typedef gint32 FabShortSums [[gnu::vector_size(sizeof(FabShorts))]];

#define FAB_EACH_SHORT(value)                                                                      \
    ({                                                                                             \
        FabShorts each = {};                                                                       \
        for (int i = 0; i < FAB_SHORTS; i++)                                                       \
            each[i] = (guint16)(value);                                                            \
        each;                                                                                      \
    })

FAB_INLINE FabShorts fab_shorts_at(const gint16 *from)
{
    return *(const FabShorts *)from;
}

/* A share from 0 to 1, as fab_shorts_scale() takes it. */
FAB_INLINE FabShorts fab_shorts_share(float share)
{
    return (FabShorts){} + (guint16)(share * G_MAXINT16 + 0.5F);
}

FAB_INLINE FabShorts fab_shorts_scale(FabShorts values, FabShorts share)
{
#ifdef __AVX2__
    return (FabShorts)_mm256_mulhrs_epi16((__m256i)values, (__m256i)share);
#elif defined(__SSE2__)
    const __m128i high = _mm_mulhi_epi16((__m128i)values, (__m128i)share);
    const __m128i low = _mm_srli_epi16((__m128i)(values * share), 14);
    return (FabShorts)_mm_add_epi16(_mm_add_epi16(high, high), _mm_avg_epu16(low, (__m128i){}));
#else
    return FAB_EACH_SHORT(((gint16)values[i] * share[i] + 0x4000) >> 15);
#endif
}

FAB_INLINE FabShorts fab_shorts_clip(FabShorts values, FabShorts most)
{
#ifdef __AVX2__
    return (FabShorts)_mm256_min_epi16(_mm256_max_epi16((__m256i)values, (__m256i)-most),
                                       (__m256i)most);
#else
    return FAB_EACH_SHORT(CLAMP((gint16)values[i], -most[i], most[i]));
#endif
}

FAB_INLINE FabShorts fab_shorts_abs(FabShorts values)
{
#ifdef __AVX2__
    return (FabShorts)_mm256_abs_epi16((__m256i)values);
#else
    return FAB_EACH_SHORT(ABS((gint16)values[i]));
#endif
}

FAB_INLINE FabShortSums fab_shorts_multiply(FabShorts a, FabShorts b)
{
#if FAB_LANES == 16
    return (FabShortSums)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#else
    return fab_multiply_pairs((FabPairs)a, (FabPairs)b);
#endif
}
