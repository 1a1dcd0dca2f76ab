/* Finds the cloth in a frame. */
#pragma once

#include "cells.h"
#include "engine/detect/verdict.h"

/* Surveys `region`, in which a width or height of 0 runs to the frame's edge. With `find_edges`,
 * what lies beyond the cloth's edges is marked and cropped. */
FabVerdict fab_find_cloth(const FabImage *image, FabBox region, gboolean find_edges,
                          FabCells *cells, FabScratch *scratch, FabWorkers *workers);
