/* A pattern leaves traces when it is divided out: its edges, and grounds of another weave. They are
 * alike wherever it has that edge or ground, and a defect is not. */
#pragma once

#include "engine/detect/expected/expectation.h"

/* Sorts the blocks into kinds by the expected picture. `kinds` has one for each block of the
 * cloth's padded grid. */
void fab_grounds_sort(const FabExpectation *expectation, guint8 *kinds, FabScratch *work,
                      FabWorkers *workers);

/* Lowers each kind of block by what is usual for it in this map. */
void fab_grounds_discount(const FabMap *map, const guint8 *kinds);
