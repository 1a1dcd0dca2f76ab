#include "connection.h"

#include <gst/app/gstappsink.h>
#include <math.h>
#include <stdatomic.h>

#include "bus.h"
#include "cameras.h"
#include "cli/command.h"
#include "elements/meta/meta.h"
#include "engine/base/error.h"

#define WAITING_FRAMES 8 /* so that a moment's stall of the PC loses none of a camera's */
/* By how much a video's frames may end before its stated length: so many frames, or so long if it
 * has other streams too, since sound may outlast them. */
#define SHORT_FRAMES 2
#define SHORTFALL ((gint64)GST_SECOND)
#define LAST_WAIT (5 * GST_SECOND)
#define POLL (100 * GST_MSECOND)
#define SILENCE (5 * G_TIME_SPAN_SECOND)
#define STARTING (15 * G_TIME_SPAN_SECOND) /* more, to connect and to wait for a key frame */

struct FabConnection {
    GstElement *pipeline;
    GstAppSink *sink;
    const FabStreamInput *input;
    const FabSourceOptions *options;
    gboolean live, networked, triggered;
    gboolean never_pauses;   /* even if it states no frame rate */
    _Atomic guint64 arrived; /* frames, the dropped ones included */
    guint64 taken, last;     /* that too; and the last to take before closing, or 0 */
    GstClockTime reached;    /* the end of a video's last frame */
    GstClockTime period;     /* of that frame, or 0 */
    gint64 deadline;         /* for the next frame, on the monotonic clock; 0: none */
};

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

/* rtspsrc fails if sound, which nothing takes, arrives before the first picture. */
static gboolean select_video(GstElement *source, guint stream, GstCaps *caps, gpointer data)
{
    return g_strcmp0(gst_structure_get_string(gst_caps_get_structure(caps, 0), "media"), "video") ==
           0;
}

static void watch_element(GstBin *pipeline, GstBin *bin, GstElement *element, gpointer data)
{
    if (g_str_equal(G_OBJECT_TYPE_NAME(element), "GstRTSPSrc"))
        g_signal_connect(element, "select-stream", G_CALLBACK(select_video), NULL);
    else if (GST_IS_VIDEO_DECODER(element))
        gst_pad_add_probe(GST_VIDEO_DECODER_SINK_PAD(element), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                          refuse_huge_frames, element, NULL);
}

static GQuark arrival_quark(void)
{
    return g_quark_from_static_string("fabricinspect-arrival");
}

static void add_reference(GstBuffer *buffer, const char *reference, gint64 value)
{
    g_autoptr(GstCaps) caps = gst_caps_new_empty_simple(reference);

    gst_buffer_add_reference_timestamp_meta(buffer, caps, (GstClockTime)value, GST_CLOCK_TIME_NONE);
}

static void add_encoder_position(GstBuffer *buffer, double millimetres)
{
    if (!isnan(millimetres))
        add_reference(buffer, "position/x-encoder", llround(millimetres * 500) * 2); /* never -1 */
}

/* appsink does not say which frames it dropped. */
static GstPadProbeReturn count_arrival(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    FabConnection *connection = data;
    GstBuffer *buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));

    gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer), arrival_quark(),
                              GSIZE_TO_POINTER(++connection->arrived), NULL);
    if (connection->options->read_encoder)
        add_encoder_position(buffer,
                             connection->options->read_encoder(connection->options->encoder));
    GST_PAD_PROBE_INFO_DATA(info) = buffer;
    return GST_PAD_PROBE_OK;
}

static GstElement *parse(const FabStreamInput *input, const char *converter, GError **error)
{
    /* Not expose-all-streams=false to pass over sound: that passes over libav's decoders too. */
    g_autofree char *description = g_strdup_printf(
        "%s ! %s ! appsink name=fabric-inspect sync=false max-buffers=%d "
        "enable-last-sample=false wait-on-eos=false",
        input->launch ? input->launch : "uridecodebin name=decoder", converter, WAITING_FRAMES);

    return gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
}

static GstElement *build(const FabStreamInput *input, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GstElement *pipeline = parse(input, "videoconvert", &cause);

    if (g_error_matches(cause, GST_PARSE_ERROR, GST_PARSE_ERROR_LINK) && input->launch &&
        strstr(input->launch, "video/x-bayer"))
        pipeline = parse(input, "bayer2rgb ! videoconvert", error);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    if (!pipeline)
        return NULL;
    g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(watch_element), NULL);
    for (const GList *child = GST_BIN_CHILDREN(pipeline); child; child = child->next)
        watch_element(NULL, NULL, child->data, NULL);
    if (input->uri)
        gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "decoder::uri", input->uri, NULL);
    return gst_object_ref_sink(pipeline);
}

