/* Learning checks its own work. */
#include "dyed.h"
#include "suite.h"

#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/base/random.h"
#include "engine/detect/recipe/content.h"

enum {
    CLOTHS = 4 /* two plain, and two dyed */
};

static FabSimulatorSettings cloth_of(int number)
{
    return number < 2 ? cloth_number(number, DYED_WIDTH, DYED_HEIGHT) : dyed_cloth(number);
}

static gboolean add(FabLearner *learner, const Frame *frame, GError **error)
{
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(FabFeatures) features =
        fab_extractor_run(rig->extractor, &frame->image, &rig->extract, NULL);

    return fab_learner_add(learner, features, error);
}

static void add_clean(FabLearner *learner, const FabSimulatorSettings *cloth, int first, int count)
{
    for (int i = first; i < first + count; i++) {
        g_autoptr(Frame) frame = frame_weave(cloth, i);
        ck_assert(add(learner, frame, NULL));
    }
}

static gboolean contains(FabBox box, int x, int y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

/* Half the frames have one, and such a mark is found afterwards all the same. */
START_TEST(flaws_are_left_out_and_shown)
{
    const FabSimulatorSettings cloth = cloth_of(_i);
    g_autoptr(FabLearner) learner = fab_learner_new();
    int count = 0;

    for (int i = 0; i < DYED_LEARNT; i++) {
        g_autoptr(Frame) frame = frame_weave(&cloth, i);
        if (i % 2)
            frame_paint(frame, (FabBox){50 * i, 40 * i, 14, 14}, 0.2, 0, 0);
        ck_assert(add(learner, frame, NULL));
    }
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learner, NULL);
    const FabFault *faults = fab_learner_faults(learner, &count);
    ck_assert_int_eq(count, DYED_LEARNT / 2);
    for (int i = 0; i < count; i++) {
        const int frame = 2 * i + 1, x = 50 * frame + 7, y = 40 * frame + 7;
        const FabChannel *shown = faults[i].picture.channels;
        ck_assert(faults[i].frame == frame && !faults[i].whole_frame &&
                  contains(faults[i].box, x, y));
        ck_assert_int_lt(
            shown->data[(y - faults[i].pictured.y) * shown->row_stride + x - faults[i].pictured.x],
            100);
    }

    const FabBox mark = {300, 100, 14, 14};
    g_autoptr(Rig) rig = rig_new(recipe);
    g_autoptr(Frame) frame = frame_weave(&cloth, 20);
    frame_paint(frame, mark, 0.2, 0, 0);
    ck_assert(is_found_alone(rig_inspect(rig, &frame->image), mark));
}
END_TEST

/* A dark mark over the middle of a light motif is like the ground, and the rest of the motif is
 * not. */
START_TEST(an_outline_holds_a_mark_that_hides_a_motif)
{
    const FabSimulatorSettings cloth = cloth_of(2);
    g_autoptr(Rig) teacher = rig_new(NULL);
    g_autoptr(FabRecipe) recipe = rig_learn_cloth(teacher, &cloth, FAB_LEARNER_MIN_FRAMES);
    g_autoptr(Rig) rig = rig_new(recipe);
    g_autoptr(Frame) clean = frame_weave(&cloth, 20);

    for (int i = 0; i < 25; i++) {
        const FabBox mark = {296 + i % 5 * 2, 96 + i / 5 * 2, 14, 14};
        g_autoptr(Frame) frame = frame_copy(clean);
        frame_paint(frame, mark, 0.2, 0, 0);
        ck_assert_int_gt(marked_within(rig_inspect(rig, &frame->image), mark), 14 * 14 / 4);
    }
}
END_TEST

/* One stray frame is left out. With as many of each, neither is the article. */
START_TEST(another_article_is_left_out_or_refused)
{
    const FabSimulatorSettings cloth = cloth_of(_i / 2),
                               other = cloth_number(3, DYED_WIDTH, DYED_HEIGHT);
    const int strays = _i % 2 ? DYED_LEARNT : 1;
    g_autoptr(FabLearner) learner = fab_learner_new();
    g_autoptr(GError) error = NULL;
    int count = 0;

    add_clean(learner, &cloth, 0, DYED_LEARNT);
    add_clean(learner, &other, 0, strays);
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learner, &error);
    const FabFault *faults = fab_learner_faults(learner, &count);
    if (strays > 1) {
        ck_assert(g_error_matches(error, FAB_ERROR, FAB_ERROR_INPUT) &&
                  strstr(error->message, "another article"));
    } else {
        ck_assert_ptr_nonnull(recipe);
        ck_assert(count == 1 && faults->whole_frame && faults->frame == DYED_LEARNT);
    }
}
END_TEST

