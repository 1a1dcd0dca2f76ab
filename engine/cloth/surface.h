/* Sound cloth that flaws can be painted on: woven by rule, or read from a picture. */
#pragma once

#include <glib.h>

typedef struct FabSurface FabSurface;
struct FabSurface {
    /* Reflectance at a pixel, about 1 on average. */
    float (*at)(const FabSurface *surface, double x, double y);
    float period; /* pixels from yarn to yarn, or of the pattern's detail */
    float angle;  /* of the weft */

    /* How much sound cloth varies: a flaw must pass these to be one. */
    float spread; /* from pixel to pixel */
    float streak; /* from yarn to yarn */
    float mottle; /* from patch to patch */
};
