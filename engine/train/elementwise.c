#include "elementwise.h"

#include "engine/base/vector.h"
#include "engine/network/resample.h"

/* Each vector of a tensor: `c` is its first channel, and `at` its offset in any tensor of that
 * shape. */
#define EACH_VECTOR(tensor)                                                                        \
    for (gssize y = 0, height = (tensor)->height, stride = (tensor)->stride,                       \
                channels = (tensor)->channels, row = (tensor)->width * channels;                   \
         y < height; y++)                                                                          \
        for (gssize c = 0; c < channels; c += FAB_LANES)                                           \
            for (gssize at = y * stride + c; at < y * stride + row; at += channels)

FAB_INLINE void add_to(float *to, FabVector vector)
{
    fab_store(to, fab_load(to) + vector);
}

static void sum(const FabTensor *a, const FabTensor *b, float *sums, float *products)
{
    for (int y = 0; y < a->height; y++)
        for (int c = 0; c < a->channels; c += FAB_LANES) {
            FabVector plain = fab_splat(0), product = plain;
            for (int x = 0; x < a->width; x++) {
                FabVector value = fab_load(fab_tensor_at(a, x, y) + c);
                plain += value;
                product += value * fab_load(fab_tensor_at(b, x, y) + c);
            }
            add_to(sums + c, plain);
            if (products)
                add_to(products + c, product);
        }
}

static void normalise(const FabTensor *raw, const float *mean, const float *scale,
                      const float *shift, const FabTensor *out)
{
    float *values = raw->data, *to = out->data;
    EACH_VECTOR (raw) {
        FabVector standard = (fab_load(values + at) - fab_load(mean + c)) * fab_load(scale + c);
        fab_store(values + at, standard);
        fab_store(to + at, fab_max(standard + fab_load(shift + c), fab_splat(0)));
    }
}

static void normalise_backward(const FabTensor *gradient, const FabTensor *standard,
                               const float *mean, const float *lean, const float *scale)
{
    float *values = gradient->data, *from = standard->data;
    EACH_VECTOR (gradient)
        fab_store(values + at, fab_load(scale + c) * (fab_load(values + at) - fab_load(mean + c) -
                                                      fab_load(from + at) * fab_load(lean + c)));
}

static void relu_backward(const FabTensor *gradient, const FabTensor *out, float gain)
{
    float *values = gradient->data, *from = out->data;
    EACH_VECTOR (gradient)
        fab_store(values + at, fab_select(fab_load(from + at) > fab_splat(0),
                                          gain * fab_load(values + at), fab_splat(0)));
}

static void add(const FabTensor *gradient, const FabTensor *to)
{
    float *values = to->data, *from = gradient->data;
    EACH_VECTOR (gradient)
        add_to(values + at, fab_load(from + at));
}

static void enlarge_backward(const FabTensor *gradient, const FabTensor *to)
{
    const FabTensor from = *gradient, sums = *to;

    for (int y = 0; y < from.height; y++)
        for (int x = 0; x < sums.width; x++)
            for (int c = 0; c < from.channels; c += FAB_LANES) {
                const float *pair = fab_tensor_at(&from, 2 * x, y) + c;
                FabVector inner = fab_load(pair) + fab_load(pair + from.channels);
                FabVector outer =
                    fab_load(fab_tensor_at(&from, MAX(2 * x - 1, 0), y) + c) +
                    fab_load(fab_tensor_at(&from, MIN(2 * x + 2, from.width - 1), y) + c);
                FabVector row = 0.75F * inner + 0.25F * outer;
                add_to(fab_tensor_at(&sums, x, y / 2) + c, 0.75F * row);
                add_to(fab_tensor_at(&sums, x, fab_enlarge_neighbour(y, sums.height)) + c,
                       0.25F * row);
            }
}

static void max_pool_backward(const FabTensor *gradient, const FabTensor *in, const FabTensor *out,
                              const FabTensor *to)
{
    const gssize below = in->stride, beside = in->channels;
    const gssize corners[] = {0, beside, below, below + beside};
    float *from = gradient->data, *highest = out->data, *values = in->data, *sums = to->data;

    EACH_VECTOR (gradient) {
        gssize first = 2 * y * below + 2 * (at - y * stride) - c;
        FabVector unclaimed = fab_load(from + at), most = fab_load(highest + at);
        for (int i = 0; i < 4; i++) {
            FabVector share =
                fab_select(fab_load(values + first + corners[i]) == most, unclaimed, fab_splat(0));
            add_to(sums + first + corners[i], share);
            unclaimed -= share;
        }
    }
}

const FabElementwise FAB_CPU_NAME(fab_elementwise) = {
    sum, normalise, normalise_backward, relu_backward, add, enlarge_backward, max_pool_backward,
};
