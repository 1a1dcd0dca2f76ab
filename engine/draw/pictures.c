/* A frame's findings as pictures. */
#include "engine/detect/inspector.h"
#include "overlay.h"

void fab_findings_draw_mask(const FabFindings *findings, guint8 *mask)
{
    memset(mask, 0, (gsize)findings->width * findings->height);
    for (int i = 0; i < findings->defect_count; i++) {
        const FabBox box = findings->defects[i].box;
        for (int y = 0; y < box.height; y++) {
            const guint8 *from = findings->defects[i].mask + (gsize)y * box.width;
            guint8 *to = mask + (gsize)(box.y + y) * findings->width + box.x;
            for (int x = 0; x < box.width; x++)
                to[x] |= from[x];
        }
    }
}

void fab_findings_annotate(const FabFindings *findings, const FabImage *image, guint8 *rgb)
{
    g_return_if_fail(image->colour != FAB_COLOUR_YUV);

    g_autoptr(FabOverlay) overlay = fab_overlay_new();
    const FabCanvas canvas = fab_canvas_of(
        fab_image_packed(rgb, image->width, image->height, FAB_COLOUR_RGB, FAB_DEPTH_8), 8);

    fab_canvas_show(&canvas, image, fab_image_bits(image));
    fab_overlay_draw(overlay, &canvas, &(FabScene){findings}, &FAB_STYLE_DEFAULTS);
}
