#include "canvas.h"

#define RUN 256 /* pixels that are converted at a time */

FabCanvas fab_canvas_of(FabImage image, int bits)
{
    const gboolean yuv = image.colour == FAB_COLOUR_YUV, limited = yuv && !image.full_range;
    FabCanvas canvas = {image};

    for (int c = 0; c < 3; c++) {
        canvas.zero[c] = (yuv && c ? 128 : limited ? 16 : 0) << (bits - 8);
        canvas.span[c] = limited ? (c ? 224 : 219) << (bits - 8) : (1 << bits) - 1;
    }
    return canvas;
}

static int channel_count(const FabImage *image)
{
    return image->colour == FAB_COLOUR_GREY ? 1 : 3;
}

/* x and y are in the image's pixels, not the channel's. */
static guint8 *sample_at(const FabChannel *channel, int x, int y)
{
    return (guint8 *)channel->data + (y >> channel->shift_y) * channel->row_stride +
           (gssize)(x >> channel->shift_x) * channel->pixel_stride;
}

static int read_sample(const guint8 *at, FabDepth depth)
{
    return depth == FAB_DEPTH_8       ? *at
           : depth == FAB_DEPTH_16_LE ? at[0] | at[1] << 8
                                      : at[0] << 8 | at[1];
}

/* Each loop here and in write_run() is simple enough for the compiler to vectorise. */
static const guint8 *read_run(const FabChannel *channel, FabDepth depth, int bits, int x, int y,
                              int count, guint8 *restrict run)
{
    const guint8 *from = sample_at(channel, x, y);
    const int step = channel->pixel_stride;

    if (step == 1)
        return from;
    if (step == 2 && depth != FAB_DEPTH_8) {
        const guint16 scale = (guint16)MIN(1 << (24 - bits), G_MAXUINT16);
        guint16 deep[RUN];

        memcpy(deep, from, count * sizeof *deep);
        if ((depth == FAB_DEPTH_16_BE) != (G_BYTE_ORDER == G_BIG_ENDIAN))
            for (int i = 0; i < count; i++)
                deep[i] = (guint16)(deep[i] << 8 | deep[i] >> 8);
        for (int i = 0; i < count; i++) {
            guint16 level = (guint16)((guint32)deep[i] * scale >> 16);
            run[i] = (guint8)(level > 255 ? 255 : level);
        }
    } else {
        for (int i = 0; i < count; i++)
            run[i] = (guint8)MIN(read_sample(from + i * step, depth) >> (bits - 8), 255);
    }
    return run;
}

static void write_run(const FabCanvas *canvas, int c, int x, int y, int count,
                      const guint8 *restrict run)
{
    guint8 *restrict to = sample_at(&canvas->image.channels[c], x, y);
    const int step = canvas->image.channels[c].pixel_stride;
    const guint8 zero = (guint8)canvas->zero[c];
    const guint16 scale = (guint16)(canvas->span[c] + 1);

    if (step == 1)
        for (int i = 0; i < count; i++)
            to[i] = (guint8)(zero + ((guint16)(run[i] * scale) >> 8));
    else
        for (int i = 0; i < count; i++)
            to[i * step] = (guint8)(zero + (run[i] * scale >> 8));
}

/* Interleaved chroma is one row of bytes for both channels. */
static void clear_chroma(const FabCanvas *canvas, int c)
{
    const FabChannel *channel = &canvas->image.channels[c];
    gsize bytes =
        (gsize)((canvas->image.width - 1) >> channel->shift_x) * channel->pixel_stride + 1;

    for (int y = 0; y < canvas->image.height; y += 1 << channel->shift_y)
        memset(sample_at(channel, 0, y), canvas->zero[c], bytes);
}

void fab_canvas_show(const FabCanvas *canvas, const FabImage *image, int bits)
{
    const int channels = canvas->image.colour == FAB_COLOUR_RGB ? 3 : 1;
    guint8 room[RUN];

    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x += RUN) {
            int count = MIN(RUN, image->width - x);
            const guint8 *run = NULL;
            for (int c = 0; c < channels; c++) {
                if (c < channel_count(image))
                    run = read_run(&image->channels[c], image->depth, bits, x, y, count, room);
                write_run(canvas, c, x, y, count, run);
            }
        }
    }
    for (int c = channels; c < channel_count(&canvas->image); c++)
        clear_chroma(canvas, c);
}

