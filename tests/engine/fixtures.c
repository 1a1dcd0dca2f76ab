/* Files as earlier releases wrote them must still load, and mean the same. Never rewrite a
 * fixture: a new format gets a new one. The recipe was learnt with the model, from forge_frame()
 * 0 to 7 with the dust below. */
#include "compare.h"
#include "forge.h"
#include "rig.h"

#include "engine/detect/features/features.h"

#define SIDE 128

static const FabBox dust = {80, 24, 8, 8}, stain = {24, 80, 12, 12};

static Frame *stained_frame(void)
{
    Frame *frame = forge_frame(SIDE, 8, dust);
    frame_paint(frame, stain, 0.5, 0, 0);
    return frame;
}

START_TEST(model_1_gives_its_features)
{
    g_autoptr(FabModel) model = fab_model_load(FIXTURES "/v1.model", NULL);
    g_autoptr(Rig) rig = rig_new(NULL);
    g_autoptr(Frame) frame = stained_frame();

    ck_assert_ptr_nonnull(model);
    ck_assert_str_eq(fab_model_id(model), "c721322c527f49f3");
    fab_cpu_force(_i);
    rig->extract.model = model;
    g_autoptr(FabFeatures) features =
        fab_extractor_run(rig->extractor, &frame->image, &rig->extract, NULL);
    assert_near(fab_tensor_at(&features->levels[FAB_FINE], 7, 21)[3], 0.846, 0.01);
    assert_near(fab_tensor_at(&features->levels[FAB_COARSE], 3, 10)[20], 0.386, 0.01);
}
END_TEST

/* A deliberate change to the detector may move these scores, and then moves those of every
 * recipe that users have. */
START_TEST(recipe_1_gives_its_scores)
{
    g_autoptr(FabRecipe) recipe = fab_recipe_load(FIXTURES "/v1.recipe", NULL);
    g_autoptr(Rig) rig = rig_new(recipe);
    g_autoptr(Frame) clean = forge_frame(SIDE, 9, dust);
    g_autoptr(Frame) stained = stained_frame();
    const double clean_score = 0.1014, stained_score = 5.911;

    ck_assert_ptr_nonnull(recipe);
    fab_cpu_force(_i);
    assert_near(rig_inspect(rig, &clean->image)->score, clean_score, 0.02 * clean_score);
    ck_assert_int_eq(rig->findings->notices, 0);
    assert_near(rig_inspect(rig, &stained->image)->score, stained_score, 0.02 * stained_score);
    ck_assert(is_found_alone(rig->findings, stain));
}
END_TEST

void add_tests(TCase *tests)
{
    add_test_at_each_level(tests, model_1_gives_its_features);
    add_test_at_each_level(tests, recipe_1_gives_its_scores);
}
