#include "source.h"

#include <gst/video/video.h>

#include "cameras.h"
#include "cli/command.h"
#include "connection.h"
#include "engine/base/error.h"
#include "picture.h"

#define RETRY G_TIME_SPAN_SECOND
#define MOST_DIGITS 10   /* a longer number is a time */
#define SEQUENCE_RATE 10 /* frames a second, at which the recording of a sequence plays */

struct FabSource {
    const FabStreamInput *input;
    const FabSourceOptions *options;
    guint64 frames;
    guint64 skipped;   /* numbers that a sequence lacks */
    gboolean numbered; /* its images mostly count up by one */
    GstCaps *caps;     /* of the last frame */

    FabConnection *connection;
    gboolean live;
    GstClockTime epoch;       /* a camera's first timestamp */
    gint64 lost_at, retry_at; /* on the monotonic clock; 0 while frames come */
};

FabSourceOptions *fab_source_options_new(void)
{
    FabSourceOptions *options = g_new(FabSourceOptions, 1);
    *options = (FabSourceOptions){
        .reconnect = -1,
        .options = {
            {"camera", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->launches,
             "Take frames from these GStreamer elements", "ELEMENTS"},
            {"frames", 'n', 0, G_OPTION_ARG_INT, &options->frames,
             "Stop each video or camera after this many frames", "N"},
            {"reconnect", 0, 0, G_OPTION_ARG_INT, &options->reconnect,
             "Give up on a camera that dropped out after this long (never)", "SECONDS"},
        }};
    return options;
}

void fab_source_options_free(FabSourceOptions *options)
{
    g_strfreev(options->launches);
    g_free(options);
}

GST_PLUGIN_STATIC_DECLARE(fabricinspect);

void fab_start_gstreamer(void)
{
    if (!gst_is_initialized()) {
        gst_init(NULL, NULL);
        GST_PLUGIN_STATIC_REGISTER(fabricinspect);
        /* With no display, autovideosink would get as far as this one, which crashes. */
        g_autoptr(GstElementFactory) sink = gst_element_factory_find("dfbvideosink");
        if (sink)
            gst_plugin_feature_set_rank(GST_PLUGIN_FEATURE(sink), GST_RANK_NONE);
    }
}

/* The last number in a file's name; and in `before`, how long the path is up to there. */
static gint64 number_in(const char *path, size_t *before)
{
    const char *extension = strrchr(path, '.'), *end = extension ? extension : strchr(path, '\0');
    const char *start = end;

    while (start > path && g_ascii_isdigit(start[-1]))
        start--;
    *before = (size_t)(start - path);
    return start < end && end - start < MOST_DIGITS ? g_ascii_strtoll(start, NULL, 10) : -1;
}

/* By how much an image's number is over that of the one before; 0 if they are named otherwise. */
static gint64 step_to(const GPtrArray *sequence, guint index)
{
    const char *path = sequence->pdata[index], *last = sequence->pdata[index - 1];
    size_t stem = 0, last_stem = 0;
    const gint64 number = number_in(path, &stem), last_number = number_in(last, &last_stem);

    return last_number >= 0 && stem == last_stem && strncmp(path, last, stem) == 0
               ? MAX(number - last_number, 0)
               : 0;
}

static gboolean is_numbered(const GPtrArray *sequence)
{
    guint ones = 0;

    for (guint i = 1; i < sequence->len; i++)
        ones += step_to(sequence, i) == 1;
    return 2 * ones >= sequence->len;
}

FabSource *fab_source_new(const FabStreamInput *input, const FabSourceOptions *options)
{
    FabSource *source = g_new(FabSource, 1);

    fab_start_gstreamer();
    fab_camera_prepare(input->launch);
    *source =
        (FabSource){input, options, .numbered = input->sequence && is_numbered(input->sequence)};
    return source;
}

void fab_source_free(FabSource *source)
{
    g_clear_pointer(&source->connection, fab_connection_free);
    gst_clear_caps(&source->caps);
    g_free(source);
}

gboolean fab_source_is_live(const FabSource *source)
{
    return source->live;
}

gboolean fab_source_awaits_trigger(const FabSource *source)
{
    return source->connection && fab_connection_awaits_trigger(source->connection);
}

gint64 fab_sample_missed(GstSample *sample)
{
    gint64 missed = 0;

    if (gst_sample_get_info(sample))
        gst_structure_get_int64(gst_sample_get_info(sample), "missed", &missed);
    return missed;
}

gboolean fab_source_is_whole(FabSource *source)
{
    if (source->input->sequence)
        return source->frames == source->input->sequence->len;
    return source->live || !source->input->uri ||
           (source->connection && fab_connection_is_whole(source->connection));
}

static GstVideoInfo describe_image(GstVideoFormat format, int width, int height)
{
    GstVideoInfo info;

    gst_video_info_set_format(&info, format, width, height);
    info.fps_n = SEQUENCE_RATE;
    info.fps_d = 1;
    return info;
}

