/* A convolution in whole numbers, as rounding.h lays it out. */
#pragma once

#include "engine/base/cpu.h"
#include "raster.h"
#include "rounding.h"

typedef struct {
    /* Row y. `add` is NULL or a row of addends, and `out` gets what the layer holds. Bytes and
     * addends have their channels in an order that suits the CPU level. If the width is odd, both
     * have a position more. */
    void (*run)(const FabLayer *layer, const FabRounded *rounded, const FabRaster *in, int y,
                const void *add, void *out);
} FabConvolver;

FAB_CPU_DECLARE(FabConvolver, fab_convolver);
extern const FabConvolver fab_convolver_vnni;

static inline const FabConvolver *fab_convolver(void)
{
#ifdef __x86_64__
    if (fab_cpu_level() == FAB_CPU_VNNI)
        return &fab_convolver_vnni;
#endif
    return FAB_CPU_PICK(fab_convolver);
}
