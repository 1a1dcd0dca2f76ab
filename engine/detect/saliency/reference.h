/* What clean cloth of one article is like, as learnt for a recipe or from a stream's start. */
#pragma once

#include "engine/detect/features/features.h"
#include "engine/lowrank/spread.h"
#include "threshold.h"

typedef struct {
    int frames;
    FabSpread spreads[FAB_LEVELS];
    FabShade shade;
    float threshold; /* the saliency that scores 1 */

    /* Only a recipe has these, but for a stream's own peaks by the network. */
    float usual[FAB_DIFFERENCES];
    FabEvidence peaks[FAB_MEASURES];
    FabEvidence distances; /* of whole frames from `spreads` */
    FabEvidence levels, spans[2];
    FabGauge gauge;
} FabReference;

/* Takes one more frame into the means. */
void fab_reference_add(FabReference *reference, const FabSpread spreads[FAB_LEVELS],
                       FabShade shade);

/* Over 1 if a frame is of another article, by its shade or by its features' distance. */
float fab_reference_strangeness(const FabReference *reference, const FabFeatures *features,
                                float distance);

/* By how much the logarithm of its level may change, before that is worth telling. */
float fab_reference_level_slack(const FabReference *reference);

/* The notices that a frame of this shade deserves, given those that stood for the last frame. */
FabNotice fab_reference_compare(const FabReference *reference, FabShade shade, FabNotice standing);

/* `notice`, if its cause is over 1. One that stands lasts until that has halved, so that it does
 * not flicker. */
static inline FabNotice fab_notice_if(FabNotice notice, float excess, FabNotice standing)
{
    return excess > (standing & notice ? 0.5F : 1) ? notice : 0;
}
