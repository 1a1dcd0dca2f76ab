#include "feed.h"

#include <gst/app/gstappsink.h>

#include "command.h"
#include "elements/meta/meta.h"
#include "engine/base/error.h"

#define POLL (100 * GST_MSECOND)
/* A camera with a frame rate that is silent for this long, and for ten frames, has dropped out.
 * One without is triggered, and its line may just have stopped. */
#define SILENCE (5 * G_TIME_SPAN_SECOND)

struct FabFeed {
    GstElement *pipeline;
    GstAppSink *sink;
    gboolean live;
    gint64 deadline; /* for the next frame, on the monotonic clock; 0: none */
};

void fab_error_from_message(GError **error, GstMessage *message)
{
    g_autoptr(GError) cause = NULL;
    gst_message_parse_error(message, &cause, NULL);

    const GstStructure *details = NULL;
    int flow = GST_FLOW_OK;
    gst_message_parse_error_details(message, &details);
    if (details)
        gst_structure_get_int(details, "flow-return", &flow);

    /* GStreamer calls these two an "internal data stream error". */
    g_autofree char *text =
        fab_hide_logins(flow == GST_FLOW_NOT_NEGOTIATED ? "the format or size cannot be had"
                        : flow == GST_FLOW_NOT_LINKED   ? "there is no video in it"
                                                        : cause->message);
    g_set_error_literal(error, cause->domain, cause->code, text);
}

static gboolean has_failed(FabFeed *feed, GError **error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(feed->pipeline);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);

    if (message)
        fab_error_from_message(error, message);
    return message != NULL;
}

static GstPadProbeReturn drop(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    return GST_PAD_PROBE_DROP;
}

/* A decoder's buffer may claim any size, so the limit is checked on the caps that go into it. */
static GstPadProbeReturn refuse_huge_frames(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS)
        return GST_PAD_PROBE_OK;

    GstCaps *caps;
    int width = 1, height = 1;
    g_autoptr(GError) error = NULL;
    gst_event_parse_caps(event, &caps);
    gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &width, "height",
                      G_TYPE_INT, &height, NULL);
    if (fab_image_check_size(width, height, &error))
        return GST_PAD_PROBE_OK;
    gst_element_post_message(data, gst_message_new_error(data, error, NULL));
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, drop, NULL, NULL);
    return GST_PAD_PROBE_DROP;
}

static void watch_decoder(GstBin *pipeline, GstBin *bin, GstElement *element, gpointer data)
{
    if (GST_IS_VIDEO_DECODER(element))
        gst_pad_add_probe(GST_VIDEO_DECODER_SINK_PAD(element), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                          refuse_huge_frames, element, NULL);
}

static GstElement *build(const FabStreamInput *input, GError **error)
{
    g_autofree char *description =
        g_strconcat(input->launch ? input->launch
                                  : "uridecodebin name=decoder caps=video/x-raw "
                                    "expose-all-streams=false",
                    " ! videoconvert ! appsink name=fabric-inspect sync=false max-buffers=2 "
                    "enable-last-sample=false wait-on-eos=false",
                    NULL);
    GstElement *pipeline =
        gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline)
        return NULL;
    g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(watch_decoder), NULL);
    if (input->uri)
        gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "decoder::uri", input->uri, NULL);
    return gst_object_ref_sink(pipeline);
}

FabFeed *fab_feed_open(const FabStreamInput *input, GError **error)
{
    GstElement *pipeline = build(input, error);
    if (!pipeline)
        return NULL;
    g_autoptr(FabFeed) feed = g_new(FabFeed, 1);
    *feed =
        (FabFeed){pipeline, GST_APP_SINK(gst_bin_get_by_name(GST_BIN(pipeline), "fabric-inspect"))};

    g_autoptr(GstCaps) caps = gst_caps_from_string("video/x-raw, format=" FAB_FORMATS);
    g_autoptr(GstClock) clock = gst_system_clock_obtain();
    gst_app_sink_set_caps(feed->sink, caps);
    gst_pipeline_use_clock(GST_PIPELINE(pipeline), clock);

    GstStateChangeReturn paused = gst_element_set_state(pipeline, GST_STATE_PAUSED);
    feed->live = paused == GST_STATE_CHANGE_NO_PREROLL;
    /* A camera cannot wait. What is dropped shows in the timestamps, and so reaches the log. */
    gst_app_sink_set_drop(feed->sink, feed->live);
    if (paused != GST_STATE_CHANGE_FAILURE &&
        gst_element_set_state(pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
        return g_steal_pointer(&feed);
    if (!has_failed(feed, error))
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, "it does not start");
    return NULL;
}

void fab_feed_free(FabFeed *feed)
{
    gst_element_set_state(feed->pipeline, GST_STATE_NULL);
    gst_object_unref(feed->sink);
    gst_object_unref(feed->pipeline);
    g_free(feed);
}

gboolean fab_feed_is_live(const FabFeed *feed)
{
    return feed->live;
}

static void expect_next_frame(FabFeed *feed, const GstCaps *caps)
{
    int frames = 0, seconds = 1;

    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
    feed->deadline = frames > 0 ? g_get_monotonic_time() +
                                      MAX(SILENCE, 10 * G_TIME_SPAN_SECOND * seconds / frames)
                                : 0;
}

static GstSample *restamp(FabFeed *feed, GstSample *sample)
{
    /* A camera takes its memory back, whoever still holds it. */
    GstBuffer *original = gst_sample_get_buffer(sample);
    g_autoptr(GstBuffer) buffer =
        feed->live ? gst_buffer_copy_deep(original) : gst_buffer_copy(original);

    GstClockTime time = gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME,
                                                    GST_BUFFER_PTS(buffer));
    if (feed->live) {
        time = GST_CLOCK_TIME_IS_VALID(time) ? time + gst_element_get_base_time(feed->pipeline)
                                             : gst_util_get_timestamp();
        expect_next_frame(feed, gst_sample_get_caps(sample));
    }
    GST_BUFFER_PTS(buffer) = time;
    GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
    return gst_sample_new(buffer, gst_sample_get_caps(sample), NULL, NULL);
}

FabSourceStatus fab_feed_next(FabFeed *feed, GstSample **sample, GError **error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(feed->pipeline);
    g_autoptr(GstSample) pulled = gst_app_sink_try_pull_sample(feed->sink, POLL);

    if (pulled) {
        /* Unread messages would pile up. An error stays, until the frames before it are done. */
        for (GstMessage *message; (message = gst_bus_peek(bus));) {
            gboolean fatal = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
            gst_message_unref(message);
            if (fatal)
                break;
            gst_message_unref(gst_bus_pop(bus));
        }
        *sample = restamp(feed, pulled);
        return FAB_SOURCE_FRAME;
    }
    /* In this order, since a source that fails sends EOS after its error. */
    gboolean ended = gst_app_sink_is_eos(feed->sink);
    if (has_failed(feed, error))
        return FAB_SOURCE_FAILED;
    if (ended)
        return FAB_SOURCE_END;
    if (feed->deadline == 0 || g_get_monotonic_time() < feed->deadline)
        return FAB_SOURCE_IDLE;
    g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, "it has stopped sending frames");
    return FAB_SOURCE_FAILED;
}
