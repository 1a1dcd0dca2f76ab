#include "settings.h"

#include "command.h"
#include "elements/common/fields.h"
#include "engine/base/error.h"

#define MAX_THREADS 256

FabSettings *fab_settings_new(FabSettingsUse use)
{
    FabSettings *settings = g_new0(FabSettings, 1);
    settings->engine = FAB_INSPECTOR_DEFAULTS;

    const GOptionEntry judging[] = {
        {"recipe", 'r', 0, G_OPTION_ARG_FILENAME, &settings->recipe_path,
         "What `learn` made of this article's clean cloth", "RECIPE"},
        {"sensitivity", 's', 0, G_OPTION_ARG_DOUBLE, &settings->engine.segmenter.sensitivity,
         "Multiply every score: more finds fainter defects (1)", "FACTOR"},
        {"lambda", 0, 0, G_OPTION_ARG_DOUBLE, &settings->engine.decomposer.lambda,
         "The weight of the decomposition's sparse part (0.15)", "WEIGHT"},
        {"min-size", 0, 0, G_OPTION_ARG_INT, &settings->engine.segmenter.min_size,
         "Leave out defects smaller than this both ways (0)", "PIXELS"},
    };
    const GOptionEntry both[] = {
        {"region", 0, 0, G_OPTION_ARG_FILENAME, &settings->region_text,
         "Look only at this part of each frame", "X,Y,WIDTH,HEIGHT"},
        {"all-cloth", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE,
         &settings->engine.extractor.find_cloth,
         "Take everything for cloth, and look for no selvedge", NULL},
        {"model", 0, 0, G_OPTION_ARG_FILENAME, &settings->model_path,
         "A network from `train`; a recipe carries its own", "MODEL"},
        {"block-size", 0, 0, G_OPTION_ARG_INT, &settings->block_size,
         "4, 8, 16, 32 or 64; a recipe carries its own", "PIXELS"},
        {"threads", 'j', 0, G_OPTION_ARG_INT, &settings->engine.threads,
         "Threads to use (one for each core)", "N"},
    };
    static_assert(sizeof judging + sizeof both < sizeof settings->options);
    GOptionEntry *next = settings->options;
    if (use == FAB_SETTINGS_FOR_JUDGING) {
        memcpy(next, judging, sizeof judging);
        next += G_N_ELEMENTS(judging);
    }
    memcpy(next, both, sizeof both);
    return settings;
}

void fab_settings_free(FabSettings *settings)
{
    g_free(settings->recipe_path);
    g_free(settings->model_path);
    g_free(settings->region_text);
    g_clear_pointer(&settings->engine.extractor.model, fab_model_unref);
    g_clear_pointer(&settings->engine.recipe, fab_recipe_unref);
    g_free(settings);
}

static int check_options(FabSettings *settings)
{
    int block = settings->block_size;
    double sensitivity = settings->engine.segmenter.sensitivity;

    if (settings->region_text &&
        !fab_parse_box(settings->region_text, &settings->engine.extractor.region))
        return fab_command_misuse("--region takes four numbers of pixels: X,Y,WIDTH,HEIGHT");
    if (block &&
        (block < FAB_MIN_BLOCK_SIZE || block > FAB_MAX_BLOCK_SIZE || (block & (block - 1))))
        return fab_command_misuse("--block-size must be a power of two from %d to %d",
                                  FAB_MIN_BLOCK_SIZE, FAB_MAX_BLOCK_SIZE);
    if (!(sensitivity >= 0.01 && sensitivity <= 100))
        return fab_command_misuse("--sensitivity must be from 0.01 to 100");
    if (!(settings->engine.decomposer.lambda >= 0.001 && settings->engine.decomposer.lambda <= 100))
        return fab_command_misuse("--lambda must be from 0.001 to 100");
    if (settings->engine.segmenter.min_size < 0 ||
        settings->engine.segmenter.min_size > FAB_MAX_SIDE)
        return fab_command_misuse("--min-size must be from 0 to %d", FAB_MAX_SIDE);
    if (settings->engine.threads < 0 || settings->engine.threads > MAX_THREADS)
        return fab_command_misuse("--threads must be from 0 to %d", MAX_THREADS);
    return 0;
}

/* A recipe's model and block size win, so a user who names others must hear of it. */
static gboolean check_recipe(const FabSettings *settings, GError **error)
{
    const FabRecipe *recipe = settings->engine.recipe;
    const FabModel *model = settings->engine.extractor.model;

    if (model && !g_str_equal(fab_model_id(model), fab_model_id(fab_recipe_model(recipe))))
        g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                    "the recipe %s was learnt with another model than %s", settings->recipe_path,
                    settings->model_path);
    else if (settings->block_size && settings->block_size != fab_recipe_block_size(recipe))
        g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                    "the recipe %s was learnt with a block size of %d", settings->recipe_path,
                    fab_recipe_block_size(recipe));
    else
        return TRUE;
    return FALSE;
}

static gboolean load_files(FabSettings *settings, GError **error)
{
    if (settings->model_path) {
        settings->engine.extractor.model = fab_model_load(settings->model_path, error);
        if (!settings->engine.extractor.model)
            return FALSE;
    }
    if (!settings->recipe_path)
        return TRUE;
    settings->engine.recipe = fab_recipe_load(settings->recipe_path, error);
    return settings->engine.recipe && check_recipe(settings, error);
}

int fab_settings_load(FabSettings *settings)
{
    int status = check_options(settings);
    if (status != 0)
        return status;
    if (settings->block_size)
        settings->engine.extractor.block_size = settings->block_size;

    g_autoptr(GError) error = NULL;
    return load_files(settings, &error) ? 0 : fab_command_fail(error);
}