/* Microseconds a frame; 0 if `caps` is NULL or has no frame rate. */
static gint64 period_of(const GstCaps *caps)
{
    int frames = 0, seconds = 1;

    if (caps)
        gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
    return frames > 0 ? MAX(G_TIME_SPAN_SECOND * seconds / frames, 1) : 0;
}

/* A camera that is silent for SILENCE, and for ten frames, has dropped out. But elements that give
 * no frame rate are triggered, and their line may just have stopped. */
static void expect_frame(FabConnection *connection, const GstCaps *caps, gint64 extra)
{
    const gint64 period = period_of(caps);
    const gboolean steady = period > 0 || connection->never_pauses;

    connection->deadline = connection->live && steady && !connection->triggered
                               ? g_get_monotonic_time() + MAX(SILENCE, 10 * period) + extra
                               : 0;
}

static void note_source(const GValue *source, gpointer connection)
{
    const char *kind =
        gst_element_get_metadata(g_value_get_object(source), GST_ELEMENT_METADATA_KLASS);
    ((FabConnection *)connection)->networked |= kind && strstr(kind, "Network");
}

FabConnection *fab_connection_open(const FabStreamInput *input, const FabSourceOptions *options,
                                   const GstCaps *earlier, GError **error)
{
    GstElement *pipeline = build(input, error);
    if (!pipeline)
        return NULL;
    g_autoptr(FabConnection) connection = g_new(FabConnection, 1);
    *connection = (FabConnection){
        pipeline, GST_APP_SINK(gst_bin_get_by_name(GST_BIN(pipeline), "fabric-inspect")), input,
        options};

    g_autoptr(GstCaps) caps = gst_caps_from_string("video/x-raw, format=" FAB_FORMATS);
    g_autoptr(GstClock) clock = gst_system_clock_obtain();
    gst_app_sink_set_caps(connection->sink, caps);
    gst_pad_add_probe(GST_BASE_SINK_PAD(connection->sink), GST_PAD_PROBE_TYPE_BUFFER, count_arrival,
                      connection, NULL);
    gst_pipeline_use_clock(GST_PIPELINE(pipeline), clock);

    GstStateChangeReturn paused = gst_element_set_state(pipeline, GST_STATE_PAUSED);
    connection->live = paused == GST_STATE_CHANGE_NO_PREROLL;

    g_autoptr(GstIterator) sources = gst_bin_iterate_sources(GST_BIN(pipeline));
    gst_iterator_foreach(sources, note_source, connection);
    connection->networked |= input->uri != NULL;
    connection->triggered = fab_camera_is_triggered(input->launch);
    connection->never_pauses = connection->networked || fab_camera_hides_its_rate(input->launch);
    expect_frame(connection, earlier, STARTING);
    /* A camera cannot wait. */
    gst_app_sink_set_drop(connection->sink, connection->live);
    if (paused != GST_STATE_CHANGE_FAILURE &&
        gst_element_set_state(pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
        return g_steal_pointer(&connection);
    if (!fab_pipeline_has_failed(connection->pipeline, error))
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, "it does not start");
    return NULL;
}

void fab_connection_free(FabConnection *connection)
{
    gst_element_set_state(connection->pipeline, GST_STATE_NULL);
    gst_object_unref(connection->sink);
    gst_object_unref(connection->pipeline);
    g_free(connection);
}

gboolean fab_connection_is_live(const FabConnection *connection)
{
    return connection->live;
}

/* What the inspection should know of the time before a frame. */
static GstStructure *count_missed(FabConnection *connection, GstSample *sample)
{
    const guint64 arrival = GPOINTER_TO_SIZE(
        gst_mini_object_get_qdata(GST_MINI_OBJECT(gst_sample_get_buffer(sample)), arrival_quark()));
    const gint64 missed = (gint64)(arrival - connection->taken - 1);

    connection->taken = arrival;
    return gst_structure_new("before", "missed", G_TYPE_INT64, missed, NULL);
}

/* Whatever frame rate a triggered camera states, a pause is a line that has stopped. */
static GstCaps *caps_of(const FabConnection *connection, GstSample *sample)
{
    GstCaps *caps = gst_caps_ref(gst_sample_get_caps(sample));

    if (connection->triggered && period_of(caps) > 0)
        gst_caps_set_simple(caps = gst_caps_make_writable(caps), "framerate", GST_TYPE_FRACTION, 0,
                            1, NULL);
    return caps;
}

static GstSample *restamp(FabConnection *connection, GstSample *sample)
{
    /* A camera takes its memory back, whoever still holds it. */
    GstBuffer *original = gst_sample_get_buffer(sample);
    g_autoptr(GstBuffer) buffer =
        connection->live ? gst_buffer_copy_deep(original) : gst_buffer_copy(original);

    GstClockTime time = gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME,
                                                    GST_BUFFER_PTS(buffer));
    if (connection->live) {
        time = GST_CLOCK_TIME_IS_VALID(time)
                   ? time + gst_element_get_base_time(connection->pipeline)
                   : gst_util_get_timestamp();
        expect_frame(connection, gst_sample_get_caps(sample), 0);
        add_reference(buffer, "timestamp/x-unix",
                      g_get_real_time() * 1000 - GST_CLOCK_DIFF(time, gst_util_get_timestamp()));
    } else if (GST_CLOCK_TIME_IS_VALID(time)) {
        connection->period = GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : 0;
        connection->reached = gst_segment_to_stream_time(gst_sample_get_segment(sample),
                                                         GST_FORMAT_TIME, GST_BUFFER_PTS(buffer)) +
                              connection->period;
    }
    GST_BUFFER_PTS(buffer) = time;
    GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
    g_autoptr(GstCaps) caps = caps_of(connection, sample);
    return gst_sample_new(buffer, caps, NULL, count_missed(connection, sample));
}

