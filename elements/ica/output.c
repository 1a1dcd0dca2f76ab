#include "output.h"

#include "elements/common/analyser.h"

static void drop_pool(FabOutput *output)
{
    if (output->pool)
        gst_buffer_pool_set_active(output->pool, FALSE);
    gst_clear_object(&output->pool);
    gst_clear_caps(&output->offer);
}

void fab_output_reset(FabOutput *output)
{
    drop_pool(output);
    output->segment.format = GST_FORMAT_UNDEFINED;
}

/* Either depth will do, but the input's own comes first. */
static GstCaps *offer_for(const GstVideoInfo *in, int tiles)
{
    GstCaps *offer = gst_caps_new_empty();
    gboolean deep = GST_VIDEO_INFO_COMP_DEPTH(in, 0) > 8;

    for (int second = 0; second < 2; second++)
        gst_caps_append_structure(
            offer,
            gst_structure_new("video/x-raw", "format", G_TYPE_STRING,
                              deep != second ? "GRAY16_LE" : "GRAY8", "width", G_TYPE_INT,
                              in->width * tiles, "height", G_TYPE_INT, in->height, "framerate",
                              GST_TYPE_FRACTION, in->fps_n, in->fps_d, "pixel-aspect-ratio",
                              GST_TYPE_FRACTION, in->par_n, in->par_d, NULL));
    return offer;
}

static gboolean agree(FabOutput *output, GstCaps *offer)
{
    g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(output->pad, offer);
    g_autoptr(GstCaps) caps = gst_caps_intersect_full(offer, taken, GST_CAPS_INTERSECT_FIRST);

    drop_pool(output);
    if (gst_caps_is_empty(caps))
        return FALSE;
    caps = gst_caps_fixate(caps);
    if (!gst_video_info_from_caps(&output->info, caps) || !gst_pad_set_caps(output->pad, caps))
        return FALSE;

    output->pool = gst_video_buffer_pool_new();
    GstStructure *config = gst_buffer_pool_get_config(output->pool);
    gst_buffer_pool_config_set_params(config, caps, output->info.size, 0, 0);
    if (!gst_buffer_pool_set_config(output->pool, config) ||
        !gst_buffer_pool_set_active(output->pool, TRUE))
        return FALSE;
    output->offer = gst_caps_ref(offer);
    return TRUE;
}

static GstFlowReturn negotiate(FabOutput *output, const GstVideoInfo *in, int tiles)
{
    g_autoptr(GError) error = NULL;

    if (!fab_image_check_size(in->width, in->height, &error) ||
        !fab_image_check_size(in->width * tiles, in->height, &error)) {
        fab_element_post_error(GST_PAD_PARENT(output->pad), error);
        return GST_FLOW_ERROR;
    }
    g_autoptr(GstCaps) offer = offer_for(in, tiles);
    gboolean asked = gst_pad_check_reconfigure(output->pad);
    if ((!asked && output->offer && gst_caps_is_strictly_equal(offer, output->offer)) ||
        agree(output, offer))
        return GST_FLOW_OK;
    return GST_PAD_IS_FLUSHING(output->pad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
}

GstFlowReturn fab_output_follow(FabOutput *output, const FabLead *lead, int tiles)
{
    g_autoptr(GstEvent) started = gst_pad_get_sticky_event(output->pad, GST_EVENT_STREAM_START, 0);
    const GstSegment *segment = NULL;

    if (!started && lead->stream_start)
        gst_pad_push_event(output->pad, gst_event_ref(lead->stream_start));
    if (lead->info.width == 0)
        return GST_FLOW_OK;
    GstFlowReturn flow = negotiate(output, &lead->info, tiles);
    if (flow != GST_FLOW_OK || !lead->segment)
        return flow;

    gst_event_parse_segment(lead->segment, &segment);
    if (!gst_segment_is_equal(segment, &output->segment)) {
        output->segment = *segment;
        gst_pad_push_event(output->pad, gst_event_ref(lead->segment));
    }
    return GST_FLOW_OK;
}

gboolean fab_output_forward(FabOutput *output, const FabLead *lead, int tiles, GstEvent *event)
{
    GstEventType type = GST_EVENT_TYPE(event);

    if (type == GST_EVENT_SEGMENT || type == GST_EVENT_FLUSH_STOP)
        output->segment.format = GST_FORMAT_UNDEFINED;
    if (type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP)
        return gst_pad_push_event(output->pad, event);
    if (type == GST_EVENT_EOS && output->pool)
        return gst_pad_push_event(output->pad, event);

    GstFlowReturn flow = fab_output_follow(output, lead, tiles);
    if (type != GST_EVENT_CAPS && type != GST_EVENT_SEGMENT)
        return gst_pad_push_event(output->pad, event);
    gst_event_unref(event);
    return flow == GST_FLOW_OK || flow == GST_FLOW_FLUSHING;
}

static gboolean copy_plain_meta(GstBuffer *from, GstMeta **meta, gpointer to)
{
    const GstMetaInfo *info = (*meta)->info;
    const char *const *tags = gst_meta_api_type_get_tags(info->api);
    GstMetaTransformCopy copy = {FALSE, 0, (gsize)-1};

    if ((!tags || !tags[0]) && info->transform_func)
        info->transform_func(to, *meta, from, g_quark_from_static_string("gst-copy"), &copy);
    return TRUE;
}

GstFlowReturn fab_output_acquire(FabOutput *output, GstBuffer *like, GstBuffer **buffer)
{
    GstFlowReturn flow = gst_buffer_pool_acquire_buffer(output->pool, buffer, NULL);

    if (flow == GST_FLOW_OK) {
        gst_buffer_copy_into(*buffer, like, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0,
                             (gsize)-1);
        gst_buffer_foreach_meta(like, copy_plain_meta, *buffer);
    }
    return flow;
}

GstCaps *fab_output_input_caps(FabOutput *output, GstPad *sink, gboolean tiled, GstCaps *filter)
{
    g_autoptr(GstCaps) grey = gst_pad_get_pad_template_caps(output->pad);
    g_autoptr(GstCaps) wanted = gst_caps_make_writable(gst_pad_peer_query_caps(output->pad, grey));
    g_autoptr(GstCaps) formats = gst_pad_get_pad_template_caps(sink);

    for (guint i = 0; i < gst_caps_get_size(wanted); i++)
        gst_structure_remove_fields(gst_caps_get_structure(wanted, i), "format", "colorimetry",
                                    "chroma-site", tiled ? "width" : NULL, NULL);
    g_autoptr(GstCaps) caps = gst_caps_intersect_full(formats, wanted, GST_CAPS_INTERSECT_FIRST);
    return filter ? gst_caps_intersect_full(filter, caps, GST_CAPS_INTERSECT_FIRST)
                  : g_steal_pointer(&caps);
}
