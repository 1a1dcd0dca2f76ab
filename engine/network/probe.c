#include "probe.h"

#include "engine/base/random.h"
#include "float-rows.h"

#define SIDE 96
#define PICTURES 16
#define ABSURD 1e20F
#define DIRECTIONS 8 /* so that many waves run along the rows and columns, as yarns do */

static void add_wave(float picture[SIDE][SIDE], float strength, FabRandom *random)
{
    const float angle = (float)G_PI * (float)fab_random_below(random, DIRECTIONS) / DIRECTIONS;
    const float rate = 2 * (float)G_PI / fab_log_uniform(random, 2, 24);
    float sines[SIDE], cosines[SIDE];

    for (int x = 0; x < SIDE; x++) {
        sines[x] = strength * sinf(1 + rate * cosf(angle) * (float)x);
        cosines[x] = strength * cosf(1 + rate * cosf(angle) * (float)x);
    }
    for (int y = 0; y < SIDE; y++) {
        const float phase = rate * sinf(angle) * (float)y, cosine = cosf(phase), sine = sinf(phase);
        for (int x = 0; x < SIDE; x++)
            picture[y][x] += sines[x] * cosine + cosines[x] * sine;
    }
}

static void add_mark(float picture[SIDE][SIDE], float shade, FabRandom *random)
{
    const int width = (int)fab_log_uniform(random, 2, SIDE);
    const int height = (int)fab_log_uniform(random, 2, SIDE);
    const int left = fab_random_below(random, SIDE - width + 1);
    const int top = fab_random_below(random, SIDE - height + 1);

    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            picture[y][x] += shade;
}

/* Noise and two waves, from nearly smooth to bold. Every other picture has a plain mark. */
static void paint(const FabRaster *image, int number)
{
    FabRandom random = fab_random_stream(1, number);
    const float boldness = MIN(1, (float)(2 * number + 1) / PICTURES);
    const float noise = boldness * fab_uniform(&random, 0, 1);
    float picture[SIDE][SIDE];

    for (int i = 0; i < SIDE * SIDE; i++)
        picture[i / SIDE][i % SIDE] = noise * fab_normal(&random);
    for (int wave = 0; wave < 2; wave++)
        add_wave(picture, boldness * fab_uniform(&random, 0, 1.6F), &random);
    if (number % 2)
        add_mark(picture, fab_image_value(number % 4 == 1 ? 1 : 255), &random);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            *fab_raster_at(image, x, y) = fab_image_byte(picture[y][x]);
}

static void observe(const FabTensor *values, FabActivity *restrict activity)
{
    const float share = 1 / (float)(PICTURES * values->width * values->height);

    for (int y = 0; y < values->height; y++)
        for (int x = 0; x < values->width; x++) {
            const float *at = fab_tensor_at(values, x, y);
            for (int c = 0; c < values->channels; c++) {
                activity->most[c] = MAX(activity->most[c], at[c]);
                activity->mean[c] += share * at[c];
            }
        }
}

static void cut_windows(const FabLayer *layer, const FabTensor *in, int number, float *windows)
{
    const int count = FAB_PROBED_WINDOWS / PICTURES, side = SIDE / layer->scale;
    const int padding = (layer->kernel - layer->stride) / 2, run = layer->kernel * in->channels;
    FabRandom random = fab_random_stream(2, number);

    windows += (gsize)number * count * layer->fan_in;
    for (int i = 0; i < count; i++) {
        const int x = fab_random_below(&random, side) * layer->stride - padding;
        const int y = fab_random_below(&random, side) * layer->stride - padding;
        for (int row = 0; row < layer->kernel; row++, windows += run)
            memcpy(windows, fab_tensor_at(in, x, y + row), sizeof(float) * run);
    }
}

FabProbe *fab_probe_run(const FabNetwork *network, const float *parameters)
{
    g_autoptr(FabProbe) probe = g_new0(FabProbe, 1);
    g_auto(FabScratch) pixels = {};
    g_auto(FabScratch) work = {};
    const FabRaster image = fab_raster_image(&pixels, SIDE, SIDE);
    FabTensor tensors[FAB_MAX_LAYERS];
    float total = 0;

    for (int i = 1; i < network->count; i++)
        probe->layers[i].windows =
            g_new(float, (gsize)FAB_PROBED_WINDOWS * network->layers[i].fan_in);
    for (int number = 0; number < PICTURES; number++) {
        paint(&image, number);
        fab_network_run(network, parameters, &image, tensors, &work);
        for (int i = 1; i < network->count; i++) {
            const FabLayer *layer = &network->layers[i];
            if (layer->kind == FAB_LAYER_RELU || layer->kind == FAB_LAYER_MAX_POOL)
                observe(&tensors[i], &probe->layers[i]);
            if (layer->fan_in)
                cut_windows(layer, &tensors[layer->input], number, probe->layers[i].windows);
        }
    }
    for (int i = 1; i < network->count; i++)
        for (int c = 0; c < network->layers[i].channels; c++)
            total += probe->layers[i].mean[c];
    return total < ABSURD ? g_steal_pointer(&probe) : NULL;
}

void fab_probe_free(FabProbe *probe)
{
    for (int i = 0; i < FAB_MAX_LAYERS; i++)
        g_free(probe->layers[i].windows);
    g_free(probe);
}
