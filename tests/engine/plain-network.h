/* The network as layers.h defines it: one layer at a time, in doubles, with no tricks. */
#pragma once

#include "engine/base/random.h"
#include "engine/network/raster.h"
#include "engine/network/rounding.h"

typedef struct {
    int width, height, channels;
    double *values;
} Plane;

static inline double *plane_at(const Plane *plane, int x, int y)
{
    return plane->values + ((gsize)y * plane->width + x) * plane->channels;
}

typedef struct {
    Plane layers[FAB_MAX_LAYERS];
} Planes;

/* By the parameters, or in `whole` numbers as rounding.h has them. */
Planes run_plainly(const FabModel *model, const FabRaster *image, gboolean whole);
void planes_clear(Planes *planes);

/* Random layers, wired in any way that a model's file may hold. */
FabNetwork random_network(FabRandom *random);

/* The same, of those that allow rounding. */
FabNetwork random_rounded_network(FabRandom *random);

/* Each kind of layer once or twice, and few weights. */
FabNetwork small_network(void);

/* Random weights and biases that keep the features near 1. */
FabModel *random_model(const FabNetwork *network, FabRandom *random);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Planes, planes_clear)
