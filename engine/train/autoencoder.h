/* The sparse auto-encoder of eq. 1 to 5: sigmoid hidden units, and a linear decoder. */
#pragma once

#include "engine/base/random.h"

typedef struct {
    int inputs, hidden; /* multiples of FAB_PRODUCT_COLUMNS */
    int count;          /* of the parameters */
    /* The encoder as [input][hidden], its biases, the decoder as [hidden][input], its biases. */
    float *parameters, *gradient;
} FabAutoencoder;

FabAutoencoder fab_autoencoder_new(int inputs, int hidden, FabRandom *random);
void fab_autoencoder_clear(FabAutoencoder *coder);

/* Eq. 1 over `count` patches. Sets the gradient. */
double fab_autoencoder_cost(FabAutoencoder *coder, const float *patches, int count);

/* Eq. 4 and 5. */
void fab_autoencoder_descend(FabAutoencoder *coder, float rate);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabAutoencoder, fab_autoencoder_clear)
