/* fabric-inspect run: where each input's results go. */
#include "run.h"

#include "cli/command.h"

typedef struct {
    FabRun run;
    char *output;
    gboolean sequence;
} Command;

static void command_clear(Command *command)
{
    g_clear_pointer(&command->run.mqtt, fab_mqtt_free);
    fab_run_options_free(command->run.options);
    g_strfreev(command->run.operands);
    g_free(command->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

void fab_summarise(const char *things, const FabTally *tally, const char *folder)
{
    fab_command_print("%s inspected: %" G_GUINT64_FORMAT ", with defects: %" G_GUINT64_FORMAT
                      ", not inspected: %" G_GUINT64_FORMAT ". Results are in %s.\n",
                      things, tally->inspected, tally->with_defects, tally->not_inspected, folder);
}

static GStrv parse(Command *command, int argc, char **argv)
{
    const FabRunOptions *options = command->run.options;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &command->output, "The folder for the results",
         "DIR"},
        FAB_OVERWRITE_OPTION(&command->run.overwrite),
        {"maps", 0, 0, G_OPTION_ARG_NONE, &command->run.maps,
         "Write each image's score map and mask", NULL},
        {"sequence", 0, 0, G_OPTION_ARG_NONE, &command->sequence,
         "The images are one camera's frames, in order", NULL},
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
        {options->options, options->settings->options, options->source->options}};
    return fab_command_parse(&syntax, argc, argv);
}

/* A lone stream has the folder to itself. Beside other inputs, each gets one of its own. */
static int run_streams(const Command *command, const FabInputs *inputs)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gboolean alone = inputs->streams->len == 1 && inputs->stills->len == 0;
    int status = 0;

    for (guint i = 0; i < inputs->streams->len; i++) {
        const FabStreamInput *stream = inputs->streams->pdata[i];
        g_autofree char *folder = g_build_filename(
            command->output, alone ? NULL : fab_unique_stem(taken, stream->name), NULL);
        if (fab_process_interrupted()) {
            fab_command_warn("interrupted before %s", stream->name);
            return FAB_EXIT_FAILURE;
        }
        g_autoptr(GError) error = NULL;
        status |= alone || fab_process_own_folder(folder, &error)
                      ? fab_run_stream(&command->run, stream, folder)
                      : fab_command_fail(error);
    }
    return status;
}

int fab_command_run(int argc, char **argv)
{
    g_auto(Command) command = {{fab_run_options_new()}};
    FabRun *run = &command.run;
    const FabRunOptions *options = run->options;

    run->operands = parse(&command, argc, argv);
    if (!run->operands)
        return FAB_EXIT_MISUSE;
    char **cameras = options->source->launches;
    if (!command.output || (!run->operands[0] && !cameras))
        return fab_command_misuse("name what to inspect, and a folder for the results with -o DIR");
    if (cameras && cameras[1])
        return fab_command_misuse("give one --camera: `station` takes several across one web");
    int status = fab_run_options_load(run->options);
    if (status != 0)
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(FabInputs) inputs = fab_inputs_new(run->operands, cameras, &error);
    if (!inputs)
        return fab_command_fail(error);
    if (command.sequence || options->line_scan)
        fab_inputs_join_stills(inputs);
    if (run->maps && inputs->stills->len == 0)
        return fab_command_misuse("--maps is for independent images, and there are none");
    if ((options->properties || options->view || options->mqtt) && inputs->streams->len == 0)
        return fab_command_misuse(
            "--set, --view and --mqtt are for videos, cameras and sequences, and there are none");
    run->mqtt = options->mqtt ? fab_mqtt_new(options->mqtt, &error) : NULL;
    if (error)
        return fab_command_misuse("%s", error->message);
    if (!fab_process_own_folder(command.output, &error))
        return fab_command_fail(error);

    if (inputs->stills->len > 0)
        status = fab_run_stills(run, inputs->stills, command.output);
    return status | run_streams(&command, inputs);
}
