/* Pictures and streams: steadiness, the choice of component, and degenerate input. */
#include "engine/ica/separator.h"
#include "print.h"
#include "tests/engine/suite.h"

#include <math.h>
#include <stdio.h>

enum {
    SIDE = 128,
    PIXELS = SIDE * SIDE
};

static FabSeparator *separator;
static FabSeparatorSettings settings;
static Print print;
static guint8 *frame, drawn[3][PIXELS];

static void set_up(void)
{
    separator = fab_separator_new();
    settings = FAB_SEPARATOR_DEFAULTS;
    print = (Print){1, SIDE, SIDE, .inks = 1, .light = 1};
}

static void tear_down(void)
{
    fab_separator_free(separator);
    g_clear_pointer(&frame, g_free);
}

static const FabSeparation *take(const FabImage *images, int count)
{
    const FabSeparation *separation =
        fab_separator_update(separator, images, count, &settings, NULL);
    ck_assert_ptr_nonnull(separation);
    for (int i = 0; i < 3; i++)
        fab_separator_draw(separator, i, &(FabIcaCanvas){drawn[i], SIDE, FAB_DEPTH_8}, 1);
    return separation;
}

static const FabSeparation *take_print(int top)
{
    g_free(frame);
    frame = print_render(&print, top);
    FabImage image = rgb_image(frame, SIDE, SIDE);
    return take(&image, 1);
}

/* As take_print(), but the first rows show no cloth. */
static const FabSeparation *take_covered(int top, int rows, int level)
{
    g_free(frame);
    frame = print_render(&print, top);
    memset(frame, level, (gsize)3 * SIDE * rows);
    FabImage image = rgb_image(frame, SIDE, SIDE);
    return take(&image, 1);
}

static double mean_over(const guint8 *pixels, int left, int top, int side)
{
    double sum = 0;
    for (int y = top; y < top + side; y++)
        for (int x = left; x < left + side; x++)
            sum += pixels[y * SIDE + x];
    return sum / (side * side);
}

enum {
    HOT,
    WARM, /* hot, but under the top of the range */
    DEAD,
    CLIPPED,
    PIXEL_FAULTS
};

static const double mixing[3][3] = {{0.6, 0.3, 0.1}, {0.2, 0.7, 0.1}, {0.3, 0.2, 0.5}};

/* Of sources with heavy tails, which all four algorithms can part. */
static void mix_with_faults(guint16 (*inputs)[PIXELS], int fault)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int at = 0; at < PIXELS; at++) {
        double sources[3];
        for (int k = 0; k < 3; k++)
            sources[k] = log(g_rand_double(random) + 1e-9) * (g_rand_boolean(random) ? 1 : -1);
        for (int i = 0; i < 3; i++) {
            const double sum =
                mixing[i][0] * sources[0] + mixing[i][1] * sources[1] + mixing[i][2] * sources[2];
            inputs[i][at] = (guint16)(20000 + 500 * sum);
        }
    }
    for (int i = 0; i < 30; i++) {
        const int at = g_rand_int_range(random, 0, PIXELS - 20);
        for (int k = 0; k < (fault == CLIPPED ? 20 : 1); k++)
            inputs[i % 3][at + k] = fault == DEAD ? 0 : fault == WARM ? 50000 : G_MAXUINT16;
    }
}

/* On the first frame, and on those that a stream adapts to. */
START_TEST(faulty_pixels_do_not_spoil_the_solution)
{
    static guint16 inputs[3][PIXELS];
    FabImage images[3];

    mix_with_faults(inputs, _i % PIXEL_FAULTS);
    settings.ica.algorithm = _i / PIXEL_FAULTS;
    for (int i = 0; i < 3; i++)
        images[i] = (FabImage){SIDE,
                               SIDE,
                               FAB_COLOUR_GREY,
                               FAB_DEPTH_16_LE,
                               {{(guint8 *)inputs[i], 2 * (gssize)SIDE, 2}}};
    for (int number = 0; number < 20; number++) {
        const FabIcaMatrix *unmixing = &take(images, 3)->solution.unmixing;
        ck_assert_int_eq(unmixing->rows, 3);
        for (int row = 0; row < 3; row++) {
            double sum = 0, most = 0;
            for (int k = 0; k < 3; k++) {
                const double *weights = unmixing->at[row];
                const double gain = fabs(weights[0] * mixing[0][k] + weights[1] * mixing[1][k] +
                                         weights[2] * mixing[2][k]);
                sum += gain;
                most = MAX(most, gain);
            }
            ck_assert_double_lt(sum / most - 1, 0.15);
        }
    }
}
END_TEST

/* The cloth moves, and a stain comes and goes. Every tenth frame is one clean picture, whose
 * components must look as they did the last time, and much as they did at first: the
 * solution settles from the first frame's share of ink to the roll's. */
