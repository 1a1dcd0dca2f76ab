/* The steps of training that are not matrix products. Vectors have a value for each channel. */
#pragma once

#include "engine/base/cpu.h"
#include "engine/network/tensor.h"

typedef struct {
    /* Adds the sums of a, and of a * b unless `products` is NULL. */
    void (*sum)(const FabTensor *a, const FabTensor *b, float *sums, float *products);
    /* Standardises `raw` in place, and sets `out` to the ReLU of that plus `shift`. */
    void (*normalise)(const FabTensor *raw, const float *mean, const float *scale,
                      const float *shift, const FabTensor *out);
    /* gradient = scale * (gradient - mean - standard * lean) */
    void (*normalise_backward)(const FabTensor *gradient, const FabTensor *standard,
                               const float *mean, const float *lean, const float *scale);
    /* Multiplies the gradient by `gain` where the output is positive, and by 0 elsewhere. */
    void (*relu_backward)(const FabTensor *gradient, const FabTensor *out, float gain);
    /* The next three add to `to`. */
    void (*add)(const FabTensor *gradient, const FabTensor *to);
    void (*enlarge_backward)(const FabTensor *gradient, const FabTensor *to);
    void (*max_pool_backward)(const FabTensor *gradient, const FabTensor *in, const FabTensor *out,
                              const FabTensor *to);
} FabElementwise;

FAB_CPU_DECLARE(FabElementwise, fab_elementwise);
