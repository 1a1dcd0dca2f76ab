/* The results that the fabricinspect elements attach to each frame.
 *
 * They are in the pixels of the frame that was analysed, and stay so whatever happens to the
 * picture afterwards. placement.h says where those pixels are in a scaled or cropped frame. */
#pragma once

#include <gst/video/video.h>

#include "../../engine/detect/segmenter.h"

G_BEGIN_DECLS

typedef struct {
    GstMeta meta;
    int width, height;     /* of the analysed frame */
    FabFeatures *features; /* from mcnnfeatures, until lrdsaliency releases them */
    FabSaliency *saliency; /* from lrdsaliency */
    FabFindings *findings; /* from optthreshold */
    guint64 frame;         /* its number in the log and on the bus */

    /*< private >*/
    FabRecipe *recipe;          /* what the features were made for */
    gconstpointer recipe_owner; /* the element that asked for it; only ever compared */
} FabMeta;

FAB_API GType fab_meta_api_get_type(void);

/* These return NULL for a buffer that has none. What they return belongs to the buffer. */
FAB_API FabMeta *fab_buffer_get_meta(GstBuffer *buffer);
FAB_API const FabSaliency *fab_buffer_get_saliency(GstBuffer *buffer);
FAB_API const FabFindings *fab_buffer_get_findings(GstBuffer *buffer);

/* Adds an empty meta, for the frame as it is now, in place of any earlier one. */
FAB_API FabMeta *fab_buffer_add_meta(GstBuffer *buffer, int width, int height);

/* The formats of which the engine can take a view. */
#define FAB_GREY_FORMATS "GRAY8, GRAY16_LE, GRAY16_BE"
#define FAB_COLOUR_FORMATS                                                                         \
    "I420, YV12, NV12, NV21, Y444, Y42B, Y41B, NV16, NV24, YUY2, UYVY, YVYU, AYUV, v308, "         \
    "BGRx, RGBx, xRGB, xBGR, BGRA, RGBA, ARGB, ABGR, RGB, BGR, GBR"
#define FAB_DEEP_COLOUR_FORMATS                                                                    \
    "RGBA64_LE, RGBA64_BE, ARGB64, Y444_16LE, I420_10LE, I422_10LE, Y444_10LE, P010_10LE"
#define FAB_FORMATS "{ " FAB_GREY_FORMATS ", " FAB_COLOUR_FORMATS ", " FAB_DEEP_COLOUR_FORMATS " }"

#define FAB_JPEG_COLORIMETRY "1:4:0:0" /* BT.601, at the full range */

/* A view of a mapped frame in one of FAB_FORMATS. */
FAB_API FabImage fab_image_from_video_frame(const GstVideoFrame *frame);

/* As gst_video_frame_map(), but the buffer stays writable, and one that is too short for its
 * caps or its GstVideoMeta is refused. */
FAB_API gboolean fab_video_frame_map(GstVideoFrame *frame, const GstVideoInfo *info,
                                     GstBuffer *buffer, GstMapFlags flags);

G_END_DECLS
