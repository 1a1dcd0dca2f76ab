/* Two rows of a 3 x 3 convolution from four products, where one at a time they take six.
 *
 * This is Winograd's F(2, 3) down the picture. With input rows d0 to d3, and the kernel's rows g0
 * to g2, let p = (d1 + d2)(g0 + g1 + g2) / 2 and q = (d2 - d1)(g0 - g1 + g2) / 2. The upper row is
 * then p + q + (d0 - d2) g0, and the lower p - q + (d3 - d1) g2. */
#pragma once

#include "engine/base/product.h"
#include "layers.h"
#include "tensor.h"

#define FAB_PAIR_PRODUCTS 4
#define FAB_MOST_PAIRED_CHANNELS 128

/* The floats of one product's weights: a row of the kernel, and then its rounded form. */
static inline gssize fab_pair_weights_size(const FabLayer *layer)
{
    return (gssize)(2 * layer->fan_in / 3 + 1) * layer->channels;
}

typedef struct {
    const FabLayer *layer;
    const float *weights; /* for p, q, the upper row and the lower */
    const float *bias;
    const FabTensor *in;
    int y;               /* of the upper row */
    const float *add[2]; /* or NULL */
    float *out[2];
    FabFinish finish;
} FabRowPair;

typedef struct {
    void (*run)(const FabRowPair *pair);
} FabPairKernel;

FAB_CPU_DECLARE(FabPairKernel, fab_pair_kernel);
