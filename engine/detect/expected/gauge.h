/* Measures where the cloth ends, and its shade from side to side. */
#pragma once

#include "engine/detect/condition.h"
#include "expectation.h"

#include <math.h>

#define FAB_GAUGE_NUMBERS (sizeof(FabGauge) / sizeof(float))
#define FAB_MOST_GAUGES 64

FabGauge fab_gauge_of(const FabExpectation *expectation);

/* Pixels from edge to edge, by x or by y; NAN unless both are in view. */
static inline float fab_gauge_span(const FabGauge *gauge, int axis)
{
    const float *edges = gauge->edges + (axis ? 2 : 0);
    return edges[0] > 0 && edges[1] > 0 ? edges[1] - edges[0] : NAN;
}

/* Number by number, of 1 to FAB_MOST_GAUGES. */
FabGauge fab_gauge_median(const FabGauge *gauges, int count);

/* Moves each number by that share towards the other's. One that either lacks is the other's. */
void fab_gauge_blend(FabGauge *gauge, const FabGauge *other, float share);
