#include "pretraining.h"

#include "autoencoder.h"
#include "engine/base/numbers.h"
#include "engine/base/product.h"

#define BATCHES 8
#define BATCH 128 /* patches */
#define RATE 0.1F

void fab_initialise(const FabNetwork *network, FabRandom *random, float *parameters)
{
    memset(parameters, 0, sizeof(float) * network->parameter_count);
    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        float gain = layer->kind == FAB_LAYER_RELU ? 2 : 1;
        for (int k = layer->weights; k < layer->biases; k++)
            parameters[k] = fab_normal(random) * sqrtf(gain / layer->fan_in);
    }
}

static gboolean has_filters(const FabLayer *layer)
{
    return layer->kind == FAB_LAYER_RELU && layer->kernel > 1;
}

static void cut_patches(const FabShard *shard, const FabLayer *layer, FabRandom *random, int size,
                        float *patches)
{
    for (int i = 0; i < BATCH; i++) {
        const FabTensor *in = &shard->values[i % FAB_SHARD_CROPS][layer->input];
        int x = fab_random_below(random, in->width - layer->kernel + 1);
        int y = fab_random_below(random, in->height - layer->kernel + 1);
        int row = layer->kernel * in->channels;
        for (int ky = 0; ky < layer->kernel; ky++)
            memcpy(patches + i * size + ky * row, fab_tensor_at(in, x, y + ky),
                   sizeof(float) * row);
    }
}

/* Gives each input no mean, and the patches a length that suits the rate. */
static void standardise(float *patches, int count, int size)
{
    double squares = 1e-9;
    for (int k = 0; k < size; k++) {
        float mean = 0;
        for (int i = 0; i < count; i++)
            mean += patches[i * size + k] / count;
        for (int i = 0; i < count; i++)
            squares += fab_square(patches[i * size + k] -= mean);
    }
    float scale = (float)(4 / sqrt(squares / count));
    for (int k = 0; k < count * size; k++)
        patches[k] *= scale;
}

/* Each filter gets the length that a random one has. */
static void adopt_filters(const FabAutoencoder *coder, const FabLayer *layer, float *weights)
{
    for (int c = 0; c < layer->channels; c++) {
        float squares = 1e-12F;
        for (int k = c; k < layer->fan_in * layer->channels; k += layer->channels)
            squares += fab_square(coder->parameters[k]);
        for (int k = c; k < layer->fan_in * layer->channels; k += layer->channels)
            weights[k] = coder->parameters[k] * sqrtf(2 / squares);
    }
}

void fab_pretrain(const FabNetwork *network, const FabTrainSettings *settings,
                  const FabSupply *supply, FabShard *shard, FabRandom *random, float *parameters)
{
    const FabPass pass = {network, parameters, .normalise = TRUE};
    int done = 0, steps = 0;

    for (int i = 1; i < network->count; i++)
        steps += has_filters(&network->layers[i]) * settings->pretraining_steps;
    for (int i = 1; i < network->count && steps > 0; i++) {
        const FabLayer *layer = &network->layers[i];
        if (!has_filters(layer))
            continue;
        int size = fab_round_up(layer->fan_in, FAB_PRODUCT_COLUMNS);
        g_autofree float *patches = g_new0(float, BATCHES * BATCH * size);
        for (int batch = 0; batch < BATCHES; batch++) {
            fab_supply_draw(supply, random, shard->crops, FAB_SHARD_CROPS);
            fab_shard_forward(shard, &pass, i, random);
            cut_patches(shard, layer, random, size, patches + batch * BATCH * size);
        }
        standardise(patches, BATCHES * BATCH, size);

        g_auto(FabAutoencoder) coder = fab_autoencoder_new(size, layer->channels, random);
        for (int step = 0; step < settings->pretraining_steps; step++) {
            double cost =
                fab_autoencoder_cost(&coder, patches + step % BATCHES * BATCH * size, BATCH);
            fab_autoencoder_descend(&coder, RATE);
            if (settings->progress)
                settings->progress(FAB_TRAIN_PRETRAINING, ++done, steps, cost,
                                   settings->progress_data);
        }
        adopt_filters(&coder, layer, parameters + layer->weights);
    }
}
