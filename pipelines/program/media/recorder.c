/* splitmuxsink would do most of this, but it holds a frame back, and on GStreamer 1.22 it posts an
 * error when the frame size changes. */
#include "recorder.h"

#include <glib/gstdio.h>
#include <gst/base/gstbasesink.h>

#include "elements/meta/meta.h"
#include "harness.h"

#define PIECES 10 /* a capped recording is cut into this many files */

G_DECLARE_FINAL_TYPE(FabRecorder, fab_recorder, FAB, RECORDER, GstBaseSink)

struct _FabRecorder {
    GstBaseSink parent;
    char *stem;
    guint64 cap;

    int roll, piece; /* the first roll is 0, and its first piece 1 */
    GstClockTime next_time;
    GQueue paths; /* that the cap covers, oldest first */

    FabHarness *file; /* NULL between files */
    char *file_path;
    GstCaps *file_caps;
    guint64 file_bytes;
};

G_DEFINE_TYPE(FabRecorder, fab_recorder, GST_TYPE_BASE_SINK)

static void make_room(FabRecorder *self)
{
    guint64 total = self->cap / PIECES;
    guint fitting = 0;

    for (GList *path = self->paths.tail; path; path = path->prev) {
        GStatBuf status;
        total += g_stat(path->data, &status) == 0 ? (guint64)status.st_size : 0;
        fitting += total <= self->cap;
    }
    while (self->paths.length > fitting) {
        g_autofree char *oldest = g_queue_pop_head(&self->paths);
        g_unlink(oldest);
    }
}

/* annotated.mkv, annotated.2.mkv and so on; then annotated-roll2.mkv, annotated-roll2.2.mkv. */
static char *next_path(FabRecorder *self)
{
    GString *path = g_string_new(NULL);

    do {
        g_string_printf(path, "%s", self->stem);
        if (self->roll > 0)
            g_string_append_printf(path, "-roll%d", self->roll + 1);
        if (++self->piece > 1)
            g_string_append_printf(path, ".%d", self->piece);
        g_string_append(path, FAB_RECORDING_EXTENSION);
    } while (g_file_test(path->str, G_FILE_TEST_EXISTS));
    return g_string_free(path, FALSE);
}

static gboolean open_file(FabRecorder *self, GstCaps *caps, GError **error)
{
    g_free(self->file_path);
    self->file_path = next_path(self);
    GstElement *pipeline = gst_parse_launch_full(
        "matroskamux name=muxer ! filesink name=file buffer-mode=unbuffered async=false", NULL,
        GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline)
        return FALSE;

    if (self->cap > 0) {
        make_room(self);
        g_queue_push_tail(&self->paths, g_strdup(self->file_path));
    }
    g_autoptr(GstElement) muxer = gst_bin_get_by_name(GST_BIN(pipeline), "muxer");
    gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "file::location", self->file_path, NULL);
    gst_caps_replace(&self->file_caps, caps);
    self->file_bytes = 0;
    self->file = fab_harness_open(pipeline, muxer, NULL, NULL, error);
    return self->file != NULL;
}

static gboolean close_file(FabRecorder *self, GError **error)
{
    g_autoptr(FabHarness) file = g_steal_pointer(&self->file);

    return !file || fab_harness_finish(file, error);
}

static gboolean write_frame(FabRecorder *self, GstBuffer *frame, GError **error)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(GST_BASE_SINK_PAD(self));
    gsize size = gst_buffer_get_size(frame);
    gboolean full = self->cap > 0 && self->file_bytes + size > self->cap / PIECES;

    if (self->file && (full || !gst_caps_is_equal(caps, self->file_caps)) &&
        !close_file(self, error))
        return FALSE;
    if (!self->file && !open_file(self, caps, error))
        return FALSE;

    /* The muxer refuses timestamps that are missing or run backward. */
    g_autoptr(GstBuffer) stamped = gst_buffer_copy(frame);
    if (!GST_BUFFER_PTS_IS_VALID(frame) || GST_BUFFER_PTS(frame) < self->next_time)
        GST_BUFFER_PTS(stamped) = self->next_time + GST_SECOND / 30;
    GST_BUFFER_DTS(stamped) = GST_CLOCK_TIME_NONE;
    self->next_time = GST_BUFFER_PTS(stamped) + 1;
    self->file_bytes += size;
    return fab_harness_push(self->file, caps, stamped, error);
}

