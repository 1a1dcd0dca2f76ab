#include "chain.h"

#include "command.h"
#include "engine/base/error.h"
#include "feed.h"
#include "recorder.h"

struct FabChain {
    GstElement *pipeline, *inspector;
    GstPad *input;
    GstCaps *caps;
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
    if (!gst_value_deserialize(g_value_init(&value, property->value_type), parts[1]) ||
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
                 "block-size", settings->extractor.block_size,
                 "region", settings->region_text,
                 "find-cloth", settings->extractor.find_cloth,
                 "threads", settings->threads,
                 "sensitivity", settings->segmenter.sensitivity,
                 "min-size", settings->segmenter.min_size,
                 "line-scan", options->line_scan,
                 "mm-per-pixel", options->mm_per_pixel,
                 "mm-per-row", options->mm_per_row,
                 "roll", options->roll,
                 NULL);
    /* clang-format on */
    set_properties(inspector, options->properties, NULL);
}

static gboolean read_bus(FabChain *chain, gboolean until_end, GError **error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(chain->pipeline);

    for (;;) {
        g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, until_end ? GST_CLOCK_TIME_NONE : 0);
        if (!message || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
            return TRUE;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            fab_error_from_message(error, message);
            return FALSE;
        }
        const GstStructure *fields = gst_message_get_structure(message);
        if (gst_message_has_name(message, "fabricinspect-notice"))
            fab_command_warn("%s", gst_structure_get_string(fields, "detail"));
        else if (gst_message_has_name(message, "fabricinspect-alarm"))
            fab_command_warn("alarm: a %s defect", gst_structure_get_string(fields, "alarm"));
    }
}

/* Something has failed, and the bus should say what. */
static gboolean explain(FabChain *chain, const char *otherwise, GError **error)
{
    if (read_bus(chain, FALSE, error))
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "the inspection stopped: %s", otherwise);
    return FALSE;
}

static GstElement *new_output(const FabRunOptions *options, const char *folder, gboolean live,
                              GError **error)
{
    if (options->annotate)
        return fab_recorder_new(folder, options->recording_cap * G_GUINT64_CONSTANT(1000000), live,
                                error);
    return gst_parse_launch("fakesink sync=false async=false enable-last-sample=false", error);
}

FabChain *fab_chain_new(const FabRunOptions *options, const char *folder, gboolean live,
                        GError **error)
{
    GstElement *output = new_output(options, folder, live, error);
    if (!output)
        return NULL;

    FabChain *chain = g_new(FabChain, 1);
    *chain = (FabChain){gst_pipeline_new(NULL), gst_element_factory_make("fabricinspect", NULL),
                        gst_pad_new("input", GST_PAD_SRC)};
    configure(chain->inspector, options, folder);
    gst_bin_add_many(GST_BIN(chain->pipeline), chain->inspector, output, NULL);

    if (!gst_element_link(chain->inspector, output) ||
        gst_pad_link(chain->input, chain->inspector->sinkpads->data) != GST_PAD_LINK_OK ||
        gst_element_set_state(chain->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
        explain(chain, "it does not start", error);
        fab_chain_free(chain);
        return NULL;
    }
    gst_pad_set_active(chain->input, TRUE);
    gst_pad_push_event(chain->input, gst_event_new_stream_start("fabric-inspect"));
    return chain;
}

void fab_chain_free(FabChain *chain)
{
    gst_element_set_state(chain->pipeline, GST_STATE_NULL);
    gst_object_unref(chain->input);
    gst_object_unref(chain->pipeline);
    gst_clear_caps(&chain->caps);
    g_free(chain);
}

static void follow_caps(FabChain *chain, GstCaps *caps)
{
    if (chain->caps && gst_caps_is_equal(chain->caps, caps))
        return;
    gst_pad_push_event(chain->input, gst_event_new_caps(caps));
    if (!chain->caps) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_TIME);
        gst_pad_push_event(chain->input, gst_event_new_segment(&segment));
    }
    gst_caps_replace(&chain->caps, caps);
}

gboolean fab_chain_inspect(FabChain *chain, GstSample *sample, GError **error)
{
    follow_caps(chain, gst_sample_get_caps(sample));
    GstFlowReturn flow = gst_pad_push(chain->input, gst_buffer_ref(gst_sample_get_buffer(sample)));
    if (flow != GST_FLOW_OK)
        return explain(chain, gst_flow_get_name(flow), error);
    return read_bus(chain, FALSE, error);
}

void fab_chain_log(FabChain *chain, const char *json)
{
    GstStructure *record =
        gst_structure_new("fabricinspect-record", "json", G_TYPE_STRING, json, NULL);

    gst_pad_push_event(chain->input, gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, record));
}

void fab_chain_next_roll(FabChain *chain)
{
    g_signal_emit_by_name(chain->inspector, "next-roll", NULL);
}

gboolean fab_chain_finish(FabChain *chain, GError **error)
{
    if (!gst_pad_push_event(chain->input, gst_event_new_eos()))
        return explain(chain, "its files cannot be completed", error);
    return read_bus(chain, TRUE, error);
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
