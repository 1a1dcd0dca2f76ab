/* A roll of printed colour cloth, and a way to compare pictures. */
#pragma once

#include "engine/base/image.h"

typedef struct {
    int x, y, radius; /* on the roll; a radius of 0 is no mark */
    float absorbs[3]; /* shares of red, green and blue */
} Mark;

typedef struct {
    guint32 seed;
    int width, height;
    int inks;    /* 0 to 2, in blots that never repeat */
    float light; /* 1 is well exposed */
    float tint;  /* how much bluer the lamp has become */
    Mark mark;
} Print;

/* Tea is a blend of a shadow and the first ink's opposite, so no component has it alone. */
#define TEA {0.12F, 0.2F, 0.3F}
#define GRASS {0.2F, 0.05F, 0.2F}

/* RGB rows with no padding, from the roll's row `top`, which also seeds the noise. Free them. */
guint8 *print_render(const Print *print, int top);

FabImage rgb_image(const guint8 *pixels, int width, int height);
double correlation(const guint8 *a, const guint8 *b, int count);
double mean_difference(const guint8 *a, const guint8 *b, int count);
