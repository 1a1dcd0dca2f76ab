/* defecttracker: follows the cloth, and joins each defect's sightings into one record.
 *
 *   gst-launch-1.0 fabrictestsrc num-buffers=100 ! mcnnfeatures ! lrdsaliency ! optthreshold \
 *       ! defecttracker mm-per-pixel=0.2 roll=A17 ! defectlog location=roll.jsonl ! fakesink
 */
#include "elements/elements.h"
#include "engine/base/json.h"
#include "properties.h"

#define MICROMETRES_PER_MM 1000.0

struct _GstDefectTracker {
    FabAnalyser parent;
    FabTrackerProperties properties;
    gboolean next_roll; /* under the object's lock, as the properties are */

    /* The streaming thread's. */
    FabTracker *tracker;
    char *roll;
    gboolean live;
    gboolean flushed;
    gint64 missed;    /* since the last frame */
    GstBuffer *stamp; /* has that frame's times, and no memory */
    GstCaps *encoder_caps, *unix_caps;
};

G_DEFINE_FINAL_TYPE(GstDefectTracker, fab_defect_tracker, FAB_TYPE_ANALYSER)

static void send_event(GstDefectTracker *self, const char *name, const char *field,
                       const char *text)
{
    GstStructure *fields = gst_structure_new(name, field, G_TYPE_STRING, text, NULL);
    gst_pad_push_event(GST_BASE_TRANSFORM_SRC_PAD(self),
                       gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, fields));
}

/* A message has the record's fields, named as GStreamer names them. */
static void post_record(GstDefectTracker *self, const char *name, const char *json)
{
    GstStructure *fields =
        gst_structure_new(name, "roll", G_TYPE_STRING, self->roll ? self->roll : "", "json",
                          G_TYPE_STRING, json, NULL);
    g_autoptr(json_t) record = json_loads(json, 0, NULL);
    json_object_del(record, "record");
    json_object_del(record, "n");
    for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at)) {
        g_autofree char *field = g_strdelimit(g_strdup(json_object_iter_key(at)), "_", '-');
        const json_t *value = json_object_iter_value(at);
        if (json_is_string(value))
            gst_structure_set(fields, field, G_TYPE_STRING, json_string_value(value), NULL);
        else if (json_is_real(value))
            gst_structure_set(fields, field, G_TYPE_DOUBLE, json_real_value(value), NULL);
        else if (json_is_integer(value))
            gst_structure_set(fields, field, G_TYPE_INT64, (gint64)json_integer_value(value), NULL);
    }
    fab_analyser_post(FAB_ANALYSER(self), self->stamp, fields);
}

/* The bus comes first: an alarm must not wait for a full queue. */
static void take_record(FabRecordKind kind, const char *json, gpointer self)
{
    FAB_DEBUG(self, "%.300s", json);
    if (kind != FAB_RECORD_PLAIN)
        post_record(self, kind == FAB_RECORD_ALARM ? "fabricinspect-alarm" : "fabricinspect-defect",
                    json);
    send_event(self, "fabricinspect-record", "json", json);
}

static void end_part(GstDefectTracker *self)
{
    if (self->tracker)
        fab_tracker_end(self->tracker, self->missed);
    self->missed = 0;
    self->flushed = FALSE;
}

static void forget_roll(GstDefectTracker *self)
{
    g_clear_pointer(&self->tracker, fab_tracker_free);
    g_clear_pointer(&self->roll, g_free);
}

/* Takes `name`. */
static void begin_roll(GstDefectTracker *self, char *name)
{
    gboolean first = !self->tracker;
    if (!first)
        end_part(self);
    forget_roll(self);
    self->roll = name;
    self->tracker = fab_tracker_new(name, take_record, self);
    if (name || !first)
        send_event(self, "fabricinspect-roll", "name", name ? name : "");

    g_autoptr(GstQuery) latency = gst_query_new_latency();
    self->live = FALSE;
    if (gst_pad_peer_query(GST_BASE_TRANSFORM_SINK_PAD(self), latency))
        gst_query_parse_latency(latency, &self->live, NULL, NULL);
}

/* The time of day at which a live camera took the frame. It aligns cameras on several machines. */
static double capture_time(GstDefectTracker *self, GstBuffer *buffer)
{
    const GstSegment *segment = &GST_BASE_TRANSFORM(self)->segment;
    const GstReferenceTimestampMeta *stamp =
        gst_buffer_get_reference_timestamp_meta(buffer, self->unix_caps);
    if (stamp)
        return (double)stamp->timestamp / GST_SECOND;
    if (!self->live || segment->format != GST_FORMAT_TIME)
        return NAN;
    GstClockTime then =
        gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    GstClockTime now = gst_element_get_current_running_time(GST_ELEMENT(self));
    if (!GST_CLOCK_TIME_IS_VALID(then) || !GST_CLOCK_TIME_IS_VALID(now))
        return NAN;
    return (double)g_get_real_time() / G_USEC_PER_SEC -
           (double)GST_CLOCK_DIFF(then, now) / GST_SECOND;
}

static double encoder_position(GstDefectTracker *self, GstBuffer *buffer, double property)
{
    const GstReferenceTimestampMeta *meta =
        gst_buffer_get_reference_timestamp_meta(buffer, self->encoder_caps);
    if (meta)
        return (double)(gint64)meta->timestamp / MICROMETRES_PER_MM;
    return property >= 0 ? property : NAN;
}

