/* What a model is made of: a list of layers, each of which reads earlier ones. */
#pragma once

#include "model.h"

#define FAB_MAX_LAYERS 64
#define FAB_MAX_CHANNELS 256
#define FAB_MAX_SCALE 32 /* frames are padded to a multiple of it */
#define FAB_SHRINK 4

/* The network describes each block at two levels: fine blocks of 4 pixels, and coarse ones of 8. */
enum {
    FAB_FINE,
    FAB_COARSE,
    FAB_LEVELS
};
#define FAB_LEVEL_SCALE(level) (4 << (level))
#define FAB_LEVEL_FEATURES(level) (16 << (level))
#define FAB_MAX_FEATURES FAB_LEVEL_FEATURES(FAB_COARSE)

/* Each level's first feature is the network's own guess, as a logit, that a block is defective. */
#define FAB_PRIOR_FEATURE 0

typedef enum {
    FAB_LAYER_IMAGE,    /* layer 0: the flat-fielded frame */
    FAB_LAYER_SHRINK,   /* the image's mean over FAB_SHRINK x FAB_SHRINK pixels */
    FAB_LAYER_LINEAR,   /* a convolution; with kernel 1, a fully connected layer for each block */
    FAB_LAYER_RELU,     /* a convolution, batch normalisation and ReLU (eq. 8 and 10) */
    FAB_LAYER_MAX_POOL, /* 2 x 2 (eq. 9) */
    FAB_LAYER_ENLARGE,  /* twice the size, bilinear */
} FabLayerKind;

/* What inspection keeps of a layer, and so who may read it. */
typedef enum {
    FAB_HOLDS_BYTES,    /* 8 bits, for convolutions and pooling */
    FAB_HOLDS_ADDENDS,  /* 16 bits, for one layer that adds or enlarges them */
    FAB_HOLDS_FEATURES, /* floats, for no other layer */
} FabHolding;

static inline int fab_value_size(FabHolding holds)
{
    return 1 << holds;
}

typedef struct {
    FabLayerKind kind;
    int input;
    int channels, kernel, stride; /* given for convolutions only */
    int add;                      /* a layer added before the normalisation, or 0 */

    /* Worked out by fab_network_resolve(). */
    FabHolding holds;
    int scale;           /* pixels of the image for each position */
    int fan_in;          /* weights for each channel; 0 unless a convolution */
    int weights, biases; /* offsets among the parameters; weights are [ky][kx][input][output] */
} FabLayer;

/* The layer whose addends it reads, or 0. */
static inline int fab_layer_addend(const FabLayer *layer)
{
    return layer->kind == FAB_LAYER_ENLARGE ? layer->input : layer->add;
}

typedef struct {
    int count;
    FabLayer layers[FAB_MAX_LAYERS];
    int outputs[FAB_LEVELS];
    int parameter_count;
    gboolean allows_rounding; /* whether each layer can have a FabHolding */
} FabNetwork;

/* Fills in what follows from the layers. FALSE if they do not fit together. */
gboolean fab_network_resolve(FabNetwork *network);

/* The layers that training starts from. */
FabNetwork fab_network_default(void);

/* The normalisation is folded into the parameters. */
struct FabModel {
    FabNetwork network;
    float *parameters;
    gboolean is_rounded;
    struct FabRounded *rounded[FAB_MAX_LAYERS]; /* then, of each convolution */
    GBytes *file;
    char *id;
};

/* The bytes of a model's file. */
GBytes *fab_model_pack(const FabNetwork *network, const float *parameters);

/* The network must be resolved, and the parameters finite. */
FabModel *fab_model_new(const FabNetwork *network, const float *parameters);
FabModel *fab_model_from_bytes(GBytes *bytes, GError **error);
