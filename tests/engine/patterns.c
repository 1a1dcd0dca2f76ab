/* Stripes, checks and prints are judged against the picture that they should give. Each test holds
 * on every cloth. */
#include "compare.h"
#include "dyed.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

static const FabBox spot = {301, 142, 14, 14};
static FabRecipe *recipes[DYED_CLOTHS];

static void learn_all(void)
{
    dyed_learn_all(dyed_cloth, DYED_CLOTHS, recipes);
}

static void assert_tells_a_spot(Rig *rig, Frame *frame)
{
    ck_assert_msg(is_clean(rig_inspect(rig, &frame->image)), "clean cloth scores %g",
                  rig->findings->score);
    ck_assert_int_eq(rig->findings->notices, 0);
    dyed_mark(frame, spot);
    ck_assert(is_found_alone(rig_inspect(rig, &frame->image), spot));
}

START_TEST(a_recipe_tells_a_spot_from_the_pattern)
{
    g_autoptr(Rig) rig = rig_new(recipes[_i]);

    ck_assert(fab_recipe_facts(recipes[_i]).patterned);
    for (int i = 0; i < 3; i++) {
        g_autoptr(Frame) frame = dyed_fresh_frame(dyed_cloth(_i), i);
        assert_tells_a_spot(rig, frame);
    }
}
END_TEST

START_TEST(a_still_is_matched_with_itself)
{
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(Frame) frame = dyed_fresh_frame(dyed_cloth(_i), 0);

    rig->decompose.history = FALSE;
    assert_tells_a_spot(rig, frame);
}
END_TEST

START_TEST(cloth_may_be_turned_and_stretched)
{
    const double angle = (_i % 2 ? 3 : -3) * G_PI / 180, stretch = _i / 3 ? 1.02 : 0.98;
    FabSimulatorSettings cloth = dyed_cloth(_i);
    g_autoptr(Rig) rig = rig_new(recipes[_i]);
    g_autoptr(Frame) frame = frame_new(DYED_WIDTH, DYED_HEIGHT);

    cloth.width += 64;
    cloth.height += 64;
    g_autoptr(Frame) wide = frame_weave(&cloth, 20);
    for (int i = 0; i < DYED_WIDTH * DYED_HEIGHT; i++) {
        const int column = i % DYED_WIDTH - DYED_WIDTH / 2, row = i / DYED_WIDTH - DYED_HEIGHT / 2;
        const double x = cloth.width / 2.0 + stretch * (column * cos(angle) - row * sin(angle));
        const double y = cloth.height / 2.0 + stretch * (column * sin(angle) + row * cos(angle));
        const guint8 *at = wide->pixels + (int)y * cloth.width + (int)x;
        const double right = x - floor(x), down = y - floor(y);
        frame->pixels[i] =
            (guint8)(0.5 + (1 - down) * (at[0] + right * (at[1] - at[0])) +
                     down * ((1 - right) * at[cloth.width] + right * at[cloth.width + 1]));
    }
    assert_tells_a_spot(rig, frame);
}
END_TEST

/* From the stream's first frame, or from after its memory is made. */
START_TEST(a_running_line_is_not_taken_for_the_pattern)
{
    const FabBox line = {237, 0, 4, DYED_HEIGHT};
    const int first = _i < DYED_CLOTHS ? 0 : 3;
    g_autoptr(Rig) rig = rig_new(NULL);

    for (int i = 0; i < 20; i++) {
        g_autoptr(Frame) frame = dyed_fresh_frame(dyed_cloth(_i % DYED_CLOTHS), i);
        if (i >= first)
            frame_paint(frame, line, 0.4, 0, 0);
        const FabFindings *findings = rig_inspect(rig, &frame->image);
        ck_assert_msg(i < first || marked_within(findings, line) > 0, "frame %d passes", i);
    }
}
END_TEST

/* A print whose two inks are equally light. */
static FabImage coloured(const Frame *grey, Frame *planes[3])
{
    FabImage image = {grey->width, grey->height, FAB_COLOUR_YUV, .full_range = TRUE};
    const double level = frame_level(grey, frame_box(grey));
    const FabSimulatorSettings plain = {grey->pixels[0], grey->width, grey->height, FAB_WEAVE_PLAIN,
                                        3};
    FabSimulatorSettings weave = plain;

    weave.seed = 100;
    planes[0] = frame_weave(&weave, (int)plain.seed);
    for (int k = 1; k < 3; k++) {
        planes[k] = frame_copy(grey);
        frame_paint(planes[k], frame_box(grey), (k == 1 ? 20 : -14) / level, k == 1 ? 108 : 142, 0);
    }
    for (int k = 0; k < 3; k++)
        image.channels[k] = planes[k]->image.channels[0];
    return image;
}

