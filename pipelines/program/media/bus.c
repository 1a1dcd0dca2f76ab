#include "bus.h"

#include "engine/base/error.h"
#include "inputs.h"

#define NO_VIDEO "there is no video in it"

void fab_error_from_message(GError **error, GstMessage *message)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *debug = NULL;
    gst_message_parse_error(message, &cause, &debug);

    /* Only the text for debugging names the format. */
    const char *missing = debug ? strstr(debug, "Missing decoder: ") : NULL;
    if (missing) {
        const char *format = strchr(missing, ':') + 1;
        g_set_error(error, cause->domain, cause->code,
                    "GStreamer has no decoder for%.*s: try installing gstreamer1.0-libav and "
                    "gstreamer1.0-plugins-bad",
                    (int)strcspn(format, "(\n") - 1, format);
        return;
    }

    const GstStructure *details = NULL;
    int flow = GST_FLOW_OK;
    gst_message_parse_error_details(message, &details);
    if (details)
        gst_structure_get_int(details, "flow-return", &flow);

    /* GStreamer calls these two an "internal data stream error". */
    g_autofree char *text =
        fab_hide_logins(flow == GST_FLOW_NOT_NEGOTIATED ? "the format or size cannot be had"
                        : flow == GST_FLOW_NOT_LINKED   ? NO_VIDEO
                                                        : cause->message);
    g_set_error_literal(error, cause->domain, cause->code, text);
}

/* A file of sound alone is not sure to end in an error, since decodebin may swallow it. */
static gboolean found_no_video(GstMessage *warning)
{
    g_autoptr(GError) cause = NULL;

    gst_message_parse_warning(warning, &cause, NULL);
    return g_error_matches(cause, GST_PARSE_ERROR, GST_PARSE_ERROR_DELAYED_LINK);
}

gboolean fab_pipeline_has_failed(GstElement *pipeline, GError **error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);

    for (;;) {
        g_autoptr(GstMessage) message =
            gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
        if (!message)
            return FALSE;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            fab_error_from_message(error, message);
            return TRUE;
        }
        if (found_no_video(message)) {
            g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, NO_VIDEO);
            return TRUE;
        }
    }
}