static GstBuffer *buffer_from_picture(const FabPicture *picture, GstVideoInfo *info)
{
    const FabImage *image = &picture->image;
    gboolean deep = image->depth != FAB_DEPTH_8, colour = picture->channels == 3;
    *info = describe_image(deep ? (colour ? GST_VIDEO_FORMAT_RGBA64_LE : GST_VIDEO_FORMAT_GRAY16_LE)
                                : (colour ? GST_VIDEO_FORMAT_RGB : GST_VIDEO_FORMAT_GRAY8),
                           image->width, image->height);

    guint8 *pixels = g_malloc0(info->size);
    const FabChannel *from = &image->channels[0];
    for (int y = 0; y < image->height; y++) {
        guint8 *to = pixels + (gsize)y * info->stride[0];
        const guint8 *row = from->data + y * from->row_stride;
        /* GStreamer's 16-bit colour always has a fourth sample. */
        for (int x = 0; deep && colour && x < image->width; x++)
            memcpy(to + 8 * x, row + 6 * x, 6);
        if (!(deep && colour))
            memcpy(to, row, from->row_stride);
    }
    return gst_buffer_new_wrapped(pixels, info->size);
}

static FabSourceStatus next_image(FabSource *source, GstSample **sample, GError **error)
{
    if (source->frames == source->input->sequence->len)
        return FAB_SOURCE_END;

    GstVideoInfo info = describe_image(GST_VIDEO_FORMAT_GRAY8, FAB_MIN_SIDE, FAB_MIN_SIDE);
    g_autoptr(FabPicture) picture =
        fab_picture_load(source->input->sequence->pdata[source->frames], error);
    g_autoptr(GstBuffer) buffer = picture ? buffer_from_picture(picture, &info) : gst_buffer_new();
    if (picture || !source->caps)
        gst_caps_take(&source->caps, gst_video_info_to_caps(&info));

    GST_BUFFER_DURATION(buffer) = GST_SECOND / SEQUENCE_RATE;
    if (source->numbered && source->frames > 0)
        source->skipped += MAX(step_to(source->input->sequence, source->frames), 1) - 1;
    GST_BUFFER_OFFSET(buffer) = source->frames + source->skipped;
    GST_BUFFER_OFFSET_END(buffer) = GST_BUFFER_OFFSET(buffer) + 1;
    GST_BUFFER_PTS(buffer) = GST_BUFFER_OFFSET(buffer) * GST_BUFFER_DURATION(buffer);
    source->frames++;
    *sample = gst_sample_new(buffer, source->caps, NULL, NULL);
    return picture ? FAB_SOURCE_FRAME : FAB_SOURCE_UNREADABLE;
}

static void take_frame(FabSource *source, GstSample *sample)
{
    GstBuffer *buffer = gst_sample_get_buffer(sample);

    gst_caps_replace(&source->caps, gst_sample_get_caps(sample));
    if (source->frames++ == 0) {
        source->live = fab_connection_is_live(source->connection);
        source->epoch = GST_BUFFER_PTS(buffer);
    }
    if (source->live)
        GST_BUFFER_PTS(buffer) -= MIN(source->epoch, GST_BUFFER_PTS(buffer));
    if (source->lost_at) {
        fab_command_warn("%s is back after %.1f s", source->input->name,
                         (double)(g_get_monotonic_time() - source->lost_at) / G_USEC_PER_SEC);
        gst_sample_set_info(sample,
                            gst_structure_new("before", "missed", G_TYPE_INT64, (gint64)-1, NULL));
        source->lost_at = 0;
    }
}

/* Takes `cause`. */
static FabSourceStatus take_failure(FabSource *source, GError *cause, GError **error)
{
    const char *name = source->input->name;
    gint64 now = g_get_monotonic_time();

    g_clear_pointer(&source->connection, fab_connection_free);
    source->retry_at = now + RETRY;
    source->live |= source->options->waits_for_camera && cause->domain != GST_PARSE_ERROR;
    if (!source->live) {
        g_propagate_prefixed_error(error, cause, "cannot read %s: ", name);
        return FAB_SOURCE_FAILED;
    }
    if (source->lost_at == 0) {
        source->lost_at = now;
        g_propagate_prefixed_error(error, cause, "%s dropped out: ", name);
        return FAB_SOURCE_LOST;
    }
    g_error_free(cause);
    return FAB_SOURCE_IDLE;
}

static FabSourceStatus next_decoded(FabSource *source, GstSample **sample, GError **error)
{
    gint64 now = g_get_monotonic_time();
    int patience = source->options->reconnect;

    if (source->lost_at && patience >= 0 &&
        now - source->lost_at >= patience * G_TIME_SPAN_SECOND) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT, "%s did not come back within %d s",
                    source->input->name, patience);
        return FAB_SOURCE_FAILED;
    }
    if (!source->connection && now < source->retry_at) {
        g_usleep(RETRY / 10);
        return FAB_SOURCE_IDLE;
    }

    GError *cause = NULL;
    if (!source->connection)
        source->connection =
            fab_connection_open(source->input, source->options, source->caps, &cause);
    FabSourceStatus status = source->connection
                                 ? fab_connection_next(source->connection, sample, &cause)
                                 : FAB_SOURCE_FAILED;
    if (status == FAB_SOURCE_FRAME)
        take_frame(source, *sample);
    if (status == FAB_SOURCE_END && source->frames == 0)
        cause = g_error_new_literal(FAB_ERROR, FAB_ERROR_INPUT, "it has no frames");
    return cause ? take_failure(source, cause, error) : status;
}

FabSourceStatus fab_source_next(FabSource *source, GstSample **sample, GError **error)
{
    int limit = source->options->frames;

    if (limit > 0 && source->frames >= (guint64)limit)
        return FAB_SOURCE_END;
    if (fab_process_interrupted() &&
        (!source->connection || fab_connection_is_drained(source->connection)))
        return FAB_SOURCE_END;
    return (source->input->sequence ? next_image : next_decoded)(source, sample, error);
}
