/* What the loss asks of each fine block of a crop. */
#pragma once

#include "crop.h"
#include "engine/detect/regions.h"

#define FAB_CROP_AREA (FAB_CROP_BLOCKS * FAB_CROP_BLOCKS)

#define FAB_MOST_LABELLED 6 /* defects; any more count as one */

enum {
    FAB_LABEL_NONE = -1, /* off the cloth, or too near a defect to say */
    FAB_LABEL_SOUND,     /* defects are numbered from 1 */
};

typedef struct {
    int labels[FAB_CROP_AREA], defects;
    float weights[FAB_CROP_AREA]; /* in the fit of the background */
    FabRegions regions;
} FabLabels;

/* Sound blocks weigh `share` in the fit. */
void fab_labels_make(FabLabels *labels, const FabCrop *crop, float share, FabRandom *random);
