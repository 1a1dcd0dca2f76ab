/* In one frame, a broad stain or bar cannot be told from uneven light, and is divided out with it
 * before the network looks. But the light stays as it is, so against earlier frames it shows. */
#pragma once

#include "engine/detect/expected/expectation.h"
#include "engine/detect/map.h"

#define FAB_SHADING_SIDE 24
#define FAB_SHADING_POINTS (FAB_SHADING_SIDE * FAB_SHADING_SIDE)

/* The logarithm of the light over the cloth's level, on a grid over the frame; NAN off the cloth.
 */
typedef struct {
    int width, height; /* of the frame */
    float points[FAB_SHADING_POINTS];
} FabShading;

void fab_shading_sample(FabShading *shading, const FabExpectation *expectation);

/* A stream's recent shading. No recipe holds it: lamps are moved and changed between runs. */
typedef struct {
    int width, height;
    float counts[FAB_SHADING_POINTS], means[FAB_SHADING_POINTS], variances[FAB_SHADING_POINTS];
    float first_means[FAB_SHADING_POINTS];
} FabUsualShading;

/* Raises the map, which starts at the corner of `cloth`, where the shading is unusual, and learns
 * from the rest. Returns the highest value that it set, or 0. */
float fab_shading_judge(FabUsualShading *usual, const FabShading *shading, float threshold,
                        const FabMap *map, FabBox cloth);

/* Over 1 if the shading has crept so far from the stream's first that a step would be a defect. */
float fab_shading_drift(const FabUsualShading *usual);
