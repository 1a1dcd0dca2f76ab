/* Recipes and models on disk. */
#include "compare.h"
#include "forge.h"
#include "plain-network.h"
#include "rig.h"

#include "engine/base/error.h"
#include "engine/base/store.h"
#include "engine/detect/recipe/content.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MODEL,
    RECIPE,
    KINDS
};

#define SIDE 96

static const FabBox dust = {60, 20, 8, 8};
static char *folder, *path;
static FabModel *model; /* not the built-in one */
static FabRecipe *recipe;

static void set_up(void)
{
    const FabNetwork network = small_network();
    g_autoptr(Rig) rig = rig_new(NULL);
    Frame *frames[FAB_LEARNER_MIN_FRAMES];

    folder = g_dir_make_tmp("fabricinspect-XXXXXX", NULL);
    path = g_build_filename(folder, "it's 100% é", NULL);
    rig->extract.model = model = random_model(&network, &(FabRandom){1});
    for (int i = 0; i < FAB_LEARNER_MIN_FRAMES; i++)
        frames[i] = forge_frame(SIDE, i, dust);
    recipe = rig_learn(rig, frames, FAB_LEARNER_MIN_FRAMES);
    for (int i = 0; i < FAB_LEARNER_MIN_FRAMES; i++)
        frame_free(frames[i]);
}

static void tear_down(void)
{
    g_remove(path);
    ck_assert_msg(g_rmdir(folder) == 0, "a temporary file was left behind");
    g_free(path);
    g_free(folder);
    fab_model_unref(model);
    fab_recipe_unref(recipe);
}

static gboolean save(int kind, const char *to, GError **error)
{
    return kind == MODEL ? fab_model_save(model, to, error) : fab_recipe_save(recipe, to, error);
}

static guint8 *saved_bytes(int kind, gsize *size)
{
    char *data = NULL;
    ck_assert(save(kind, path, NULL) && g_file_get_contents(path, &data, size, NULL));
    return (guint8 *)data;
}

