#include "report.h"

#include "cli/command.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static const struct {
    const char *name;
    void (*write)(const FabReport *report, GString *text);
} outputs[] = {
    {"roll.json", fab_report_json},           {"defects.csv", fab_report_defects_csv},
    {"uninspected.csv", fab_report_gaps_csv}, {"cuts.csv", fab_report_cuts_csv},
    {"ticket.html", fab_report_ticket},       {"roll.html", fab_report_page},
};

FabRoll *fab_report_read_log(const char *path, const FabReadSettings *settings, GError **error)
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

FabReport fab_report_of(FabRoll *roll, double unit, double limit, double least_piece)
{
    const FabAssessment unreviewed = fab_roll_assess_unreviewed(roll, unit, limit);
    const FabAssessment assessment = fab_roll_assess(roll, unit, limit);

    return (FabReport){roll, assessment, unreviewed, least_piece,
                       fab_roll_plan_cuts(roll, &assessment, least_piece)};
}

void fab_report_clear(FabReport *report)
{
    g_clear_pointer(&report->cuts, g_array_unref);
    g_clear_pointer(&report->labels, json_decref);
}

gboolean fab_report_has_file(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (g_str_equal(name, outputs[i].name))
            return TRUE;
    return FALSE;
}

GString *fab_report_render(const FabReport *report, const char *name)
{
    GString *text = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (g_str_equal(name, outputs[i].name))
            outputs[i].write(report, text = g_string_new(NULL));
    return text;
}

gboolean fab_report_save(const FabReport *report, const char *folder, gboolean overwrite,
                         char *const *inputs, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *path = g_build_filename(folder, outputs[i].name, NULL);
        if (!fab_command_claim(path, overwrite, inputs, error))
            return FALSE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *path = g_build_filename(folder, outputs[i].name, NULL);
        g_autoptr(GString) text = fab_report_render(report, outputs[i].name);
        if (!g_file_set_contents(path, text->str, (gssize)text->len, error))
            return FALSE;
    }
    return TRUE;
}

void fab_report_print(const FabReport *report, const char *folder)
{
    const FabRoll *roll = report->roll;
    const FabAssessment *result = &report->assessment;
    for (guint i = 0; i < roll->notes->len; i++)
        fab_command_warn("%s", (const char *)roll->notes->pdata[i]);

    const char *unit = roll->scaled ? "m" : "pixels";
    double size = roll->scaled ? FAB_MM_PER_METRE : 1;
    int decimals = roll->scaled ? 2 : 0;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "%u defect%s in %.*f %s", roll->defects->len,
                           roll->defects->len == 1 ? "" : "s", decimals, roll->extent.length / size,
                           unit);
    if (roll->gaps->len > 0)
        g_string_append_printf(text, ", of which %.*f %s%s not vouched for", decimals,
                               result->uninspected_length / size, unit,
                               result->exact ? "" : " and an unknown length");
    if (!roll->scaled)
        g_string_append_printf(text, ".\nNo grade: that takes --mm-per-pixel.\n");
    else if (isnan(result->per_100_yd2))
        g_string_append_printf(text, ".\nNo grade: no cloth was inspected.\n");
    else
        g_string_append_printf(
            text,
            ".\nGrade: %s. %" G_GINT64_FORMAT " points, %.1f per 100 square yards (limit %g).\n",
            fab_grade_name(result->grade), result->points, result->per_100_yd2, result->limit);
    g_autofree char *page = g_build_filename(folder, "roll.html", NULL);
    fab_command_print("%sReport: %s\n", text->str, page);
}
