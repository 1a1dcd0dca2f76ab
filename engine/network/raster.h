/* A layer's values in whole numbers, position by position, inside a border. */
#pragma once

#include "engine/base/numbers.h"
#include "tensor.h"

/* The image's bytes: this one stands for 0, and each step from it for FAB_IMAGE_STEP. */
#define FAB_IMAGE_ZERO 128
#define FAB_IMAGE_STEP (5.0F / 127)

typedef struct {
    int width, height;
    int size;      /* bytes at each position */
    guint8 zero;   /* what the border holds */
    int top;       /* the first row that is in memory */
    gssize stride; /* bytes from row to row */
    guint8 *data;  /* position (0, top) */
} FabRaster;

static inline guint8 *fab_raster_at(const FabRaster *raster, int x, int y)
{
    return raster->data + (y - raster->top) * raster->stride + (gssize)x * raster->size;
}

/* The nearest byte of the image. A plainer defect than it can hold would gain nothing, and disturb
 * the features around it. */
static inline guint8 fab_image_byte(float value)
{
    return (guint8)(int)fab_clamp(value * (1 / FAB_IMAGE_STEP) + (FAB_IMAGE_ZERO + 0.5F), 1, 255);
}

static inline float fab_image_value(guint8 byte)
{
    return (float)(byte - FAB_IMAGE_ZERO) * FAB_IMAGE_STEP;
}

/* A raster without memory, and the bytes that so many rows of it need. */
FabRaster fab_raster_shape(int width, int height, int size);
gsize fab_raster_bytes(const FabRaster *raster, int rows);

/* Gives it that memory. The border is left as it was. */
void fab_raster_place(FabRaster *raster, guint8 *memory);

/* An image for the network, shaped and placed. */
FabRaster fab_raster_image(FabScratch *scratch, int width, int height);

/* Fills the border beside row y, and beyond it if it is the first or last. */
void fab_raster_pad_row(const FabRaster *raster, int y);
