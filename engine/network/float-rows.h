/* The layers at full precision, as training runs them. */
#pragma once

#include "engine/base/product.h"
#include "layers.h"
#include "raster.h"

/* The product that makes row y of a convolution of `in`, less its bias, add and c. */
FabProduct fab_convolution_row(const FabTensor *in, int y, const float *weights, int channels,
                               int kernel, int stride);

/* All of one layer. `tensors` has those that it reads. */
void fab_layer_run(const FabLayer *layer, const float *parameters, const FabTensor *tensors,
                   gboolean rectify, const FabTensor *out);

/* All of them. `tensors` gets one for each, in `scratch`. */
void fab_network_run(const FabNetwork *network, const float *parameters, const FabRaster *image,
                     FabTensor *tensors, FabScratch *scratch);