static gboolean process(FabAnalyser *analyser, const FabFrame *frame, GError **error)
{
    GstDefectTracker *self = FAB_DEFECT_TRACKER(analyser);
    const FabFindings *findings = fab_frame_require_findings(frame, error);
    if (!findings)
        return FALSE;
    if (!fab_frame_is_unmoved(frame)) {
        g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                    "the frame was scaled, cropped or flipped after it was analysed: put "
                    "defecttracker straight after optthreshold");
        return FALSE;
    }

    GST_OBJECT_LOCK(self);
    FabTrackerProperties now = self->properties;
    const char *wanted = now.roll && *now.roll ? now.roll : NULL;
    gboolean new_roll = !self->tracker || self->next_roll || g_strcmp0(wanted, self->roll) != 0;
    char *name = new_roll ? g_strdup(wanted) : NULL;
    self->next_roll = FALSE;
    GST_OBJECT_UNLOCK(self);

    GST_BUFFER_PTS(self->stamp) = GST_BUFFER_PTS(frame->buffer);
    GST_BUFFER_DURATION(self->stamp) = GST_BUFFER_DURATION(frame->buffer);
    if (new_roll)
        begin_roll(self, name);
    else if (self->flushed)
        end_part(self);

    FabTrackerFrame sight = {&frame->image,
                             findings,
                             self->missed,
                             encoder_position(self, frame->buffer, now.encoder),
                             capture_time(self, frame->buffer),
                             frame->late};
    self->missed = 0;
    self->flushed = FALSE;
    fab_tracker_add(self->tracker, &sight, &now.settings);
    return TRUE;
}

/* Frames lost just before a roll ends belong to that roll, so the count is kept here. */
static gboolean note_gap(FabAnalyser *analyser, const FabGap *gap, GError **error)
{
    gint64 *missed = &FAB_DEFECT_TRACKER(analyser)->missed;
    if (*missed == 0 || *missed == FAB_FRAMES_SUSPECTED)
        *missed = gap->frames;
    else if (gap->frames != FAB_FRAMES_SUSPECTED)
        *missed = *missed < 0 || gap->frames < 0 ? FAB_FRAMES_UNKNOWN : *missed + gap->frames;
    return TRUE;
}

/* No event can be sent during a flush, so the next frame ends the part. */
static void reset(FabAnalyser *analyser)
{
    FAB_DEFECT_TRACKER(analyser)->flushed = TRUE;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
        if (fab_analyser_is_behind(FAB_ANALYSER(base)))
            note_gap(FAB_ANALYSER(base), &(FabGap){FAB_FRAMES_SUSPECTED}, NULL);
        end_part(FAB_DEFECT_TRACKER(base));
    }
    return GST_BASE_TRANSFORM_CLASS(fab_defect_tracker_parent_class)->sink_event(base, event);
}

static gboolean stop(GstBaseTransform *base)
{
    forget_roll(FAB_DEFECT_TRACKER(base));
    FAB_DEFECT_TRACKER(base)->missed = 0;
    return GST_BASE_TRANSFORM_CLASS(fab_defect_tracker_parent_class)->stop(base);
}

static void next_roll(GstDefectTracker *self, const char *name)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    char *copy = name && *name ? g_strdup(name) : g_date_time_format(now, "%Y%m%d-%H%M%S");
    GST_OBJECT_LOCK(self);
    g_free(self->properties.roll);
    self->properties.roll = copy;
    self->next_roll = TRUE;
    GST_OBJECT_UNLOCK(self);
    g_object_notify(G_OBJECT(self), "roll");
}

static void finalize(GObject *object)
{
    GstDefectTracker *self = FAB_DEFECT_TRACKER(object);
    forget_roll(self);
    g_free(self->properties.roll);
    gst_buffer_unref(self->stamp);
    gst_caps_unref(self->encoder_caps);
    gst_caps_unref(self->unix_caps);
    G_OBJECT_CLASS(fab_defect_tracker_parent_class)->finalize(object);
}

static void fab_defect_tracker_class_init(GstDefectTrackerClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
    GST_BASE_TRANSFORM_CLASS(klass)->sink_event = sink_event;
    GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;
    FAB_ANALYSER_CLASS(klass)->process = process;
    FAB_ANALYSER_CLASS(klass)->gap = note_gap;
    FAB_ANALYSER_CLASS(klass)->reset = reset;
    fab_tracker_properties_install(klass, G_STRUCT_OFFSET(GstDefectTracker, properties));

    /* next-roll(name): the next frame is the first of a new roll. No name gives it the time. */
    g_signal_new_class_handler("next-roll", G_TYPE_FROM_CLASS(klass),
                               G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK(next_roll), NULL,
                               NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Defect tracker", "Filter/Analyzer/Video",
        "Follows the cloth, joins each defect's sightings into one, and raises alarms", FAB_AUTHOR);
}

static void fab_defect_tracker_init(GstDefectTracker *self)
{
    self->properties = (FabTrackerProperties){FAB_TRACKER_DEFAULTS, FAB_NO_ENCODER};
    self->stamp = gst_buffer_new();
    self->unix_caps = gst_caps_new_empty_simple("timestamp/x-unix");
    self->encoder_caps = gst_caps_new_empty_simple("position/x-encoder");
}
