/* Runs a model. That is in whole numbers, where every CPU level gives the same bits, unless its
 * wiring needs floats. No model that training makes does. */
#pragma once

#include "engine/base/workers.h"
#include "layers.h"
#include "raster.h"

/* `image` is padded, and its sides are multiples of FAB_MAX_SCALE. `outputs` are placed by the
 * caller. */
void fab_model_run(const FabModel *model, const FabRaster *image,
                   const FabTensor outputs[FAB_LEVELS], FabScratch *scratch, FabWorkers *workers);
