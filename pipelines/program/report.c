/* fabric-inspect report: grades a roll from its logs. */
#include "cli/command.h"
#include "report/formats.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static const struct {
    const char *name;
    void (*write)(const FabReport *report, GString *text);
} outputs[] = {
    {"roll.json", fab_report_json},
    {"defects.csv", fab_report_defects_csv},
    {"uninspected.csv", fab_report_gaps_csv},
    {"roll.html", fab_report_page},
};

/* The options that are given once for each log, or once for all. */
enum {
    MM_PER_PIXEL,
    MM_PER_ROW,
    OFFSET,
    LEAD,
    PER_LOG_COUNT
};
static const struct {
    const char *name;
    double least, most;
} per_log[] = {{"mm-per-pixel", 1e-6, 1e3},
               {"mm-per-row", 1e-6, 1e3},
               {"camera-offset", -1e6, 1e6},
               {"camera-lead", -1e6, 1e6}};

typedef struct {
    GStrv logs;
    char *folder, *roll;
    GStrv per_log[PER_LOG_COUNT];
    double limit;
    gboolean yards, overwrite;
} Options;

static void clear_options(Options *options)
{
    g_strfreev(options->logs);
    g_free(options->folder);
    g_free(options->roll);
    for (int i = 0; i < PER_LOG_COUNT; i++)
        g_strfreev(options->per_log[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static gboolean parse(Options *options, int argc, char **argv)
{
    const GOptionArg list = G_OPTION_ARG_STRING_ARRAY;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->folder, "Folder for the report", "DIR"},
        {"limit", 0, 0, G_OPTION_ARG_DOUBLE, &options->limit,
         "Most points per 100 square yards that pass (40)", "POINTS"},
        {"yards", 0, 0, G_OPTION_ARG_NONE, &options->yards,
         "Count at most 4 points in each yard, not in each metre", NULL},
        {"roll", 0, 0, G_OPTION_ARG_FILENAME, &options->roll,
         "The roll in a log of several: its name, or #1 for the first (the last)", "NAME"},
        {per_log[MM_PER_PIXEL].name, 0, 0, list, &options->per_log[MM_PER_PIXEL],
         "The scale, in place of the log's", "MM"},
        {per_log[MM_PER_ROW].name, 0, 0, list, &options->per_log[MM_PER_ROW],
         "A line-scan camera's scale along the cloth, likewise", "MM"},
        {per_log[OFFSET].name, 0, 0, list, &options->per_log[OFFSET],
         "From the web's left edge to the frame's, likewise", "MM"},
        {per_log[LEAD].name, 0, 0, list, &options->per_log[LEAD],
         "How far the camera is upstream of the others, likewise", "MM"},
        FAB_OVERWRITE_OPTION(&options->overwrite),
        {NULL},
    };
    const FabSyntax syntax = {
        "LOG... -o DIR",
        "Grades a roll by the four-point system, and writes roll.html, roll.json, defects.csv and\n"
        "uninspected.csv. Several logs are cameras side by side across one web; give an option\n"
        "that takes MM once for all of them, or once for each.",
        "Examples:\n"
        "  fabric-inspect report roll.jsonl -o report --limit 28\n"
        "  fabric-inspect report left.jsonl right.jsonl -o report \\\n"
        "      --camera-offset 0 --camera-offset 950\n",
        entries,
    };
    options->logs = fab_command_parse(&syntax, argc, argv);
    return options->logs != NULL;
}

/* Returns FALSE once it has told the user what is wrong. */
static gboolean settings_for(const Options *options, guint log, FabReadSettings *settings)
{
    *settings = FAB_READ_DEFAULTS;
    settings->roll = options->roll;
    double *fields[] = {&settings->mm_per_pixel, &settings->mm_per_row, &settings->offset,
                        &settings->lead};
    for (int i = 0; i < PER_LOG_COUNT; i++) {
        if (!options->per_log[i])
            continue;
        guint count = g_strv_length(options->per_log[i]);
        if (count != 1 && count != g_strv_length(options->logs))
            return !fab_command_misuse("give --%s once, or once for each log", per_log[i].name);
        char *end, *text = options->per_log[i][count == 1 ? 0 : log];
        *fields[i] = g_ascii_strtod(text, &end);
        if (end == text || *end ||
            !(*fields[i] >= per_log[i].least && *fields[i] <= per_log[i].most))
            return !fab_command_misuse("--%s takes a number from %g to %g, not \"%s\"",
                                       per_log[i].name, per_log[i].least, per_log[i].most, text);
    }
    return TRUE;
}

static FabRoll *read_camera(const char *path, const FabReadSettings *settings, GError **error)
{
    g_autoptr(FILE) log = fopen(path, "rbe");
    if (!log) {
        fab_command_file_error(error, "read", path);
        return NULL;
    }
    /* The page is sent to customers, who have no use for our folders. */
    g_autofree char *label = g_filename_display_basename(path);
    return fab_roll_read(log, label, settings, error);
}

static gboolean write_report(const FabReport *report, const Options *options, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *path = g_build_filename(options->folder, outputs[i].name, NULL);
        if (!fab_command_claim(path, options->overwrite, options->logs, error))
            return FALSE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *path = g_build_filename(options->folder, outputs[i].name, NULL);
        g_autoptr(GString) text = g_string_new(NULL);
        outputs[i].write(report, text);
        if (!g_file_set_contents(path, text->str, (gssize)text->len, error))
            return FALSE;
    }
    return TRUE;
}

