/* Sound cloth that flaws can be painted on: woven by rule, or read from a picture. */
#pragma once

#include <glib.h>

typedef struct FabSurface FabSurface;
struct FabSurface {
    /* The reflectance of `count` pixels from (x, y) rightwards, about 1 on average. */
    void (*read)(const FabSurface *surface, double x, double y, int count, float *out);
    float period; /* pixels from yarn to yarn, or of the pattern's detail */
    float slip;   /* a shift across the yarns that breaks the pattern, as a missing yarn does */
    float angle;  /* of the weft */

    /* How much sound cloth varies: a flaw must pass these to be one. */
    float spread; /* from pixel to pixel */
    float rough;  /* the part of that which is not the pattern */
    float streak; /* from yarn to yarn */
    float mottle; /* from patch to patch */
};
