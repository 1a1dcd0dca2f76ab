#pragma once

#include "mixture.h"

/* The component in which a defect stands out most: one that is in the frame, or else a likely one.
 */
int fab_ica_choose(const FabMixture *mixture, const FabIcaSolution *solution,
                   const FabLevels *levels);
