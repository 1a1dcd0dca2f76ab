#include "image-rows.h"

#include "vector.h"

FAB_INLINE float sample(const guint8 *at, FabDepth depth)
{
    guint16 wide;
    if (depth == FAB_DEPTH_8)
        return *at;
    memcpy(&wide, at, sizeof wide);
    return depth == FAB_DEPTH_16_LE ? GUINT16_FROM_LE(wide) : GUINT16_FROM_BE(wide);
}

FAB_INLINE void convert(const guint8 *restrict in, gsize step, FabDepth depth, int count,
                        float weight, gboolean add, float *restrict out)
{
    for (int i = 0; i < count; i++)
        out[i] = weight * sample(in + i * step, depth) + (add ? out[i] : 0);
}

#define EVERY_THIRD(at)                                                                            \
    FOUR_OF(4 * (at)), FOUR_OF(4 * (at) + 3), FOUR_OF(4 * (at) + 6), FOUR_OF(4 * (at) + 9)
#define FOUR_OF(byte) byte, byte, byte, byte

/* A channel of packed RGB, which compilers shuffle poorly. */
FAB_INLINE void convert_thirds(const guint8 *in, int count, float weight, gboolean add, float *out)
{
    typedef guint8 Bytes __attribute__((vector_size(sizeof(FabVector))));
    gssize i = 0;

    /* Each load reaches two pixels further than it needs. */
    for (; FAB_LANES > 4 && i + FAB_LANES + 2 <= count; i += FAB_LANES) {
        const Bytes bytes = (Bytes)fab_load_fours(in + 3 * i, 3 * 4);
        const FabLaneMask samples = (FabLaneMask)FAB_SHUFFLE(bytes, bytes, EVERY_THIRD) & 0xff;
        const FabVector values = weight * __builtin_convertvector(samples, FabVector);
        fab_store(out + i, add ? values + fab_load(out + i) : values);
    }
    convert(in + 3 * i, 3, FAB_DEPTH_8, count - (int)i, weight, add, out + i);
}

/* Constant strides let the compiler vectorise each case. */
FAB_INLINE void weigh_channel(const FabImage *image, int channel, int x, int y, int count,
                              float weight, gboolean add, float *out)
{
    const FabChannel *from = &image->channels[channel];
    int step = from->pixel_stride;
    const guint8 *in = from->data + y * from->row_stride + (gssize)x * step;

    if (image->depth == FAB_DEPTH_8 && step == 1)
        convert(in, 1, FAB_DEPTH_8, count, weight, add, out);
    else if (image->depth == FAB_DEPTH_8 && step == 2)
        convert(in, 2, FAB_DEPTH_8, count, weight, add, out);
    else if (image->depth == FAB_DEPTH_8 && step == 3)
        convert_thirds(in, count, weight, add, out);
    else if (image->depth == FAB_DEPTH_8 && step == 4)
        convert(in, 4, FAB_DEPTH_8, count, weight, add, out);
    else if (image->depth == FAB_DEPTH_16_LE && step == 2)
        convert(in, 2, FAB_DEPTH_16_LE, count, weight, add, out);
    else if (image->depth == FAB_DEPTH_16_BE && step == 2)
        convert(in, 2, FAB_DEPTH_16_BE, count, weight, add, out);
    else
        convert(in, step, image->depth, count, weight, add, out);
}

static void read_channel(const FabImage *image, int channel, int x, int y, int count, float *out)
{
    weigh_channel(image, channel, x, y, count, 1, FALSE, out);
}

static void read_luma(const FabImage *image, int x, int y, int count, float *luma)
{
    if (image->colour != FAB_COLOUR_RGB) {
        read_channel(image, 0, x, y, count, luma);
        return;
    }
    /* BT.601 in 256ths, so that grey sent as RGB comes out exactly as it went in. */
    weigh_channel(image, 0, x, y, count, 77 / 256.0F, FALSE, luma);
    weigh_channel(image, 1, x, y, count, 150 / 256.0F, TRUE, luma);
    weigh_channel(image, 2, x, y, count, 29 / 256.0F, TRUE, luma);
}

const FabImageRows FAB_CPU_NAME(fab_image_rows) = {read_luma, read_channel};
