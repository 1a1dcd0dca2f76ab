/* A selvedge differs from the cloth, but in the same way all along it. So near an edge, saliency is
 * taken against what is usual at that distance from the edge. */
#pragma once

#include "engine/detect/frame/web.h"

#define FAB_SELVEDGE_BLOCKS ((int)FAB_WIDEST_SELVEDGE / FAB_BLOCK)

/* The usual saliency at each distance from each side's edge; all 0 if that is not known. */
typedef struct {
    float sides[FAB_SIDES][FAB_SELVEDGE_BLOCKS];
} FabSelvedges;

/* Lowers the map along the cloth's edges, but by little more than a `known` selvedge needed: so a
 * fault that runs along one still shows. `known` may be NULL. Returns what was usual. */
FabSelvedges fab_selvedges_discount(const FabMap *map, const FabWeb *cloth,
                                    const FabSelvedges *known);
