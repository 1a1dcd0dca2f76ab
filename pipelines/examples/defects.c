/* Prints the defects in a stream, read from each buffer's meta.
 *
 *   cc defects.c -o defects $(pkg-config --cflags --libs fabricinspect-meta gstreamer-app-1.0)
 *   ./defects 'fabrictestsrc num-buffers=100'
 */
#include <fabricinspect/elements/meta/meta.h>
#include <gst/app/gstappsink.h>

static GstFlowReturn print_defects(GstAppSink *sink, gpointer unused)
{
    g_autoptr(GstSample) sample = gst_app_sink_pull_sample(sink);
    const FabMeta *meta = fab_buffer_get_meta(gst_sample_get_buffer(sample));

    if (!meta || meta->findings->verdict != FAB_VERDICT_INSPECTED) {
        g_print("a frame was not inspected\n");
        return GST_FLOW_OK;
    }
    for (int i = 0; i < meta->findings->defect_count; i++) {
        const FabDefect *defect = &meta->findings->defects[i];
        g_print("frame %" G_GUINT64_FORMAT ": %dx%d at %d,%d scores %.1f\n", meta->frame,
                defect->box.width, defect->box.height, defect->box.x, defect->box.y, defect->score);
    }
    return GST_FLOW_OK;
}

static void run(GstElement *pipeline, GError **error)
{
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "results");
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);

    gst_app_sink_set_callbacks(GST_APP_SINK(sink),
                               &(GstAppSinkCallbacks){.new_sample = print_defects}, NULL, NULL);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end =
        gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR)
        gst_message_parse_error(end, error, NULL);
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc != 2) {
        g_printerr("usage: %s SOURCE\n", argv[0]);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *line = g_strconcat(
        argv[1], " ! fabricinspect overlay=false ! appsink name=results sync=false", NULL);
    g_autoptr(GstElement) pipeline = gst_parse_launch(line, &error);

    if (!error)
        run(pipeline, &error);
    if (error)
        g_printerr("%s\n", error->message);
    return error != NULL;
}
