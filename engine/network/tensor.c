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

void fab_tensor_clear_padding(const FabTensor *tensor)
{
    for (int y = -FAB_HALO; y < tensor->height + FAB_HALO; y++) {
        gboolean inside = y >= 0 && y < tensor->height;
        gsize bytes = sizeof(float) * tensor->channels;
        memset(fab_tensor_at(tensor, -FAB_HALO, y), 0,
               bytes * (FAB_HALO + (inside ? 0 : tensor->width)));
        memset(fab_tensor_at(tensor, tensor->width, y), 0, bytes * FAB_HALO);
    }
}

FabTensor fab_tensor_in(FabScratch *scratch, int width, int height, int channels)
{
    FabTensor tensor = fab_tensor_shape(width, height, channels);
    fab_tensor_place(&tensor, fab_scratch_floats(scratch, fab_tensor_floats(&tensor)));
    fab_tensor_clear_padding(&tensor);
    return tensor;
}
