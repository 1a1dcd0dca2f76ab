/* Feature maps, channel by channel within each position, inside a border of zeros. */
#pragma once

#include "engine/base/scratch.h"

#define FAB_HALO 2 /* positions of padding on each side */

typedef struct {
    int width, height, channels;
    gssize stride; /* floats from row to row */
    float *data;   /* position (0, 0) */
} FabTensor;

static inline float *fab_tensor_at(const FabTensor *tensor, int x, int y)
{
    return tensor->data + y * tensor->stride + (gssize)x * tensor->channels;
}

/* A tensor without memory, and the floats that it needs. */
FabTensor fab_tensor_shape(int width, int height, int channels);
gsize fab_tensor_floats(const FabTensor *tensor);

/* Gives it that memory. The padding is left as it was. */
void fab_tensor_place(FabTensor *tensor, float *memory);

/* Shapes it and places it. */
FabTensor fab_tensor_in(FabScratch *scratch, int width, int height, int channels);
