/* Prints, as JSON, the built-in network's layers, and its rate alone on a 4096x256 frame.
 *
 * usage: time-network SECONDS */
#include <stdio.h>

#include "engine/network/forward.h"

#define WIDTH 4096
#define HEIGHT 256

typedef struct {
    FabModel *model;
    FabRaster image;
    FabTensor outputs[FAB_LEVELS];
    FabScratch scratch;
    FabWorkers *workers;
} Bench;

static int compare_times(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static double median_seconds(Bench *bench, double seconds)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
    gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);

    while (times->len < 5 || g_get_monotonic_time() < end) {
        gint64 start = g_get_monotonic_time();
        fab_model_run(bench->model, &bench->image, bench->outputs, &bench->scratch, bench->workers);
        gint64 took = g_get_monotonic_time() - start;
        g_array_append_val(times, took);
    }
    g_array_sort(times, compare_times);
    const gint64 median = g_array_index(times, gint64, times->len / 2);
    return (double)median / G_USEC_PER_SEC;
}

static void print_layers(const FabNetwork *network)
{
    static const char *const kinds[] = {
        [FAB_LAYER_SHRINK] = "shrink",   [FAB_LAYER_LINEAR] = "linear",
        [FAB_LAYER_RELU] = "relu",       [FAB_LAYER_MAX_POOL] = "max-pool",
        [FAB_LAYER_ENLARGE] = "enlarge",
    };
    double products = 0;

    printf("\"layers\": [");
    for (int i = 1; i < network->count; i++) {
        const FabLayer *l = &network->layers[i];
        printf("%s{\"kind\": \"%s\", \"input\": %d, \"add\": %d, \"channels\": %d, \"kernel\": %d, "
               "\"stride\": %d, \"scale\": %d}",
               i > 1 ? ", " : "", kinds[l->kind], l->input, l->add, l->channels, l->kernel,
               l->stride, l->scale);
        products += (double)l->fan_in * l->channels / (l->scale * l->scale);
    }
    printf("], \"outputs\": [%d, %d], \"multiply_adds_a_pixel\": %f", network->outputs[FAB_FINE],
           network->outputs[FAB_COARSE], products);
}

int main(int argc, char **argv)
{
    static FabScratch memory[1 + FAB_LEVELS];
    static Bench bench;
    double seconds = argc > 1 ? g_ascii_strtod(argv[1], NULL) : 1;

    bench.model = fab_model_builtin();
    bench.workers = fab_workers_get(0);
    bench.image = fab_raster_image(&memory[FAB_LEVELS], WIDTH, HEIGHT);
    for (int level = 0; level < FAB_LEVELS; level++)
        bench.outputs[level] =
            fab_tensor_in(&memory[level], WIDTH / FAB_LEVEL_SCALE(level),
                          HEIGHT / FAB_LEVEL_SCALE(level), FAB_LEVEL_FEATURES(level));
    for (int y = 0; y < HEIGHT; y++) {
        fab_raster_pad_row(&bench.image, y);
        for (int x = 0; x < WIDTH; x++)
            *fab_raster_at(&bench.image, x, y) =
                fab_image_byte((float)g_random_double_range(-1, 1));
    }

    printf("{\"pixel_rate\": %f, ", WIDTH * HEIGHT / median_seconds(&bench, seconds));
    print_layers(&bench.model->network);
    puts("}");
    return 0;
}
