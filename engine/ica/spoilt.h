/* Hot, dead and clipped pixels are no mixture of the sources, and a few of them outweigh all the
 * rest in a kurtosis. */
#pragma once

#include "mixture.h"

/* Replaces each sample that has such a value by the sound one before it. `values` has `length` for
 * each input in turn. `places` counts their pixels row by row; NULL if they are all, in order. */
void fab_spoilt_replace(const FabMixture *mixture, float *values, int length, const gint32 *places);
