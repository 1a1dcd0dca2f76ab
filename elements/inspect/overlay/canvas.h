/* Pixels to draw on, in any of the formats that the analysers take. */
#pragma once

#include "elements/meta/meta.h"

typedef struct {
    FabImage image;       /* unlike other views, it is written through */
    int zero[3], span[3]; /* a sample is zero + span * value, with chroma from -0.5 to 0.5 */
} FabCanvas;

typedef struct {
    float red, green, blue; /* 0 to 1 */
} FabInk;

/* `frame` is mapped for writing. */
FabCanvas fab_canvas_from_video_frame(const GstVideoFrame *frame);
/* Packed 8-bit RGB. */
FabCanvas fab_canvas_rgb(guint8 *pixels, int width, int height, gssize stride);

/* How many bits of a sample the picture fills: a camera's 10, 12 or 14 are not in its caps. */
int fab_image_bits(const FabImage *image);

/* Shows `image`, of which `bits` are filled, on an 8-bit canvas of the same size. The image is
 * grey, or both are RGB. */
void fab_canvas_show(const FabCanvas *canvas, const FabImage *image, int bits);

/* These two take boxes that may reach past the canvas. `coverage` holds the box's opacities, from
 * 0 to 255, in rows that are `stride` bytes apart. */
void fab_canvas_paint(const FabCanvas *canvas, FabBox box, const guint8 *coverage, gssize stride,
                      FabInk ink);
void fab_canvas_fill(const FabCanvas *canvas, FabBox box, int opacity, FabInk ink);
