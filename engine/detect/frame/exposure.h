/* Whether there is anything in the picture to judge. */
#pragma once

#include "cells.h"
#include "engine/detect/verdict.h"

/* `typical` comes from fab_cells_typical(). */
FabVerdict fab_judge_exposure(const FabImage *image, FabCell typical);

/* Whether the box shows only the sensor's noise, as a bare table or a dead lamp does. */
FabVerdict fab_judge_noise(const FabImage *image, FabBox box, FabCell typical);
