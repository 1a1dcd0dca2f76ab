/* From a region of blocks to a defect in pixels. */
#pragma once

#include "engine/detect/regions.h"
#include "engine/detect/saliency/saliency.h"
#include "engine/detect/segmenter.h"

/* For one frame. */
typedef struct {
    const FabSaliency *saliency;
    const FabRegions *regions;
    const FabImage *image;
    int to_refine; /* pixels that may still be refined, which bounds the frame's time */
    FabScratch *marks, *work;
} FabOutliner;

/* The region's pixels whose saliency passes `level`, less the score. FALSE if there are none. */
gboolean fab_outline(FabOutliner *outliner, const FabRegion *region, float level,
                     FabDefect *defect);
