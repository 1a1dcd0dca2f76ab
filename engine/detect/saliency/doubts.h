/* Finds the places of a frame that could hide a defect. */
#pragma once

#include "saliency.h"

/* Rows that were lost, and lanes that are dark, burnt out or blurred from end to end of the frame.
 * A shorter patch of that kind is a defect. */
void fab_doubts_find(FabCondition *condition, const FabFeatures *features);

/* A frame's own fit of the light may take in a broad band of shade, but a recipe knows the light.
 * The condition's gauges must be set. */
void fab_doubts_find_shade(FabCondition *condition, FabBox cloth);

/* For a frame that as a whole is unlike the cloth of shade `known`. */
void fab_doubts_add_whole(FabCondition *condition, const FabFeatures *features, FabShade known);

/* Gives the cloth within `box` this score. */
void fab_saliency_condemn(FabSaliency *saliency, FabBox box, float score);
