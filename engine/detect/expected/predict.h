/* The expected picture: a frame rebuilt from its likenesses in other cloth, as the first paper
 * writes each block as a combination of the others. */
#pragma once

#include "match.h"

/* It has the size of `search->seen` and the memory's planes, and lives in `scratch`. For a still
 * that is matched with itself, `one_way` is set as by fab_repeats_one_way(). */
FabSheet fab_predict(const FabSearch *search, float *one_way, FabScratch *scratch, FabScratch *work,
                     FabWorkers *workers);
