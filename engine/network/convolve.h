/* A convolution in whole numbers, as rounding.h lays it out. */
#pragma once

#include "engine/base/cpu.h"
#include "raster.h"
#include "rounding.h"

typedef struct {
    /* Row y. `add` is NULL or a row of addends, whose channels are in an order that suits the CPU
     * level. `out` gets what the layer holds. If the width is odd, both have a position more. */
    void (*run)(const FabLayer *layer, const FabRounded *rounded, const FabRaster *in, int y,
                const void *add, void *out);
} FabConvolver;

FAB_CPU_DECLARE(FabConvolver, fab_convolver);
