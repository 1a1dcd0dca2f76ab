#include "image.h"

#include "error.h"
#include "image-rows.h"

FabImage fab_image_grey(const guint8 *pixels, int width, int height, gssize stride)
{
    return (FabImage){width, height, FAB_COLOUR_GREY, FAB_DEPTH_8, {{pixels, stride, 1, 0, 0}}};
}

gboolean fab_image_check_size(int width, int height, GError **error)
{
    if (width <= FAB_MAX_SIDE && height <= FAB_MAX_SIDE && (gint64)width * height <= FAB_MAX_PIXELS)
        return TRUE;
    g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT,
                "a frame of %dx%d is too large: the limits are %d pixels a side and %d in all",
                width, height, FAB_MAX_SIDE, FAB_MAX_PIXELS);
    return FALSE;
}

void fab_image_read_luma(const FabImage *image, int x, int y, int count, float *luma)
{
    FAB_CPU_PICK(fab_image_rows)->read_luma(image, x, y, count, luma);
}