static int level_of(const FabCanvas *canvas, int c, FabInk ink)
{
    const float red = canvas->image.bt709 ? 0.2126F : 0.299F,
                blue = canvas->image.bt709 ? 0.0722F : 0.114F;
    const float luma = red * ink.red + (1 - red - blue) * ink.green + blue * ink.blue;
    const float yuv[] = {luma, (ink.blue - luma) / (2 - 2 * blue),
                         (ink.red - luma) / (2 - 2 * red)};
    const float rgb[] = {ink.red, ink.green, ink.blue};

    return canvas->zero[c] +
           (int)((float)canvas->span[c] * (canvas->image.colour == FAB_COLOUR_RGB ? rgb : yuv)[c]);
}

static void blend(guint8 *at, FabDepth depth, int level, int opacity)
{
    int mixed = (read_sample(at, depth) * (255 - opacity) + level * opacity + 127) / 255;

    at[depth == FAB_DEPTH_16_BE] = (guint8)mixed;
    if (depth != FAB_DEPTH_8)
        at[depth == FAB_DEPTH_16_LE] = (guint8)(mixed >> 8);
}

/* The first pixel of the next sample. */
static int next_sample(int at, int shift)
{
    return ((at >> shift) + 1) << shift;
}

/* Blends `count` pixels from (x, y), and does not stop where there is nothing to blend. */
static void blend_run(const FabChannel *channel, FabDepth depth, int level, int x, int y, int count,
                      const guint8 *opacities)
{
    static const guint8 clear[8];
    const FabChannel own = *channel;

    for (int i = 0; i < count;) {
        if (i + 8 <= count && memcmp(opacities + i, clear, 8) == 0) {
            i += 8;
            continue;
        }
        guint8 *at = sample_at(&own, x + i, y);
        int opacity = 0;
        for (int end = MIN(next_sample(x + i, own.shift_x) - x, count); i < end; i++)
            opacity = MAX(opacity, opacities[i]);
        if (opacity > 0)
            blend(at, depth, level, opacity);
    }
}

/* A subsampled sample takes the highest opacity of its pixels, so thin lines keep their colour. */
void fab_canvas_blend(const FabCanvas *canvas, FabBox box, const guint8 *coverage, gssize stride,
                      FabInk ink)
{
    const FabImage *image = &canvas->image;
    const int right = MIN(box.x + box.width, image->width);
    const int bottom = MIN(box.y + box.height, image->height);

    for (int c = 0; c < channel_count(image); c++) {
        const FabChannel *channel = &image->channels[c];
        const int level = level_of(canvas, c, ink);

        for (int y = MAX(box.y, 0); y < bottom; y = next_sample(y, channel->shift_y)) {
            int last = MIN(next_sample(y, channel->shift_y), bottom) - 1;
            for (int x = MAX(box.x, 0), count = 0; x < right; x += count) {
                const guint8 *upper = coverage + (y - box.y) * stride + (x - box.x);
                const guint8 *lower = upper + (last - y) * stride;
                guint8 opacities[RUN];

                count = MIN(RUN - x % RUN, right - x);
                for (int i = 0; i < count; i++)
                    opacities[i] = MAX(upper[i], lower[i]);
                blend_run(channel, image->depth, level, x, y, count, opacities);
            }
        }
    }
}

void fab_canvas_fill(const FabCanvas *canvas, FabBox box, int opacity, FabInk ink)
{
    const FabImage *image = &canvas->image;
    const FabDepth depth = image->depth;
    const int right = MIN(box.x + box.width, image->width);
    const int bottom = MIN(box.y + box.height, image->height);

    for (int c = 0; c < channel_count(image); c++) {
        const FabChannel channel = image->channels[c];
        const int level = level_of(canvas, c, ink);

        for (int y = MAX(box.y, 0); y < bottom; y = next_sample(y, channel.shift_y))
            for (int x = MAX(box.x, 0); x < right; x = next_sample(x, channel.shift_x))
                blend(sample_at(&channel, x, y), depth, level, opacity);
    }
}
