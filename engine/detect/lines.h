/* A missing or wrong yarn may be too faint to count at any one place, and plain over its length. */
#pragma once

#include "engine/base/scratch.h"
#include "engine/base/workers.h"
#include "map.h"

/* Raises saliency that persists along the rows or the columns, or up to 14 degrees from them. */
void fab_lines_raise(const FabMap *map, FabScratch *scratch, FabWorkers *workers);
