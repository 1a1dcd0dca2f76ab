#include "moves.h"

/* Keeps rounding errors from costing a pixel. */
#define SLACK 1e-3

FabMove fab_move_none(int width, int height)
{
    return (FabMove){{.xx = 1, .yy = 1, .visible = {0, 0, width, height}}, width, height};
}

static FabMove scaling(const GstVideoInfo *in, const GstVideoInfo *out)
{
    FabMove move = fab_move_none(out->width, out->height);
    /* The width over the height that keeps the picture's shape, in the new frame's pixels. */
    double shape = (double)in->width * in->par_n / in->par_d / in->height * out->par_d / out->par_n;
    int width = (int)MIN(out->width, out->height * shape + SLACK);
    int height = (int)MIN(out->height, out->width / shape + SLACK);

    move.placement.xx = (double)out->width / in->width;
    move.placement.yy = (double)out->height / in->height;
    /* Thinner borders move nothing by more than a pixel. */
    if (out->width - width > 2 || out->height - height > 2)
        move.between_borders =
            (FabBox){(out->width - width) / 2, (out->height - height) / 2, width, height};
    return move;
}

#if GST_CHECK_VERSION(1, 28, 0)
static gboolean parse_matrix(const GstVideoMetaTransformMatrix *transform, FabMove *move)
{
    const GstVideoRectangle *in = &transform->in_rectangle;
    const GstVideoRectangle *out = &transform->out_rectangle;
    const float *across = transform->matrix[0];
    const float *down = transform->matrix[1];
    const float *depth = transform->matrix[2];

    *move = fab_move_none(transform->out_info->width, transform->out_info->height);
    FabBox visible = {out->x, out->y, out->w, out->h};
    fab_placement_move_box(&move->placement, &visible);
    move->placement = (FabPlacement){
        .xx = across[0],
        .xy = across[1],
        .x0 = across[2] - across[0] * in->x - across[1] * in->y + out->x,
        .yx = down[0],
        .yy = down[1],
        .y0 = down[2] - down[0] * in->x - down[1] * in->y + out->y,
        .visible = visible,
    };
    return depth[0] == 0 && depth[1] == 0 && depth[2] == 1;
}
#endif

gboolean fab_move_parse(GQuark type, gconstpointer data, int width, int height, FabMove *move)
{
    if (GST_META_TRANSFORM_IS_COPY(type)) {
        *move = fab_move_none(width, height);
        return TRUE;
    }
    if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
        const GstVideoMetaTransform *scale = data;
        *move = scaling(scale->in_info, scale->out_info);
        return scale->in_info->width == width && scale->in_info->height == height;
    }
#if GST_CHECK_VERSION(1, 28, 0)
    if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type))
        return parse_matrix(data, move);
#endif
    return FALSE;
}
