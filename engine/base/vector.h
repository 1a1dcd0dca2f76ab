/* The widest float vector of the CPU level being compiled. For vector sources only. */
#pragma once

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
