/* fabric-inspect eval: the paper's measures on labelled images. */
#include <math.h>
#include <stdio.h>

#include "cli/command.h"
#include "engine/base/json.h"
#include "media/labels.h"
#include "stills/jobs.h"
#include "stills/still.h"

#define BETA_SQUARED 0.3

enum {
    PRECISION,
    RECALL,
    F_MEASURE,
    MAE,
    MEASURES
};
static const char *const measure_names[MEASURES] = {"precision", "recall", "f", "mae"};

typedef struct {
    FabStill still;
    gboolean defective; /* by the label */
    double measures[MEASURES];
} Slot;

typedef struct {
    const FabSettings *settings;
    GArray *labels;
    FabJobs plan;
    Slot slots[FAB_MAX_JOBS];

    int defective, reported, clean, alarms, not_inspected;
    double sums[MEASURES], squares[MEASURES];
    GError *error;
} Evaluation;

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void compare(Slot *slot, const FabPicture *truth)
{
    g_autoptr(FabPicture) mask = fab_still_mask(&slot->still);
    g_autoptr(FabPicture) map = fab_still_map(&slot->still);
    const guint16 *saliency = (const guint16 *)map->pixels;
    gsize pixels = (gsize)truth->image.width * truth->image.height;
    guint64 labelled = 0, marked = 0, both = 0, difference = 0;

    for (gsize i = 0; i < pixels; i++) {
        labelled += truth->pixels[i] != 0;
        marked += mask->pixels[i] != 0;
        both += (truth->pixels[i] & mask->pixels[i]) != 0;
        difference += truth->pixels[i] ? G_MAXUINT16 - saliency[i] : saliency[i];
    }
    double precision = share((double)both, (double)marked);
    double recall = share((double)both, (double)labelled);
    slot->defective = labelled > 0;
    slot->measures[PRECISION] = precision;
    slot->measures[RECALL] = recall;
    slot->measures[F_MEASURE] =
        share((1 + BETA_SQUARED) * precision * recall, BETA_SQUARED * precision + recall);
    slot->measures[MAE] = (double)difference / G_MAXUINT16 / (double)pixels;
}

static void measure_image(gpointer data, guint item, int index)
{
    Evaluation *evaluation = data;
    const FabLabel *label = &g_array_index(evaluation->labels, FabLabel, item);
    Slot *slot = &evaluation->slots[index];
    FabStill *still = &slot->still;

    slot->defective = FALSE;
    if (!fab_still_run(still, label->image, FAB_STILL_FINDINGS, evaluation->settings,
                       evaluation->plan.threads) ||
        !label->mask)
        return;
    g_autoptr(FabPicture) truth = fab_label_load_mask(label, &still->picture->image, &still->error);
    if (truth)
        compare(slot, truth);
}

static gboolean count_image(gpointer data, guint item, int index)
{
    Evaluation *evaluation = data;
    Slot *slot = &evaluation->slots[index];
    const FabFindings *findings = slot->still.findings;

    if (slot->still.error) {
        evaluation->error = g_steal_pointer(&slot->still.error);
        return FALSE;
    }
    if (findings->verdict != FAB_VERDICT_INSPECTED) {
        fab_command_warn("%s was not inspected: %s",
                         g_array_index(evaluation->labels, FabLabel, item).image,
                         fab_verdict_describe(findings->verdict));
        evaluation->not_inspected++;
    }
    if (slot->defective) {
        evaluation->defective++;
        evaluation->reported += findings->defect_count > 0;
        for (int m = 0; m < MEASURES; m++) {
            evaluation->sums[m] += slot->measures[m];
            evaluation->squares[m] += slot->measures[m] * slot->measures[m];
        }
    } else if (findings->verdict == FAB_VERDICT_INSPECTED) {
        evaluation->clean++;
        evaluation->alarms += findings->defect_count > 0;
    }
    fab_progress("%u of %u images", item + 1, evaluation->labels->len);
    return TRUE;
}

static double mean_of(const Evaluation *evaluation, int m)
{
    return evaluation->sums[m] / evaluation->defective;
}

/* Of a sample, so over n - 1. */
static double deviation_of(const Evaluation *evaluation, int m)
{
    double scatter = evaluation->squares[m] - evaluation->sums[m] * mean_of(evaluation, m);
    return sqrt(share(MAX(scatter, 0), evaluation->defective - 1));
}

static void print_table(const Evaluation *evaluation)
{
    if (evaluation->defective > 0) {
        printf("%-10s %7s %10s\n", "", "mean", "deviation");
        for (int m = 0; m < MEASURES; m++)
            printf("%-10s %7.3f %10.3f\n", measure_names[m], mean_of(evaluation, m),
                   deviation_of(evaluation, m));
    }
    printf("Images with a report: %d of %d defective, %d of %d clean. Not inspected: %d.\n",
           evaluation->reported, evaluation->defective, evaluation->alarms, evaluation->clean,
           evaluation->not_inspected);
}

static void print_json(const Evaluation *evaluation)
{
    json_t *object = json_object();
    for (int m = 0; evaluation->defective > 0 && m < MEASURES; m++)
        json_object_set_new(object, measure_names[m],
                            json_pack("{sfsf}", "mean", mean_of(evaluation, m), "deviation",
                                      deviation_of(evaluation, m)));
    fab_json_set(object, "defective", evaluation->defective, 0);
    fab_json_set(object, "defective_reported", evaluation->reported, 0);
    fab_json_set(object, "clean", evaluation->clean, 0);
    fab_json_set(object, "clean_reported", evaluation->alarms, 0);
    fab_json_set(object, "not_inspected", evaluation->not_inspected, 0);
    fab_command_print_json(object);
}

static int evaluate(const char *folder, const FabSettings *settings, gboolean json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) labels = fab_labels_list(folder, &error);
    if (!labels)
        return fab_command_fail(error);

    Evaluation evaluation = {settings, labels,
                             fab_jobs_plan(settings->engine.threads, labels->len)};
    fab_jobs_run(evaluation.plan, labels->len, measure_image, count_image, &evaluation);
    for (int i = 0; i < evaluation.plan.count; i++)
        fab_still_clear(&evaluation.slots[i].still);
    error = evaluation.error;
    if (error)
        return fab_command_fail(error);

    fab_progress_end();
    (json ? print_json : print_table)(&evaluation);
    return 0;
}

int fab_command_eval(int argc, char **argv)
{
    gboolean json = FALSE;
    g_autoptr(FabSettings) settings = fab_settings_new(FAB_SETTINGS_FOR_JUDGING);
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON instead of a table", NULL},
        {NULL},
    };
    const FabSyntax syntax = {
        "FOLDER",
        "Inspects labelled images, and prints the mean and deviation over the defective ones of\n"
        "pixel precision, recall, F (beta squared 0.3) and the map's mean absolute error.\n"
        "FOLDER holds images/NAME.png and masks/NAME.png; or, as MVTec AD does,\n"
        "test/KIND/NAME.png and ground_truth/KIND/NAME_mask.png, with clean cloth in test/good.",
        "Example:\n"
        "  fabric-inspect learn denim/train/good -o denim.recipe\n"
        "  fabric-inspect eval denim --recipe denim.recipe\n",
        entries,
        {settings->options}};

    g_auto(GStrv) operands = fab_command_parse(&syntax, argc, argv);
    if (!operands)
        return FAB_EXIT_MISUSE;
    if (g_strv_length(operands) != 1)
        return fab_command_misuse("name one labelled FOLDER");
    int status = fab_settings_load(settings);
    return status != 0 ? status : evaluate(operands[0], settings, json);
}
