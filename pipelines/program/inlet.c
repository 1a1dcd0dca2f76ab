#include "inlet.h"

#include "bus.h"
#include "engine/base/error.h"

struct FabInlet {
    GstElement *pipeline;
    GstPad *pad;
    GstCaps *caps;
    FabInletListener listener;
};

static gboolean read_bus(FabInlet *inlet, gboolean until_end, GError **error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(inlet->pipeline);

    for (;;) {
        g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, until_end ? GST_CLOCK_TIME_NONE : 0);
        if (!message || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
            return TRUE;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            fab_error_from_message(error, message);
            return FALSE;
        }
        if (inlet->listener)
            inlet->listener(message);
    }
}

/* Something has failed, and the bus should say what. */
static gboolean explain(FabInlet *inlet, const char *otherwise, GError **error)
{
    if (read_bus(inlet, FALSE, error))
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "the pipeline stopped: %s", otherwise);
    return FALSE;
}

FabInlet *fab_inlet_open(GstElement *pipeline, GstElement *first, FabInletListener listener,
                         GError **error)
{
    g_autoptr(FabInlet) inlet = g_new(FabInlet, 1);
    *inlet =
        (FabInlet){gst_object_ref_sink(pipeline),
                   gst_object_ref_sink(gst_pad_new("inlet", GST_PAD_SRC)), .listener = listener};
    g_autoptr(GstPad) sink = gst_element_get_compatible_pad(first, inlet->pad, NULL);

    if (!sink || gst_pad_link(inlet->pad, sink) != GST_PAD_LINK_OK ||
        gst_element_set_state(pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
        explain(inlet, "it does not start", error);
        return NULL;
    }
    gst_pad_set_active(inlet->pad, TRUE);
    fab_inlet_send(inlet, gst_event_new_stream_start("fabric-inspect"));
    return g_steal_pointer(&inlet);
}

void fab_inlet_free(FabInlet *inlet)
{
    gst_element_set_state(inlet->pipeline, GST_STATE_NULL);
    gst_object_unref(inlet->pad);
    gst_object_unref(inlet->pipeline);
    gst_clear_caps(&inlet->caps);
    g_free(inlet);
}

void fab_inlet_send(FabInlet *inlet, GstEvent *event)
{
    gst_pad_push_event(inlet->pad, event);
}

static void follow_caps(FabInlet *inlet, GstCaps *caps)
{
    if (inlet->caps && gst_caps_is_equal(inlet->caps, caps))
        return;
    fab_inlet_send(inlet, gst_event_new_caps(caps));
    if (!inlet->caps) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_TIME);
        fab_inlet_send(inlet, gst_event_new_segment(&segment));
    }
    gst_caps_replace(&inlet->caps, caps);
}

gboolean fab_inlet_push(FabInlet *inlet, GstCaps *caps, GstBuffer *buffer, GError **error)
{
    follow_caps(inlet, caps);
    GstFlowReturn flow = gst_pad_push(inlet->pad, gst_buffer_ref(buffer));
    if (flow != GST_FLOW_OK)
        return explain(inlet, gst_flow_get_name(flow), error);
    return read_bus(inlet, FALSE, error);
}

gboolean fab_inlet_finish(FabInlet *inlet, GError **error)
{
    if (!gst_pad_push_event(inlet->pad, gst_event_new_eos()))
        return explain(inlet, "its files cannot be completed", error);
    return read_bus(inlet, TRUE, error);
}
