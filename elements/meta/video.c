#include "meta.h"

FabImage fab_image_from_video_frame(const GstVideoFrame *frame)
{
    const GstVideoFormatInfo *format = frame->info.finfo;
    FabImage image = {GST_VIDEO_FRAME_WIDTH(frame), GST_VIDEO_FRAME_HEIGHT(frame)};

    image.colour = GST_VIDEO_FORMAT_INFO_IS_GRAY(format)  ? FAB_COLOUR_GREY
                   : GST_VIDEO_FORMAT_INFO_IS_RGB(format) ? FAB_COLOUR_RGB
                                                          : FAB_COLOUR_YUV;
    image.depth = format->bits == 8                     ? FAB_DEPTH_8
                  : GST_VIDEO_FORMAT_INFO_IS_LE(format) ? FAB_DEPTH_16_LE
                                                        : FAB_DEPTH_16_BE;
    /* A camera's 10, 12 or 14 bits come as 16-bit grey or RGB, whose caps say nothing of them. */
    if (image.colour == FAB_COLOUR_YUV)
        image.bits = (int)(format->depth[0] + format->shift[0]);
    image.full_range = frame->info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
    image.bt709 = frame->info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT709;
    for (guint c = 0; c < MIN(format->n_components, G_N_ELEMENTS(image.channels)); c++)
        image.channels[c] =
            (FabChannel){GST_VIDEO_FRAME_COMP_DATA(frame, c), GST_VIDEO_FRAME_COMP_STRIDE(frame, c),
                         format->pixel_stride[c], (int)format->w_sub[c], (int)format->h_sub[c]};
    /* GStreamer 1.22 puts V one byte after U in this format, not one sample. */
    if (format->format == GST_VIDEO_FORMAT_P010_10LE && image.channels[1].data)
        image.channels[2].data = image.channels[1].data + 2;
    return image;
}

static gboolean holds_component(const GstVideoFrame *frame, guint c)
{
    const GstMapInfo *map = &frame->map[frame->meta ? GST_VIDEO_FRAME_COMP_PLANE(frame, c) : 0];
    gint64 first_row = GST_VIDEO_FRAME_COMP_DATA(frame, c) - map->data;
    gint64 last_row = first_row + (gint64)GST_VIDEO_FRAME_COMP_STRIDE(frame, c) *
                                      (GST_VIDEO_FRAME_COMP_HEIGHT(frame, c) - 1);
    gint64 row_bytes = (gint64)GST_VIDEO_FRAME_COMP_PSTRIDE(frame, c) *
                           (GST_VIDEO_FRAME_COMP_WIDTH(frame, c) - 1) +
                       (GST_VIDEO_FRAME_COMP_DEPTH(frame, c) + 7) / 8;

    return last_row >= 0 && MAX(first_row, last_row) + row_bytes <= (gint64)map->size;
}

gboolean fab_video_frame_map(GstVideoFrame *frame, const GstVideoInfo *info, GstBuffer *buffer,
                             GstMapFlags flags)
{
    const GstVideoMeta *layout = gst_buffer_get_video_meta(buffer);

    if (layout && (layout->format != GST_VIDEO_INFO_FORMAT(info) ||
                   (int)layout->width < info->width || (int)layout->height < info->height))
        return FALSE;
    if (!gst_video_frame_map(frame, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
        return FALSE;

    /* A decoder's GstVideoMeta may count its padding. */
    frame->info.width = info->width;
    frame->info.height = info->height;
    for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS(frame); c++) {
        if (!holds_component(frame, c)) {
            gst_video_frame_unmap(frame);
            return FALSE;
        }
    }
    return TRUE;
}
