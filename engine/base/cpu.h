/* Hot loops are written once, compiled for each CPU level, and picked at run time.
 *
 * A vector source defines a table of functions as `const Type FAB_CPU_NAME(name)`, its header has
 * FAB_CPU_DECLARE(Type, name), and callers go through FAB_CPU_PICK(name). */
#pragma once

#include <glib.h>

typedef enum {
    FAB_CPU_BASELINE, /* SSE2, or NEON on Arm */
    FAB_CPU_AVX2,
    FAB_CPU_AVX512,
    FAB_CPU_VNNI, /* AVX-512, with its products of bytes for the network */
} FabCpuLevel;

/* The best level that this CPU runs. */
FabCpuLevel fab_cpu_best(void);

/* The level in use: the best, unless FABRICINSPECT_CPU or fab_cpu_force() names a lower one. */
FabCpuLevel fab_cpu_level(void);
void fab_cpu_force(FabCpuLevel level);

#define FAB_CPU_NAME(name) G_PASTE(name, FAB_CPU_SUFFIX)

#ifdef __x86_64__
#define FAB_CPU_DECLARE(Type, name) extern const Type name##_baseline, name##_avx2, name##_avx512
#define FAB_CPU_PICK(name)                                                                         \
    (fab_cpu_level() >= FAB_CPU_AVX512 ? &name##_avx512                                            \
     : fab_cpu_level() == FAB_CPU_AVX2 ? &name##_avx2                                              \
                                       : &name##_baseline)
#else
#define FAB_CPU_DECLARE(Type, name) extern const Type name##_baseline
#define FAB_CPU_PICK(name) (&name##_baseline)
#endif
