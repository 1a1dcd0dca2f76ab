/* The network's input: contrast against the light, in units of the cloth's own, so that gain, bit
 * depth and vignetting drop out. Training and inspection both go through here. */
#pragma once

#include "engine/detect/frame/cells.h"
#include "engine/network/tensor.h"

typedef struct {
    const float *light; /* of each cell of the last frame */
    FabScratch work, pixels;
} FabFlatField;

/* The cells' box, padded to a multiple of FAB_MAX_SCALE. All that is not cloth is 0. `typical`
 * comes from fab_cells_typical(). */
FabTensor fab_flat_field(FabFlatField *field, const FabImage *image, const FabCells *cells,
                         FabCell typical, FabWorkers *workers);

void fab_flat_field_clear(FabFlatField *field);
