/* The layers without weights, a row of output at a time. */
#pragma once

#include "engine/base/cpu.h"
#include "raster.h"

typedef struct {
    void (*shrink)(const FabTensor *in, int y, float *out);
    void (*max_pool)(const FabTensor *in, int y, float *out);
    void (*enlarge)(const FabTensor *in, int y, float *out);
} FabResamplers;

/* The same in whole numbers. */
typedef struct {
    void (*shrink)(const FabRaster *in, int y, guint8 *out);
    void (*max_pool)(const FabRaster *in, int y, guint8 *out);
    void (*enlarge)(const FabRaster *in, int y, gint16 *out);
} FabByteResamplers;

FAB_CPU_DECLARE(FabResamplers, fab_resamplers);
FAB_CPU_DECLARE(FabByteResamplers, fab_byte_resamplers);

/* Enlarging mixes three parts of position / 2 with one part of this neighbour. */
static inline int fab_enlarge_neighbour(int position, int input_size)
{
    return CLAMP(position / 2 + (position % 2 ? 1 : -1), 0, input_size - 1);
}
