#include "capture.h"
#include "engine/base/image-rows.h"
#include "engine/base/numbers.h"

#define SPAN 1024 /* pixels */

/* From the three channels, each less its `zero`, to Y, Cb and Cr. */
typedef struct {
    float zero[3], weights[3][3];
} Matrix;

static Matrix matrix_of(const FabImage *image)
{
    /* In 256ths, so that grey sent as RGB comes out exactly as it went in. */
    static const Matrix rgb = {{0},
                               {{77 / 256.0F, 150 / 256.0F, 29 / 256.0F},
                                {-43 / 256.0F, -85 / 256.0F, 128 / 256.0F},
                                {128 / 256.0F, -107 / 256.0F, -21 / 256.0F}}};
    static const Matrix bt601 = {{0}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    static const Matrix bt709 = {
        {0}, {{1, 0.1016F, 0.1961F}, {0, 0.9899F, -0.1107F}, {0, -0.0725F, 0.9834F}}};

    if (image->colour == FAB_COLOUR_RGB)
        return rgb;
    Matrix matrix = image->bt709 ? bt709 : bt601;
    const float grey = (float)(1 << (image->bits - 1));
    for (int k = 0; k < 3; k++) {
        matrix.zero[k] = k ? grey : image->full_range ? 0 : grey / 8;
        for (int out = 0; out < 3 && !image->full_range; out++)
            matrix.weights[out][k] *= k ? 255 / 224.0F : 255 / 219.0F;
    }
    return matrix;
}

/* A value for each pixel, however the channel is subsampled. */
static void read_pixels(const FabImage *image, int channel, int x, int y, int count,
                        float *restrict out)
{
    const FabChannel *from = &image->channels[channel];
    const int shift = from->shift_x, first = x >> shift;
    const int samples = ((x + count - 1) >> shift) - first + 1;
    float wide[SPAN / 2 + 1];

    FAB_CPU_NAME(fab_image_rows)
        .read_channel(image, channel, first, y >> from->shift_y, samples, shift ? wide : out);
    if (shift == 1 && x % 2 == 0)
        for (gssize i = 0; i < samples; i++)
            out[2 * i] = out[2 * i + 1] = wide[i];
    else
        for (int i = 0; shift && i < count; i++)
            out[i] = wide[((x + i) >> shift) - first];
}

static inline guint16 to_luma(float value)
{
    return (guint16)(int)fab_clamp(value + 0.5F, 0, G_MAXUINT16);
}

static void copy_grey(const FabImage *image, const FabCapture *capture, FabBox span)
{
    const float unit = capture->unit;
    const FabChannel *grey = image->channels;
    float row[SPAN];

    for (int y = span.y; y < span.y + span.height; y++) {
        guint16 *restrict luma = fab_capture_at(capture, span.x, y);
        if (image->depth == FAB_DEPTH_8 && grey->pixel_stride == 1) { /* the usual camera's */
            const guint8 *bytes = grey->data + y * grey->row_stride + span.x;
            for (int x = 0; x < span.width; x++)
                luma[x] = (guint16)(bytes[x] << 8);
            continue;
        }
        FAB_CPU_NAME(fab_image_rows).read_luma(image, span.x, y, span.width, row);
        for (int x = 0; x < span.width; x++)
            luma[x] = (guint16)(int)(row[x] * unit);
    }
}

static gboolean copy_colour(const FabImage *image, const FabCapture *capture, FabBox span,
                            gsize first_block)
{
    const Matrix m = matrix_of(image);
    const int blocks = fab_divide_up(span.width, FAB_BLOCK);
    const float unit = capture->unit, share = unit / (float)(FAB_BLOCK * span.height);
    float rows[3][SPAN], sums[2][SPAN] = {0};
    int colour = 0;

    for (int y = span.y; y < span.y + span.height; y++) {
        guint16 *luma = fab_capture_at(capture, span.x, y);
        for (int k = 0; k < 3; k++)
            read_pixels(image, k, span.x, y, span.width, rows[k]);
#pragma omp simd
        for (int x = 0; x < span.width; x++) {
            const float a = rows[0][x] - m.zero[0], b = rows[1][x] - m.zero[1];
            const float c = rows[2][x] - m.zero[2];
#define OUT(k) (m.weights[k][0] * a + m.weights[k][1] * b + m.weights[k][2] * c)
            luma[x] = to_luma(unit * OUT(0));
            sums[0][x] += OUT(1);
            sums[1][x] += OUT(2);
#undef OUT
        }
    }
    for (int k = 0; k < 2; k++) {
        float *sum = sums[k], *chroma = capture->chroma[k].values + first_block;
        for (int x = span.width; x < blocks * FAB_BLOCK; x++)
            sum[x] = sum[span.width - 1];
#pragma omp simd reduction(| : colour)
        for (gssize i = 0; i < blocks; i++) {
            chroma[i] = share * (sum[4 * i] + sum[4 * i + 1] + sum[4 * i + 2] + sum[4 * i + 3]);
            colour |= chroma[i] != 0;
        }
    }
    return colour;
}

static gboolean copy(const FabImage *image, const FabCapture *capture, int row)
{
    const FabBox region = capture->region;
    gboolean colour = FALSE;

    for (int x = 0; x < region.width; x += SPAN) {
        const FabBox span = {region.x + x, region.y + row * FAB_BLOCK, MIN(SPAN, region.width - x),
                             MIN(FAB_BLOCK, region.height - row * FAB_BLOCK)};
        if (image->colour == FAB_COLOUR_GREY)
            copy_grey(image, capture, span);
        else
            colour |= copy_colour(image, capture, span,
                                  (gsize)row * capture->chroma->width + x / FAB_BLOCK);
    }
    return colour;
}

const FabCaptureRows FAB_CPU_NAME(fab_capture_rows) = {copy};
