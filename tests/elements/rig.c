#include "rig.h"

#define PATIENCE (120 * GST_SECOND)

void outcome_free(Outcome *outcome)
{
    g_ptr_array_unref(outcome->samples);
    g_ptr_array_unref(outcome->messages);
    g_string_free(outcome->warnings, TRUE);
    g_clear_error(&outcome->error);
    g_free(outcome);
}

GstElement *build(const char *format, ...)
{
    g_autoptr(GError) error = NULL;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *start = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = g_strconcat(start, " ! fakesink name=sink signal-handoffs=true", NULL);
    GstElement *pipeline = gst_parse_launch(line, &error);
    fail_unless(!error, "%s: %s", line, error ? error->message : "");
    return gst_object_ref_sink(pipeline);
}

static void keep_sample(GstElement *sink, GstBuffer *buffer, GstPad *pad, Outcome *outcome)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);

    g_ptr_array_add(outcome->samples, gst_sample_new(buffer, caps, NULL, NULL));
}

/* Returns FALSE at the end. */
static gboolean keep_message(Outcome *outcome, GstMessage *message)
{
    g_autoptr(GError) warning = NULL;

    fail_unless(message != NULL, "the pipeline hangs");
    switch (GST_MESSAGE_TYPE(message)) {
    case GST_MESSAGE_ELEMENT:
        g_ptr_array_add(outcome->messages, gst_structure_copy(gst_message_get_structure(message)));
        return TRUE;
    case GST_MESSAGE_WARNING:
        gst_message_parse_warning(message, &warning, NULL);
        g_string_append_printf(outcome->warnings, "%s\n", warning->message);
        return TRUE;
    case GST_MESSAGE_ERROR:
        gst_message_parse_error(message, &outcome->error, NULL);
        return FALSE;
    default:
        return GST_MESSAGE_TYPE(message) != GST_MESSAGE_EOS;
    }
}

Outcome *play(GstElement *pipeline)
{
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    Outcome *outcome = g_new0(Outcome, 1);

    outcome->samples = g_ptr_array_new_with_free_func((GDestroyNotify)gst_sample_unref);
    outcome->messages = g_ptr_array_new_with_free_func((GDestroyNotify)gst_structure_free);
    outcome->warnings = g_string_new("");
    gulong handler = g_signal_connect(sink, "handoff", G_CALLBACK(keep_sample), outcome);

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (gboolean more = TRUE; more;) {
        g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, PATIENCE);
        more = keep_message(outcome, message);
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);
    g_signal_handler_disconnect(sink, handler);
    return outcome;
}

Outcome *run(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GstElement) pipeline = build("%s", line);
    Outcome *outcome = play(pipeline);
    fail_unless(!outcome->error, "%s: %s", line, outcome->error ? outcome->error->message : "");
    return outcome;
}

void expect_error(const char *line, const char *words)
{
    g_autoptr(GstElement) pipeline = build("%s", line);
    g_autoptr(Outcome) outcome = play(pipeline);
    const char *said = outcome->error ? outcome->error->message : "no error";

    fail_unless(outcome->error && strstr(said, words), "%s: %s", line, said);
}

GstBuffer *buffer_at(const Outcome *outcome, guint frame)
{
    g_assert_cmpuint(frame, <, outcome->samples->len);
    return gst_sample_get_buffer(outcome->samples->pdata[frame]);
}

const FabFindings *findings_at(const Outcome *outcome, guint frame)
{
    const FabFindings *findings = fab_buffer_get_findings(buffer_at(outcome, frame));

    g_assert_nonnull(findings);
    return findings;
}

GPtrArray *messages_named(const Outcome *outcome, const char *name)
{
    GPtrArray *named = g_ptr_array_new();

    for (guint i = 0; i < outcome->messages->len; i++)
        if (gst_structure_has_name(outcome->messages->pdata[i], name))
            g_ptr_array_add(named, outcome->messages->pdata[i]);
    return named;
}

gboolean finds_at(const FabFindings *findings, int x, int y)
{
    for (int i = 0; findings && i < findings->defect_count; i++) {
        const FabBox *box = &findings->defects[i].box;
        if (x >= box->x && x < box->x + box->width && y >= box->y && y < box->y + box->height)
            return TRUE;
    }
    return FALSE;
}

GstHarness *harness_new(const char *elements)
{
    GstHarness *harness = gst_harness_new_parse(elements);
    g_autoptr(GstBus) bus = gst_bus_new();

    gst_element_set_bus(harness->element, bus);
    return harness;
}

GstBus *harness_bus(GstHarness *harness)
{
    return GST_ELEMENT_BUS(harness->element);
}

/* Messages left on the bus would keep the elements alive. */
void harness_free(GstHarness *harness)
{
    gst_bus_set_flushing(harness_bus(harness), TRUE);
    gst_harness_teardown(harness);
}

GstBuffer *holed_frame(void)
{
    g_autoptr(Outcome) outcome = run(HOLED " num-buffers=1 ! " SIZE);
    GstBuffer *frame = gst_buffer_new();

    gst_buffer_copy_into(frame, buffer_at(outcome, 0),
                         GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, -1);
    return frame;
}

GPtrArray *read_lines(const char *path, const char *record)
{
    GPtrArray *objects = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    g_autofree char *text = NULL;

    fail_unless(g_file_get_contents(path, &text, NULL, NULL), "there is no %s", path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_autoptr(JsonNode) node = json_from_string(*line, NULL);
        fail_unless(node && JSON_NODE_HOLDS_OBJECT(node), "not a JSON object: %s", *line);

        JsonObject *object = json_node_get_object(node);
        const char *kind = json_object_has_member(object, "frame")
                               ? "frame"
                               : json_object_get_string_member(object, "record");
        if (g_str_equal(kind, record))
            g_ptr_array_add(objects, json_object_ref(object));
    }
    return objects;
}

gint64 int_at(GPtrArray *lines, guint index, const char *member)
{
    g_assert_cmpuint(index, <, lines->len);
    return json_object_get_int_member(lines->pdata[index], member);
}

const char *string_at(GPtrArray *lines, guint index, const char *member)
{
    g_assert_cmpuint(index, <, lines->len);
    return json_object_get_string_member(lines->pdata[index], member);
}
