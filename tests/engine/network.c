/* The fused forward pass against the plain one. */
#include "compare.h"
#include "plain-network.h"

#include "engine/network/forward.h"

typedef struct {
    FabScratch input, work, outputs[FAB_LEVELS];
    FabTensor image, levels[FAB_LEVELS];
} Bench;

static void bench_clear(Bench *bench)
{
    fab_scratch_clear(&bench->input);
    fab_scratch_clear(&bench->work);
    for (int level = 0; level < FAB_LEVELS; level++)
        fab_scratch_clear(&bench->outputs[level]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static void run(Bench *bench, const FabModel *model, int width, int height, FabWorkers *workers)
{
    FabRandom random = fab_random_stream(width, height);

    bench->image = fab_tensor_in(&bench->input, width, height, 1);
    for (int y = 0; y < height; y++)
        fab_tensor_pad_row(&bench->image, y);
    for (int i = 0; i < width * height; i++)
        *fab_tensor_at(&bench->image, i % width, i / width) = fab_normal(&random);
    for (int level = 0; level < FAB_LEVELS; level++)
        bench->levels[level] =
            fab_tensor_in(&bench->outputs[level], width / FAB_LEVEL_SCALE(level),
                          height / FAB_LEVEL_SCALE(level), FAB_LEVEL_FEATURES(level));
    /* Nothing may rest on what the last frame left behind. */
    memset(fab_scratch_get(&bench->work, 1 << 20), 0x7f, 1 << 20);
    fab_model_run(model, &bench->image, bench->levels, &bench->work, workers);
}

static void compare_with_plain(const FabModel *model, int width, int height, FabWorkers *workers)
{
    g_auto(Bench) bench = {0};

    run(&bench, model, width, height, workers);
    g_auto(Planes) planes = run_plainly(model, &bench.image);
    for (FabCpuLevel cpu = 0; cpu <= fab_cpu_best(); cpu++) {
        fab_cpu_force(cpu);
        run(&bench, model, width, height, workers);
        for (int level = 0; level < FAB_LEVELS; level++) {
            const Plane *plain = &planes.layers[model->network.outputs[level]];
            const int row = plain->width * plain->channels;
            double largest = 0;
            for (int i = 0; i < row * plain->height; i++)
                largest = fmax(largest, fabs(plain->values[i]));
            for (int i = 0; i < row * plain->height; i++)
                assert_near(fab_tensor_at(&bench.levels[level], 0, i / row)[i % row],
                            plain->values[i],
                            (cpu == FAB_CPU_BF16   ? 3e-2
                             : cpu == FAB_CPU_AVX2 ? 3e-3
                                                   : 1e-4) *
                                largest);
        }
    }
}

START_TEST(built_in_model_matches_the_plain_pass)
{
    const int sizes[][2] = {{32, 32}, {32, 96}, {160, 64}, {832, 32}};
    g_autoptr(FabModel) model = fab_model_builtin();
    compare_with_plain(model, sizes[_i][0], sizes[_i][1], NULL);
}
END_TEST

START_TEST(any_wiring_matches_the_plain_pass)
{
    FabRandom random = fab_random_stream(4, _i);
    const FabNetwork network = random_network(&random);
    g_autoptr(FabModel) model = random_model(&network, &random);
    g_autoptr(FabWorkers) workers = fab_workers_get(1 + _i % 2);

    compare_with_plain(model, 32 << (_i % 3 == 1), 32 << (_i % 3 == 2), workers);
}
END_TEST

START_TEST(threads_change_no_bit)
{
    g_autoptr(FabModel) model = fab_model_builtin();
    g_autoptr(FabWorkers) workers = fab_workers_get(_i);
    g_auto(Bench) alone = {0};
    g_auto(Bench) shared = {0};

    run(&alone, model, 96, 288, NULL);
    run(&shared, model, 96, 288, workers);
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
    tcase_add_loop_test(tests, built_in_model_matches_the_plain_pass, 0, 4);
    tcase_add_loop_test(tests, any_wiring_matches_the_plain_pass, 0, 40);
    tcase_add_loop_test(tests, threads_change_no_bit, 2, 4);
}
