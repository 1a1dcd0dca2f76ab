#include "raster.h"

#define CACHE_LINE 64

/* Each row starts on a cache line. */
static int margin_of(int size)
{
    return fab_round_up(FAB_HALO * size, CACHE_LINE);
}

FabRaster fab_raster_shape(int width, int height, int size)
{
    /* A convolution may read a position more than the border has. */
    const int rest = fab_round_up((width + FAB_HALO + 2) * size, CACHE_LINE);

    return (FabRaster){width, height, size, size == 1 ? FAB_IMAGE_ZERO : 0,
                       .stride = margin_of(size) + rest};
}

gsize fab_raster_bytes(const FabRaster *raster, int rows)
{
    return (gsize)raster->stride * (rows + 2 * FAB_HALO);
}

void fab_raster_place(FabRaster *raster, guint8 *memory)
{
    raster->data = memory + FAB_HALO * raster->stride + margin_of(raster->size);
}

FabRaster fab_raster_image(FabScratch *scratch, int width, int height)
{
    FabRaster image = fab_raster_shape(width, height, 1);

    fab_raster_place(&image, fab_scratch_get(scratch, fab_raster_bytes(&image, height)));
    return image;
}

void fab_raster_pad_row(const FabRaster *raster, int y)
{
    const gsize side = (gsize)FAB_HALO * raster->size, end = FAB_HALO * raster->stride;
    const int margin = margin_of(raster->size);

    memset(fab_raster_at(raster, -FAB_HALO, y), raster->zero, side);
    memset(fab_raster_at(raster, raster->width, y), raster->zero, side);
    if (y == 0)
        memset(fab_raster_at(raster, 0, -FAB_HALO) - margin, raster->zero, end);
    if (y == raster->height - 1)
        memset(fab_raster_at(raster, 0, raster->height) - margin, raster->zero, end);
}
