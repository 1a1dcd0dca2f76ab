/* defectoverlay: draws each frame's findings on it. Grey frames come out in colour, unless
 * downstream takes only grey.
 *
 *   gst-launch-1.0 fabrictestsrc ! mcnnfeatures ! lrdsaliency ! optthreshold \
 *       ! defectoverlay heat-map=true ! videoconvert ! autovideosink
 */
#include "elements/common/fields.h"
#include "elements/elements.h"
#include "elements/meta/placement.h"
#include "engine/draw/overlay.h"

/* What grey can be turned into, cheapest first. */
#define COLOURED_FORMATS "{ I420, YV12, NV12, Y444, BGRx, RGBx, BGRA, RGBA, RGB, BGR }"

struct _GstDefectOverlay {
    GstVideoFilter parent;
    gboolean overlay;
    FabStyle style;

    FabOverlay *drawing;
    int bits; /* the most that a frame has filled, so that the picture does not flicker */
    gboolean warned;
};

G_DEFINE_TYPE(GstDefectOverlay, fab_defect_overlay, GST_TYPE_VIDEO_FILTER)

#define FIELD(member) FAB_FIELD(GstDefectOverlay, member)
#define PARENT GST_BASE_TRANSFORM_CLASS(fab_defect_overlay_parent_class)

static gboolean is_on(gpointer object)
{
    GST_OBJECT_LOCK(object);
    gboolean on = FAB_DEFECT_OVERLAY(object)->overlay;
    GST_OBJECT_UNLOCK(object);
    return on;
}

static GstFlowReturn draw(GstDefectOverlay *self, const GstVideoFrame *frame,
                          const FabCanvas *canvas)
{
    const FabMeta *meta = fab_buffer_get_meta(frame->buffer);
    FabPlacement placement;

    GST_OBJECT_LOCK(self);
    FabStyle style = self->style;
    GST_OBJECT_UNLOCK(self);

    if (GST_BUFFER_FLAG_IS_SET(frame->buffer, GST_BUFFER_FLAG_CORRUPTED)) {
        fab_overlay_warn(self->drawing, canvas, "not inspected: corrupted");
    } else if (!meta || !meta->findings) {
        GST_ELEMENT_ERROR(self, STREAM, FAILED, (FAB_NO_FINDINGS), (NULL));
        return GST_FLOW_ERROR;
    } else if (fab_video_frame_get_placement(frame, &placement)) {
        g_autofree char *title = g_strdup_printf("frame %" G_GUINT64_FORMAT, meta->frame);
        fab_overlay_draw(self->drawing, canvas,
                         &(FabScene){meta->findings, meta->saliency, &placement, title}, &style);
    } else {
        if (!self->warned)
            GST_ELEMENT_WARNING(self, STREAM, FAILED,
                                ("cannot draw the defects: an element cropped, flipped or moved "
                                 "the picture without saying how; put it before mcnnfeatures or "
                                 "after defectoverlay"),
                                (NULL));
        self->warned = TRUE;
        fab_overlay_warn(self->drawing, canvas, "defects not drawn: picture moved");
    }
    return GST_FLOW_OK;
}

static int bits_of(GstDefectOverlay *self, const FabImage *image)
{
    int bits = fab_image_bits(image);

    self->bits = MAX(self->bits, bits);
    return self->bits;
}

/* A short buffer has been counted upstream, and there is no picture in it to show. */
static GstFlowReturn transform_ip(GstBaseTransform *base, GstBuffer *buffer)
{
    GstDefectOverlay *self = FAB_DEFECT_OVERLAY(base);
    GstVideoFrame frame;

    if (!fab_video_frame_map(&frame, &self->parent.in_info, buffer, GST_MAP_READWRITE))
        return GST_BASE_TRANSFORM_FLOW_DROPPED;

    const FabImage image = fab_image_from_video_frame(&frame);
    const FabCanvas canvas = fab_canvas_of(image, bits_of(self, &image));
    GstFlowReturn flow = draw(self, &frame, &canvas);
    gst_video_frame_unmap(&frame);
    return flow;
}

