#include "harness.h"

#include "bus.h"
#include "engine/base/error.h"

struct FabHarness {
    GstElement *pipeline;
    GstPad *pad;
    GstCaps *caps;
    FabHarnessListener listener;
    gpointer data;
};

static gboolean read_bus(FabHarness *harness, gboolean until_end, GError **error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(harness->pipeline);

    for (;;) {
        g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, until_end ? GST_CLOCK_TIME_NONE : 0);
        if (!message || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
            return TRUE;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            fab_error_from_message(error, message);
            return FALSE;
        }
        if (harness->listener)
            harness->listener(message, harness->data);
    }
}

/* Something has failed, and the bus should say what. */
static gboolean explain(FabHarness *harness, const char *otherwise, GError **error)
{
    if (read_bus(harness, FALSE, error))
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "the pipeline stopped: %s", otherwise);
    return FALSE;
}

FabHarness *fab_harness_open(GstElement *pipeline, GstElement *first, FabHarnessListener listener,
                             gpointer data, GError **error)
{
    g_autoptr(FabHarness) harness = g_new(FabHarness, 1);
    *harness = (FabHarness){gst_object_ref_sink(pipeline),
                            gst_object_ref_sink(gst_pad_new("harness", GST_PAD_SRC)),
                            .listener = listener, .data = data};
    g_autoptr(GstPad) sink = gst_element_get_compatible_pad(first, harness->pad, NULL);

    if (!sink || gst_pad_link(harness->pad, sink) != GST_PAD_LINK_OK ||
        gst_element_set_state(pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
        explain(harness, "it does not start", error);
        return NULL;
    }
    gst_pad_set_active(harness->pad, TRUE);
    fab_harness_send(harness, gst_event_new_stream_start("fabric-inspect"));
    return g_steal_pointer(&harness);
}

void fab_harness_free(FabHarness *harness)
{
    gst_element_set_state(harness->pipeline, GST_STATE_NULL);
    gst_object_unref(harness->pad);
    gst_object_unref(harness->pipeline);
    gst_clear_caps(&harness->caps);
    g_free(harness);
}

void fab_harness_send(FabHarness *harness, GstEvent *event)
{
    gst_pad_push_event(harness->pad, event);
}

void fab_harness_set_caps(FabHarness *harness, GstCaps *caps)
{
    if (harness->caps && gst_caps_is_equal(harness->caps, caps))
        return;
    fab_harness_send(harness, gst_event_new_caps(caps));
    if (!harness->caps) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_TIME);
        fab_harness_send(harness, gst_event_new_segment(&segment));
    }
    gst_caps_replace(&harness->caps, caps);
}

gboolean fab_harness_push(FabHarness *harness, GstCaps *caps, GstBuffer *buffer, GError **error)
{
    fab_harness_set_caps(harness, caps);
    GstFlowReturn flow = gst_pad_push(harness->pad, gst_buffer_ref(buffer));
    if (flow != GST_FLOW_OK)
        return explain(harness, gst_flow_get_name(flow), error);
    return read_bus(harness, FALSE, error);
}

gboolean fab_harness_finish(FabHarness *harness, GError **error)
{
    if (!gst_pad_push_event(harness->pad, gst_event_new_eos()))
        return explain(harness, "its files cannot be completed", error);
    return read_bus(harness, TRUE, error);
}
