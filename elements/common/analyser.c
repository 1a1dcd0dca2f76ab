#include "analyser.h"

#include "elements/meta/placement.h"
#include "engine/base/explain.h"

/* The latency that is reported leaves this much room over the usual time for a frame. */
#define LATENCY_ROOM 1.5
#define LATENCY_SMOOTHING 8 /* frames */

typedef struct {
    GstVideoInfo info;
    FabGapFinder gaps;
    guint64 frames;
    int untold;           /* atomic: the settings have changed since the log was told of them */
    double usual_time;    /* nanoseconds a frame */
    GstClockTime latency; /* under the object's lock */
} FabAnalyserPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(FabAnalyser, fab_analyser, GST_TYPE_BASE_TRANSFORM)

static FabAnalyserPrivate *private_of(gpointer self)
{
    return fab_analyser_get_instance_private(self);
}

const FabFindings *fab_frame_require_findings(const FabFrame *frame, GError **error)
{
    const FabFindings *findings = fab_buffer_get_findings(frame->buffer);

    if (!findings)
        g_set_error_literal(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, FAB_NO_FINDINGS);
    return findings;
}

gboolean fab_frame_is_unmoved(const FabFrame *frame)
{
    const FabMeta *meta = fab_buffer_get_meta(frame->buffer);
    FabPlacement placement;

    return fab_video_frame_get_placement(frame->video, &placement) &&
           fab_placement_is_identity(&placement) && meta->width == frame->image.width &&
           meta->height == frame->image.height;
}

gboolean fab_analyser_is_behind(FabAnalyser *self)
{
    return private_of(self)->gaps.waited > 0;
}

static GstClockTime stream_time_of(FabAnalyser *self, GstBuffer *buffer)
{
    return fab_stream_time(&GST_BASE_TRANSFORM(self)->segment, buffer);
}

void fab_analyser_post(FabAnalyser *self, GstBuffer *buffer, GstStructure *fields)
{
    fab_element_post(self, &GST_BASE_TRANSFORM(self)->segment, buffer, fields);
}

/* A sink that is not told how long the analysis takes would drop every frame as late. */
static void note_time(FabAnalyser *self, GstClockTime taken)
{
    FabAnalyserPrivate *priv = private_of(self);
    double time = (double)taken;

    /* One stall must not raise the latency for good. */
    if (priv->usual_time > 0)
        priv->usual_time +=
            (MIN(time, 2 * priv->usual_time) - priv->usual_time) / LATENCY_SMOOTHING;
    else
        priv->usual_time = time;

    GST_OBJECT_LOCK(self);
    gboolean grew = priv->usual_time > (double)MAX(priv->latency, GST_MSECOND);
    if (grew)
        priv->latency = (GstClockTime)(priv->usual_time * LATENCY_ROOM);
    GST_OBJECT_UNLOCK(self);
    if (grew)
        gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
}

static gboolean note_gap(FabAnalyser *self, GstBuffer *buffer, gint64 frames, const char *reason,
                         GError **error)
{
    const FabAnalyserClass *klass = FAB_ANALYSER_GET_CLASS(self);
    FabGap gap = {frames, reason, buffer, stream_time_of(self, buffer)};

    FAB_DEBUG(self, "%" G_GINT64_FORMAT " frames missed: %s", frames, reason);
    return !klass->gap || klass->gap(self, &gap, error);
}

static void note_change(GObject *object, GParamSpec *property)
{
    if (fab_property_is_traced(object, property))
        g_atomic_int_set(&private_of(object)->untold, TRUE);
}

static void tell_settings(FabAnalyser *self)
{
    if (!g_atomic_int_compare_and_exchange(&private_of(self)->untold, TRUE, FALSE))
        return;
    json_t *settings = fab_trace_settings(G_OBJECT(self));
    if (FAB_ANALYSER_GET_CLASS(self)->trace)
        FAB_ANALYSER_GET_CLASS(self)->trace(self, settings);
    gst_pad_push_event(GST_BASE_TRANSFORM_SRC_PAD(self), fab_event_new_settings(settings));
}

static void log_step(const char *text, double milliseconds, gpointer self)
{
    FAB_DEBUG(self, "frame %" G_GUINT64_FORMAT ", %.2f ms: %s", private_of(self)->frames - 1,
              milliseconds, text);
}

static gboolean analyse(FabAnalyser *self, GstBuffer *buffer, GError **error)
{
    FabAnalyserPrivate *priv = private_of(self);
    int late = 0;
    gint64 dropped = fab_gap_finder_next(&priv->gaps, buffer, &priv->info, &late);
    GstVideoFrame video;

    tell_settings(self);
    if (dropped != 0 && !note_gap(self, buffer, dropped,
                                  dropped == FAB_FRAMES_SUSPECTED ? "suspected" : "dropped", error))
        return FALSE;
    if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_CORRUPTED))
        return note_gap(self, buffer, 1, "corrupted", error);
    if (!fab_video_frame_map(&video, &priv->info, buffer, GST_MAP_READ))
        return note_gap(self, buffer, 1, "short-buffer", error);

    FabFrame frame = {
        .buffer = buffer,
        .video = &video,
        .image = fab_image_from_video_frame(&video),
        .number = priv->frames++,
        .late = late,
        .stream_time = stream_time_of(self, buffer),
    };
    if (gst_debug_category_get_threshold(FAB_CATEGORY(self)) >= GST_LEVEL_DEBUG)
        fab_explain_to(log_step, self);
    gboolean done = FAB_ANALYSER_GET_CLASS(self)->process(self, &frame, error);
    fab_explain("done");
    fab_explain_to(NULL, NULL);
    gst_video_frame_unmap(&video);
    return done;
}

