#include "mixture.h"

#include "../base/error.h"
#include "../base/image-rows.h"
#include "../base/numbers.h"
#include "../base/random.h"
#include "spoilt.h"

#include <math.h>

gboolean fab_mixture_init(FabMixture *mixture, const FabImage *images, int count, GError **error)
{
    if (count > FAB_ICA_MAX_INPUTS) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT, "%d inputs are too many: the limit is %d",
                    count, FAB_ICA_MAX_INPUTS);
        return FALSE;
    }
    for (int i = 1; i < count; i++)
        if (images[i].width != images[0].width || images[i].height != images[0].height) {
            g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                        "the inputs differ in size: the first is %dx%d, but number %d is %dx%d",
                        images[0].width, images[0].height, i + 1, images[i].width,
                        images[i].height);
            return FALSE;
        }
    if (!fab_image_check_size(images[0].width, images[0].height, error))
        return FALSE;

    gboolean by_channel = count == 1 && images[0].colour != FAB_COLOUR_GREY;
    *mixture = (FabMixture){images[0].width, images[0].height, by_channel ? 3 : count};
    for (int i = 0; i < mixture->count; i++)
        mixture->inputs[i] = (FabMixtureInput){images[by_channel ? 0 : i], by_channel ? i : -1};
    return TRUE;
}

gboolean fab_mixture_is_like(const FabMixture *a, const FabMixture *b)
{
    gboolean alike = a->count == b->count;
    for (int i = 0; alike && i < a->count; i++) {
        const FabImage *one = &a->inputs[i].image, *other = &b->inputs[i].image;
        alike = one->colour == other->colour &&
                (one->depth == FAB_DEPTH_8) == (other->depth == FAB_DEPTH_8);
    }
    return alike;
}

static void read_input(const FabImageRows *rows, const FabMixtureInput *input, int x, int y,
                       int count, float *out)
{
    if (input->channel < 0) {
        rows->read_luma(&input->image, x, y, count, out);
        return;
    }
    const FabChannel *channel = &input->image.channels[input->channel];
    int shift = channel->shift_x;
    float few[FAB_MIXTURE_RUN / 2];

    rows->read_channel(&input->image, input->channel, x >> shift, y >> channel->shift_y,
                       ((count - 1) >> shift) + 1, shift ? few : out);
    if (shift == 1 && count % 2 == 0) /* the usual case, in a form that is vectorised */
        for (gsize i = 0; i < (gsize)count / 2; i++)
            out[2 * i] = out[2 * i + 1] = few[i];
    else if (shift)
        for (int i = 0; i < count; i++)
            out[i] = few[i >> shift];
}

float fab_mixture_at(const FabMixture *mixture, int input, int x, int y)
{
    float value = 0;

    read_input(FAB_CPU_PICK(fab_image_rows), &mixture->inputs[input], x, y, 1, &value);
    return value;
}

void fab_mixture_read(const FabMixture *mixture, int input, int x, int y, int count, float *out)
{
    read_input(FAB_CPU_PICK(fab_image_rows), &mixture->inputs[input], x, y, count, out);
}

/* Fewer bits reach 16 by being shifted up or, from 8, repeated. */
static double rounding_of(const float *values, int count)
{
    guint32 bits = 1U << 8, unlike = 0;
    for (int t = 0; t < count; t++) {
        guint32 value = (guint32)(int)values[t];
        bits |= value;
        unlike |= (value ^ value >> 8) & 0xFF;
    }
    return unlike ? bits & -bits : 257;
}

static FabIcaSignals signals_in(const FabMixture *mixture, const float *values, int length)
{
    FabIcaSignals samples = {mixture->count, length};
    for (int i = 0; i < samples.count; i++, values += length) {
        samples.at[i] = values;
        samples.rounding[i] =
            mixture->inputs[i].image.depth == FAB_DEPTH_8 ? 1 : rounding_of(values, length);
    }
    return samples;
}

/* At random, as a regular grid would beat with the weave; but row by row, for the cache. */
FabIcaSignals fab_mixture_sample_tiles(const FabMixture *mixture, int most, guint32 seed,
                                       FabScratch *memory)
{
    const FabImageRows *rows = FAB_CPU_PICK(fab_image_rows);
    FabRandom random = fab_random_stream(seed, 0);
    int each = fab_divide_up(MIN(most, mixture->width * mixture->height), FAB_TILES);
    int length = each * FAB_TILES;
    float *values = fab_scratch_floats(memory, (gsize)(mixture->count + 1) * length);
    gint32 *places = (gpointer)(values + (gsize)mixture->count * length);

    for (int t = 0; t < length; t++) {
        int tile = t / each, first_y = tile / FAB_TILES_ACROSS * mixture->height;
        gint64 down =
            (gint64)(t % each) * mixture->height + fab_random_below(&random, mixture->height);
        int x =
            tile % FAB_TILES_ACROSS * mixture->width + fab_random_below(&random, mixture->width);
        int y = first_y + (int)(down / each);
        places[t] = y / FAB_TILES_ACROSS * mixture->width + x / FAB_TILES_ACROSS;
        for (int i = 0; i < mixture->count; i++)
            read_input(rows, &mixture->inputs[i], x / FAB_TILES_ACROSS, y / FAB_TILES_ACROSS, 1,
                       values + (gsize)i * length + t);
    }
    fab_spoilt_replace(mixture, values, length, places);
    return signals_in(mixture, values, length);
}

FabIcaSignals fab_mixture_sample(const FabMixture *mixture, int most, guint32 seed,
                                 FabScratch *memory)
{
    gsize pixels = (gsize)mixture->width * mixture->height;
    if (pixels > (gsize)most)
        return fab_mixture_sample_tiles(mixture, most, seed, memory);

    float *values = fab_scratch_floats(memory, mixture->count * pixels);
    for (int i = 0; i < mixture->count; i++)
        for (int y = 0; y < mixture->height; y++)
            for (int x = 0; x < mixture->width; x += FAB_MIXTURE_RUN)
                fab_mixture_read(mixture, i, x, y, MIN(FAB_MIXTURE_RUN, mixture->width - x),
                                 values + i * pixels + (gsize)y * mixture->width + x);
    fab_spoilt_replace(mixture, values, (int)pixels, NULL);
    return signals_in(mixture, values, (int)pixels);
}

void fab_mixture_levels(const FabMixture *mixture, FabLevels *levels)
{
    for (int i = 0; i < mixture->count; i++) {
        const FabMixtureInput *input = &mixture->inputs[i];
        double range = 1 << fab_image_bits(&input->image);
        gboolean yuv = input->image.colour == FAB_COLOUR_YUV, chroma = yuv && input->channel > 0;
        double black = chroma ? range / 2 : yuv && !input->image.full_range ? range / 16 : 0;
        levels[i] = (FabLevels){black, range - 1, chroma};
    }
}