START_TEST(a_burnt_out_frame_is_refused)
{
    const FabSimulatorSettings cloth = cloth_of(0);
    g_autoptr(FabLearner) learner = fab_learner_new();
    g_autoptr(Frame) frame = frame_weave(&cloth, 0);
    g_autoptr(GError) error = NULL;

    frame_paint(frame, (FabBox){100, 60, 300, 260}, 0, 255, 0);
    ck_assert(!add(learner, frame, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "burnt out"));
}
END_TEST

/* Twelve frames: of different cloth, of a slow line, and of a stopped one. */
START_TEST(cloth_that_frames_share_counts_once)
{
    const int travel = (int[]){1000, DYED_HEIGHT / 8, 0}[_i];
    const FabSimulatorSettings cloth = cloth_of(0);
    g_autoptr(FabSimulator) simulator = fab_simulator_new(&cloth);
    g_autoptr(FabLearner) learner = fab_learner_new();
    g_autoptr(Frame) frame = frame_new(DYED_WIDTH, DYED_HEIGHT);

    for (int i = 0; i < 12; i++) {
        fab_simulator_render(simulator, i * travel, i, frame->pixels, DYED_WIDTH);
        ck_assert(add(learner, frame, NULL));
    }
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learner, NULL);
    const FabRecipeFacts facts = fab_recipe_facts(recipe);
    ck_assert_double_eq_tol(facts.distinct_frames, 1 + 11 * MIN((double)travel / DYED_HEIGHT, 1),
                            0.1);
    ck_assert_int_eq(facts.wants_more, _i > 0);
}
END_TEST

/* In new cloth: most that are half as plain again are found, and few that are half as plain. */
START_TEST(the_faintest_spot_is_as_stated)
{
    const FabSimulatorSettings cloth = cloth_of(_i);
    g_autoptr(Rig) learning = rig_new(NULL);
    g_autoptr(FabRecipe) recipe = rig_learn_cloth(learning, &cloth, DYED_LEARNT);
    g_autoptr(Rig) rig = rig_new(recipe);
    const double faintest = fab_recipe_facts(recipe).faintest_spot;
    int found[2] = {0};

    ck_assert(faintest > 0 && faintest < 0.75);
    rig->decompose.history = FALSE;
    for (int i = 0; i < 16; i++) {
        const FabBox spot = {40 + 27 * i, 330 - 19 * i, FAB_PLANTED_SPOT, FAB_PLANTED_SPOT};
        g_autoptr(Frame) frame = frame_weave(&cloth, 20 + i / 2);
        frame_paint(frame, spot, 1 - faintest * (i % 2 ? 1.5 : 0.5), 0, 0);
        found[i % 2] += marked_within(rig_inspect(rig, &frame->image), spot) > 0;
    }
    ck_assert_int_le(found[0], 3);
    ck_assert_int_ge(found[1], 6);
}
END_TEST

START_TEST(an_extended_recipe_knows_more)
{
    const FabSimulatorSettings cloth = cloth_of(_i);
    g_autoptr(Rig) learning = rig_new(NULL);
    g_autoptr(FabRecipe) first = rig_learn_cloth(learning, &cloth, FAB_LEARNER_MIN_FRAMES);
    const FabRecipeFacts before = fab_recipe_facts(first);
    g_autoptr(FabLearner) learner = fab_learner_new_from(first, NULL);

    add_clean(learner, &cloth, FAB_LEARNER_MIN_FRAMES, 8);
    g_autoptr(FabRecipe) second = fab_learner_finish(learner, NULL);
    g_autoptr(Rig) rig = rig_new(second);
    g_autoptr(Frame) frame = frame_weave(&cloth, 20);
    ck_assert(before.wants_more && !fab_recipe_facts(second).wants_more);
    ck_assert_int_eq(fab_recipe_facts(second).frames, FAB_LEARNER_MIN_FRAMES + 8);
    ck_assert_int_eq(fab_recipe_facts(first).frames, FAB_LEARNER_MIN_FRAMES);
    ck_assert(is_clean(rig_inspect(rig, &frame->image)));
}
END_TEST

