/* The placement travels in a meta of its own, so that losing it loses no results. */
#include "moves.h"

#define BLACK 16 /* of 255, in video's limited range */

typedef struct {
    GstMeta meta;
    FabMove so_far;
} PlacementMeta;

static GType api_type(void)
{
    static gsize type;
    static const char *tags[] = {FAB_MOVING_TAGS, NULL};

    if (g_once_init_enter(&type))
        g_once_init_leave(&type, gst_meta_api_type_register("FabPlacementMetaAPI", tags));
    return type;
}

static FabPlacement compose(const FabPlacement *first, const FabPlacement *then)
{
    FabPlacement both = {
        .xx = then->xx * first->xx + then->xy * first->yx,
        .xy = then->xx * first->xy + then->xy * first->yy,
        .x0 = then->xx * first->x0 + then->xy * first->y0 + then->x0,
        .yx = then->yx * first->xx + then->yy * first->yx,
        .yy = then->yx * first->xy + then->yy * first->yy,
        .y0 = then->yx * first->x0 + then->yy * first->y0 + then->y0,
        .visible = first->visible,
    };

    fab_placement_move_box(then, &both.visible);
    return both;
}

static gboolean init_meta(GstMeta *meta, gpointer move, GstBuffer *buffer)
{
    ((PlacementMeta *)meta)->so_far = *(const FabMove *)move;
    return TRUE;
}

static gboolean move_meta(GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
    const FabMove *before = &((PlacementMeta *)meta)->so_far;
    FabMove move;

    if (!fab_move_parse(type, data, before->width, before->height, &move))
        return FALSE;
    if (before->between_borders.width > 0) {
        if (move.between_borders.width > 0)
            return FALSE;
        move.between_borders = before->between_borders;
        fab_placement_move_box(&move.placement, &move.between_borders);
    }
    move.placement = compose(&before->placement, &move.placement);
    return gst_buffer_get_meta(to, api_type()) || gst_buffer_add_meta(to, meta->info, &move);
}

static const GstMetaInfo *meta_info(void)
{
    static const GstMetaInfo *info;

    if (g_once_init_enter(&info))
        g_once_init_leave(&info,
                          gst_meta_register(api_type(), "FabPlacementMeta", sizeof(PlacementMeta),
                                            init_meta, NULL, move_meta));
    return info;
}

void fab_buffer_reset_placement(GstBuffer *buffer, int width, int height)
{
    GstMeta *earlier = gst_buffer_get_meta(buffer, api_type());
    FabMove none = fab_move_none(width, height);

    if (earlier)
        gst_buffer_remove_meta(buffer, earlier);
    gst_buffer_add_meta(buffer, meta_info(), &none);
}

static gboolean is_black(const GstVideoFrame *frame, const FabBox *box)
{
    FabImage image = fab_image_from_video_frame(frame);
    const GstVideoFormatInfo *format = frame->info.finfo;
    float black = (float)((BLACK + 1) << (format->depth[0] + format->shift[0] - 8));

    for (int y = box->y; y < box->y + box->height; y++) {
        for (int x = box->x; x < box->x + box->width; x++) {
            float luma = 0;
            fab_image_read_luma(&image, x, y, 1, &luma);
            if (luma >= black)
                return FALSE;
        }
    }
    return TRUE;
}

/* Looks at a line through the middle of each border. */
static gboolean has_borders(const GstVideoFrame *frame, const FabMove *move)
{
    const FabBox *picture = &move->between_borders;

    if (picture->y > picture->x)
        return is_black(frame, &(FabBox){0, picture->y / 2, move->width, 1}) &&
               is_black(frame, &(FabBox){0, move->height - 1 - picture->y / 2, move->width, 1});
    return is_black(frame, &(FabBox){picture->x / 2, 0, 1, move->height}) &&
           is_black(frame, &(FabBox){move->width - 1 - picture->x / 2, 0, 1, move->height});
}

gboolean fab_video_frame_get_placement(const GstVideoFrame *frame, FabPlacement *placement)
{
    const PlacementMeta *meta = (PlacementMeta *)gst_buffer_get_meta(frame->buffer, api_type());

    if (!meta || meta->so_far.width != GST_VIDEO_FRAME_WIDTH(frame) ||
        meta->so_far.height != GST_VIDEO_FRAME_HEIGHT(frame))
        return FALSE;

    const FabMove *move = &meta->so_far;
    const FabBox *picture = &move->between_borders;
    *placement = move->placement;
    if (picture->width > 0 && has_borders(frame, move)) {
        FabPlacement shrink = {
            .xx = (double)picture->width / move->width,
            .x0 = picture->x,
            .yy = (double)picture->height / move->height,
            .y0 = picture->y,
            .visible = *picture,
        };
        *placement = compose(placement, &shrink);
    }
    return TRUE;
}
