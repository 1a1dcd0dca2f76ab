/* fabric-inspect run: its options, and where each input's results go. */
#include "run.h"

#include <stdio.h>

#include "cli/command.h"
#include "engine/roll/roll.h"
#include "runner/chain.h"

typedef struct {
    FabRunOptions run;
    char *output;
    gboolean sequence;
} Options;

static void options_clear(Options *options)
{
    fab_settings_free(options->run.settings);
    fab_source_options_free(options->run.source);
    g_strfreev(options->run.operands);
    g_strfreev(options->run.properties);
    g_free(options->run.roll);
    g_free(options->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

void fab_summarise(const char *things, const FabTally *tally, const char *folder)
{
    fab_progress_end();
    printf("%s inspected: %" G_GUINT64_FORMAT ", with defects: %" G_GUINT64_FORMAT
           ", not inspected: %" G_GUINT64_FORMAT ". Results are in %s.\n",
           things, tally->inspected, tally->with_defects, tally->not_inspected, folder);
    fflush(stdout);
}

static GStrv parse(Options *options, int argc, char **argv)
{
    FabRunOptions *run = &options->run;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "The folder for the results",
         "DIR"},
        FAB_OVERWRITE_OPTION(&run->overwrite),
        {"maps", 0, 0, G_OPTION_ARG_NONE, &run->maps, "Write each image's score map and mask",
         NULL},
        {"no-annotation", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &run->annotate,
         "Write no annotated images or video", NULL},
        {"view", 0, 0, G_OPTION_ARG_NONE, &run->view, "Show a video or camera in a window", NULL},
        {"sequence", 0, 0, G_OPTION_ARG_NONE, &options->sequence,
         "The images are one camera's frames, in order", NULL},
        {"line-scan", 0, 0, G_OPTION_ARG_NONE, &run->line_scan,
         "Frames abut, as a line-scan camera's do; implies --sequence", NULL},
        {"mm-per-pixel", 0, 0, G_OPTION_ARG_DOUBLE, &run->mm_per_pixel,
         "The scale, without which a roll gets no grade", "MM"},
        {"mm-per-row", 0, 0, G_OPTION_ARG_DOUBLE, &run->mm_per_row,
         "The scale along the cloth, where it differs", "MM"},
        {"limit", 0, 0, G_OPTION_ARG_DOUBLE, &run->limit,
         "Most points per 100 square yards that pass (40)", "POINTS"},
        {"roll", 0, 0, G_OPTION_ARG_FILENAME, &run->roll, "The roll's name, for its report",
         "NAME"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &run->properties,
         "Set another property of the fabricinspect element, such as alarm-score=4", "NAME=VALUE"},
        {"max-recording", 0, 0, G_OPTION_ARG_INT, &run->recording_cap,
         "Keep only the newest video, up to this size in all (no limit)", "MEGABYTES"},
        {NULL},
    };
    const FabSyntax syntax = {
        "INPUT... -o DIR",
        "Inspects cloth. An INPUT is an image, a folder of images, a video or a URI.\n"
        "DIR gets the log " FAB_LOG_NAME " and annotated images; or, for a video or a camera, the\n"
        "log, an annotated video and the roll's report. Ctrl-C ends a camera's run, and the\n"
        "signal USR1 starts its next roll. Finding defects is not a failure.",
        "Examples:\n"
        "  fabric-inspect run photos/ -o results --recipe denim.recipe\n"
        "  fabric-inspect run roll.mkv -o results --mm-per-pixel 0.2\n"
        "  fabric-inspect run -o results --camera 'aravissrc ! video/x-raw,format=GRAY8'\n",
        entries,
        {run->settings->options, run->source->options}};
    return fab_command_parse(&syntax, argc, argv);
}

static gboolean is_scale(double mm)
{
    return mm == 0 || (mm >= 0.0001 && mm <= 1000);
}

static int check(const Options *options)
{
    const FabRunOptions *run = &options->run;

    if (!options->output || (!run->operands[0] && !run->source->launch))
        return fab_command_misuse("name what to inspect, and a folder for the results with -o DIR");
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
    return 0;
}

/* A lone stream has the folder to itself. Beside other inputs, each gets one of its own. */
static int run_streams(const Options *options, const FabInputs *inputs)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gboolean alone = inputs->streams->len == 1 && inputs->stills->len == 0;
    int status = 0;

    for (guint i = 0; i < inputs->streams->len; i++) {
        const FabStreamInput *stream = inputs->streams->pdata[i];
        g_autofree char *folder = g_build_filename(
            options->output, alone ? NULL : fab_unique_stem(taken, stream->name), NULL);
        if (fab_command_interrupted()) {
            fab_command_warn("interrupted before %s", stream->name);
            return FAB_EXIT_FAILURE;
        }
        status |= fab_run_stream(&options->run, stream, folder);
    }
    return status;
}

int fab_command_run(int argc, char **argv)
{
    g_auto(Options) options = {{.settings = fab_settings_new(FAB_SETTINGS_FOR_JUDGING),
                                .source = fab_source_options_new(),
                                .limit = FAB_DEFAULT_LIMIT,
                                .annotate = TRUE}};
    FabRunOptions *run = &options.run;

    run->operands = parse(&options, argc, argv);
    int status = run->operands ? check(&options) : FAB_EXIT_MISUSE;
    if (status == 0)
        status = fab_settings_load(run->settings);
    if (status != 0)
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(FabInputs) inputs = fab_inputs_new(run->operands, run->source->launch, &error);
    if (!inputs)
        return fab_command_fail(error);
    if (options.sequence || run->line_scan)
        fab_inputs_join_stills(inputs);
    if (run->maps && inputs->stills->len == 0)
        return fab_command_misuse("--maps is for independent images, and there are none");
    if (run->properties && inputs->streams->len == 0)
        return fab_command_misuse("--set is for videos, cameras and sequences, and there are none");
    if (run->properties && !fab_chain_check_properties(run->properties, &error))
        return fab_command_misuse("%s", error->message);

    if (inputs->stills->len > 0)
        status = fab_run_stills(run, inputs->stills, options.output);
    return status | run_streams(&options, inputs);
}
