/* fabric-inspect check: whether a camera's picture is fit to inspect by. */
#include "check.h"

#include "cli/command.h"
#include "media/frames.h"
#include "stills/still.h"

#define CAMERA_FRAMES 40

typedef struct {
    FabInspectorSettings settings;
    FabInspector *inspector;
    FabSetup setup;
    FabNotice notices;
} Check;

json_t *fab_setup_describe(const FabSetup *setup)
{
    json_t *all = json_object();

    for (FabSetupCheck check = 0; check < FAB_SETUP_CHECKS; check++) {
        const FabSetupFinding finding = fab_setup_judge(setup, check);
        json_object_set_new(all, finding.name,
                            json_pack("{ss so ss ss}", "state", finding.state, "value",
                                      fab_json_rounded(finding.value, 1), "reading",
                                      finding.reading, "advice", finding.advice));
    }
    return all;
}

static gboolean check_frame(const FabImage *image, const char *name, gpointer data, GError **error)
{
    Check *check = data;
    g_autoptr(FabFindings) findings =
        fab_inspector_run(check->inspector, image, &check->settings, NULL, error);

    if (!findings)
        return FALSE;
    fab_setup_add(&check->setup, image, findings, check->settings.stream);
    for (guint fresh = findings->notices & ~check->notices; fresh; fresh &= fresh - 1)
        fab_command_warn("%s: %s", name, fab_notice_describe(1U << g_bit_nth_lsf(fresh, -1)));
    check->notices |= findings->notices;
    return TRUE;
}

static gboolean check_inputs(Check *check, const FabInputs *inputs, const FabSourceOptions *source,
                             GError **error)
{
    for (guint i = 0; i < inputs->stills->len; i++) {
        g_autoptr(FabPicture) picture = fab_picture_load(inputs->stills->pdata[i], error);
        if (!picture || !check_frame(&picture->image, inputs->stills->pdata[i], check, error))
            return FALSE;
    }
    check->settings.stream = TRUE;
    for (guint i = 0; i < inputs->streams->len; i++)
        if (!fab_read_frames(inputs->streams->pdata[i], source, CAMERA_FRAMES, check_frame, check,
                             error))
            return FALSE;
    return TRUE;
}

int fab_command_check(int argc, char **argv)
{
    gboolean json = FALSE;
    g_autoptr(FabSettings) settings = fab_settings_new(FAB_SETTINGS_FOR_JUDGING);
    g_autoptr(FabSourceOptions) source = fab_source_options_new();
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON instead of sentences", NULL},
        {NULL},
    };
    const FabSyntax syntax = {
        "INPUT...",
        "Judges a camera's focus, exposure, evenness of light and flicker, and finds the cloth's "
        "edges.\n"
        "The findings are of the last few frames. A video or camera gives " G_STRINGIFY(
            CAMERA_FRAMES) ", unless --frames says otherwise.",
        "Example:\n  fabric-inspect check /dev/video0 --recipe denim.recipe\n",
        entries,
        {settings->options, source->options}};

    g_auto(GStrv) operands = fab_command_parse(&syntax, argc, argv);
    if (!operands)
        return FAB_EXIT_MISUSE;
    if ((!operands[0] && !source->launches) || source->frames < 0)
        return fab_command_misuse("name pictures, a video or a camera, and no negative --frames");
    const int status = fab_settings_load(settings);
    if (status != 0)
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(FabInspector) inspector = fab_inspector_new();
    g_autoptr(FabInputs) inputs = fab_inputs_new(operands, source->launches, &error);
    Check check = {settings->engine, inspector};
    source->frames = source->frames ? source->frames : CAMERA_FRAMES;
    if (!inputs || !check_inputs(&check, inputs, source, &error))
        return fab_command_fail(error);

    if (json)
        fab_command_print_json(fab_setup_describe(&check.setup));
    for (FabSetupCheck each = 0; each < FAB_SETUP_CHECKS && !json; each++) {
        const FabSetupFinding finding = fab_setup_judge(&check.setup, each);
        fab_command_print("%-9s %-8s %-17s %s\n", finding.name, finding.state, finding.reading,
                          finding.advice);
    }
    return 0;
}
