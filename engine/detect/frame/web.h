/* The part of a frame that is inspected. */
#pragma once

#include "capture.h"
#include "cells.h"
#include "engine/detect/verdict.h"

#include <string.h>

#define FAB_WIDEST_SELVEDGE 160.0F /* pixels */

/* Pixels of background on each side of the region; 0 where the cloth fills the view. */
typedef struct {
    int sides[FAB_SIDES];
} FabMargins;

#define FAB_ANY_MARGINS ((FabMargins){{FAB_MAX_SIDE, FAB_MAX_SIDE, FAB_MAX_SIDE, FAB_MAX_SIDE}})

static inline gboolean fab_has_edge(FabMargins margins)
{
    return memcmp(&margins, &(FabMargins){}, sizeof margins) != 0;
}

typedef struct {
    FabCells cells;  /* of the box around the cloth; those that an edge cuts are not cloth */
    FabCell typical; /* of them */
    /* For each block from the box's corner, padded as for the network: pixels from the nearest
     * edge, up to FAB_WIDEST_SELVEDGE, and 0 off the cloth. */
    FabMap inset;
    FabMargins margins;     /* at their widest */
    float edges[FAB_SIDES]; /* their usual width, even where that is more than is allowed */
} FabWeb;

/* Whatever lies further in than `allowed` is taken for cloth, and so shows as a defect if it is
 * not. With NULL the whole region is cloth, even if it looks bare. The cloth lives in `scratch`. */
FabVerdict fab_find_cloth(const FabCapture *capture, const FabMargins *allowed, FabWeb *cloth,
                          FabScratch *scratch, FabWorkers *workers);

/* The same for a known edge on each side: pixels of background in each line of the region's cells,
 * or NULL for none. FALSE if too little is left. */
gboolean fab_web_within(const FabCapture *capture, const float *const edges[FAB_SIDES],
                        FabWeb *cloth, FabScratch *scratch, FabWorkers *workers);

/* From one side of an inset to the first block of cloth in this line, or to the far side. */
int fab_blocks_off_cloth(const FabMap *inset, FabSide side, int line);

/* Sets to 0 what is not cloth in row y of a map whose blocks are `scale` pixels wide. */
void fab_clear_off_cloth(const FabWeb *cloth, int scale, int y, float *row);
