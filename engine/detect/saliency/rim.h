/* The network pads with zeros, so its features change a little towards the frame's rim. On very
 * even cloth that would outweigh all else. Unlike a defect, it runs along several whole sides. */
#pragma once

#include "engine/base/image.h"
#include "engine/detect/frame/web.h"

/* Lowers the map towards the rim of `cloth`, by what is usual at that depth. */
void fab_rim_discount(const FabMap *map, FabBox cloth);

/* For matched cloth. Along the rim it has fewer patches to go by, and the light is least sure. */
void fab_rim_fade(const FabMap *map, const FabWeb *cloth);