static GstFlowReturn colour_and_draw(GstDefectOverlay *self, const GstVideoFrame *grey,
                                     GstBuffer *buffer)
{
    GstVideoFrame frame;

    if (!fab_video_frame_map(&frame, &self->parent.out_info, buffer, GST_MAP_READWRITE)) {
        GST_ELEMENT_ERROR(self, RESOURCE, WRITE, ("cannot write to the output buffer"), (NULL));
        return GST_FLOW_ERROR;
    }
    FabImage image = fab_image_from_video_frame(grey);
    FabCanvas canvas = fab_canvas_of(fab_image_from_video_frame(&frame), 8);

    /* Alpha, or padding. */
    if (GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, 0) == 4)
        memset(frame.map[0].data, 255, frame.map[0].size);
    fab_canvas_show(&canvas, &image, bits_of(self, &image));
    GstFlowReturn flow = is_on(self) ? draw(self, &frame, &canvas) : GST_FLOW_OK;
    gst_video_frame_unmap(&frame);
    return flow;
}

static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *in, GstBuffer *out)
{
    GstDefectOverlay *self = FAB_DEFECT_OVERLAY(base);
    GstVideoFrame grey;

    if (!fab_video_frame_map(&grey, &self->parent.in_info, in, GST_MAP_READ))
        return GST_BASE_TRANSFORM_FLOW_DROPPED;
    GstFlowReturn flow = colour_and_draw(self, &grey, out);
    gst_video_frame_unmap(&grey);
    return flow;
}

/* No pixel moves, so only what describes the old colours is left behind. */
static gboolean transform_meta(GstBaseTransform *base, GstBuffer *out, GstMeta *meta, GstBuffer *in)
{
    return !gst_meta_api_type_has_tag(
        meta->info->api, g_quark_from_static_string(GST_META_TAG_VIDEO_COLORSPACE_STR));
}

/* The part of `caps` that is in the formats `from`, changed to the formats `to`. */
static GstCaps *recoloured(GstCaps *caps, const char *from, const char *to)
{
    g_autofree char *text = g_strconcat("video/x-raw, format=(string)", from, NULL);
    g_autoptr(GstCaps) wanted = gst_caps_from_string(text);
    GstCaps *changed =
        gst_caps_make_writable(gst_caps_intersect_full(caps, wanted, GST_CAPS_INTERSECT_FIRST));
    g_auto(GValue) formats = G_VALUE_INIT;

    gst_value_deserialize(g_value_init(&formats, GST_TYPE_LIST), to);
    for (guint i = 0; i < gst_caps_get_size(changed); i++) {
        GstStructure *structure = gst_caps_get_structure(changed, i);
        gst_structure_set_value(structure, "format", &formats);
        gst_structure_remove_fields(structure, "colorimetry", "chroma-site", NULL);
    }
    return changed;
}

static GstCaps *transform_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                               GstCaps *filter)
{
    static const char grey[] = "{ " FAB_GREY_FORMATS " }";
    g_autoptr(GstCaps) result = gst_caps_ref(caps);

    /* Downstream, colour is preferred to grey; upstream, a source that can choose keeps to the
     * order of the analysers' formats. */
    if (is_on(base))
        result = direction == GST_PAD_SINK
                     ? gst_caps_merge(recoloured(caps, grey, COLOURED_FORMATS), result)
                     : gst_caps_merge(result, recoloured(caps, COLOURED_FORMATS, grey));
    if (!filter)
        return g_steal_pointer(&result);
    return gst_caps_intersect_full(filter, result, GST_CAPS_INTERSECT_FIRST);
}

