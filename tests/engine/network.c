/* The forward passes against the plain ones. */
#include "compare.h"
#include "plain-network.h"

#include "engine/network/float-rows.h"
#include "engine/network/forward.h"
#include "engine/train/crop.h"

typedef struct {
    FabScratch input, work, outputs[FAB_LEVELS];
    FabRaster image;
    FabTensor levels[FAB_LEVELS];
} Bench;

static void bench_clear(Bench *bench)
{
    fab_scratch_clear(&bench->input);
    fab_scratch_clear(&bench->work);
    for (int level = 0; level < FAB_LEVELS; level++)
        fab_scratch_clear(&bench->outputs[level]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static Bench bench_of_noise(int width, int height, float contrast)
{
    FabRandom random = fab_random_stream(width, height);
    Bench bench = {};

    bench.image = fab_raster_image(&bench.input, width, height);
    for (int y = 0; y < height; y++)
        fab_raster_pad_row(&bench.image, y);
    for (int i = 0; i < width * height; i++)
        *fab_raster_at(&bench.image, i % width, i / width) =
            fab_image_byte(contrast * fab_normal(&random));
    for (int level = 0; level < FAB_LEVELS; level++)
        bench.levels[level] =
            fab_tensor_in(&bench.outputs[level], width / FAB_LEVEL_SCALE(level),
                          height / FAB_LEVEL_SCALE(level), FAB_LEVEL_FEATURES(level));
    return bench;
}

static void run(Bench *bench, const FabModel *model, FabWorkers *workers)
{
    /* Nothing may rest on what the last frame left behind. */
    memset(fab_scratch_get(&bench->work, 1 << 20), 0x7f, 1 << 20);
    fab_model_run(model, &bench->image, bench->levels, &bench->work, workers);
}

static void assert_like_plane(const FabTensor *found, const Plane *plain, double share)
{
    const int row = plain->width * plain->channels;
    double largest = 0;

    for (int i = 0; i < row * plain->height; i++)
        largest = fmax(largest, fabs(plain->values[i]));
    for (int i = 0; i < row * plain->height; i++)
        assert_near(fab_tensor_at(found, 0, i / row)[i % row], plain->values[i], share * largest);
}

/* The pass that training and the probe make. */
static void compare_floats(const FabModel *model, const FabRaster *image, const Planes *plain)
{
    g_auto(FabScratch) work = {};
    FabTensor tensors[FAB_MAX_LAYERS];

    fab_network_run(&model->network, model->parameters, image, tensors, &work);
    for (int i = 0; i < model->network.count; i++)
        assert_like_plane(&tensors[i], &plain->layers[i], 1e-4);
}

static void compare_with_plain(const FabModel *model, Bench *bench, FabWorkers *workers)
{
    g_auto(Planes) exact = run_plainly(model, &bench->image, FALSE);
    g_auto(Planes) plain = run_plainly(model, &bench->image, model->is_rounded);

    for (FabCpuLevel cpu = 0; cpu <= fab_cpu_best(); cpu++) {
        fab_cpu_force(cpu);
        compare_floats(model, &bench->image, &exact);
        run(bench, model, workers);
        for (int level = 0; level < FAB_LEVELS; level++)
            assert_like_plane(&bench->levels[level], &plain.layers[model->network.outputs[level]],
                              model->is_rounded ? 0 : 1e-4);
    }
}

/* It is usually 0.05, and a weight or a step out of place gives about 1. */
#define MOST_ROUNDING_ERROR 0.2

/* The rounding's error, as a share of how much the features vary over the picture. */
static double rounding_error(const FabModel *model, Bench *bench)
{
    g_auto(Planes) exact = run_plainly(model, &bench->image, FALSE);
    double errors = 0, variation = 0;

    run(bench, model, NULL);
    for (int level = 0; level < FAB_LEVELS; level++) {
        const Plane *plain = &exact.layers[model->network.outputs[level]];
        const int area = plain->width * plain->height;
        for (int c = 0; c < plain->channels; c++) {
            double sum = 0;
            for (int i = 0; i < area; i++) {
                const int x = i % plain->width, y = i / plain->width;
                const double value = plane_at(plain, x, y)[c];
                errors += pow(fab_tensor_at(&bench->levels[level], x, y)[c] - value, 2);
                variation += value * value;
                sum += value;
            }
            variation -= sum * sum / area;
        }
    }
    return sqrt(errors / variation);
}

/* The widest is more than one span. In the last, nearly every pixel is clipped. */
START_TEST(built_in_model_matches_the_plain_passes)
{
    const int cases[][3] = {{32, 32, 1}, {32, 96, 1}, {160, 64, 2}, {992, 32, 1}, {96, 64, 100}};
    g_autoptr(FabModel) model = fab_model_builtin();
    g_auto(Bench) bench = bench_of_noise(cases[_i][0], cases[_i][1], (float)cases[_i][2]);

    ck_assert(model->is_rounded);
    compare_with_plain(model, &bench, NULL);
}
END_TEST

START_TEST(any_wiring_matches_the_plain_passes)
{
    FabRandom random = fab_random_stream(4, _i);
    const FabNetwork network = _i < 30 ? random_rounded_network(&random) : random_network(&random);
    g_autoptr(FabModel) model = random_model(&network, &random);
    g_autoptr(FabWorkers) workers = fab_workers_get(1 + _i % 2);
    g_auto(Bench) bench = bench_of_noise(32 << (_i % 3 == 1), 32 << (_i % 3 == 2), 1.5F);

    ck_assert_int_eq(model->is_rounded, network.allows_rounding);
    compare_with_plain(model, &bench, workers);
    ck_assert_double_lt(rounding_error(model, &bench), MOST_ROUNDING_ERROR);
}
END_TEST

START_TEST(rounding_hardly_changes_the_features_of_cloth)
{
    g_autoptr(FabModel) model = fab_model_builtin();
    g_autofree FabCrop *pair = g_new(FabCrop, FAB_PAIR);
    g_auto(Bench) bench = bench_of_noise(FAB_CROP, FAB_CROP, 0);
    FabRandom random = fab_random_stream(5, _i);

    fab_crop_weave(pair, &random);
    for (int y = 0; y < FAB_CROP; y++)
        for (int x = 0; x < FAB_CROP; x++)
            *fab_raster_at(&bench.image, x, y) = fab_image_byte(pair[FAB_FLAWED].pixels[y][x]);
    ck_assert_double_lt(rounding_error(model, &bench), MOST_ROUNDING_ERROR);
}
END_TEST

/* Whatever the bytes are. The weights are all alike, or far apart in size, or a trained model's. */
START_TEST(no_sum_can_overflow)
{
    g_autoptr(FabModel) trained = fab_model_builtin();
    const FabNetwork *network = &trained->network;
    g_autofree float *parameters = g_new(float, network->parameter_count);
    FabRandom random = {6};

    for (int k = 0; k < network->parameter_count; k++)
        parameters[k] = _i == 0   ? 0.02F
                        : _i == 1 ? fab_random_sign(&random) * fab_log_uniform(&random, 1e-9F, 3)
                                  : trained->parameters[k];
    g_autoptr(FabModel) model = fab_model_new(network, parameters);
    for (int i = 1; i < network->count; i++)
        for (int c = 0; model->rounded[i] && c < network->layers[i].channels; c++) {
            const FabRounded *rounded = model->rounded[i];
            const FabColumns *columns = &rounded->columns[c / FAB_ROUNDED_COLUMNS];
            const int own = c % FAB_ROUNDED_COLUMNS;
            int halves[2][2] = {};
            gint64 most = ABS(columns->biases[own]);
            for (int byte = 0; byte < 4 * rounded->runs * rounded->steps_a_run; byte++) {
                const int product = 255 * columns->weights[byte / 4][own][byte % 4];
                if (byte % (4 * FAB_GROUP_STEPS) == 0)
                    memset(halves, 0, sizeof halves);
                halves[byte / 2 % 2][product < 0] += ABS(product);
                most += (gint64)ABS(product) *
                        columns->gains[byte / 4 / FAB_GROUP_STEPS][own][byte / 2 % 2];
                assert_near(halves[byte / 2 % 2][product < 0], 0, G_MAXINT16);
            }
            ck_assert_int_le(most, G_MAXINT32);
        }
}
END_TEST

START_TEST(weights_too_large_for_bytes_run_in_floats)
{
    g_autoptr(FabModel) trained = fab_model_builtin();
    const FabNetwork *network = &trained->network;
    g_autofree float *parameters = g_new(float, network->parameter_count);
    g_auto(Bench) bench = bench_of_noise(32, 32, 1);

    for (int k = 0; k < network->parameter_count; k++)
        parameters[k] = 1000 * trained->parameters[k];
    g_autoptr(FabModel) model = fab_model_new(network, parameters);
    ck_assert(!model->is_rounded);
    compare_with_plain(model, &bench, NULL);
}
END_TEST

START_TEST(threads_change_no_bit)
{
    g_autoptr(FabModel) model = fab_model_builtin();
    g_autoptr(FabWorkers) workers = fab_workers_get(_i);
    g_auto(Bench) alone = bench_of_noise(96, 288, 1);
    g_auto(Bench) shared = bench_of_noise(96, 288, 1);

    run(&alone, model, NULL);
    run(&shared, model, workers);
    for (int level = 0; level < FAB_LEVELS; level++) {
        const FabTensor *a = &alone.levels[level], *b = &shared.levels[level];
        for (int y = 0; y < a->height; y++)
            ck_assert_mem_eq(fab_tensor_at(a, 0, y), fab_tensor_at(b, 0, y),
                             sizeof(float) * a->width * a->channels);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, built_in_model_matches_the_plain_passes, 0, 5);
    tcase_add_loop_test(tests, any_wiring_matches_the_plain_passes, 0, 50);
    tcase_add_loop_test(tests, rounding_hardly_changes_the_features_of_cloth, 0, 6);
    tcase_add_loop_test(tests, no_sum_can_overflow, 0, 3);
    tcase_add_test(tests, weights_too_large_for_bytes_run_in_floats);
    tcase_add_loop_test(tests, threads_change_no_bit, 2, 4);
}