static GstFlowReturn transform_ip(GstBaseTransform *base, GstBuffer *buffer)
{
    g_autoptr(GError) error = NULL;
    GstClockTime began = gst_util_get_timestamp();

    if (!analyse(FAB_ANALYSER(base), buffer, &error)) {
        fab_element_post_error(base, error);
        return GST_FLOW_ERROR;
    }
    note_time(FAB_ANALYSER(base), gst_util_get_timestamp() - began);
    return GST_FLOW_OK;
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *in, GstCaps *out)
{
    GstVideoInfo *info = &private_of(base)->info;
    const GstStructure *format = gst_caps_get_structure(in, 0);
    g_autoptr(GError) error = NULL;
    int width = 0;
    int height = 0;

    gst_structure_get(format, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
    if (!fab_image_check_size(width, height, &error)) {
        fab_element_post_error(base, error);
        return FALSE;
    }
    return gst_video_info_from_caps(info, in);
}

void fab_query_refuse_crop_meta(GstQuery *allocation)
{
    guint index = 0;

    while (gst_query_find_allocation_meta(allocation, GST_VIDEO_CROP_META_API_TYPE, &index))
        gst_query_remove_nth_allocation_meta(allocation, index);
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
    gboolean answered = GST_BASE_TRANSFORM_CLASS(fab_analyser_parent_class)
                            ->propose_allocation(base, decided, query);

    fab_query_refuse_crop_meta(query);
    return answered;
}

static gboolean answer_query(GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
    if (!GST_BASE_TRANSFORM_CLASS(fab_analyser_parent_class)->query(base, direction, query))
        return FALSE;
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
        gboolean live = FALSE;
        GstClockTime least = 0;
        GstClockTime most = 0;

        GST_OBJECT_LOCK(base);
        GstClockTime own = private_of(base)->latency;
        GST_OBJECT_UNLOCK(base);
        gst_query_parse_latency(query, &live, &least, &most);
        gst_query_set_latency(query, live, least + own,
                              GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
    }
    return TRUE;
}

static void forget_past(FabAnalyser *self)
{
    const FabAnalyserClass *klass = FAB_ANALYSER_GET_CLASS(self);

    private_of(self)->gaps = (FabGapFinder){0};
    g_atomic_int_set(&private_of(self)->untold, TRUE); /* a flush may have lost the event */
    if (klass->reset)
        klass->reset(self);
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
        forget_past(FAB_ANALYSER(base));
    else if (GST_EVENT_TYPE(event) == GST_EVENT_GAP)
        fab_gap_finder_hear(&private_of(base)->gaps, event);
    return GST_BASE_TRANSFORM_CLASS(fab_analyser_parent_class)->sink_event(base, event);
}

static gboolean start(GstBaseTransform *base)
{
    FabAnalyserPrivate *priv = private_of(base);

    priv->frames = 0;
    g_atomic_int_set(&priv->untold, TRUE);
    priv->usual_time = 0;
    GST_OBJECT_LOCK(base);
    priv->latency = 0;
    GST_OBJECT_UNLOCK(base);
    return TRUE;
}

static gboolean stop(GstBaseTransform *base)
{
    forget_past(FAB_ANALYSER(base));
    return TRUE;
}

void fab_element_class_add_video_pads(gpointer klass)
{
    static GstStaticPadTemplate pads[] = {
        GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
                                GST_STATIC_CAPS(GST_VIDEO_CAPS_MAKE(FAB_FORMATS))),
        GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS,
                                GST_STATIC_CAPS(GST_VIDEO_CAPS_MAKE(FAB_FORMATS))),
    };

    for (guint i = 0; i < G_N_ELEMENTS(pads); i++)
        gst_element_class_add_static_pad_template(klass, &pads[i]);
}

static void fab_analyser_class_init(FabAnalyserClass *klass)
{
    GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(klass);

    G_OBJECT_CLASS(klass)->notify = note_change;
    fab_element_class_add_video_pads(klass);
    /* In place but not passthrough: the buffer is made writable for meta, and its pixels stay
     * shared, since they are only ever mapped for reading. */
    transform->transform_ip = transform_ip;
    transform->set_caps = set_caps;
    transform->propose_allocation = propose_allocation;
    transform->query = answer_query;
    transform->sink_event = sink_event;
    transform->start = start;
    transform->stop = stop;
}

static void fab_analyser_init(FabAnalyser *self)
{
}