/* Downstream's own first choice may well be grey. */
static GstCaps *fixate_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                            GstCaps *others)
{
    g_autoptr(GstCaps) offered = others;
    g_autoptr(GstCaps) wanted = transform_caps(base, direction, caps, NULL);
    GstCaps *chosen =
        gst_caps_fixate(gst_caps_intersect_full(wanted, offered, GST_CAPS_INTERSECT_FIRST));
    GstVideoInfo in, out;

    /* Grey keeps all its levels. jpegenc would take 16 to 235 for greys, and look washed out. */
    if (direction == GST_PAD_SINK && gst_caps_is_fixed(chosen) &&
        gst_video_info_from_caps(&in, caps) && gst_video_info_from_caps(&out, chosen) &&
        GST_VIDEO_INFO_IS_GRAY(&in) && GST_VIDEO_INFO_IS_YUV(&out) &&
        !gst_structure_has_field(gst_caps_get_structure(chosen, 0), "colorimetry"))
        gst_caps_set_simple(chosen = gst_caps_make_writable(chosen), "colorimetry", G_TYPE_STRING,
                            FAB_JPEG_COLORIMETRY, NULL);
    return chosen;
}

static void choose_mode(GstBaseTransform *base, GstBuffer *unused)
{
    gst_base_transform_set_passthrough(base, gst_base_transform_is_in_place(base) && !is_on(base));
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *in, GstCaps *out)
{
    GstDefectOverlay *self = FAB_DEFECT_OVERLAY(base);

    if (!PARENT->set_caps(base, in, out))
        return FALSE;
    FAB_DEBUG(self, "drawing on %" GST_PTR_FORMAT, out);
    self->bits = 0;
    self->warned = FALSE;
    gst_base_transform_set_in_place(base,
                                    self->parent.in_info.finfo == self->parent.out_info.finfo);
    choose_mode(base, NULL);
    return TRUE;
}

static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
    gboolean answered = PARENT->propose_allocation(base, decided, query);

    fab_query_refuse_crop_meta(query);
    return answered;
}

static void set_property(GObject *object, guint field, const GValue *value, GParamSpec *pspec)
{
    fab_set_field(object, field, value, pspec);
    if (field == FIELD(overlay))
        gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(object));
}

static void finalize(GObject *object)
{
    fab_overlay_free(FAB_DEFECT_OVERLAY(object)->drawing);
    G_OBJECT_CLASS(fab_defect_overlay_parent_class)->finalize(object);
}

static void install_switch(gpointer klass, guint field, const char *name, const char *blurb,
                           gboolean on)
{
    fab_install_field(klass, field, g_param_spec_boolean(name, name, blurb, on, FAB_PARAM_LIVE));
}

static void fab_defect_overlay_class_init(GstDefectOverlayClass *klass)
{
    GstBaseTransformClass *base = GST_BASE_TRANSFORM_CLASS(klass);
    const FabStyle style = FAB_STYLE_DEFAULTS;

    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->finalize = finalize;
    base->transform_caps = transform_caps;
    base->fixate_caps = fixate_caps;
    base->set_caps = set_caps;
    base->propose_allocation = propose_allocation;
    base->before_transform = choose_mode;
    base->transform = transform;
    base->transform_ip = transform_ip;
    base->transform_ip_on_passthrough = FALSE;
    base->transform_meta = transform_meta;
    fab_element_class_add_video_pads(klass);
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Defect overlay",
                                          "Filter/Editor/Video",
                                          "Draws the defects that optthreshold found", FAB_AUTHOR);

    install_switch(klass, FIELD(overlay), "overlay",
                   "Draw the results; if false, the video passes untouched", TRUE);
    install_switch(klass, FIELD(style.boxes), "boxes", "Draw a box around each defect",
                   style.boxes);
    install_switch(klass, FIELD(style.outlines), "outlines", "Draw each defect's outline",
                   style.outlines);
    install_switch(klass, FIELD(style.scores), "scores", "Write each defect's score beside it",
                   style.scores);
    install_switch(klass, FIELD(style.mask), "mask", "Tint each defect's pixels", style.mask);
    install_switch(klass, FIELD(style.heat_map), "heat-map",
                   "Tint the cloth by its score: yellow up to the threshold, red beyond",
                   style.heat_map);
    install_switch(klass, FIELD(style.status), "status",
                   "Write the frame's number and verdict in the corner", style.status);
}

static void fab_defect_overlay_init(GstDefectOverlay *self)
{
    self->overlay = TRUE;
    self->style = FAB_STYLE_DEFAULTS;
    self->drawing = fab_overlay_new();
    /* A recording must not lose the frames that a display would find late. */
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(self), FALSE);
}
