#include "resample.h"

#include "engine/base/vector.h"
#include "layers.h"

static void shrink(const FabTensor *in, int y, float *restrict out)
{
    const float *restrict rows = fab_tensor_at(in, 0, y * FAB_SHRINK);
    const gssize stride = in->stride, width = in->width;

    for (gssize x = 0; x < width; x += FAB_MAX_SCALE) {
        float sums[FAB_MAX_SCALE];
        for (gssize i = x; i < x + FAB_MAX_SCALE; i++)
            sums[i - x] = rows[i] + rows[i + stride] + rows[i + 2 * stride] + rows[i + 3 * stride];
        for (gssize i = 0; i < FAB_MAX_SCALE / FAB_SHRINK; i++)
            *out++ = (sums[4 * i] + sums[4 * i + 1] + sums[4 * i + 2] + sums[4 * i + 3]) / 16;
    }
}

static void max_pool(const FabTensor *in, int y, float *out)
{
    const gssize channels = in->channels, stride = in->stride;
    const float *from = fab_tensor_at(in, 0, 2 * y);

    for (int x = in->width / 2; x > 0; x--, from += channels)
        for (int c = 0; c < channels; c += FAB_LANES, from += FAB_LANES, out += FAB_LANES)
            fab_store(
                out, fab_max(fab_max(fab_load(from), fab_load(from + channels)),
                             fab_max(fab_load(from + stride), fab_load(from + stride + channels))));
}

static void enlarge(const FabTensor *in, int y, float *out)
{
    const gssize channels = in->channels, end = in->width * channels;
    const float *near = fab_tensor_at(in, 0, y / 2);
    const float *far = fab_tensor_at(in, 0, fab_enlarge_neighbour(y, in->height));

    for (gssize c = 0; c < channels; c += FAB_LANES) {
        FabVector left = 0.75F * fab_load(near + c) + 0.25F * fab_load(far + c);
        fab_store(out + c, left);
        for (gssize x = channels; x < end; x += channels) {
            FabVector right = 0.75F * fab_load(near + x + c) + 0.25F * fab_load(far + x + c);
            FabVector quarter = 0.25F * (right - left);
            fab_store(out + 2 * x - channels + c, left + quarter);
            fab_store(out + 2 * x + c, right - quarter);
            left = right;
        }
        fab_store(out + 2 * end - channels + c, left);
    }
}

const FabResamplers FAB_CPU_NAME(fab_resamplers) = {shrink, max_pool, enlarge};
