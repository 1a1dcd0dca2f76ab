/* From a region of blocks to a defect in pixels. */
#pragma once

#include "regions.h"
#include "saliency.h"
#include "segmenter.h"

/* The region's pixels whose saliency passes `level`, less the score. FALSE if there are none. */
gboolean fab_outline(const FabSaliency *saliency, const FabRegions *regions,
                     const FabRegion *region, float level, const FabImage *image,
                     FabDefect *defect);
