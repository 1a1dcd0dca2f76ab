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

FabTensor fab_tensor_in(FabScratch *scratch, int width, int height, int channels)
{
    FabTensor tensor = fab_tensor_shape(width, height, channels);
    fab_tensor_place(&tensor, fab_scratch_floats(scratch, fab_tensor_floats(&tensor)));
    return tensor;
}
