/* fabric-inspect report: grades a roll from its logs. */
#include "report/report.h"
#include "cli/command.h"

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
    double limit, least_piece;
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
        {"least-piece", 0, 0, G_OPTION_ARG_DOUBLE, &options->least_piece,
         "The shortest piece that the cut plan may keep, in metres or yards (20)", "LENGTH"},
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
        "Grades a roll by the four-point system, and writes roll.html, ticket.html, roll.json and\n"
        "CSV tables, with a cut plan. Several logs are cameras side by side across one web; give "
        "an\n"
        "option that takes MM once for all of them, or once for each.",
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

int fab_command_report(int argc, char **argv)
{
    g_auto(Options) options = {.limit = FAB_DEFAULT_LIMIT, .least_piece = FAB_LEAST_PIECE};
    if (!parse(&options, argc, argv))
        return FAB_EXIT_MISUSE;
    if (!options.logs[0] || !options.folder)
        return fab_command_misuse("give one or more logs, and a folder with -o");
    if (!(options.limit >= 0 && options.limit <= FAB_HIGHEST_LIMIT))
        return fab_command_misuse("--limit takes a number of points, 0 or more");
    if (!(options.least_piece >= 0))
        return fab_command_misuse("--least-piece takes a length, 0 or more");

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) cameras = g_ptr_array_new_with_free_func((GDestroyNotify)fab_roll_free);
    for (guint i = 0; options.logs[i]; i++) {
        FabReadSettings settings;
        if (!settings_for(&options, i, &settings))
            return FAB_EXIT_MISUSE;
        FabRoll *camera = fab_report_read_log(options.logs[i], &settings, &error);
        if (!camera)
            return fab_command_fail(error);
        g_ptr_array_add(cameras, camera);
    }
    g_autoptr(FabRoll) roll = fab_roll_merge((FabRoll **)cameras->pdata, (int)cameras->len, &error);
    if (!roll)
        return fab_command_fail(error);

    double unit = options.yards ? FAB_MM_PER_YARD : FAB_MM_PER_METRE;
    g_auto(FabReport) report = fab_report_of(roll, unit, options.limit, options.least_piece);
    if (!fab_report_save(&report, options.folder, options.overwrite, options.logs, &error))
        return fab_command_fail(error);
    fab_report_print(&report, options.folder);
    return 0;
}
