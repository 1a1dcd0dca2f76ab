/* Brings cameras to one measure along the roll. */
#pragma once

#include "roll-private.h"

/* Moves everything of `camera` to where `reference` has the same cloth, and returns what it went
 * by. With nothing to go by, the two are taken to have started together. */
FabKey fab_roll_align(FabRoll *camera, const FabRoll *reference);
