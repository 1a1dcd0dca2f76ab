#include "recorder.h"

#include <glib/gstdio.h>

#include "elements/meta/meta.h"

#define PIECES 10 /* a capped recording is cut into this many files */

typedef struct {
    char *folder;
    guint64 cap;
    GstElement *splitter;
    GstClockTime next_time; /* the encoder's thread alone uses this */
    gint rolls;             /* atomic: how many have ended */
    GQueue files;           /* oldest first; the splitter's thread alone uses these */
    int file_roll, piece;
} Recorder;

static void free_recorder(gpointer data)
{
    Recorder *recorder = data;

    g_queue_clear_full(&recorder->files, g_free);
    g_free(recorder->folder);
    g_free(recorder);
}

static void make_room(Recorder *recorder)
{
    guint64 total = recorder->cap / PIECES;
    guint fitting = 0;

    for (GList *file = recorder->files.tail; file; file = file->prev) {
        GStatBuf status;
        total += g_stat(file->data, &status) == 0 ? (guint64)status.st_size : 0;
        fitting += total <= recorder->cap;
    }
    while (recorder->files.length > fitting) {
        g_autofree char *oldest = g_queue_pop_head(&recorder->files);
        g_unlink(oldest);
    }
}

/* annotated.mkv, annotated.2.mkv and so on; then annotated-roll2.mkv, annotated-roll2.2.mkv. */
static char *name_next_file(GstElement *splitter, guint fragment, gpointer data)
{
    Recorder *recorder = data;
    int roll = g_atomic_int_get(&recorder->rolls);
    g_autoptr(GString) path = g_string_new(NULL);

    if (roll != recorder->file_roll)
        recorder->piece = 0;
    recorder->file_roll = roll;
    do {
        g_string_printf(path, "%s/" FAB_RECORDING_STEM, recorder->folder);
        if (roll > 0)
            g_string_append_printf(path, "-roll%d", roll + 1);
        if (++recorder->piece > 1)
            g_string_append_printf(path, ".%d", recorder->piece);
        g_string_append(path, FAB_RECORDING_EXTENSION);
    } while (g_file_test(path->str, G_FILE_TEST_EXISTS));

    if (recorder->cap > 0) {
        make_room(recorder);
        g_queue_push_tail(&recorder->files, g_strdup(path->str));
    }
    return g_strdup(path->str);
}

static GstPadProbeReturn skip_unread_frames(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    return fab_buffer_get_findings(GST_PAD_PROBE_INFO_BUFFER(info)) ? GST_PAD_PROBE_OK
                                                                    : GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn split_at_roll(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    Recorder *recorder = data;

    if (gst_event_has_name(GST_PAD_PROBE_INFO_EVENT(info), "fabricinspect-roll") &&
        recorder->next_time > 0) {
        g_atomic_int_inc(&recorder->rolls);
        g_signal_emit_by_name(recorder->splitter, "split-after");
    }
    return GST_PAD_PROBE_OK;
}

/* The muxer refuses timestamps that are missing or run backward. */
static GstPadProbeReturn keep_time_rising(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    Recorder *recorder = data;
    GstBuffer *buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));

    if (!GST_BUFFER_PTS_IS_VALID(buffer) || GST_BUFFER_PTS(buffer) < recorder->next_time)
        GST_BUFFER_PTS(buffer) = recorder->next_time + GST_SECOND / 30;
    recorder->next_time = GST_BUFFER_PTS(buffer) + 1;
    GST_PAD_PROBE_INFO_DATA(info) = buffer;
    return GST_PAD_PROBE_OK;
}

static void probe_input(GstElement *bin, const char *element, GstPadProbeType type,
                        GstPadProbeCallback callback, Recorder *recorder)
{
    g_autoptr(GstElement) child = gst_bin_get_by_name(GST_BIN(bin), element);

    gst_pad_add_probe(child->sinkpads->data, type, callback, recorder, NULL);
}

GstElement *fab_recorder_new(const char *folder, guint64 cap, gboolean live, GError **error)
{
    /* A queue that leaks downstream would lose the event that ends a roll. */
    g_autofree char *description = g_strdup_printf(
        "queue name=queue max-size-buffers=2 max-size-bytes=0 max-size-time=0 leaky=%s"
        " ! defectoverlay ! videoconvert ! video/x-raw,format=I420"
        " ! jpegenc name=encoder quality=80"
        " ! splitmuxsink name=splitter muxer=matroskamux max-size-bytes=%" G_GUINT64_FORMAT
        " sink=\"filesink buffer-mode=unbuffered async=false\"",
        live ? "upstream" : "no", cap / PIECES);
    GstElement *bin = gst_parse_bin_from_description_full(description, FALSE, NULL,
                                                          GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!bin)
        return NULL;

    /* Left to ghost the free pads itself, the parser would take the muxer's too. */
    g_autoptr(GstElement) queue = gst_bin_get_by_name(GST_BIN(bin), "queue");
    gst_element_add_pad(bin, gst_ghost_pad_new("sink", queue->sinkpads->data));

    g_autoptr(GstElement) splitter = gst_bin_get_by_name(GST_BIN(bin), "splitter");
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){g_strdup(folder), cap, splitter};
    g_object_set_data_full(G_OBJECT(bin), "recorder", recorder, free_recorder);
    g_signal_connect(splitter, "format-location", G_CALLBACK(name_next_file), recorder);
    probe_input(bin, "queue", GST_PAD_PROBE_TYPE_BUFFER, skip_unread_frames, NULL);
    probe_input(bin, "encoder", GST_PAD_PROBE_TYPE_BUFFER, keep_time_rising, recorder);
    probe_input(bin, "splitter", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, split_at_roll, recorder);
    return bin;
}
