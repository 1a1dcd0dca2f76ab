/* defectlog: appends each frame's findings, and the records that defecttracker sends, to a log.
 *
 *   gst-launch-1.0 fabrictestsrc num-buffers=100 ! mcnnfeatures ! lrdsaliency ! optthreshold \
 *       ! defectlog location=frames.jsonl ! fakesink
 */
#include "elements/common/fields.h"
#include "elements/elements.h"
#include "engine/log/roll-log.h"

#define DEFAULT_LOCATION "frames.jsonl"

struct _GstDefectLog {
    FabAnalyser parent;
    char *location;
    char *current_location;

    FabRollLog *log;
    json_t *settings;      /* of the elements upstream */
    gboolean settings_due; /* in this file */
};

G_DEFINE_TYPE(GstDefectLog, fab_defect_log, FAB_TYPE_ANALYSER)

#define FIELD(member) FAB_FIELD(GstDefectLog, member)
#define PARENT GST_BASE_TRANSFORM_CLASS(fab_defect_log_parent_class)

static void show_location(GstDefectLog *self)
{
    GST_OBJECT_LOCK(self);
    g_free(self->current_location);
    self->current_location = self->log ? g_strdup(fab_roll_log_path(self->log)) : NULL;
    GST_OBJECT_UNLOCK(self);
    g_object_notify(G_OBJECT(self), "current-location");
}

static gboolean log_settings(GstDefectLog *self, FabFrameLog *file, GError **error)
{
    if (!self->settings_due)
        return TRUE;
    self->settings_due = FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    fab_json_append(text, self->settings, JSON_SORT_KEYS);
    return fab_frame_log_write_settings(file, text->str, error);
}

static gboolean process(FabAnalyser *base, const FabFrame *frame, GError **error)
{
    GstDefectLog *self = FAB_DEFECT_LOG(base);
    const FabFindings *findings = fab_frame_require_findings(frame, error);

    if (!findings || !self->log)
        return findings != NULL;

    FabFrameLine line = {
        .frame = fab_buffer_get_meta(frame->buffer)->frame,
        .stream_time = (gint64)frame->stream_time,
        .findings = findings,
    };
    FabFrameLog *file = fab_roll_log_use(self->log, error);
    return file && log_settings(self, file, error) && fab_frame_log_write_frame(file, &line, error);
}

static gboolean log_gap(FabAnalyser *base, const FabGap *gap, GError **error)
{
    GstDefectLog *self = FAB_DEFECT_LOG(base);

    if (!self->log)
        return TRUE;
    FabFrameLog *file = fab_roll_log_use(self->log, error);
    if (file && gap->frames == FAB_FRAMES_SUSPECTED)
        return fab_frame_log_write_suspicion(file, (gint64)gap->stream_time, error);
    return file &&
           fab_frame_log_write_gap(file, gap->frames, gap->reason, (gint64)gap->stream_time, error);
}

static void log_event(GstDefectLog *self, GstEvent *event, GError **error)
{
    const GstStructure *fields = gst_event_get_structure(event);

    self->settings_due |= fab_event_update_settings(event, self->settings);
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
        fab_roll_log_end(self->log, error);
    } else if (gst_event_has_name(event, "fabricinspect-roll")) {
        self->settings_due = json_object_size(self->settings) > 0;
        if (fab_roll_log_next(self->log, gst_structure_get_string(fields, "name"), error))
            show_location(self);
    } else if (gst_event_has_name(event, "fabricinspect-record")) {
        const char *json = gst_structure_get_string(fields, "json");
        FabFrameLog *file = json ? fab_roll_log_use(self->log, error) : NULL;
        if (file)
            fab_frame_log_write_record(file, json, error);
    }
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstDefectLog *self = FAB_DEFECT_LOG(base);
    g_autoptr(GError) error = NULL;

    if (GST_EVENT_IS_SERIALIZED(event) && self->log)
        log_event(self, event, &error);
    if (error)
        fab_element_post_error(self, error);
    return PARENT->sink_event(base, event);
}

static gboolean start(GstBaseTransform *base)
{
    GstDefectLog *self = FAB_DEFECT_LOG(base);
    g_autofree char *location = fab_dup_field(self, &self->location);
    g_autoptr(GError) error = NULL;

    self->log = location ? fab_roll_log_open(location, &error) : NULL;
    if (error) {
        fab_element_post_error(self, error);
        return FALSE;
    }
    json_object_clear(self->settings);
    self->settings_due = FALSE;
    show_location(self);
    return PARENT->start(base);
}

static gboolean stop(GstBaseTransform *base)
{
    GstDefectLog *self = FAB_DEFECT_LOG(base);
    g_autoptr(GError) error = NULL;

    if (self->log && !fab_roll_log_end(self->log, &error))
        fab_element_post_error(self, error);
    g_clear_pointer(&self->log, fab_roll_log_free);
    return PARENT->stop(base);
}

static void finalize(GObject *object)
{
    g_free(FAB_DEFECT_LOG(object)->location);
    g_free(FAB_DEFECT_LOG(object)->current_location);
    json_decref(FAB_DEFECT_LOG(object)->settings);
    G_OBJECT_CLASS(fab_defect_log_parent_class)->finalize(object);
}

static void fab_defect_log_class_init(GstDefectLogClass *klass)
{
    GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(klass);

    G_OBJECT_CLASS(klass)->finalize = finalize;
    transform->start = start;
    transform->stop = stop;
    transform->sink_event = sink_event;
    FAB_ANALYSER_CLASS(klass)->process = process;
    FAB_ANALYSER_CLASS(klass)->gap = log_gap;
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Defect log", "Filter/Analyzer/Video",
        "Appends each frame's findings to a file, one JSON object a line", FAB_AUTHOR);

    FAB_PROPERTY(location, string, "location",
                 "File to append to; each later roll gets a new file beside it (empty = no log)",
                 DEFAULT_LOCATION, FAB_PARAM_READY);
    FAB_PROPERTY(current_location, string, "current-location", "The file of the latest roll", NULL,
                 FAB_PARAM_READ);
}

static void fab_defect_log_init(GstDefectLog *self)
{
    self->location = g_strdup(DEFAULT_LOCATION);
    self->settings = json_object();
}
