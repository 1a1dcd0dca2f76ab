/* A missing or wrong yarn may be too faint to count at any one place, and plain over its length. */
#pragma once

#include "engine/base/image.h"
#include "engine/base/scratch.h"
#include "engine/base/workers.h"
#include "engine/detect/map.h"

/* Raises saliency that persists along the rows or the columns, or up to 14 degrees from them. But
 * not along the sides of `rim`, which is the cloth or is empty. */
void fab_lines_raise(const FabMap *map, FabBox rim, FabScratch *scratch, FabWorkers *workers);
