/* The network's input: the frame against the expected picture, in units of the cloth's own
 * contrast. Gain, bit depth, light and pattern all drop out. Training and inspection both go
 * through here. */
#pragma once

#include "engine/detect/expected/expectation.h"
#include "engine/network/raster.h"

/* The cloth's box, padded to a multiple of FAB_MAX_SCALE, in `scratch`. All that is not cloth is 0.
 */
FabRaster fab_flat_field(const FabExpectation *expectation, FabScratch *scratch,
                         FabWorkers *workers);

typedef struct {
    /* The rows in one row of cells. */
    void (*flatten)(const FabExpectation *expectation, int row, const FabRaster *out);
} FabFlatRows;

FAB_CPU_DECLARE(FabFlatRows, fab_flat_rows);
