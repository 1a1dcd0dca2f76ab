/* From a region of blocks to a defect in pixels. */
#pragma once

#include "regions.h"
#include "saliency.h"
#include "segmenter.h"

/* For one frame. */
typedef struct {
    const FabSaliency *saliency;
    const FabRegions *regions;
    const FabImage *image;
    int to_sharpen; /* pixels that may still be sharpened, which bounds the frame's time */
    FabScratch *marks, *work;
} FabOutliner;

/* The region's pixels whose saliency passes `level`, less the score. FALSE if there are none. */
gboolean fab_outline(FabOutliner *outliner, const FabRegion *region, float level,
                     FabDefect *defect);
