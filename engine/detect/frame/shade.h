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

gboolean fab_shade_has_faded(FabShade shade, FabShade known);

/* Cloth has yarns both ways, and what has grain in only one is a fault. */
gboolean fab_has_both_yarns(const FabWeb *cloth);

/* Whether a frame that is unlike the known cloth may be a new article. One that has lost nearly all
 * of its contrast is blurred or fogged, however long that lasts. */
gboolean fab_may_be_new_article(const FabWeb *cloth, FabShade shade, FabShade known);
