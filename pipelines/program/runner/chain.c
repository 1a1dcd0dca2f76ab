#include "chain.h"

#include <gst/base/gstbasesink.h>

#include "cli/command.h"
#include "engine/base/error.h"
#include "engine/base/json.h"
#include "engine/log/frame-log.h"
#include "media/harness.h"
#include "media/recorder.h"

struct FabChain {
    FabHarness *harness;
    GstElement *inspector, *sink; /* which the harness's pipeline owns */
    FabChainPlan plan;            /* only its listeners are kept */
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

static void configure(GstElement *inspector, const FabChainPlan *plan)
{
    const FabRunOptions *options = plan->options;
    const FabSettings *settings = options->settings;

    /* clang-format off */
    g_object_set(inspector,
                 "log", plan->log,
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
    set_properties(inspector, plan->properties, NULL);
}

GstElement *fab_chain_configured(const FabRunOptions *options)
{
    GstElement *inspector = gst_object_ref_sink(gst_element_factory_make("fabricinspect", NULL));

    configure(inspector, &(FabChainPlan){options});
    return inspector;
}

/* A length is a whole number of pixels, or millimetres with decimals. */
char *fab_alarm_describe(const GstStructure *fields)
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
        return g_strdup_printf("%s at %.2f m, %.0f mm from the left", what, y_mm / 1000, x_mm);
    gst_structure_get(fields, "x", G_TYPE_INT64, &x, "y", G_TYPE_INT64, &y, NULL);
    return g_strdup_printf("%s at row %" G_GINT64_FORMAT ", column %" G_GINT64_FORMAT, what, y, x);
}

static void announce(GstMessage *message, gpointer data)
{
    const FabChain *chain = data;
    const GstStructure *fields = gst_message_get_structure(message);

    if (chain->plan.hear_message && GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT)
        chain->plan.hear_message(message, chain->plan.data);
    if (gst_message_has_name(message, "fabricinspect-notice")) {
        fab_command_warn("%s", gst_structure_get_string(fields, "detail"));
    } else if (gst_message_has_name(message, "fabricinspect-alarm")) {
        g_autofree char *alarm = fab_alarm_describe(fields);
        fab_command_warn("alarm: %s", alarm);
    }
}

/* Gaps are for the inspector alone. */
static GstPadProbeReturn watch_events(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    const FabChain *chain = data;
    GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);

    if (chain->plan.hear_record && gst_event_has_name(event, "fabricinspect-record"))
        chain->plan.hear_record(gst_structure_get_string(gst_event_get_structure(event), "json"),
                                chain->plan.data);
    return GST_EVENT_TYPE(event) == GST_EVENT_GAP ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/* The inspector, and after it a branch for each output. */
static GstElement *build(const FabChainPlan *plan, GError **error)
{
    g_autofree char *description = g_strconcat(
        "fabricinspect name=inspector ! tee name=outputs ! fakesink name=last "
        "sync=false async=false",
        plan->options->view
            ? " outputs. ! queue leaky=downstream max-size-buffers=1 ! "
              "defectoverlay ! videoconvert ! autovideosink sync=false async-handling=true"
            : NULL,
        NULL);
    GstElement *pipeline =
        gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline || !plan->recording)
        return pipeline;

    g_autoptr(GstElement) outputs = gst_bin_get_by_name(GST_BIN(pipeline), "outputs");
    GstElement *recorder =
        fab_recorder_new(plan->recording, plan->recording_cap, plan->live, error);
    if (recorder && gst_bin_add(GST_BIN(pipeline), recorder) && gst_element_link(outputs, recorder))
        return pipeline;
    gst_object_unref(pipeline);
    return NULL;
}

FabChain *fab_chain_new(const FabChainPlan *plan, GError **error)
{
    GstElement *pipeline = build(plan, error);
    if (!pipeline)
        return NULL;

    g_autoptr(GstElement) inspector = gst_bin_get_by_name(GST_BIN(pipeline), "inspector");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "last");
    g_autoptr(GstPad) output = gst_element_get_static_pad(inspector, "src");
    g_autofree FabChain *chain = g_new(FabChain, 1);
    *chain = (FabChain){NULL, inspector, sink, *plan};
    configure(inspector, plan);
    gst_pad_add_probe(output, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch_events, chain, NULL);
    chain->harness = fab_harness_open(pipeline, inspector, announce, chain, error);
    return chain->harness ? g_steal_pointer(&chain) : NULL;
}

void fab_chain_free(FabChain *chain)
{
    fab_harness_free(chain->harness);
    g_free(chain);
}

gboolean fab_chain_inspect(FabChain *chain, GstSample *sample, GError **error)
{
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    const gint64 missed = fab_sample_missed(sample);

    if (missed != 0) {
        GstEvent *gap = gst_event_new_gap(GST_BUFFER_PTS(buffer), GST_CLOCK_TIME_NONE);
        gst_event_set_gap_flags(gap, GST_GAP_FLAG_MISSING_DATA);
        gst_structure_set(gst_event_writable_structure(gap), "frames", G_TYPE_INT64, missed, NULL);
        fab_harness_set_caps(chain->harness, gst_sample_get_caps(sample));
        fab_harness_send(chain->harness, gap);
    }
    return fab_harness_push(chain->harness, gst_sample_get_caps(sample), buffer, error);
}

GstSample *fab_chain_last_frame(FabChain *chain)
{
    return gst_base_sink_get_last_sample(GST_BASE_SINK(chain->sink));
}

void fab_chain_log(FabChain *chain, const char *record, const char *detail)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format_iso8601(now);
    g_autofree char *text = g_utf8_make_valid(detail, -1);
    g_autoptr(json_t) line = json_pack("{ss ss ss si}", "record", record, "time", time, "detail",
                                       text, "version", FAB_LOG_VERSION);
    g_autofree char *json = fab_json_text(line);
    GstStructure *fields =
        gst_structure_new("fabricinspect-record", "json", G_TYPE_STRING, json, NULL);

    fab_harness_send(chain->harness, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, fields));
}

void fab_chain_set(FabChain *chain, char **assignments)
{
    set_properties(chain->inspector, assignments, NULL);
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
