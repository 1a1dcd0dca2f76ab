/* What a network's layers hold, on made-up pictures that need no cloth to be woven. */
#pragma once

#include "layers.h"

#define FAB_PROBED_WINDOWS 384

typedef struct {
    float most[FAB_MAX_CHANNELS], mean[FAB_MAX_CHANNELS]; /* if it is a ReLU layer or pooling */
    float *windows; /* if it is a convolution: what some positions read, in its weights' order */
} FabActivity;

typedef struct {
    FabActivity layers[FAB_MAX_LAYERS];
} FabProbe;

/* NULL if a value is absurdly large. */
FabProbe *fab_probe_run(const FabNetwork *network, const float *parameters);
void fab_probe_free(FabProbe *probe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabProbe, fab_probe_free)