static void post_error(GstBaseSink *base, GError *error)
{
    g_prefix_error(&error, "cannot record to %s: ", FAB_RECORDER(base)->file_path);
    gst_element_post_message(GST_ELEMENT(base),
                             gst_message_new_error(GST_OBJECT(base), error, NULL));
}

static GstFlowReturn render(GstBaseSink *base, GstBuffer *frame)
{
    g_autoptr(GError) error = NULL;

    if (write_frame(FAB_RECORDER(base), frame, &error))
        return GST_FLOW_OK;
    post_error(base, error);
    return GST_FLOW_ERROR;
}

static gboolean handle_event(GstBaseSink *base, GstEvent *event)
{
    FabRecorder *self = FAB_RECORDER(base);
    g_autoptr(GError) error = NULL;
    /* A first roll that has a name is announced too. */
    gboolean next_roll = gst_event_has_name(event, "fabricinspect-roll") && self->next_time > 0;

    if ((next_roll || GST_EVENT_TYPE(event) == GST_EVENT_EOS) && !close_file(self, &error))
        post_error(base, error);
    if (next_roll) {
        self->roll++;
        self->piece = 0;
    }
    return GST_BASE_SINK_CLASS(fab_recorder_parent_class)->event(base, event);
}

static void finalize(GObject *object)
{
    FabRecorder *self = FAB_RECORDER(object);

    g_clear_pointer(&self->file, fab_harness_free);
    gst_clear_caps(&self->file_caps);
    g_queue_clear_full(&self->paths, g_free);
    g_free(self->file_path);
    g_free(self->stem);
    G_OBJECT_CLASS(fab_recorder_parent_class)->finalize(object);
}

static void fab_recorder_class_init(FabRecorderClass *klass)
{
    static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
                                                               GST_STATIC_CAPS("image/jpeg"));

    G_OBJECT_CLASS(klass)->finalize = finalize;
    GST_BASE_SINK_CLASS(klass)->render = render;
    GST_BASE_SINK_CLASS(klass)->event = handle_event;
    gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &sink);
}

static void fab_recorder_init(FabRecorder *self)
{
    gst_base_sink_set_sync(GST_BASE_SINK(self), FALSE);
    gst_base_sink_set_async_enabled(GST_BASE_SINK(self), FALSE);
    gst_base_sink_set_last_sample_enabled(GST_BASE_SINK(self), FALSE);
}

static GstPadProbeReturn skip_unread_frames(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    return fab_buffer_get_findings(GST_PAD_PROBE_INFO_BUFFER(info)) ? GST_PAD_PROBE_OK
                                                                    : GST_PAD_PROBE_DROP;
}

GstElement *fab_recorder_new(const char *stem, guint64 cap, gboolean live, GError **error)
{
    /* A queue that leaks downstream would lose the event that ends a roll. */
    g_autofree char *description =
        g_strdup_printf("queue max-size-buffers=2 max-size-bytes=0 max-size-time=0 leaky=%s "
                        "! " FAB_ANNOTATE_AS_JPEG,
                        live ? "upstream" : "no");
    GstElement *bin = gst_parse_bin_from_description_full(description, FALSE, NULL,
                                                          GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!bin)
        return NULL;

    FabRecorder *recorder = g_object_new(fab_recorder_get_type(), NULL);
    recorder->stem = g_strdup(stem);
    recorder->cap = cap;
    g_autoptr(GstElement) encoder = gst_bin_get_by_name(GST_BIN(bin), "encoder");
    gst_bin_add(GST_BIN(bin), GST_ELEMENT(recorder));
    gst_element_link(encoder, GST_ELEMENT(recorder));

    g_autoptr(GstPad) input = gst_bin_find_unlinked_pad(GST_BIN(bin), GST_PAD_SINK);
    gst_pad_add_probe(input, GST_PAD_PROBE_TYPE_BUFFER, skip_unread_frames, NULL, NULL);
    gst_element_add_pad(bin, gst_ghost_pad_new("sink", input));
    return bin;
}
