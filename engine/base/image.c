#include "image.h"

#include "error.h"
#include "image-rows.h"

FabImage fab_image_grey(const guint8 *pixels, int width, int height, gssize stride)
{
    return (FabImage){width, height, FAB_COLOUR_GREY, FAB_DEPTH_8, {{pixels, stride, 1, 0, 0}}};
}

FabImage fab_image_packed(const guint8 *pixels, int width, int height, FabColour colour,
                          FabDepth depth)
{
    const int bytes = depth == FAB_DEPTH_8 ? 1 : 2, channels = colour == FAB_COLOUR_GREY ? 1 : 3;
    FabImage image = {width, height, colour, depth};

    for (int c = 0; c < channels; c++)
        image.channels[c] =
            (FabChannel){pixels + c * bytes, (gssize)width * channels * bytes, channels * bytes};
    return image;
}

int fab_image_bits(const FabImage *image)
{
    const int step = 13;   /* a grid of samples is enough */
    unsigned seen = 0x3FF; /* a camera with fewer bits would send 8 */

    if (image->depth == FAB_DEPTH_8 || image->bits > 0)
        return image->depth == FAB_DEPTH_8 ? 8 : image->bits;
    for (int c = 0; c < (image->colour == FAB_COLOUR_GREY ? 1 : 3); c++) {
        const FabChannel *channel = &image->channels[c];
        const guint8 *high = channel->data + (image->depth == FAB_DEPTH_16_LE);
        for (int y = 0; y < image->height >> channel->shift_y; y += step)
            for (int x = 0; x < image->width >> channel->shift_x; x += step)
                seen |= high[y * channel->row_stride + (gssize)x * channel->pixel_stride] << 8;
    }
    return ((int)g_bit_storage(seen) + 1) & ~1;
}

gboolean fab_image_check_size(int width, int height, GError **error)
{
    if (width <= FAB_MAX_SIDE && height <= FAB_MAX_SIDE && (gint64)width * height <= FAB_MAX_PIXELS)
        return TRUE;
    g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT,
                "a frame of %dx%d is too large: the limits are %d pixels a side and %d in all",
                width, height, FAB_MAX_SIDE, FAB_MAX_PIXELS);
    return FALSE;
}

void fab_image_read_luma(const FabImage *image, int x, int y, int count, float *luma)
{
    FAB_CPU_PICK(fab_image_rows)->read_luma(image, x, y, count, luma);
}
