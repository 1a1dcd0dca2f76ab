/* The light on the cloth, as logarithms. Each frame gives its own: lamps age, and are moved. */
#pragma once

#include "cells.h"

#define FAB_BOWL_TERMS 5

/* Vignetting and tilt, or the like loss of contrast: a quadratic that is 0 in the middle of the
 * box. */
typedef struct {
    FabBox box;
    float weights[FAB_BOWL_TERMS];
} FabBowl;

/* To a logarithm for each cell. */
FabBowl fab_bowl_fit(const FabCells *cells, const float *logs);

/* How far it is from 0 in the worst corner. */
float fab_bowl_depth(const FabBowl *bowl);

/* At the centres of row y of a grid of `scale` pixels. */
void fab_bowl_row(const FabBowl *bowl, int scale, int y, int count, float *logs);

/* Uneven lamps and folds: each cell's unexplained `shade`, averaged widely over the cells that are
 * believed. */
void fab_ripple_fit(const FabCells *cells, const float *shade, float *ripple, FabScratch *scratch);
