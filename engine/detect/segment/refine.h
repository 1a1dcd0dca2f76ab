/* Saliency is known only for blocks. This draws a defect's outline from the pixels themselves. */
#pragma once

#include "engine/base/image.h"
#include "engine/base/scratch.h"

/* `marks` covers `box`, which has sound cloth all round its marked pixels. Keeps those that
 * differ from sound cloth. FALSE if the pixels do not tell clearly. */
gboolean fab_refine_outline(const FabImage *image, FabBox cloth, FabBox box, guint8 *marks,
                            FabScratch *scratch);
