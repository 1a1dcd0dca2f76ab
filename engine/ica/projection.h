/* Draws a weighted sum of the inputs. */
#pragma once

#include "engine/base/workers.h"
#include "mixture.h"
#include "separator.h"

/* A pixel is offset + weights · inputs, where 0 is black and 1 is white. */
typedef struct {
    double offset, weights[FAB_ICA_MAX_INPUTS];
} FabProjection;

FabProjection fab_projection_for_brightness(const FabLevels *levels, int inputs);

/* About mid-grey, and white at `headroom`, unless that would amplify the inputs' rounding. */
FabProjection fab_projection_for_component(const FabIcaSolution *solution, int component,
                                           double headroom, const FabIcaSignals *samples);

void fab_projection_draw(const FabProjection *projection, const FabMixture *mixture,
                         const FabIcaCanvas *canvas, FabWorkers *workers);
