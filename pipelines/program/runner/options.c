#include "options.h"

#include "chain.h"
#include "cli/command.h"
#include "engine/roll/roll.h"

FabRunOptions *fab_run_options_new(void)
{
    FabRunOptions *run = g_new(FabRunOptions, 1);

    *run = (FabRunOptions){
        .settings = fab_settings_new(FAB_SETTINGS_FOR_JUDGING),
        .source = fab_source_options_new(),
        .limit = FAB_DEFAULT_LIMIT,
        .annotate = TRUE,
        .options = {
            {"no-annotation", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &run->annotate,
             "Write no annotated images or video", NULL},
            {"view", 0, 0, G_OPTION_ARG_NONE, &run->view, "Show a video or camera in a window",
             NULL},
            {"line-scan", 0, 0, G_OPTION_ARG_NONE, &run->line_scan,
             "Frames abut, as a line-scan camera's do; images are then a sequence", NULL},
            {"mm-per-pixel", 0, 0, G_OPTION_ARG_DOUBLE, &run->mm_per_pixel,
             "The scale, without which a roll gets no grade", "MM"},
            {"mm-per-row", 0, 0, G_OPTION_ARG_DOUBLE, &run->mm_per_row,
             "The scale along the cloth, where it differs", "MM"},
            {"limit", 0, 0, G_OPTION_ARG_DOUBLE, &run->limit,
             "Most points per 100 square yards that pass (40)", "POINTS"},
            {"roll", 0, 0, G_OPTION_ARG_FILENAME, &run->roll, "The roll's name, for its report",
             "NAME"},
            {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &run->properties,
             "Set another property of the fabricinspect element, such as alarm-score=4",
             "NAME=VALUE"},
            {"max-recording", 0, 0, G_OPTION_ARG_INT, &run->recording_cap,
             "Keep only the newest video, up to this size in all", "MEGABYTES"},
            {"mqtt", 0, 0, G_OPTION_ARG_FILENAME, &run->mqtt,
             "Publish defects, alarms and rolls, as to mqtt://broker/mill/line1", "URL"},
        }};
    return run;
}

void fab_run_options_free(FabRunOptions *options)
{
    fab_settings_free(options->settings);
    fab_source_options_free(options->source);
    g_strfreev(options->properties);
    g_free(options->roll);
    g_free(options->mqtt);
    g_free(options);
}

static gboolean is_scale(double mm)
{
    return mm == 0 || (mm >= 0.0001 && mm <= 1000);
}

int fab_run_options_load(FabRunOptions *run)
{
    g_autoptr(GError) error = NULL;

    if (!is_scale(run->mm_per_pixel) || !is_scale(run->mm_per_row))
        return fab_command_misuse("--mm-per-pixel and --mm-per-row must be from 0.0001 to 1000");
    if (run->mm_per_row > 0 && run->mm_per_pixel == 0)
        return fab_command_misuse("--mm-per-row needs --mm-per-pixel");
    if (!(run->limit >= 0 && run->limit <= FAB_HIGHEST_LIMIT))
        return fab_command_misuse("--limit takes a number of points, 0 or more");
    if (run->recording_cap < 0 || run->source->frames < 0)
        return fab_command_misuse("--max-recording and --frames cannot be negative");
    if (run->roll && !g_utf8_validate(run->roll, -1, NULL))
        return fab_command_misuse("--roll must be UTF-8 text");
    if (run->properties && !fab_chain_check_properties(run->properties, &error))
        return fab_command_misuse("%s", error->message);
    return fab_settings_load(run->settings);
}
