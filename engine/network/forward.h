/* Runs a network. */
#pragma once

#include "engine/base/product.h"
#include "engine/base/workers.h"
#include "layers.h"
#include "tensor.h"

/* The product that makes row y of a convolution of `in`, less its bias, add, c and finish. */
FabProduct fab_convolution_row(const FabTensor *in, int y, const float *weights, int channels,
                               int kernel, int stride);

/* Row y of one layer. `tensors` has the layers that it reads. `rounded` is a model's, or NULL for
 * full precision. */
void fab_layer_run_row(const FabLayer *layer, const float *parameters, const float *rounded,
                       const FabTensor *tensors, int y, FabFinish finish, float *out);

/* `image` is padded, and its sides are multiples of FAB_MAX_SCALE. `outputs` are placed by the
 * caller. */
void fab_model_run(const FabModel *model, const FabTensor *image,
                   const FabTensor outputs[FAB_LEVELS], FabScratch *scratch, FabWorkers *workers);
