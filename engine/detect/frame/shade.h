/* What is true of a frame's cloth as a whole. */
#pragma once

#include "web.h"

typedef struct {
    float level;      /* in the camera's grey levels */
    float tint[2];    /* 0 for grey */
    float texture[2]; /* logarithms of the cloth's contrast, and of how fine it is */
    float coverage;   /* the share of the region that is cloth */
} FabShade;

/* With no tint. */
FabShade fab_shade_of(const FabCapture *capture, const FabWeb *cloth);

/* Over 1 if the texture of one is not that of the other's article. */
float fab_shade_strangeness(FabShade a, FabShade b);

/* Cloth has yarns both ways. What has grain in only one is a fault, and never a new article. */
gboolean fab_has_both_yarns(const FabWeb *cloth);