START_TEST(components_hold_steady_over_500_frames)
{
    static guint8 first[3][PIXELS], last[3][PIXELS];
    double worst_likeness = 1, worst_step = 0, worst_drift = 0;
    settings.ica.algorithm = _i;
    int best = take_print(0)->best;
    memcpy(first, drawn, sizeof drawn);
    memcpy(last, drawn, sizeof drawn);

    for (int n = 1; n <= 500; n++) {
        int top = n % 10 ? 40 * n : 0;
        print.mark = (Mark){70, 2000 * (n / 50) + 1000, 8 + n / 20, TEA};
        const FabSeparation *separation = take_print(top);
        ck_assert(!separation->restarted);
        ck_assert_int_eq(separation->best, best);
        for (int i = 0; top == 0 && i < 3; i++) {
            worst_likeness = fmin(worst_likeness, correlation(drawn[i], first[i], PIXELS));
            worst_step = fmax(worst_step, mean_difference(drawn[i], last[i], PIXELS));
            worst_drift = fmax(worst_drift, mean_difference(drawn[i], first[i], PIXELS));
            memcpy(last[i], drawn[i], PIXELS);
        }
    }
    printf("algorithm %d: correlation %.4f, step %.2f, drift %.2f grey levels\n", _i,
           worst_likeness, worst_step, worst_drift);
    fflush(stdout);
    ck_assert_double_gt(worst_likeness, 0.97);
    ck_assert_double_lt(worst_step, 1);
    ck_assert_double_lt(worst_drift, 6);
}

START_TEST(a_stain_that_stays_is_not_adapted_away)
{
    int best = take_print(0)->best;
    print.mark = _i % 2 ? (Mark){64, 64, 15 + _i * 5, GRASS} : (Mark){64, 64, 15 + _i * 7, TEA};
    take_print(0);
    double contrast = mean_over(drawn[best], 54, 54, 20) - mean_over(drawn[best], 0, 0, 20);
    for (int n = 0; n < 200; n++)
        ck_assert(!take_print(0)->restarted);
    ck_assert_double_gt(fabs(contrast), 10);
    ck_assert_double_eq_tol(mean_over(drawn[best], 54, 54, 20) - mean_over(drawn[best], 0, 0, 20),
                            contrast, 0.1 * fabs(contrast));
}

/* With the stain in the first frame or not, it stands out from the print. */
START_TEST(the_best_component_shows_a_stain)
{
    print.seed = 1 + _i / 2;
    print.mark = (Mark){48, _i % 2 ? 48 : 1048, 12, TEA};
    int best = take_print(0)->best;
    take_print(print.mark.y - 48);

    double low = 255, high = 0, stain = mean_over(drawn[best], 42, 42, 12);
    for (int k = 0; k < 40; k++) {
        double clean = mean_over(drawn[best], k % 10 * 12, 72 + k / 10 * 12, 12);
        low = fmin(low, clean);
        high = fmax(high, clean);
    }
    ck_assert_double_gt(fmax(low - stain, stain - high), high - low);
}

START_TEST(follows_a_lamp_that_drifts_unless_frozen)
{
    static guint8 first[PIXELS];
    settings.frozen = _i;
    FabIcaSolution start = take_print(0)->solution;
    memcpy(first, drawn[0], PIXELS);
    for (int n = 1; n <= 300; n++) {
        print.tint = 0.05F * (float)MIN(n, 150) / 150;
        ck_assert(!take_print(0)->restarted);
    }
    const FabIcaSolution *end = &take_print(0)->solution;
    if (settings.frozen) {
        ck_assert_mem_eq(&end->unmixing, &start.unmixing, sizeof start.unmixing);
    } else {
        ck_assert_double_gt(correlation(drawn[0], first, PIXELS), 0.99);
        ck_assert_double_eq_tol(end->means[2], 1.05 * start.means[2], 1);
    }
}

START_TEST(darkness_teaches_nothing_and_stays_dark)
{
    print.light = 0;
    ck_assert(take_print(0)->blank);
    print.light = 1;
    FabSeparation lit = *take_print(0);
    ck_assert(lit.restarted && !lit.blank);

    print.light = 0;
    for (int n = 0; n < 60; n++)
        ck_assert(take_print(n)->blank);
    for (int i = 0; i < 3; i++)
        ck_assert_double_lt(mean_over(drawn[i], 0, 0, SIDE), 1);
    print.light = 1;
    const FabSeparation *again = take_print(0);
    ck_assert(!again->restarted);
    ck_assert_double_eq_tol(again->solution.means[0], lit.solution.means[0], 0.01);
}

static const struct {
    int rows, level, frames;
} openings[] = {
    {SIDE / 2, 0, 1}, {SIDE / 2, 255, 1}, {SIDE / 2, 90, 1}, {SIDE - 16, 0, 1},
    {6, 0, 1},        {SIDE, 4, 20},      {SIDE, 4, 150},
};

/* A first frame that is cut short, or cloth that comes into view over so many frames. */
START_TEST(a_poor_start_does_not_last)
{
    static guint8 expected[PIXELS];
    int best = take_print(0)->best, frames = openings[_i].frames;
    memcpy(expected, drawn[best], PIXELS);

    fab_separator_reset(separator, NULL);
    for (int n = 0; n < frames + 40; n++)
        take_covered(40 * n, openings[_i].rows * MAX(frames - n, 0) / frames, openings[_i].level);
    best = take_print(0)->best;
    ck_assert_double_gt(correlation(drawn[best], expected, PIXELS), 0.95);
}

