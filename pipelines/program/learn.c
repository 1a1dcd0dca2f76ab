/* fabric-inspect learn: makes a recipe from clean cloth. */
#include <stdio.h>

#include "cli/command.h"
#include "media/frames.h"
#include "recipe.h"
#include "stills/faults.h"
#include "stills/jobs.h"
#include "stills/still.h"

#define CAMERA_FRAMES 200

typedef struct {
    const FabSettings *settings;
    FabLearner *learner;
    GPtrArray *names; /* of the frames that it took */
    FabInspector *inspector;
    guint left_out, unreadable;

    GPtrArray *paths;
    FabJobs plan;
    FabStill stills[FAB_MAX_JOBS];
} Learning;

static void study(Learning *learning, FabFeatures *features, const char *name)
{
    g_autoptr(GError) error = NULL;

    if (fab_learner_add(learning->learner, features, &error))
        g_ptr_array_add(learning->names, g_strdup(name));
    else if (learning->left_out++ < 10)
        fab_command_warn("left out %s: %s", name, error->message);
    fab_progress("%u frames learnt", learning->names->len);
}

static void extract_still(gpointer data, guint item, int slot)
{
    Learning *learning = data;

    fab_still_run(&learning->stills[slot], learning->paths->pdata[item], FAB_STILL_FEATURES,
                  learning->settings, learning->plan.threads);
}

static gboolean study_still(gpointer data, guint item, int slot)
{
    Learning *learning = data;
    const FabStill *still = &learning->stills[slot];

    if (still->error) {
        fab_command_warn("%s", still->error->message);
        learning->unreadable++;
    } else {
        study(learning, still->features, learning->paths->pdata[item]);
    }
    return TRUE;
}

static void study_stills(Learning *learning, GPtrArray *paths)
{
    learning->paths = paths;
    learning->plan = fab_jobs_plan(learning->settings->engine.threads, paths->len);
    fab_jobs_run(learning->plan, paths->len, extract_still, study_still, learning);
    for (int i = 0; i < learning->plan.count; i++)
        fab_still_clear(&learning->stills[i]);
}

static gboolean study_frame(const FabImage *image, const char *name, gpointer data, GError **error)
{
    Learning *learning = data;
    g_autoptr(FabFeatures) features =
        fab_inspector_extract(learning->inspector, image, &learning->settings->engine, error);

    if (features)
        study(learning, features, name);
    return features != NULL;
}

static int learn(const FabInputs *inputs, const FabSettings *settings,
                 const FabSourceOptions *options, const char *output, const char *flaws_path)
{
    FabRecipe *start = settings->engine.recipe;
    g_autoptr(GError) error = NULL;
    g_autoptr(FabLearner) learner = start ? fab_learner_new_from(start, &error) : fab_learner_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(FabInspector) inspector = fab_inspector_new();
    Learning learning = {settings, learner, names, inspector};

    if (!learner)
        return fab_command_fail(error);
    study_stills(&learning, inputs->stills);
    for (guint i = 0; i < inputs->streams->len; i++)
        if (!fab_read_frames(inputs->streams->pdata[i], options, CAMERA_FRAMES, study_frame,
                             &learning, &error))
            return fab_command_fail(error);

    g_autoptr(FabRecipe) recipe = fab_learner_finish(learner, &error);
    int count = 0, strangers = 0;
    const FabFault *faults = fab_learner_faults(learner, &count);
    fab_progress_end();
    fab_faults_list(faults, count, names);
    if (!recipe || !fab_recipe_save(recipe, output, &error) ||
        !fab_faults_show(faults, count, flaws_path, &error))
        return fab_command_fail(error);

    for (int i = 0; i < count; i++)
        strangers += faults[i].whole_frame;
    printf("Frames learnt: %u, left out: %u. The recipe is %s.\n", names->len - strangers,
           learning.left_out + learning.unreadable + strangers, output);
    if (count > 0)
        printf("What was left out is shown in %s.\n", flaws_path);
    fab_recipe_print(recipe);
    return learning.unreadable > 0 ? FAB_EXIT_FAILURE : 0;
}

int fab_command_learn(int argc, char **argv)
{
    g_autofree char *output = NULL;
    gboolean overwrite = FALSE;
    g_autoptr(FabSettings) settings = fab_settings_new(FAB_SETTINGS_FOR_LEARNING);
    g_autoptr(FabSourceOptions) source = fab_source_options_new();
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The recipe to write", "RECIPE"},
        {"extend", 0, 0, G_OPTION_ARG_FILENAME, &settings->recipe_path,
         "Add the cloth to what this recipe knows", "RECIPE"},
        FAB_OVERWRITE_OPTION(&overwrite),
        {NULL},
    };
    const FabSyntax syntax = {
        "INPUT... -o RECIPE",
        "Learns what clean cloth of one article looks like on one camera, dust included.\n"
        "Flaws in it are left out, listed, and shown in RECIPE.flaws.png.\n"
        "An INPUT is an image, a folder of images, a video or a URI. Four frames are enough, and\n"
        "forty are better. A camera gives " G_STRINGIFY(
            CAMERA_FRAMES) ", unless --frames or Ctrl-C says otherwise.",
        "Examples:\n"
        "  fabric-inspect learn clean/ -o denim.recipe\n"
        "  fabric-inspect learn /dev/video0 --frames 50 -o denim.recipe\n"
        "  fabric-inspect learn more/ --extend denim.recipe -o denim-2.recipe\n",
        entries,
        {settings->options, source->options}};

    g_auto(GStrv) operands = fab_command_parse(&syntax, argc, argv);
    if (!operands)
        return FAB_EXIT_MISUSE;
    if (!output || (!operands[0] && !source->launches))
        return fab_command_misuse("name the clean cloth, and the recipe to write with -o RECIPE");
    if (source->frames < 0)
        return fab_command_misuse("--frames cannot be negative");
    if (fab_picture_has_extension(output))
        return fab_command_misuse("-o %s is an image's name, which may be an input's", output);
    int status = fab_settings_load(settings);
    if (status != 0)
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(FabInputs) inputs = fab_inputs_new(operands, source->launches, &error);
    g_autofree char *flaws_path = g_strconcat(output, ".flaws.png", NULL);
    if (!inputs || !fab_command_claim(output, overwrite, operands, &error) ||
        !fab_command_claim(flaws_path, overwrite, operands, &error) ||
        !fab_command_claim(output, TRUE, (char *[]){settings->model_path, NULL}, &error))
        return fab_command_fail(error);
    return learn(inputs, settings, source, output, flaws_path);
}
