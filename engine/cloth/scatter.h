/* Draws the random flaws and marks that the network is trained on. */
#pragma once

#include "engine/base/random.h"
#include "surface.h"

/* Thick places in the yarn, which some cloth has everywhere without being faulty. */
typedef struct {
    int count; /* in a square */
    float strength, angle;
} FabSlubs;

FabSlubs fab_slubs_random(FabRandom *random, const FabSurface *surface);

/* Paints a square of `size` pixels for training, with slubs and marks too faint to count. Unless
 * `cover` is NULL, it also gets a few flaws, from barely visible to glaring. */
void fab_blemishes_scatter(FabRandom *random, const FabSurface *surface, const FabSlubs *slubs,
                           int size, float *reflectance, float *cover);
