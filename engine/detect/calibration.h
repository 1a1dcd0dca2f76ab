/* Sets the threshold from the tail of clean cloth's saliency. */
#pragma once

#include "engine/base/knob.h"
#include "map.h"

/* For cloth of which nothing is known. */
#define FAB_DEFAULT_THRESHOLD K("T0", 8.0F)

float fab_map_peak(const FabMap *map);

/* `peaks` has the highest saliency of each of `count` clean frames. */
float fab_threshold_for(const float *peaks, int count);