gboolean fab_connection_is_drained(FabConnection *connection)
{
    if (connection->last == 0)
        connection->last = connection->arrived;
    return !connection->live || connection->taken >= connection->last;
}

gboolean fab_connection_awaits_trigger(const FabConnection *connection)
{
    return connection->live && connection->deadline == 0 &&
           (connection->triggered || connection->taken > 0);
}

static gint64 allowed_shortfall(const FabConnection *connection)
{
    g_autoptr(GstElement) decoder = gst_bin_get_by_name(GST_BIN(connection->pipeline), "decoder");

    GST_OBJECT_LOCK(decoder);
    const gboolean alone = decoder->numsrcpads == 1;
    GST_OBJECT_UNLOCK(decoder);
    return alone && connection->period > 0 ? SHORT_FRAMES * (gint64)connection->period : SHORTFALL;
}

/* A demuxer takes the end of a file that was half copied for the end of its video. */
gboolean fab_connection_is_whole(FabConnection *connection)
{
    g_autoptr(GstSample) more = gst_app_sink_try_pull_sample(connection->sink, LAST_WAIT);
    gint64 length = 0;

    if (more || !gst_app_sink_is_eos(connection->sink))
        return FALSE;
    if (connection->reached == 0 ||
        !gst_element_query_duration(connection->pipeline, GST_FORMAT_TIME, &length) ||
        length - (gint64)connection->reached <= allowed_shortfall(connection))
        return TRUE;
    fab_command_warn("%s may be cut short: its frames end after %.1f of its %.1f s",
                     connection->input->name, (double)connection->reached / GST_SECOND,
                     (double)length / GST_SECOND);
    return FALSE;
}

FabSourceStatus fab_connection_next(FabConnection *connection, GstSample **sample, GError **error)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(connection->pipeline);
    g_autoptr(GstSample) pulled = gst_app_sink_try_pull_sample(connection->sink, POLL);

    if (pulled) {
        /* Unread messages would pile up. An error stays, until the frames before it are done. */
        for (GstMessage *message; (message = gst_bus_peek(bus));) {
            gboolean fatal = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
            gst_message_unref(message);
            if (fatal)
                break;
            gst_message_unref(gst_bus_pop(bus));
        }
        *sample = restamp(connection, pulled);
        return FAB_SOURCE_FRAME;
    }
    /* In this order, since a source that fails sends EOS after its error. */
    gboolean ended = gst_app_sink_is_eos(connection->sink);
    if (fab_pipeline_has_failed(connection->pipeline, error))
        return FAB_SOURCE_FAILED;
    /* A network camera that restarts says goodbye first. Elements that end were told to. */
    if (ended && !(connection->live && connection->networked))
        return FAB_SOURCE_END;
    if (!ended && (connection->deadline == 0 || g_get_monotonic_time() < connection->deadline))
        return FAB_SOURCE_IDLE;
    g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT,
                        ended ? "it ended the stream" : "it sends no frames");
    return FAB_SOURCE_FAILED;
}
