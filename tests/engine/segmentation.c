/* The iterative optimal threshold and regions, on cases small enough to work out on paper. */
#include "compare.h"

#include "engine/detect/regions.h"
#include "engine/detect/segment/optimal.h"

START_TEST(threshold_lies_midway_between_the_classes)
{
    static const struct {
        guint32 histogram[FAB_GREY_LEVELS];
        float threshold;
    } cases[] = {
        {{[10] = 1, [200] = 1}, 105},
        /* The sizes of the classes do not matter. */
        {{[10] = G_MAXUINT32, [200] = 1}, 105},
        /* The mean is 30. Then (0 + 100) / 2, which leaves 40 below as well. */
        {{[0] = 7, [40] = 2, [220] = 1}, (80 / 9.0F + 220) / 2},
        /* The mean is 2, and a level on the threshold is below it: (1 + 4) / 2. */
        {{[0] = 1, [2] = 1, [4] = 1}, 2.5F},
        {{[254] = 1, [255] = 3}, 254.5F},
        /* Nothing is above a flat map's. */
        {{[77] = 5}, 77},
        {{0}, 0},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_near(fab_optimal_threshold(cases[i].histogram), cases[i].threshold, 1e-4);
}
END_TEST

enum {
    WIDTH = 10,
    HEIGHT = 5
};

/* Digits are the map's values. In `expected`, letters are the regions in their order. */
static void check_regions(const char *digits, int most, const char *expected)
{
    float values[WIDTH * HEIGHT];
    char drawn[WIDTH * HEIGHT + 1] = {0};
    FabRegions regions = {0};

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        values[i] = digits[i] == '.' ? 0 : digits[i] - '0';
    fab_regions_find(&regions, &(FabMap){WIDTH, HEIGHT, values}, 5, 2, most);
    memset(drawn, '.', sizeof drawn - 1);
    for (guint r = 0; r < regions.list->len; r++) {
        const FabRegion *region = &g_array_index(regions.list, FabRegion, r);
        int left = WIDTH, top = HEIGHT, right = 0, bottom = 0;
        float peak = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            if (regions.labels[i] == region->label) {
                drawn[i] = (char)('a' + r);
                peak = MAX(peak, values[i]);
                left = MIN(left, i % WIDTH);
                right = MAX(right, i % WIDTH + 1);
                top = MIN(top, i / WIDTH);
                bottom = i / WIDTH + 1;
            }
        const FabBox box = {left, top, right - left, bottom - top};
        ck_assert_mem_eq(&region->box, &box, sizeof box);
        ck_assert_float_eq(region->peak, peak);
    }
    ck_assert_str_eq(drawn, expected);
    fab_regions_clear(&regions);
}

START_TEST(regions_grow_from_seeds_down_to_the_floor)
{
    check_regions("6.......33"
                  ".3..55..29"
                  "..3.55..23"
                  "7.2......."
                  "....3833..",
                  9,
                  "d.......aa"
                  ".d.......a"
                  "..d......a"
                  "c........."
                  "....bbbb..");
}
END_TEST

START_TEST(a_ring_is_one_region_and_its_middle_another)
{
    check_regions("63333....."
                  "3...3....."
                  "3.9.3....."
                  "3...3....."
                  "33337.....",
                  9,
                  "bbbbb....."
                  "b...b....."
                  "b.a.b....."
                  "b...b....."
                  "bbbbb.....");
}
END_TEST

START_TEST(past_the_limit_the_weakest_are_joined)
{
    check_regions("6........."
                  "...99....."
                  ".......7.."
                  "..8......."
                  ".........6",
                  3,
                  "c........."
                  "...aa....."
                  ".......c.."
                  "..b......."
                  ".........c");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threshold_lies_midway_between_the_classes);
    tcase_add_test(tests, regions_grow_from_seeds_down_to_the_floor);
    tcase_add_test(tests, a_ring_is_one_region_and_its_middle_another);
    tcase_add_test(tests, past_the_limit_the_weakest_are_joined);
}
