#include "chain.h"

#include "cli/command.h"
#include "engine/base/error.h"
#include "media/harness.h"
#include "media/recorder.h"

struct FabChain {
    FabHarness *harness;
    GstElement *inspector; /* which the harness's pipeline owns */
};

static gboolean set_property(GstElement *inspector, const char *assignment, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    const GParamSpec *property =
        g_strv_length(parts) == 2
            ? g_object_class_find_property(G_OBJECT_GET_CLASS(inspector), parts[0])
            : NULL;
    if (!property || !(property->flags & G_PARAM_WRITABLE)) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "--set %s: `gst-inspect-1.0 fabricinspect` lists the properties", assignment);
        return FALSE;
    }

    g_auto(GValue) value = G_VALUE_INIT;
    if (G_VALUE_HOLDS_STRING(g_value_init(&value, property->value_type)))
        g_value_set_string(&value, parts[1]);
    else if (!gst_value_deserialize(&value, parts[1]) ||
             g_param_value_validate((GParamSpec *)property, &value)) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "--set %s: %s cannot have that value",
                    assignment, parts[0]);
        return FALSE;
    }
    g_object_set_property(G_OBJECT(inspector), parts[0], &value);
    return TRUE;
}

static gboolean set_properties(GstElement *inspector, char **assignments, GError **error)
{
    for (; assignments && *assignments; assignments++)
        if (!set_property(inspector, *assignments, error))
            return FALSE;
    return TRUE;
}

gboolean fab_chain_check_properties(char **assignments, GError **error)
{
    fab_start_gstreamer();
    g_autoptr(GstElement) inspector =
        gst_object_ref_sink(gst_element_factory_make("fabricinspect", NULL));
    return set_properties(inspector, assignments, error);
}

static void configure(GstElement *inspector, const FabRunOptions *options, const char *folder)
{
    const FabSettings *settings = options->settings;
    g_autofree char *log = g_build_filename(folder, FAB_LOG_NAME, NULL);

    /* clang-format off */
    g_object_set(inspector,
                 "log", log,
                 "overlay", FALSE,
                 "recipe", settings->recipe_path,
                 "model", settings->model_path,
                 "block-size", settings->engine.extractor.block_size,
                 "region", settings->region_text,
                 "find-cloth", settings->engine.extractor.find_cloth,
                 "threads", settings->engine.threads,
                 "sensitivity", settings->engine.segmenter.sensitivity,
                 "lambda", settings->engine.decomposer.lambda,
                 "min-size", settings->engine.segmenter.min_size,
                 "line-scan", options->line_scan,
                 "mm-per-pixel", options->mm_per_pixel,
                 "mm-per-row", options->mm_per_row,
                 "roll", options->roll,
                 NULL);
    /* clang-format on */
    set_properties(inspector, options->properties, NULL);
}

/* A length is a whole number of pixels, or millimetres with decimals. */
static void announce_alarm(const GstStructure *fields)
{
    const char *reason = gst_structure_get_string(fields, "reason");
    const char *alarm = gst_structure_get_string(fields, "alarm");
    g_autofree char *what =
        !reason
            ? g_strdup_printf("a %s defect (%s)", alarm, gst_structure_get_string(fields, "kind"))
        : g_str_equal(reason, alarm) ? g_strdup("the cloth is too narrow")
                                     : g_strdup_printf("cloth cannot be vouched for (%s)", reason);
    double x_mm = 0, y_mm = 0;
    gint64 x = 0, y = 0;

    if (gst_structure_get(fields, "x-mm", G_TYPE_DOUBLE, &x_mm, "y-mm", G_TYPE_DOUBLE, &y_mm, NULL))
        fab_command_warn("alarm: %s at %.2f m, %.0f mm from the left", what, y_mm / 1000, x_mm);
    else if (gst_structure_get(fields, "x", G_TYPE_INT64, &x, "y", G_TYPE_INT64, &y, NULL))
        fab_command_warn("alarm: %s at row %" G_GINT64_FORMAT ", column %" G_GINT64_FORMAT, what, y,
                         x);
}

static void announce(GstMessage *message)
{
    const GstStructure *fields = gst_message_get_structure(message);

    if (gst_message_has_name(message, "fabricinspect-notice"))
        fab_command_warn("%s", gst_structure_get_string(fields, "detail"));
    else if (gst_message_has_name(message, "fabricinspect-alarm"))
        announce_alarm(fields);
}

/* The inspector, and after it a branch for each output. */
static GstElement *build(const FabRunOptions *options, const char *folder, gboolean live,
                         GError **error)
{
    g_autofree char *description =
        g_strconcat("fabricinspect name=inspector ! tee name=outputs ! fakesink sync=false "
                    "async=false enable-last-sample=false",
                    options->view ? " outputs. ! queue leaky=downstream max-size-buffers=1 ! "
                                    "defectoverlay ! videoconvert ! autovideosink sync=false"
                                  : NULL,
                    NULL);
    GstElement *pipeline =
        gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline || !options->annotate)
        return pipeline;

    g_autoptr(GstElement) outputs = gst_bin_get_by_name(GST_BIN(pipeline), "outputs");
    GstElement *recorder =
        fab_recorder_new(folder, options->recording_cap * G_GUINT64_CONSTANT(1000000), live, error);
    if (recorder && gst_bin_add(GST_BIN(pipeline), recorder) && gst_element_link(outputs, recorder))
        return pipeline;
    gst_object_unref(pipeline);
    return NULL;
}

FabChain *fab_chain_new(const FabRunOptions *options, const char *folder, gboolean live,
                        GError **error)
{
    GstElement *pipeline = build(options, folder, live, error);
    if (!pipeline)
        return NULL;

    g_autoptr(GstElement) inspector = gst_bin_get_by_name(GST_BIN(pipeline), "inspector");
    configure(inspector, options, folder);
    FabChain chain = {fab_harness_open(pipeline, inspector, announce, error), inspector};
    return chain.harness ? g_memdup2(&chain, sizeof chain) : NULL;
}

void fab_chain_free(FabChain *chain)
{
    fab_harness_free(chain->harness);
    g_free(chain);
}

gboolean fab_chain_inspect(FabChain *chain, GstSample *sample, GError **error)
{
    return fab_harness_push(chain->harness, gst_sample_get_caps(sample),
                            gst_sample_get_buffer(sample), error);
}

void fab_chain_log(FabChain *chain, const char *json)
{
    GstStructure *record =
        gst_structure_new("fabricinspect-record", "json", G_TYPE_STRING, json, NULL);

    fab_harness_send(chain->harness, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, record));
}

void fab_chain_next_roll(FabChain *chain)
{
    g_signal_emit_by_name(chain->inspector, "next-roll", NULL);
}

gboolean fab_chain_finish(FabChain *chain, GError **error)
{
    return fab_harness_finish(chain->harness, error);
}

char *fab_chain_current_log(FabChain *chain)
{
    char *path = NULL;

    g_object_get(chain->inspector, "current-log", &path, NULL);
    return path;
}

FabTally fab_chain_tally(FabChain *chain)
{
    FabTally tally = {0};

    g_object_get(chain->inspector, "frames-inspected", &tally.inspected, "frames-with-defects",
                 &tally.with_defects, "frames-not-inspected", &tally.not_inspected, NULL);
    return tally;
}