static void print_summary(const FabReport *report, const char *folder)
{
    const FabRoll *roll = report->roll;
    const FabAssessment *result = &report->assessment;
    for (guint i = 0; i < roll->notes->len; i++)
        fab_command_warn("%s", (const char *)roll->notes->pdata[i]);

    const char *unit = roll->scaled ? "m" : "pixels";
    double size = roll->scaled ? FAB_MM_PER_METRE : 1;
    int decimals = roll->scaled ? 2 : 0;
    printf("%u defect%s in %.*f %s", roll->defects->len, roll->defects->len == 1 ? "" : "s",
           decimals, roll->extent.length / size, unit);
    if (roll->gaps->len > 0)
        printf(", of which %.*f %s%s not vouched for", decimals, result->uninspected_length / size,
               unit, result->exact ? "" : " and an unknown length");
    if (!roll->scaled)
        printf(".\nNo grade: that takes --mm-per-pixel.\n");
    else if (isnan(result->per_100_yd2))
        printf(".\nNo grade: no cloth was inspected.\n");
    else
        printf(".\nGrade: %s. %" G_GINT64_FORMAT " points, %.1f per 100 square yards (limit %g).\n",
               fab_grade_name(result->grade), result->points, result->per_100_yd2, result->limit);
    g_autofree char *page = g_build_filename(folder, "roll.html", NULL);
    printf("Report: %s\n", page);
}

int fab_command_report(int argc, char **argv)
{
    g_auto(Options) options = {.limit = FAB_DEFAULT_LIMIT};
    if (!parse(&options, argc, argv))
        return FAB_EXIT_MISUSE;
    if (!options.logs[0] || !options.folder)
        return fab_command_misuse("give one or more logs, and a folder with -o");
    if (!(options.limit >= 0 && options.limit <= FAB_HIGHEST_LIMIT))
        return fab_command_misuse("--limit takes a number of points, 0 or more");

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) cameras = g_ptr_array_new_with_free_func((GDestroyNotify)fab_roll_free);
    for (guint i = 0; options.logs[i]; i++) {
        FabReadSettings settings;
        if (!settings_for(&options, i, &settings))
            return FAB_EXIT_MISUSE;
        FabRoll *camera = read_camera(options.logs[i], &settings, &error);
        if (!camera)
            return fab_command_fail(error);
        g_ptr_array_add(cameras, camera);
    }
    g_autoptr(FabRoll) roll = fab_roll_merge((FabRoll **)cameras->pdata, (int)cameras->len, &error);
    if (!roll)
        return fab_command_fail(error);

    double unit = options.yards ? FAB_MM_PER_YARD : FAB_MM_PER_METRE;
    FabReport report = {roll, fab_roll_assess(roll, unit, options.limit)};
    if (!write_report(&report, &options, &error))
        return fab_command_fail(error);
    print_summary(&report, options.folder);
    return 0;
}