START_TEST(a_stain_in_the_first_frame_comes_back_as_it_was)
{
    static guint8 first[PIXELS];
    print.inks = _i % 2;
    print.mark = _i / 2 ? (Mark){64, 64, 15, GRASS} : (Mark){64, 64, 15, TEA};
    int best = take_print(0)->best;
    memcpy(first, drawn[best], PIXELS);
    for (int n = 1; n < 100; n++)
        ck_assert(!take_print(SIDE * n)->restarted);
    take_print(0);
    ck_assert_double_gt(correlation(drawn[best], first, PIXELS), 0.95);
    ck_assert_double_eq_tol(mean_over(drawn[best], 58, 58, 12), mean_over(first, 58, 58, 12), 8);
}

START_TEST(a_gap_in_the_print_changes_nothing)
{
    static guint8 first[PIXELS];
    int best = take_print(0)->best;
    memcpy(first, drawn[best], PIXELS);
    for (int n = 1; n < 200; n++) {
        print.inks = n / 50 % 2;
        ck_assert(!take_print(40 * n)->restarted);
    }
    take_print(0);
    ck_assert_double_gt(correlation(drawn[best], first, PIXELS), 0.98);
}

START_TEST(another_light_starts_a_new_solution)
{
    for (int n = 0; n < 30; n++)
        take_print(n);
    print.light = 0.6F;
    int frames = 1;
    while (frames < 100 && !take_print(frames)->restarted)
        frames++;
    ck_assert_int_eq(frames, 26);
    ck_assert_double_eq_tol(mean_over(drawn[1], 0, 0, SIDE), 127.5, 1);
}

START_TEST(repeated_and_constant_inputs_give_fewer_components)
{
    static guint8 red[PIXELS], flat[PIXELS];
    take_print(0);
    for (int i = 0; i < PIXELS; i++)
        red[i] = frame[3 * i];
    memset(flat, 200, PIXELS);
    FabImage images[] = {fab_image_grey(red, SIDE, SIDE, SIDE),
                         fab_image_grey(red, SIDE, SIDE, SIDE),
                         fab_image_grey(flat, SIDE, SIDE, SIDE)};

    const FabSeparation *separation = take(images, 3);
    g_autofree char *trouble = fab_separation_describe_trouble(separation);
    ck_assert_ptr_nonnull(strstr(trouble, "only 1 of 3"));
    ck_assert_double_gt(correlation(drawn[0], red, PIXELS), 0.999);
    ck_assert_double_eq(mean_over(drawn[1], 0, 0, SIDE), 0);
}

START_TEST(infomax_says_when_the_sources_are_flat)
{
    settings.ica.algorithm = FAB_ICA_INFOMAX;
    g_autofree char *trouble = fab_separation_describe_trouble(take_print(0));
    ck_assert_ptr_nonnull(strstr(trouble, "use extended-infomax"));
    settings.ica.algorithm = FAB_ICA_EXTENDED_INFOMAX;
    ck_assert_ptr_null(fab_separation_describe_trouble(take_print(0)));
}

START_TEST(any_small_size_is_safe)
{
    print.width = 1 + _i % 6;
    print.height = 1 + _i / 6;
    frame = print_render(&print, 0);
    FabImage image = rgb_image(frame, print.width, print.height);
    for (int n = 0; n < 3; n++) {
        const FabIcaMatrix *unmixing = &take(&image, 1)->solution.unmixing;
        ck_assert_int_lt(unmixing->rows, print.width * print.height);
        for (int k = 0; k < 9; k++)
            ck_assert_double_finite(unmixing->at[k / 3][k % 3]);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, components_hold_steady_over_500_frames, 0, 4);
    tcase_add_loop_test(tests, a_stain_that_stays_is_not_adapted_away, 0, 4);
    tcase_add_loop_test(tests, the_best_component_shows_a_stain, 0, 12);
    tcase_add_loop_test(tests, follows_a_lamp_that_drifts_unless_frozen, 0, 2);
    tcase_add_test(tests, darkness_teaches_nothing_and_stays_dark);
    tcase_add_loop_test(tests, a_poor_start_does_not_last, 0, G_N_ELEMENTS(openings));
    tcase_add_loop_test(tests, a_stain_in_the_first_frame_comes_back_as_it_was, 0, 4);
    tcase_add_test(tests, a_gap_in_the_print_changes_nothing);
    tcase_add_test(tests, another_light_starts_a_new_solution);
    tcase_add_test(tests, repeated_and_constant_inputs_give_fewer_components);
    tcase_add_test(tests, infomax_says_when_the_sources_are_flat);
    tcase_add_loop_test(tests, any_small_size_is_safe, 0, 30);
    tcase_add_loop_test(tests, faulty_pixels_do_not_spoil_the_solution, 0, 4 * PIXEL_FAULTS);
}
