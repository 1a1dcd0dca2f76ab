/* The cross-entropy that training lowers. It is taken on saliency, not on a classifier's output:
 * features are good if defects lie far outside the spread of clean cloth. */
#pragma once

#include "crop.h"

typedef struct FabLoss FabLoss;
FabLoss *fab_loss_new(void);
void fab_loss_free(FabLoss *loss);

typedef struct {
    const FabCrop *crop;
    const FabTensor *features[FAB_LEVELS], *gradients[FAB_LEVELS];
} FabJudged;

/* Returns a pair's loss, and adds its gradient with respect to the features to `gradients`. */
double fab_loss_run(FabLoss *loss, const FabJudged pair[FAB_PAIR], FabRandom *random);
