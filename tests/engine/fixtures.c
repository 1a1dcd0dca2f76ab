/* Files as earlier releases wrote them must still load, and mean the same. Never rewrite a
 * fixture: a new format gets a new one. The recipe was learnt with the model, from forge_frame()
 * 0 to 7 with the dust below. */
#include "compare.h"
#include "forge.h"
#include "rig.h"

#include "engine/base/error.h"
#include "engine/network/forward.h"

#include <glib/gstdio.h>
#include <unistd.h>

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
    g_autoptr(Frame) frame = stained_frame();
    FabScratch memory[FAB_LEVELS + 2] = {0};
    const FabRaster input = fab_raster_image(&memory[FAB_LEVELS], SIDE, SIDE);
    FabTensor levels[FAB_LEVELS];

    ck_assert_ptr_nonnull(model);
    ck_assert_str_eq(fab_model_id(model), "c721322c527f49f3");
    for (int y = 0; y < SIDE; y++) {
        fab_raster_pad_row(&input, y);
        for (int x = 0; x < SIDE; x++)
            *fab_raster_at(&input, x, y) =
                fab_image_byte((float)(frame->pixels[y * SIDE + x] - 134) / 20);
    }
    for (int level = 0; level < FAB_LEVELS; level++)
        levels[level] = fab_tensor_in(&memory[level], SIDE / FAB_LEVEL_SCALE(level),
                                      SIDE / FAB_LEVEL_SCALE(level), FAB_LEVEL_FEATURES(level));
    fab_cpu_force(_i);
    fab_model_run(model, &input, levels, &memory[FAB_LEVELS + 1], NULL);
    assert_near(fab_tensor_at(&levels[FAB_FINE], 7, 21)[3], 0.819, 0.01);
    assert_near(fab_tensor_at(&levels[FAB_COARSE], 3, 10)[20], 0.339, 0.01);
    for (gsize i = 0; i < G_N_ELEMENTS(memory); i++)
        fab_scratch_clear(&memory[i]);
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
    const double clean_score = 0.3473, stained_score = 12.88;

    ck_assert_ptr_nonnull(recipe);
    fab_cpu_force(_i);
    assert_near(rig_inspect(rig, &clean->image)->score, clean_score, 0.02 * clean_score);
    ck_assert_int_eq(rig->findings->notices, 0);
    assert_near(rig_inspect(rig, &stained->image)->score, stained_score, 0.02 * stained_score);
    ck_assert(is_found_alone(rig->findings, stain));
}
END_TEST

/* It was learnt by the released program with its built-in model, from frames 0 to 5 of
 * cloth_number(1) at 256 x 192. */
START_TEST(recipe_1_still_inspects_and_migrates_whole)
{
    const FabSimulatorSettings cloth = cloth_number(1, 256, 192);
    const FabFlaw hole = {FAB_FLAW_HOLE, 100, 150, 12, 12};
    g_autoptr(FabRecipe) old = fab_recipe_load(FIXTURES "/v1-built-in.recipe", NULL);
    g_autofree char *path = NULL;
    g_autoptr(GError) error = NULL;

    close(g_file_open_tmp(NULL, &path, NULL));
    ck_assert(fab_recipe_save(old, path, NULL));
    g_autoptr(FabRecipe) saved = fab_recipe_load(path, NULL);
    g_remove(path);
    g_autoptr(Rig) before = rig_new(old);
    g_autoptr(Rig) after = rig_new(saved);
    for (int i = 0; i < 6; i++) {
        g_autoptr(Frame) frame = frame_weave_flawed(&cloth, 6 + i, i % 2 ? hole : (FabFlaw){0});
        const FabFindings *findings = rig_inspect(before, &frame->image);
        ck_assert(i % 2 ? is_found_alone(findings, flaw_box(hole)) : is_clean(findings));
        ck_assert_int_eq(findings->notices, 0);
        ck_assert_float_eq(rig_inspect(after, &frame->image)->score, findings->score);
    }
    ck_assert_ptr_null(fab_learner_new_from(old, &error));
    ck_assert(g_error_matches(error, FAB_ERROR, FAB_ERROR_VERSION));
}
END_TEST

void add_tests(TCase *tests)
{
    add_test_at_each_level(tests, model_1_gives_its_features);
    add_test_at_each_level(tests, recipe_1_gives_its_scores);
    tcase_add_test(tests, recipe_1_still_inspects_and_migrates_whole);
}
