/* Prints, as JSON, the built-in network's layers, the time that it alone takes on a 4096x256 frame,
 * and the multiply-adds a second that the same cores can do at best.
 *
 * usage: time-network SECONDS */
#include <stdio.h>

#include "engine/network/forward.h"

#define WIDTH 4096
#define HEIGHT 256

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif
#define CHAINS 12 /* enough to hide a multiply-add's latency, and few enough for the registers */
#define ROUNDS 1000000

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));

typedef struct {
    FabModel *model;
    FabTensor image, outputs[FAB_LEVELS];
    FabScratch scratch;
    FabWorkers *workers;
} Bench;

static void multiply_and_add(gpointer data, int task, int worker)
{
    volatile float factor = 0.5F;
    Lanes by = (Lanes){0} + factor, sums[CHAINS];

    for (int i = 0; i < CHAINS; i++)
        sums[i] = by * (float)i;
    for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 16
        for (int i = 0; i < CHAINS; i++)
            sums[i] = sums[i] * by + by;
    for (int i = 1; i < CHAINS; i++)
        sums[0] += sums[i];
    volatile Lanes kept G_GNUC_UNUSED = sums[0];
}

static void run_peak(Bench *bench)
{
    fab_workers_run(bench->workers, fab_workers_count(bench->workers), multiply_and_add, NULL);
}

static void run_network(Bench *bench)
{
    fab_model_run(bench->model, &bench->image, bench->outputs, &bench->scratch, bench->workers);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static double median_seconds(void (*run)(Bench *), Bench *bench, double seconds)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
    gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);

    while (times->len < 5 || g_get_monotonic_time() < end) {
        gint64 start = g_get_monotonic_time();
        run(bench);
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
    bench.image = fab_tensor_in(&memory[FAB_LEVELS], WIDTH, HEIGHT, 1);
    for (int level = 0; level < FAB_LEVELS; level++)
        bench.outputs[level] =
            fab_tensor_in(&memory[level], WIDTH / FAB_LEVEL_SCALE(level),
                          HEIGHT / FAB_LEVEL_SCALE(level), FAB_LEVEL_FEATURES(level));
    for (int y = 0; y < HEIGHT; y++) {
        fab_tensor_pad_row(&bench.image, y);
        for (int x = 0; x < WIDTH; x++)
            *fab_tensor_at(&bench.image, x, y) = (float)g_random_double_range(-1, 1);
    }

    double peak = (double)fab_workers_count(bench.workers) * ROUNDS * CHAINS * LANES /
                  median_seconds(run_peak, &bench, seconds / 4);
    printf("{\"peak_multiply_adds\": %f, \"pixel_rate\": %f, ", peak,
           WIDTH * HEIGHT / median_seconds(run_network, &bench, seconds));
    print_layers(&bench.model->network);
    puts("}");
    return 0;
}