START_TEST(more_evidence_brings_the_limit_closer)
{
    FabEvidence evidence = {0};
    float last = G_MAXFLOAT;

    for (int frames = 2; frames <= 512; frames *= 4) {
        while (evidence.weight < (float)frames) {
            fab_evidence_add(&evidence, 9, 1);
            fab_evidence_add(&evidence, 11, 1);
        }
        const float limit = fab_limit_learnt(FAB_MEASURE_NETWORK, &evidence);
        ck_assert(limit < last && limit > 13);
        last = limit;
    }
}
END_TEST

START_TEST(few_quiet_frames_leave_room_for_slubs)
{
    FabEvidence few = {}, many = {};

    fab_evidence_add(&few, 2, 4);
    fab_evidence_add(&many, 2, 12);
    ck_assert_float_gt(fab_limit_learnt(FAB_MEASURE_NETWORK, &few),
                       1.1F * fab_limit_learnt(FAB_MEASURE_NETWORK, &many));
    ck_assert_float_lt(fab_limit_learnt(FAB_MEASURE_NETWORK, &few), FAB_DEFAULT_THRESHOLD);
}
END_TEST

/* Each of many recipes is learnt from 50 peaks. Their logarithms have Gumbel's distribution, so the
 * chance of passing a limit is known. */
START_TEST(one_clean_frame_in_a_thousand_passes_the_limit)
{
    const double usual = 5, scale = 0.18;
    const int recipes = 201;
    FabRandom random = fab_random_stream(1, 1);
    g_autofree float *chances = g_new(float, recipes);

    for (int recipe = 0; recipe < recipes; recipe++) {
        FabEvidence evidence = {};
        for (int frame = 0; frame < 50; frame++)
            fab_evidence_add(
                &evidence,
                (float)(usual * pow(-(double)logf(fab_uniform(&random, 1e-6F, 0.999999F)), -scale)),
                1);
        chances[recipe] =
            (float)pow(fab_limit_learnt(FAB_MEASURE_NETWORK, &evidence) / usual, -1 / scale);
    }
    ck_assert_double_eq_tol(fab_quantile_in_place(chances, recipes, 0.5F), 1e-3, 4e-4);
}
END_TEST

/* The stripes mislead the fit of the light, so a few frames differ from the rest in their shades.
 */
START_TEST(stripes_are_one_article_wherever_they_fall)
{
    const FabSimulatorSettings cloth = {
        .seed = 4008, .width = 640, .height = 480, .design = FAB_DESIGN_STRIPES};
    g_autoptr(FabLearner) learner = fab_learner_new();

    add_clean(learner, &cloth, 0, 20);
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learner, NULL);
    ck_assert_ptr_nonnull(recipe);
    ck_assert_int_ge(fab_recipe_facts(recipe).frames, 18);
}
END_TEST

START_TEST(a_recipe_stops_growing)
{
    FabSimulatorSettings cloth = dyed_cloth(1);
    g_autoptr(FabLearner) learner = fab_learner_new();

    cloth.width = cloth.height = 160;
    add_clean(learner, &cloth, 0, 2 * FAB_MOST_SHEETS + 1);
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learner, NULL);
    ck_assert_int_eq(fab_recipe_facts(recipe).frames, 2 * FAB_MOST_SHEETS + 1);
    ck_assert_int_eq(recipe->sheets->len, FAB_MOST_SHEETS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_outline_holds_a_mark_that_hides_a_motif);
    tcase_add_loop_test(tests, flaws_are_left_out_and_shown, 0, CLOTHS);
    tcase_add_loop_test(tests, another_article_is_left_out_or_refused, 0, 2 * CLOTHS);
    tcase_add_test(tests, a_burnt_out_frame_is_refused);
    tcase_add_loop_test(tests, cloth_that_frames_share_counts_once, 0, 3);
    tcase_add_loop_test(tests, the_faintest_spot_is_as_stated, 0, CLOTHS);
    tcase_add_loop_test(tests, an_extended_recipe_knows_more, 0, CLOTHS);
    tcase_add_test(tests, few_quiet_frames_leave_room_for_slubs);
    tcase_add_test(tests, more_evidence_brings_the_limit_closer);
    tcase_add_test(tests, one_clean_frame_in_a_thousand_passes_the_limit);
    tcase_add_test(tests, stripes_are_one_article_wherever_they_fall);
    tcase_add_test(tests, a_recipe_stops_growing);
}