START_TEST(a_pattern_of_colour_alone_is_learnt)
{
    const FabBox stain = {200, 100, 32, 32};
    g_autoptr(FabLearner) learner = fab_learner_new();
    g_autoptr(FabRecipe) recipe = NULL;

    for (int i = 0; i <= DYED_LEARNT; i++) {
        g_autoptr(Frame) grey = dyed_fresh_frame(dyed_cloth(_i), i);
        g_autoptr(Rig) rig = rig_new(recipe);
        Frame *planes[3];
        const FabImage image = coloured(grey, planes);
        if (recipe) {
            ck_assert(fab_recipe_facts(recipe).patterned && fab_recipe_facts(recipe).colour);
            ck_assert(is_clean(rig_inspect(rig, &image)));
            frame_paint(planes[2], stain, 1, 12, 0);
            ck_assert(is_found_alone(rig_inspect(rig, &image), stain));
        } else {
            g_autoptr(FabFeatures) features =
                fab_extractor_run(rig->extractor, &image, &rig->extract, NULL);
            ck_assert(fab_learner_add(learner, features, NULL));
        }
        if (i == DYED_LEARNT - 1)
            ck_assert_ptr_nonnull(recipe = fab_learner_finish(learner, NULL));
        for (int k = 0; k < 3; k++)
            frame_free(planes[k]);
    }
}
END_TEST

enum {
    RELOADED,
    MORE_THREADS,
    RECIPE_FOR_THE_DECOMPOSER_ALONE
};

START_TEST(scores_are_the_same_by_every_way)
{
    g_autoptr(Frame) frame = dyed_fresh_frame(dyed_cloth(_i), 0);
    g_autoptr(Rig) usual = rig_new(recipes[_i]);
    g_autofree char *path = NULL;

    close(g_file_open_tmp(NULL, &path, NULL));
    ck_assert(fab_recipe_save(recipes[_i], path, NULL));
    g_autoptr(FabRecipe) loaded = fab_recipe_load(path, NULL);
    g_autoptr(Rig) other = rig_new(_i == RELOADED ? loaded : recipes[_i]);
    g_remove(path);
    if (_i == MORE_THREADS)
        other->extract.threads = other->decompose.threads = 3;
    if (_i == RECIPE_FOR_THE_DECOMPOSER_ALONE)
        other->extract.recipe = NULL;

    dyed_mark(frame, spot);
    ck_assert(is_found(rig_inspect(usual, &frame->image), spot));
    rig_inspect(other, &frame->image);
    g_autofree float *expected = rig_scores(usual), *found = rig_scores(other);
    ck_assert_mem_eq(found, expected, sizeof(float) * DYED_WIDTH * DYED_HEIGHT);
}
END_TEST

START_TEST(each_cpu_level_tells_a_spot)
{
    g_autoptr(Rig) rig = rig_new(recipes[2]);
    g_autoptr(Frame) frame = dyed_fresh_frame(dyed_cloth(2), 0);

    fab_cpu_force(_i);
    assert_tells_a_spot(rig, frame);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, learn_all, NULL);
    tcase_add_loop_test(tests, a_recipe_tells_a_spot_from_the_pattern, 0, DYED_CLOTHS);
    tcase_add_loop_test(tests, a_still_is_matched_with_itself, 0, DYED_CLOTHS);
    tcase_add_loop_test(tests, cloth_may_be_turned_and_stretched, 0, DYED_CLOTHS);
    tcase_add_loop_test(tests, a_running_line_is_not_taken_for_the_pattern, 0, 2 * DYED_CLOTHS);
    tcase_add_loop_test(tests, a_pattern_of_colour_alone_is_learnt, 0, 3);
    tcase_add_loop_test(tests, scores_are_the_same_by_every_way, 0, 3);
    add_test_at_each_level(tests, each_cpu_level_tells_a_spot);
}
