/* What the loss asks of each fine block of a crop. */
#pragma once

#include "crop.h"

#define FAB_CROP_AREA (FAB_CROP_BLOCKS * FAB_CROP_BLOCKS)

typedef enum {
    FAB_LABEL_NONE, /* off the cloth, or too near a defect to say */
    FAB_LABEL_SOUND,
    FAB_LABEL_DEFECT,
} FabLabel;

typedef struct {
    FabLabel labels[FAB_CROP_AREA];
    float weights[FAB_CROP_AREA]; /* in the fit of the background */
} FabLabels;

void fab_labels_make(FabLabels *labels, const FabCrop *crop, FabRandom *random);
