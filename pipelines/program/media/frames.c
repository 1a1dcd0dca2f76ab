#include "frames.h"

#include <gst/base/gstbasesink.h>

#include "cli/command.h"
#include "elements/meta/meta.h"
#include "engine/base/error.h"
#include "harness.h"

gboolean fab_sample_read(GstSample *sample, const char *name, FabFrameFunc take, gpointer data,
                         GError **error)
{
    GstVideoInfo info;
    GstVideoFrame frame;

    if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
        !fab_video_frame_map(&frame, &info, gst_sample_get_buffer(sample), GST_MAP_READ)) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_CORRUPT, "a frame is cut short");
        return FALSE;
    }
    const FabImage image = fab_image_from_video_frame(&frame);
    const gboolean taken = take(&image, name, data, error);
    gst_video_frame_unmap(&frame);
    return taken;
}

gboolean fab_read_frames(const FabStreamInput *input, const FabSourceOptions *options,
                         int camera_frames, FabFrameFunc take, gpointer data, GError **error)
{
    g_autoptr(FabSource) source = fab_source_new(input, options);

    for (int frame = 0;
         options->frames > 0 || !fab_source_is_live(source) || frame < camera_frames;) {
        g_autoptr(GstSample) sample = NULL;
        g_autoptr(GError) trouble = NULL;
        const FabSourceStatus status = fab_source_next(source, &sample, &trouble);
        if (status == FAB_SOURCE_END)
            break;
        if (status == FAB_SOURCE_FAILED) {
            g_propagate_error(error, g_steal_pointer(&trouble));
            return FALSE;
        }
        if (trouble)
            fab_command_warn("%s", trouble->message);
        if (status != FAB_SOURCE_FRAME)
            continue;

        g_autofree char *name = g_strdup_printf("frame %d of %s", frame++, input->name);
        if (!fab_sample_read(sample, name, take, data, error)) {
            g_prefix_error(error, "%s: ", name);
            return FALSE;
        }
    }
    return TRUE;
}

GBytes *fab_sample_encode(GstSample *sample, const char *elements, GError **error)
{
    g_autofree char *description = g_strdup_printf(
        "identity name=first ! %s ! fakesink name=last sync=false async=false", elements);
    GstElement *pipeline =
        gst_parse_launch_full(description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
    if (!pipeline)
        return NULL;

    g_autoptr(GstElement) first = gst_bin_get_by_name(GST_BIN(pipeline), "first");
    g_autoptr(GstElement) last = gst_bin_get_by_name(GST_BIN(pipeline), "last");
    g_autoptr(FabHarness) harness = fab_harness_open(pipeline, first, NULL, NULL, error);
    if (!harness || !fab_harness_push(harness, gst_sample_get_caps(sample),
                                      gst_sample_get_buffer(sample), error))
        return NULL;

    g_autoptr(GstSample) encoded = gst_base_sink_get_last_sample(GST_BASE_SINK(last));
    gpointer bytes = NULL;
    gsize size = 0;
    if (!encoded) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_CORRUPT, "the frame cannot be shown");
        return NULL;
    }
    gst_buffer_extract_dup(gst_sample_get_buffer(encoded), 0, G_MAXSIZE, &bytes, &size);
    return g_bytes_new_take(bytes, size);
}
