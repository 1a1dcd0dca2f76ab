/* Back-propagation (Algorithm 1) over a few crops, on one thread. A batch is made of shards, each
 * normalised by its own statistics, so the result does not depend on the number of threads. */
#pragma once

#include "crop.h"
#include "loss.h"

#define FAB_SHARD_CROPS 4
#define FAB_VARIANCE_FLOOR 1e-5F

/* Of each layer's channels, before batch normalisation. */
typedef struct {
    float mean[FAB_MAX_LAYERS][FAB_MAX_CHANNELS], variance[FAB_MAX_LAYERS][FAB_MAX_CHANNELS];
} FabStatistics;

typedef struct {
    const FabNetwork *network;
    const float *parameters;
    gboolean normalise; /* FALSE once the normalisation is folded into the parameters */
    float dropout;
} FabPass;

typedef struct {
    FabCrop crops[FAB_SHARD_CROPS]; /* the caller fills these */
    FabStatistics statistics;

    FabTensor values[FAB_SHARD_CROPS][FAB_MAX_LAYERS];
    FabTensor standard[FAB_SHARD_CROPS][FAB_MAX_LAYERS]; /* normalised, before shift and ReLU */
    FabTensor gradients[FAB_SHARD_CROPS][FAB_MAX_LAYERS];
    float *memory, *mirrored;
    FabLoss *loss;
} FabShard;

FabShard *fab_shard_new(const FabNetwork *network);
void fab_shard_free(FabShard *shard);

/* Runs the layers before `end`. */
void fab_shard_forward(FabShard *shard, const FabPass *pass, int end, FabRandom *random);

/* Returns the crops' mean loss, and sets `gradient` to that of their sum. */
double fab_shard_learn(FabShard *shard, const FabPass *pass, FabRandom *random, float *gradient);

/* Changes the parameters so that they give, with no normalisation, what they gave with it. */
void fab_fold_normalisation(const FabNetwork *network, const FabStatistics *statistics,
                            float *parameters);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabShard, fab_shard_free)
