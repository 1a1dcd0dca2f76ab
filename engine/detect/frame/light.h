/* The light that falls on each cell, told apart from stains and bars by being smooth and usual. */
#pragma once

#include "cells.h"

/* One positive value for each cell, row by row, in `scratch`. `level` is the cloth's typical one.
 */
const float *fab_light_estimate(const FabCells *cells, float level, FabScratch *scratch);
