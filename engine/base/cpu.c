#include "cpu.h"

#include <stdatomic.h>

static atomic_int current = -1;

FabCpuLevel fab_cpu_best(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return __builtin_cpu_supports("avx512vnni") ? FAB_CPU_VNNI : FAB_CPU_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return FAB_CPU_AVX2;
#endif
    return FAB_CPU_BASELINE;
}

static FabCpuLevel level_from_environment(void)
{
    static const char *const names[] = {"baseline", "avx2", "avx512", "vnni"};
    const char *wanted = g_getenv("FABRICINSPECT_CPU");

    if (!wanted)
        return FAB_CPU_VNNI;
    for (guint level = 0; level < G_N_ELEMENTS(names); level++)
        if (g_str_equal(wanted, names[level]))
            return level;
    g_warning("FABRICINSPECT_CPU=%s is ignored: use baseline, avx2, avx512 or vnni", wanted);
    return FAB_CPU_VNNI;
}

void fab_cpu_force(FabCpuLevel level)
{
    current = (int)MIN(level, fab_cpu_best());
}

FabCpuLevel fab_cpu_level(void)
{
    if (current < 0)
        fab_cpu_force(level_from_environment());
    return current;
}