static void write_bytes(const void *data, gsize size)
{
    g_remove(path);
    ck_assert(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* In one line that names the file and the cause. */
static void assert_refused(int kind, GQuark domain, int code, const char *cause)
{
    g_autoptr(GError) error = NULL;

    if (kind == MODEL)
        ck_assert_ptr_null(fab_model_load(path, &error));
    else
        ck_assert_ptr_null(fab_recipe_load(path, &error));
    ck_assert_msg(g_error_matches(error, domain, code) && strstr(error->message, folder) &&
                      strstr(error->message, cause) && !strchr(error->message, '\n'),
                  "expected \"%s\", got: %s", cause, error->message);
}

static float *scores_with(FabRecipe *own_recipe, FabModel *own_model)
{
    g_autoptr(Rig) rig = rig_new(own_recipe);
    g_autoptr(Frame) frame = forge_frame(SIDE, 9, dust);
    const FabBox hole = {20, 60, 10, 10};

    frame_paint(frame, hole, 0, 255, 0);
    rig->extract.model = own_model;
    ck_assert_float_gt(rig_inspect(rig, &frame->image)->score, 0);
    return rig_scores(rig);
}

START_TEST(a_reloaded_model_gives_the_same_scores)
{
    g_autoptr(FabModel) saved = _i ? fab_model_builtin() : fab_model_ref(model);
    ck_assert(fab_model_save(saved, path, NULL));
    g_autoptr(FabModel) loaded = fab_model_load(path, NULL);
    g_autofree float *before = scores_with(NULL, saved);
    g_autofree float *after = scores_with(NULL, loaded);

    ck_assert_str_eq(fab_model_id(loaded), fab_model_id(saved));
    ck_assert_mem_eq(after, before, sizeof(float) * SIDE * SIDE);
}
END_TEST

START_TEST(a_reloaded_recipe_gives_the_same_scores_with_its_own_model)
{
    gsize size = 0, size_again = 0;
    g_autofree guint8 *bytes = saved_bytes(RECIPE, &size);
    g_autoptr(FabRecipe) loaded = fab_recipe_load(path, NULL);
    g_autofree float *before = scores_with(recipe, model);
    g_autofree float *after = scores_with(loaded, fab_recipe_model(loaded));

    ck_assert_int_gt(loaded->specks->len, 0);
    ck_assert_str_eq(fab_model_id(fab_recipe_model(loaded)), fab_model_id(model));
    ck_assert_mem_eq(after, before, sizeof(float) * SIDE * SIDE);

    fab_recipe_unref(recipe);
    recipe = fab_recipe_ref(loaded);
    g_autofree guint8 *again = saved_bytes(RECIPE, &size_again);
    ck_assert(size_again == size && memcmp(again, bytes, size) == 0);
}
END_TEST

START_TEST(a_recipe_refuses_features_of_another_model_or_block_size)
{
    g_autoptr(Rig) rig = rig_new(recipe);
    g_autoptr(Frame) frame = forge_frame(SIDE, 9, dust);
    g_autoptr(GError) error = NULL;

    rig->extract.recipe = NULL;
    rig->extract.model = _i ? model : NULL;
    rig->extract.block_size = _i ? 8 : 4;
    ck_assert_ptr_null(rig_try(rig, &frame->image, &error));
    ck_assert(g_error_matches(error, FAB_ERROR, FAB_ERROR_MISMATCH));
    ck_assert_ptr_nonnull(strstr(error->message, fab_model_id(model)));
}
END_TEST

START_TEST(a_recipe_says_when_its_dust_is_for_another_size)
{
    g_autoptr(Rig) rig = rig_new(recipe);
    g_autoptr(Frame) frame = forge_frame(2 * SIDE, 9, dust);

    rig->decompose.history = FALSE;
    ck_assert_int_eq(rig_inspect(rig, &frame->image)->notices, FAB_NOTICE_SIZE);
    ck_assert(is_found(rig->findings, dust));
}
END_TEST

START_TEST(a_changed_or_cut_file_is_refused)
{
    gsize size = 0;
    g_autofree guint8 *data = saved_bytes(_i, &size);

    for (gsize at = 0; at < size; at += at < 2 * ENVELOPE_BYTES || at + 300 > size ? 1 : 211) {
        const char *cause =
            at < strlen(_i == MODEL ? "fabricinspect model " : "fabricinspect recipe ")
                ? "not a fabricinspect"
                : "damaged or cut short";
        write_bytes(data, at);
        assert_refused(_i, FAB_ERROR, FAB_ERROR_CORRUPT, cause);
        data[at] ^= 0x40;
        write_bytes(data, size);
        assert_refused(_i, FAB_ERROR, FAB_ERROR_CORRUPT, cause);
        data[at] ^= 0x40;
    }
    write_bytes(data, size + 1);
    assert_refused(_i, FAB_ERROR, FAB_ERROR_CORRUPT, "checksum");
}
END_TEST

START_TEST(a_later_format_is_refused_as_that)
{
    gsize size = 0;
    g_autofree guint8 *data = saved_bytes(_i, &size);

    strchr((char *)data, '\n')[-1] = '9';
    write_bytes(data, size);
    assert_refused(_i, FAB_ERROR, FAB_ERROR_VERSION, "format 9");
}
END_TEST

START_TEST(what_is_no_such_file_is_refused)
{
    assert_refused(_i, G_FILE_ERROR, G_FILE_ERROR_NOENT, "No such file");
    ck_assert(save(_i == MODEL ? RECIPE : MODEL, path, NULL));
    assert_refused(_i, FAB_ERROR, FAB_ERROR_CORRUPT, "not a fabricinspect");
    ck_assert(g_remove(path) == 0 && g_mkdir(path, 0700) == 0);
    assert_refused(_i, G_FILE_ERROR, G_FILE_ERROR_INVAL, "not a regular file");
    ck_assert(g_remove(path) == 0 && mkfifo(path, 0600) == 0);
    assert_refused(_i, G_FILE_ERROR, G_FILE_ERROR_INVAL, "not a regular file");
}
END_TEST

START_TEST(an_oversized_file_is_refused_unread)
{
    ck_assert(save(_i, path, NULL) && truncate(path, FAB_STORE_MAX_BYTES + 1) == 0);
    assert_refused(_i, FAB_ERROR, FAB_ERROR_LIMIT, "64 MiB");
    ck_assert(truncate(path, (off_t)1 << 36) == 0);
    assert_refused(_i, FAB_ERROR, FAB_ERROR_LIMIT, "64 MiB");
}
END_TEST

START_TEST(a_failed_save_keeps_the_old_file)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *kept = NULL;
    struct rlimit usual;

    write_bytes("old", 3);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    const gboolean saved = save(_i, path, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert(!saved && error->domain == G_FILE_ERROR);
    ck_assert(g_file_get_contents(path, &kept, NULL, NULL));
    ck_assert_str_eq(kept, "old");
}
END_TEST

START_TEST(a_model_whose_layers_do_not_fit_is_refused)
{
    FabNetwork network = model->network;
    g_autofree float *parameters =
        g_memdup2(model->parameters, sizeof(float) * network.parameter_count);
    const struct {
        int *field, value;
    } changes[] = {
        {&network.layers[2].input, 2},          {&network.layers[2].input, -1},
        {&network.layers[2].kernel, G_MAXINT},  {&network.layers[2].stride, 0},
        {&network.layers[5].channels, 1 << 30}, {&network.layers[7].add, 4},
        {(int *)&network.layers[3].kind, 77},   {&network.outputs[FAB_FINE], FAB_MAX_LAYERS},
        {&network.outputs[FAB_COARSE], 7},      {&network.parameter_count, 16},
        {(int *)&parameters[5], 0x7fc00000}, /* NaN */
    };

    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        network = model->network;
        memcpy(changes[i].field, &changes[i].value, sizeof(int));
        g_autoptr(GBytes) wrong = fab_model_pack(&network, parameters);
        write_bytes(g_bytes_get_data(wrong, NULL), g_bytes_get_size(wrong));
        assert_refused(MODEL, FAB_ERROR, FAB_ERROR_CORRUPT, "do not fit together");
    }
}
END_TEST

START_TEST(a_recipe_with_impossible_values_is_refused)
{
    FabSpeck *speck = &g_array_index(recipe->specks, FabSpeck, 0);

    if (_i == 0)
        recipe->block_size = 12;
    else if (_i == 1)
        recipe->reference.threshold = 0;
    else if (_i == 2)
        recipe->reference.spreads[FAB_COARSE].mean[3] = INFINITY;
    else if (_i == 3)
        speck->row = G_MAXUINT32;
    else
        speck->saliency = -1;
    ck_assert(save(RECIPE, path, NULL));
    assert_refused(RECIPE, FAB_ERROR, FAB_ERROR_CORRUPT, "impossible values");
}
END_TEST

/* A taste of what fuzz.sh does at length. */
START_TEST(forged_files_end_in_a_message_or_a_score)
{
    gsize size = 0;
    g_autofree guint8 *data = saved_bytes(_i, &size);
    int accepted = 0;

    for (int trial = 0; trial < 150; trial++) {
        FabRandom random = fab_random_stream(16, trial);
        const int near_an_end = fab_random_below(&random, 180);
        const gsize places[] = {ENVELOPE_BYTES + near_an_end, size - 1 - near_an_end,
                                random_between(&random, ENVELOPE_BYTES, (int)size - 1)};
        const gsize at = places[trial % 3];
        const guint8 was = data[at];

        data[at] = fab_random_bits(&random);
        g_autoptr(GBytes) file = forge_seal(data, size);
        accepted += _i == MODEL ? forge_use_model(file) : forge_use_recipe(file);
        data[at] = was;
    }
    ck_assert(accepted > 10 && accepted < 140);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_reloaded_model_gives_the_same_scores, 0, 2);
    tcase_add_test(tests, a_reloaded_recipe_gives_the_same_scores_with_its_own_model);
    tcase_add_loop_test(tests, a_recipe_refuses_features_of_another_model_or_block_size, 0, 2);
    tcase_add_test(tests, a_recipe_says_when_its_dust_is_for_another_size);
    tcase_add_loop_test(tests, a_changed_or_cut_file_is_refused, 0, KINDS);
    tcase_add_loop_test(tests, a_later_format_is_refused_as_that, 0, KINDS);
    tcase_add_loop_test(tests, what_is_no_such_file_is_refused, 0, KINDS);
    tcase_add_loop_test(tests, an_oversized_file_is_refused_unread, 0, KINDS);
    tcase_add_loop_test(tests, a_failed_save_keeps_the_old_file, 0, KINDS);
    tcase_add_test(tests, a_model_whose_layers_do_not_fit_is_refused);
    tcase_add_loop_test(tests, a_recipe_with_impossible_values_is_refused, 0, 5);
    tcase_add_loop_test(tests, forged_files_end_in_a_message_or_a_score, 0, KINDS);
}
