/* Finds where the cloth ends and the table or belt begins. */
#pragma once

#include "capture.h"
#include "cells.h"

#define FAB_MOST_CELLS (FAB_MAX_SIDE / FAB_CELL) /* along a side */

/* Sets the pixels of background in each line of cells from one side. FALSE if the cloth has no edge
 * there. The cells cover the capture's region. If an edge is `expected`, it is enough that some
 * lines show it. */
gboolean fab_find_edge(const FabCapture *capture, const FabCells *cells, FabSide side,
                       gboolean expected, float *depths);
