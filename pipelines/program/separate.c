/* fabric-inspect separate: independent components of still images. */
#include "cli/command.h"
#include "engine/base/error.h"
#include "media/inputs.h"
#include "media/picture.h"
#include "stills/jobs.h"
#include "stills/unmixing-file.h"

#include <stdio.h>

typedef struct {
    char *folder, *algorithm, *nonlinearity;
    gboolean overwrite;
    FabSeparatorSettings settings;

    GStrv paths;
    int count;
    FabPicture *inputs[FAB_ICA_MAX_INPUTS], *components[FAB_ICA_MAX_INPUTS];
    GError *errors[FAB_ICA_MAX_INPUTS];
} Job;

static void job_clear(Job *job)
{
    g_free(job->folder);
    g_free(job->algorithm);
    g_free(job->nonlinearity);
    g_strfreev(job->paths);
    for (int i = 0; i < FAB_ICA_MAX_INPUTS; i++) {
        fab_picture_free(job->inputs[i]);
        fab_picture_free(job->components[i]);
        g_clear_error(&job->errors[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static GStrv parse(Job *job, int argc, char **argv)
{
    FabIcaSettings *ica = &job->settings.ica;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &job->folder, "Where the results go", "DIR"},
        {"algorithm", 0, 0, G_OPTION_ARG_FILENAME, &job->algorithm,
         "fastica (default), infomax, extended-infomax or natural-gradient", "NAME"},
        {"nonlinearity", 0, 0, G_OPTION_ARG_FILENAME, &job->nonlinearity,
         "FastICA's: tanh (default), gaussian or cubic", "NAME"},
        {"deflation", 0, 0, G_OPTION_ARG_NONE, &ica->deflation,
         "FastICA finds one component at a time"},
        {"components", 0, 0, G_OPTION_ARG_INT, &ica->components,
         "Keep only so many principal components", "N"},
        {"max-iterations", 0, 0, G_OPTION_ARG_INT, &ica->max_iterations,
         "Give up after so many (default 500)", "N"},
        {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &ica->tolerance,
         "Stop at a change this small (default 0.0005)", "SHARE"},
        {"step", 0, 0, G_OPTION_ARG_DOUBLE, &ica->step,
         "A fixed step for the gradient algorithms, up to 1", "MU"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &ica->seed, "Of the starting point (default 0)", "N"},
        FAB_OVERWRITE_OPTION(&job->overwrite),
        {NULL},
    };
    const FabSyntax syntax = {
        "IMAGE... -o DIR",
        "Separates 2 to 16 pictures of one cloth, or the channels of one colour picture, into\n"
        "independent components. Writes DIR/component-N.png and DIR/unmixing.json.",
        "Examples:\n"
        "  fabric-inspect separate print.png -o parts\n"
        "  fabric-inspect separate front.png back.png -o parts --algorithm extended-infomax\n",
        options};
    return fab_command_parse(&syntax, argc, argv);
}

/* Leaves `value` alone if there is no name. */
static gboolean look_up(GType type, const char *name, int *value)
{
    g_autoptr(GEnumClass) names = g_type_class_ref(type);
    const GEnumValue *found = name ? g_enum_get_value_by_nick(names, name) : NULL;
    if (found)
        *value = found->value;
    return found || !name;
}

static int check_options(Job *job, char *const *operands)
{
    FabIcaSettings *ica = &job->settings.ica;

    if (!operands[0] || !job->folder || !*job->folder)
        return fab_command_misuse("give the images, and a folder for the results with -o");
    if (!look_up(fab_ica_algorithm_get_type(), job->algorithm, (int *)&ica->algorithm))
        return fab_command_misuse("there is no algorithm \"%s\"", job->algorithm);
    if (!look_up(fab_ica_nonlinearity_get_type(), job->nonlinearity, (int *)&ica->nonlinearity))
        return fab_command_misuse("there is no nonlinearity \"%s\"", job->nonlinearity);
    if (ica->components < 0 || ica->components > FAB_ICA_MAX_INPUTS)
        return fab_command_misuse("--components is from 1 to %d", FAB_ICA_MAX_INPUTS);
    if (ica->max_iterations < 1)
        return fab_command_misuse("--max-iterations is at least 1");
    if (!(ica->tolerance >= 0 && ica->tolerance <= 1 && ica->step >= 0 && ica->step <= 1))
        return fab_command_misuse("--tolerance and --step are from 0 to 1");
    return 0;
}

static gboolean list_inputs(Job *job, char *const *operands, GError **error)
{
    g_autoptr(FabInputs) inputs = fab_inputs_new(operands, NULL, error);
    if (!inputs)
        return FALSE;
    if (inputs->streams->len > 0) {
        const FabStreamInput *stream = g_ptr_array_index(inputs->streams, 0);
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "%s is no still image: for video, use the icaseparate element", stream->name);
        return FALSE;
    }
    if (inputs->stills->len > FAB_ICA_MAX_INPUTS) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT, "%u images are too many: the limit is %d",
                    inputs->stills->len, FAB_ICA_MAX_INPUTS);
        return FALSE;
    }
    job->count = (int)inputs->stills->len;
    job->paths = g_new0(char *, job->count + 1);
    for (int i = 0; i < job->count; i++)
        job->paths[i] = g_strdup(g_ptr_array_index(inputs->stills, i));
    return TRUE;
}

