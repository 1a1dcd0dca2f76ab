#include "rig.h"

GstBus *rig_bus;

GstHarness *rig_new(const char *launch)
{
    gst_init(NULL, NULL);
    GstHarness *harness = gst_harness_new_parse(launch);
    if (rig_bus) /* its messages hold their elements, which hold it */
        gst_bus_set_flushing(rig_bus, TRUE);
    gst_clear_object(&rig_bus);
    rig_bus = gst_bus_new();
    gst_element_set_bus(harness->element, rig_bus);
    return harness;
}

static GstVideoInfo info_for(const char *format, int width, int height)
{
    GstVideoInfo info;
    g_assert_true(
        gst_video_info_set_format(&info, gst_video_format_from_string(format), width, height));
    return info;
}

void rig_set_format(GstHarness *harness, const char *format, int width, int height)
{
    GstVideoInfo info = info_for(format, width, height);
    gst_harness_set_src_caps(harness, gst_video_info_to_caps(&info));
}

GstBuffer *rig_frame(const Print *print, int top, const char *format, int number)
{
    GstVideoInfo rgb = info_for("RGB", print->width, print->height);
    GstVideoInfo info = info_for(format, print->width, print->height);
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, info.size, NULL);
    g_autofree guint8 *pixels = print_render(print, top);
    GstVideoFrame from = {rgb, .data = {pixels}}, to;

    from.info.stride[0] = 3 * print->width;
    g_assert_true(gst_video_frame_map(&to, &info, buffer, GST_MAP_WRITE));
    GstVideoConverter *converter = gst_video_converter_new(&from.info, &info, NULL);
    gst_video_converter_frame(converter, &from, &to);
    gst_video_converter_free(converter);
    gst_video_frame_unmap(&to);
    GST_BUFFER_PTS(buffer) = number * PERIOD;
    GST_BUFFER_DURATION(buffer) = PERIOD;
    return buffer;
}

guint8 *rig_pass(GstHarness *harness, GstBuffer *frame)
{
    GstVideoInfo info;
    GstVideoFrame out;

    g_assert_true(gst_harness_push(harness, frame) == GST_FLOW_OK);
    g_autoptr(GstBuffer) buffer = gst_harness_try_pull(harness);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    g_assert_true(buffer && gst_video_info_from_caps(&info, caps));
    g_assert_true(gst_video_frame_map(&out, &info, buffer, GST_MAP_READ));

    guint8 *pixels = g_malloc_n(info.width, info.height);
    int bytes = GST_VIDEO_FRAME_COMP_PSTRIDE(&out, 0);
    for (int y = 0; y < info.height; y++)
        for (int x = 0; x < info.width; x++)
            pixels[y * info.width + x] =
                GST_VIDEO_FRAME_COMP_DATA(&out, 0)[y * info.stride[0] + (x + 1) * bytes - 1];
    gst_video_frame_unmap(&out);
    return pixels;
}

gboolean rig_was_told(GstBus *bus, GstMessageType types, const char *text)
{
    for (;;) {
        g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, types);
        if (!message)
            return FALSE;
        g_autoptr(GError) error = NULL;
        gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, NULL);
        if (strstr(error->message, text))
            return TRUE;
    }
}
