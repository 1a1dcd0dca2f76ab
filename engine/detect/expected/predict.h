/* The expected picture: a frame rebuilt from its matches in other cloth, as the first paper
 * writes each block as a combination of the others. */
#pragma once

#include "match.h"

typedef struct {
    FabSheet sheet; /* of the size of the one seen, with the memory's planes */
    FabMap gains;   /* for each patch: the shade that was added to its best match */
    float one_way;  /* for a still that is matched with itself: as by fab_repeats_one_way() */
} FabPrediction;

/* The sheet lives in `scratch`, and the gains in `work`. */
FabPrediction fab_predict(const FabSearch *search, FabScratch *scratch, FabScratch *work,
                          FabWorkers *workers);