static char *component_path(const Job *job, int component)
{
    g_autofree char *name = g_strdup_printf("component-%d.png", component);
    return g_build_filename(job->folder, name, NULL);
}

/* All sixteen, as one left by an earlier run would pass for a result of this one. */
static gboolean claim_components(const Job *job, GError **error)
{
    for (int i = 0; i < FAB_ICA_MAX_INPUTS; i++) {
        g_autofree char *path = component_path(job, i);
        if (!fab_command_claim(path, job->overwrite, job->paths, error))
            return FALSE;
    }
    return TRUE;
}

static void load_input(gpointer data, guint item, int slot)
{
    Job *job = data;
    job->inputs[item] = fab_picture_load(job->paths[item], &job->errors[item]);
}

static void save_component(gpointer data, guint item, int slot)
{
    Job *job = data;
    g_autofree char *path = component_path(job, (int)item);
    if (job->components[item])
        fab_picture_save(job->components[item], path, &job->errors[item]);
    else
        fab_command_discard(path, &job->errors[item]);
}

static gboolean went_well(gpointer data, guint item, int slot)
{
    return !((Job *)data)->errors[item];
}

static gboolean for_each(Job *job, int count, FabJobWork work, GError **error)
{
    fab_jobs_run(fab_jobs_plan(0, count), count, work, went_well, job);
    for (int i = 0; i < count; i++)
        if (job->errors[i]) {
            g_propagate_error(error, g_steal_pointer(&job->errors[i]));
            return FALSE;
        }
    return TRUE;
}

static const FabSeparation *separate(Job *job, FabSeparator *separator, GError **error)
{
    FabImage images[FAB_ICA_MAX_INPUTS];

    if (job->count == 1 && job->inputs[0]->channels == 1) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "%s is grey: give a colour image, or at least two images", job->paths[0]);
        return NULL;
    }
    for (int i = 0; i < job->count; i++) {
        images[i] = job->inputs[i]->image;
        if (images[i].width != images[0].width || images[i].height != images[0].height) {
            g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                        "the images differ in size: %s is %dx%d, but %s is %dx%d", job->paths[0],
                        images[0].width, images[0].height, job->paths[i], images[i].width,
                        images[i].height);
            return NULL;
        }
    }
    const FabSeparation *separation =
        fab_separator_update(separator, images, job->count, &job->settings, error);
    if (!separation)
        return NULL;

    g_autofree char *trouble = fab_separation_describe_trouble(separation);
    if (separation->blank) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, trouble);
        return NULL;
    }
    if (trouble)
        fab_command_warn("%s", trouble);
    return separation;
}

static void draw_components(Job *job, FabSeparator *separator, int count)
{
    const FabImage *first = &job->inputs[0]->image;
    FabDepth depth = FAB_DEPTH_8;

    for (int i = 0; i < job->count; i++)
        depth = MAX(depth, job->inputs[i]->image.depth);
    for (int i = 0; i < count; i++) {
        FabPicture *out = job->components[i] =
            fab_picture_new(first->width, first->height, 1, depth);
        FabIcaCanvas canvas = {out->pixels, out->image.channels[0].row_stride, depth};
        fab_separator_draw(separator, i, &canvas, 0);
    }
}

static void print_summary(const Job *job, const FabSeparation *separation)
{
    const FabIcaSolution *solution = &separation->solution;

    for (int i = 0; i < solution->unmixing.rows; i++) {
        g_autofree char *path = component_path(job, i);
        printf("%s  kurtosis %.2f%s\n", path, solution->kurtosis[i],
               i == separation->best ? "  (best for defects)" : "");
    }
    if (solution->converged)
        printf("Converged at iteration %d.\n", solution->iterations);
    else
        fab_command_warn("not converged by iteration %d: the components may still be mixed",
                         solution->iterations);
}

static gboolean run(Job *job, char *const *operands, GError **error)
{
    g_autofree char *json = g_build_filename(job->folder, "unmixing.json", NULL);
    if (!list_inputs(job, operands, error) ||
        !fab_command_claim(json, job->overwrite, job->paths, error) ||
        !claim_components(job, error) || !for_each(job, job->count, load_input, error))
        return FALSE;

    g_autoptr(FabSeparator) separator = fab_separator_new();
    const FabSeparation *separation = separate(job, separator, error);
    if (!separation)
        return FALSE;
    draw_components(job, separator, separation->solution.unmixing.rows);
    /* If a picture cannot be written, an earlier run's matrix must not pass for that of the rest.
     */
    if (!fab_command_discard(json, error) ||
        !for_each(job, FAB_ICA_MAX_INPUTS, save_component, error) ||
        !fab_unmixing_save(json, job->paths, &job->settings.ica, separation, error))
        return FALSE;
    print_summary(job, separation);
    return TRUE;
}

int fab_command_separate(int argc, char **argv)
{
    g_auto(Job) job = {.settings = FAB_SEPARATOR_DEFAULTS};
    g_auto(GStrv) operands = parse(&job, argc, argv);
    int status = operands ? check_options(&job, operands) : FAB_EXIT_MISUSE;
    if (status != 0)
        return status;

    g_autoptr(GError) error = NULL;
    return run(&job, operands, &error) ? 0 : fab_command_fail(error);
}
