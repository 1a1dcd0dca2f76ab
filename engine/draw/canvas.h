/* Pixels to draw on, in any format. */
#pragma once

#include "engine/base/image.h"

typedef struct {
    FabImage image;       /* unlike other views, it is written through */
    int zero[3], span[3]; /* a sample is zero + span * value, with chroma from -0.5 to 0.5 */
} FabCanvas;

typedef struct {
    float red, green, blue; /* 0 to 1 */
} FabInk;

FAB_API FabCanvas fab_canvas_of(FabImage image, int bits);

/* Shows `image`, of which `bits` are filled, on an 8-bit canvas of the same size. The image is
 * grey, or both are RGB. */
FAB_API void fab_canvas_show(const FabCanvas *canvas, const FabImage *image, int bits);

/* These two take boxes that may reach past the canvas. `coverage` holds the box's opacities, from
 * 0 to 255, in rows that are `stride` bytes apart. */
FAB_API void fab_canvas_blend(const FabCanvas *canvas, FabBox box, const guint8 *coverage,
                              gssize stride, FabInk ink);
FAB_API void fab_canvas_fill(const FabCanvas *canvas, FabBox box, int opacity, FabInk ink);
