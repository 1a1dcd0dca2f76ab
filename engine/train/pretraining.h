/* The parameters that back-propagation starts from. */
#pragma once

#include "shard.h"
#include "supply.h"

/* He's random weights, and no biases. */
void fab_initialise(const FabNetwork *network, FabRandom *random, float *parameters);

/* Gives each convolution in turn the filters of a sparse auto-encoder of its own input. */
void fab_pretrain(const FabNetwork *network, const FabTrainSettings *settings,
                  const FabSupply *supply, FabShard *shard, FabRandom *random, float *parameters);
