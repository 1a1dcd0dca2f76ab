/* The raising of faint lines. */
#include "compare.h"

#include "engine/detect/saliency/lines.h"

enum {
    WIDTH = 200,
    HEIGHT = 120,
    AREA = WIDTH * HEIGHT
};

static void fill_plainly(float *values, int seed)
{
    FabRandom random = fab_random_stream(21, seed);
    for (int i = 0; i < AREA; i++)
        values[i] = fab_uniform(&random, 0.5F, 1.5F);
}

static void raise_lines(FabMap map, int threads)
{
    g_auto(FabScratch) scratch = {0};
    g_autoptr(FabWorkers) workers = fab_workers_get(threads);
    fab_lines_raise(&map, (FabBox){0, 0, 4 * map.width, 4 * map.height}, &scratch, workers);
}

START_TEST(a_line_is_raised_and_a_speck_is_not)
{
    const float slope = 0.1F * (float)_i;
    float values[AREA];

    fill_plainly(values, _i);
    for (int x = 0; x < WIDTH; x++)
        for (int y = 20 + (int)(slope * (float)x), end = y + 2; y < end; y++)
            values[y * WIDTH + x] = 3;
    values[100 * WIDTH + 50] = 3;
    raise_lines((FabMap){WIDTH, HEIGHT, values}, 1);

    ck_assert_float_gt(values[(20 + (int)(slope * 102)) * WIDTH + 102], 5);

    ck_assert_float_lt(values[100 * WIDTH + 50], 3.3F);
}
END_TEST

START_TEST(a_line_along_the_rim_is_left_as_it_is)
{
    float values[AREA];

    fill_plainly(values, 0);
    for (int x = 0; x < WIDTH; x++)
        values[2 * WIDTH + x] = values[3 * WIDTH + x] = 3;
    raise_lines((FabMap){WIDTH, HEIGHT, values}, 1);
    ck_assert_float_lt(values[2 * WIDTH + 102], 3.3F);
}
END_TEST

START_TEST(warp_and_weft_are_treated_alike)
{
    float values[AREA], turned[AREA];

    fill_plainly(values, _i);
    for (int y = 30; y < 90; y++)
        values[y * WIDTH + 70 + _i] += 2;
    for (int i = 0; i < AREA; i++)
        turned[i % WIDTH * HEIGHT + i / WIDTH] = values[i];
    raise_lines((FabMap){WIDTH, HEIGHT, values}, 1);
    raise_lines((FabMap){HEIGHT, WIDTH, turned}, 2);
    for (int i = 0; i < AREA; i++)
        assert_near(turned[i % WIDTH * HEIGHT + i / WIDTH], values[i], 1e-5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_line_is_raised_and_a_speck_is_not, 0, 3);
    tcase_add_test(tests, a_line_along_the_rim_is_left_as_it_is);
    tcase_add_loop_test(tests, warp_and_weft_are_treated_alike, 0, 4);
}
