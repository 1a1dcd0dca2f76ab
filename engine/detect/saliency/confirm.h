/* A stream's second look. A defect moves with the cloth, and noise, glints and the rim do not. */
#pragma once

#include "engine/travel/matcher.h"
#include "saliency.h"

/* The last frame. Starts as zeros. */
typedef struct {
    FabCapture *capture;
    FabSaliency *saliency;
    FabMatcher *matcher;
} FabLastLook;

/* Holds a marginal score just under the threshold, if the last frame showed that piece of cloth
 * with none, or if the next will show it again. Frames that share no cloth are left as they are. */
void fab_confirm(FabLastLook *last, FabCapture *capture, FabSaliency *saliency);

void fab_last_look_clear(FabLastLook *last);
