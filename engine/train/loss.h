/* The cross-entropy that training lowers. It is taken on saliency, not on a classifier's output:
 * features are good if defects lie far outside the spread of the crop's own sound cloth. */
#pragma once

#include "crop.h"

typedef struct FabLoss FabLoss;
FabLoss *fab_loss_new(void);
void fab_loss_free(FabLoss *loss);

/* Returns one crop's loss, and adds its gradient with respect to the features to `gradients`. */
double fab_loss_run(FabLoss *loss, const FabCrop *crop, const FabTensor *features[FAB_LEVELS],
                    const FabTensor *gradients[FAB_LEVELS], FabRandom *random);
