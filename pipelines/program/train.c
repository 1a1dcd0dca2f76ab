/* fabric-inspect train: makes a model from procedural cloth, or adapts one to the user's. */
#include <stdio.h>

#include "cli/command.h"
#include "engine/base/error.h"
#include "engine/train/trainer.h"
#include "media/inputs.h"
#include "media/labels.h"

#define UNSET G_MININT
/* Every example stays in memory. */
#define MAX_EXAMPLE_BYTES (G_GINT64_CONSTANT(4) << 30)

typedef struct {
    char *output, *start, *optimiser;
    gboolean overwrite, from_scratch;
    int seed, runs, steps, pretraining_steps, batch_size, threads;
    double learning_rate, dropout;
} Options;

static void options_clear(Options *options)
{
    g_free(options->output);
    g_free(options->start);
    g_free(options->optimiser);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

typedef struct {
    GArray *list;        /* of FabExample, which are views of */
    GPtrArray *pictures; /* these */
    gint64 bytes;
} Examples;

static gboolean add_example(Examples *examples, const FabLabel *label, GError **error)
{
    fab_progress("reading image %u", examples->list->len + 1);
    FabPicture *picture = fab_picture_load(label->image, error);
    if (!picture)
        return FALSE;
    g_ptr_array_add(examples->pictures, picture);
    FabExample example = {picture->image};

    if (label->mask) {
        FabPicture *mask = fab_label_load_mask(label, &picture->image, error);
        if (!mask)
            return FALSE;
        g_ptr_array_add(examples->pictures, mask);
        example.mask = mask->pixels;
        examples->bytes += (gint64)mask->image.width * mask->image.height;
    }
    g_array_append_val(examples->list, example);

    examples->bytes += picture->image.channels[0].row_stride * picture->image.height;
    if (examples->bytes > MAX_EXAMPLE_BYTES) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT,
                    "the images come to over %d GiB at %s: train on fewer",
                    (int)(MAX_EXAMPLE_BYTES >> 30), label->image);
        return FALSE;
    }
    return TRUE;
}

static gboolean add_labelled(Examples *examples, const char *folder, GError **error)
{
    g_autoptr(GArray) labels = fab_labels_list(folder, error);
    for (guint i = 0; labels && i < labels->len; i++)
        if (!add_example(examples, &g_array_index(labels, FabLabel, i), error))
            return FALSE;
    return labels != NULL;
}

static gboolean add_clean(Examples *examples, char *operand, GError **error)
{
    g_autoptr(FabInputs) inputs = fab_inputs_new((char *[]){operand, NULL}, NULL, error);
    if (!inputs)
        return FALSE;
    if (inputs->streams->len > 0) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "%s is not an image or a folder of images",
                    ((FabStreamInput *)inputs->streams->pdata[0])->name);
        return FALSE;
    }
    for (guint i = 0; i < inputs->stills->len; i++)
        if (!add_example(examples, &(FabLabel){inputs->stills->pdata[i]}, error))
            return FALSE;
    return TRUE;
}

static void show_progress(FabTrainPhase phase, int step, int steps, double loss, gpointer data)
{
    static struct {
        FabTrainPhase phase;
        int step;
        gint64 time;
    } first;
    gint64 now = g_get_monotonic_time();

    if (first.time == 0 || phase != first.phase || step <= first.step) {
        first.phase = phase;
        first.step = step;
        first.time = now;
        return;
    }
    int left = (int)((now - first.time) / (step - first.step) * (steps - step) / G_USEC_PER_SEC);
    fab_progress("%s: step %d of %d, loss %.4f, %d:%02d left",
                 phase == FAB_TRAIN_PRETRAINING ? "pre-training" : "training", step, steps, loss,
                 left / 60, left % 60);
}

static int given_or(int given, int fallback)
{
    return given == UNSET ? fallback : given;
}

static gboolean find_optimiser(const char *name, FabOptimiser *optimiser)
{
    static const char *const names[] = {
        [FAB_OPTIMISER_MUON] = "muon", [FAB_OPTIMISER_ADAM] = "adam", [FAB_OPTIMISER_SGD] = "sgd"};

    for (*optimiser = 0; *optimiser < G_N_ELEMENTS(names); ++*optimiser)
        if (g_str_equal(name, names[*optimiser]))
            return TRUE;
    return FALSE;
}

static int choose_settings(const Options *options, FabModel *start, FabTrainSettings *settings)
{
    *settings = start ? fab_train_fine_tuning_defaults(start) : fab_train_defaults();
    settings->seed = (guint32)given_or(options->seed, (int)settings->seed);
    settings->runs = options->runs;
    settings->steps = given_or(options->steps, settings->steps);
    settings->pretraining_steps = given_or(options->pretraining_steps, settings->pretraining_steps);
    settings->batch_size = given_or(options->batch_size, settings->batch_size);
    settings->threads = options->threads;
    settings->progress = show_progress;
    if (options->dropout != UNSET)
        settings->dropout = options->dropout;
    if (options->optimiser && !find_optimiser(options->optimiser, &settings->optimiser))
        return fab_command_misuse("--optimiser must be muon, adam or sgd");
    if (options->learning_rate != UNSET)
        settings->learning_rate = options->learning_rate;

    if (settings->steps < 1 || settings->batch_size < 1 || settings->batch_size > 1024)
        return fab_command_misuse("--steps must be 1 or more, and --batch-size from 1 to 1024");
    if (settings->pretraining_steps < 0 || settings->threads < 0)
        return fab_command_misuse("--pretraining-steps and --threads cannot be negative");
    if (!(settings->dropout >= 0 && settings->dropout < 1))
        return fab_command_misuse("--dropout must be from 0 to below 1");
    if (!(settings->learning_rate >= 0 && settings->learning_rate <= 10))
        return fab_command_misuse("--learning-rate must be from 0 to 10");
    return 0;
}

