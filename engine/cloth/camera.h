/* What lamp, lens and sensor do to cloth. */
#pragma once

#include "engine/base/random.h"

#define FAB_BLUR_RADIUS 2

typedef struct {
    guint32 seed;
    float level; /* the grey of average cloth */
    float blur[2 * FAB_BLUR_RADIUS + 1];
    float vignette, tilt[2];
    float shading, shading_size[2]; /* soft shadows of folds, and uneven lamps */
    float banding;                  /* each column's own gain */
    float noise;                    /* grey levels */
    float tap_step, tap_width;      /* a sensor is read in strips, each with a gain of its own */
} FabCamera;

/* `spread` is the cloth's, which the exposure leaves room for. */
FabCamera fab_camera_random(FabRandom *random, float spread);

/* The lamp's and lens's gain at each pixel of a frame. */
void fab_camera_light(const FabCamera *camera, int width, int height, float *light);

/* One row of the picture. `rows` are the reflectance around it, and `scratch` has room for
 * width + 2 * FAB_BLUR_RADIUS values. */
void fab_camera_expose(const FabCamera *camera, const float *const rows[2 * FAB_BLUR_RADIUS + 1],
                       const float *light, float gain, int width, FabRandom *random, float *scratch,
                       guint8 *pixels);
