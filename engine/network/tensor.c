#include "tensor.h"

#include "engine/base/numbers.h"

FabTensor fab_tensor_shape(int width, int height, int channels)
{
    return (FabTensor){width, height, channels,
                       fab_round_up((width + 2 * FAB_HALO) * channels, 16)};
}

gsize fab_tensor_floats(const FabTensor *tensor)
{
    return (gsize)tensor->stride * (tensor->height + 2 * FAB_HALO);
}

void fab_tensor_place(FabTensor *tensor, float *memory)
{
    tensor->data = memory + FAB_HALO * (tensor->stride + tensor->channels);
}

void fab_tensor_pad_row(const FabTensor *tensor, int y)
{
    const gsize side = sizeof(float) * FAB_HALO * tensor->channels;
    const gsize end = sizeof(float) * FAB_HALO * tensor->stride;

    memset(fab_tensor_at(tensor, -FAB_HALO, y), 0, side);
    memset(fab_tensor_at(tensor, tensor->width, y), 0, side);
    if (y == 0)
        memset(fab_tensor_at(tensor, -FAB_HALO, -FAB_HALO), 0, end);
    if (y == tensor->height - 1)
        memset(fab_tensor_at(tensor, -FAB_HALO, tensor->height), 0, end);
}

FabTensor fab_tensor_in(FabScratch *scratch, int width, int height, int channels)
{
    FabTensor tensor = fab_tensor_shape(width, height, channels);
    fab_tensor_place(&tensor, fab_scratch_floats(scratch, fab_tensor_floats(&tensor)));
    return tensor;
}