static gboolean train(const Options *options, GStrv operands, FabTrainSettings *settings,
                      GError **error)
{
    if (!fab_command_claim(options->output, options->overwrite, operands, error) ||
        !fab_command_claim(options->output, TRUE, (char *[]){options->start, NULL}, error))
        return FALSE;

    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(FabExample));
    g_autoptr(GPtrArray) pictures =
        g_ptr_array_new_with_free_func((GDestroyNotify)fab_picture_free);
    Examples examples = {list, pictures};
    for (char **operand = operands; *operand; operand++)
        if (!(fab_labels_present(*operand) ? add_labelled(&examples, *operand, error)
                                           : add_clean(&examples, *operand, error)))
            return FALSE;
    settings->examples = list->len ? (const FabExample *)list->data : NULL;
    settings->example_count = (int)list->len;

    g_autoptr(FabModel) model = fab_train(settings, error);
    if (!model || !fab_model_save(model, options->output, error))
        return FALSE;
    fab_progress_end();
    printf("Wrote the model %s (%s).\n", options->output, fab_model_id(model));
    return TRUE;
}

static GStrv parse(Options *options, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "The model to write", "MODEL"},
        FAB_OVERWRITE_OPTION(&options->overwrite),
        {"start", 0, 0, G_OPTION_ARG_FILENAME, &options->start,
         "Fine-tune this model instead of the built-in one", "MODEL"},
        {"from-scratch", 0, 0, G_OPTION_ARG_NONE, &options->from_scratch,
         "Train a new network on the INPUTs, instead of fine-tuning", NULL},
        {"seed", 0, 0, G_OPTION_ARG_INT, &options->seed, "The same seed gives the same model", "N"},
        {"steps", 0, 0, G_OPTION_ARG_INT, &options->steps, "Steps of back-propagation", "N"},
        {"runs", 0, 0, G_OPTION_ARG_INT, &options->runs,
         "Fine-tune so many times, and average the weights (1)", "N"},
        {"pretraining-steps", 0, 0, G_OPTION_ARG_INT, &options->pretraining_steps,
         "Auto-encoder steps for each layer; 0 starts from random filters", "N"},
        {"batch-size", 0, 0, G_OPTION_ARG_INT, &options->batch_size, "Crops a step", "N"},
        {"optimiser", 0, 0, G_OPTION_ARG_FILENAME, &options->optimiser,
         "muon (default), adam, or the paper's sgd with momentum and decay", "NAME"},
        {"learning-rate", 0, 0, G_OPTION_ARG_DOUBLE, &options->learning_rate,
         "The optimiser's first step size", "RATE"},
        {"dropout", 0, 0, G_OPTION_ARG_DOUBLE, &options->dropout,
         "Before the last fully connected layer", "PROBABILITY"},
        {"threads", 'j', 0, G_OPTION_ARG_INT, &options->threads,
         "Threads to use (one for each core)", "N"},
        {NULL},
    };
    const FabSyntax syntax = {
        "[INPUT...] -o MODEL",
        "Trains the network. With no INPUT it learns from procedural cloth.\n"
        "With INPUTs it fine-tunes the built-in model on them:\n"
        "an image or a folder of images is clean cloth, and gets synthetic defects; a folder\n"
        "that holds images/ and masks/, or test/ and ground_truth/, brings its own.",
        "Example:\n"
        "  fabric-inspect train clean/ -o denim.model\n"
        "  fabric-inspect learn clean/ --model denim.model -o denim.recipe\n",
        entries};
    return fab_command_parse(&syntax, argc, argv);
}

int fab_command_train(int argc, char **argv)
{
    g_auto(Options) options = {.seed = UNSET,
                               .steps = UNSET,
                               .pretraining_steps = UNSET,
                               .batch_size = UNSET,
                               .learning_rate = UNSET,
                               .dropout = UNSET};
    g_auto(GStrv) operands = parse(&options, argc, argv);
    if (!operands)
        return FAB_EXIT_MISUSE;
    if (!options.output)
        return fab_command_misuse("name the model to write with -o MODEL");
    if (fab_picture_has_extension(options.output))
        return fab_command_misuse("-o %s is an image's name, which may be an input's",
                                  options.output);
    if (options.start && options.from_scratch)
        return fab_command_misuse("give --start or --from-scratch, not both");

    g_autoptr(GError) error = NULL;
    g_autoptr(FabModel) start = options.start ? fab_model_load(options.start, &error) : NULL;
    if (error)
        return fab_command_fail(error);
    if (!start && operands[0] && !options.from_scratch)
        start = fab_model_builtin();

    FabTrainSettings settings;
    int status = choose_settings(&options, start, &settings);
    if (status != 0)
        return status;
    return train(&options, operands, &settings, &error) ? 0 : fab_command_fail(error);
}
