#include "layers.h"

#include "engine/base/product.h"
#include "tensor.h"

#define MOST_FLOATS_A_PIXEL 8

static gboolean resolve_convolution(FabNetwork *network, FabLayer *layer, const FabLayer *from)
{
    /* Back-propagation has no strided form, and needs none to reach the image. */
    int most_stride = from->channels == 1 ? 2 : 1;

    if (layer->stride < 1 || layer->stride > most_stride || layer->kernel < layer->stride ||
        layer->kernel > layer->stride + 2 * FAB_HALO || (layer->kernel - layer->stride) % 2 ||
        layer->channels < 1 || layer->channels > FAB_MAX_CHANNELS ||
        layer->channels % FAB_PRODUCT_COLUMNS)
        return FALSE;
    layer->scale = from->scale * layer->stride;
    layer->fan_in = layer->kernel * layer->kernel * from->channels;
    layer->weights = network->parameter_count;
    layer->biases = layer->weights + layer->fan_in * layer->channels;
    network->parameter_count = layer->biases + layer->channels;

    const FabLayer *added = &network->layers[layer->add];
    return !layer->add || (added->scale == layer->scale && added->channels == layer->channels);
}

static gboolean resolve_layer(FabNetwork *network, FabLayer *layer)
{
    const FabLayer *from = &network->layers[layer->input];

    if (layer->kind == FAB_LAYER_LINEAR || layer->kind == FAB_LAYER_RELU)
        return resolve_convolution(network, layer, from);
    *layer = (FabLayer){layer->kind, layer->input, from->channels};
    switch (layer->kind) {
    case FAB_LAYER_SHRINK:
        layer->scale = FAB_SHRINK;
        return layer->input == 0;
    case FAB_LAYER_MAX_POOL:
        layer->scale = from->scale * 2;
        return from->channels > 1;
    case FAB_LAYER_ENLARGE:
        layer->scale = from->scale / 2;
        return from->channels > 1;
    default:
        return FALSE;
    }
}

/* From the last layer back, each says what it needs of those that it reads. */
static gboolean resolve_holdings(FabNetwork *network)
{
    FabLayer *layers = network->layers;
    int readers[FAB_MAX_LAYERS] = {};

    for (int i = 0; i < network->count; i++)
        layers[i].holds = FAB_HOLDS_BYTES;
    for (int level = 0; level < FAB_LEVELS; level++)
        layers[network->outputs[level]].holds = FAB_HOLDS_FEATURES;
    for (int i = network->count - 1; i > 0; i--) {
        const FabLayer *layer = &layers[i];
        const gboolean linear = layer->kind == FAB_LAYER_LINEAR;
        const gboolean enlarges = layer->kind == FAB_LAYER_ENLARGE;
        const gboolean fits[] = {
            [FAB_HOLDS_BYTES] = !linear && !enlarges,
            [FAB_HOLDS_ADDENDS] = readers[i] == 1 && (layer->fan_in || enlarges),
            [FAB_HOLDS_FEATURES] = readers[i] == 0 && linear && !layer->add,
        };
        const int addend = fab_layer_addend(layer);

        if (!fits[layer->holds] || layers[addend].holds != FAB_HOLDS_BYTES)
            return FALSE;
        if (addend)
            layers[addend].holds = FAB_HOLDS_ADDENDS;
        readers[layer->input]++;
        readers[layer->add]++;
    }
    return TRUE;
}

gboolean fab_network_resolve(FabNetwork *network)
{
    network->parameter_count = 0;
    network->layers[0] = (FabLayer){FAB_LAYER_IMAGE, .channels = 1, .scale = 1};
    for (int i = 1; i < network->count; i++) {
        FabLayer *layer = &network->layers[i];
        if (layer->input < 0 || layer->input >= i || layer->add < 0 || layer->add >= i ||
            !resolve_layer(network, layer) || layer->scale > FAB_MAX_SCALE ||
            layer->channels > MOST_FLOATS_A_PIXEL * layer->scale * layer->scale)
            return FALSE;
    }
    for (int level = 0; level < FAB_LEVELS; level++) {
        int output = network->outputs[level];
        if (output < 1 || output >= network->count ||
            network->layers[output].scale != FAB_LEVEL_SCALE(level) ||
            network->layers[output].channels != FAB_LEVEL_FEATURES(level))
            return FALSE;
    }
    network->allows_rounding = resolve_holdings(network);
    return TRUE;
}

static int append(FabNetwork *network, FabLayer layer)
{
    network->layers[network->count] = layer;
    return network->count++;
}

/* Five scales, from 2 to 32 pixels. The deep features come back up and are fused with the shallow
 * ones, and each level ends in two fully connected layers. The shrunk image gives the middle
 * scales the plain shade that max pooling loses. */
FabNetwork fab_network_default(void)
{
    FabNetwork network = {.count = 1};
#define LAYER(kind, ...) append(&network, (FabLayer){FAB_LAYER_##kind, __VA_ARGS__})
    int shrunk = LAYER(SHRINK, 0);
    int at2 = LAYER(RELU, 0, 16, 6, 2);
    int pooled = LAYER(MAX_POOL, at2);
    int at4 = LAYER(RELU, pooled, 16, 3, 1, LAYER(LINEAR, shrunk, 16, 3, 1));
    pooled = LAYER(MAX_POOL, at4);
    int at8 = LAYER(RELU, pooled, 32, 3, 1, LAYER(LINEAR, shrunk, 32, 6, 2));
    at8 = LAYER(RELU, at8, 32, 3, 1);
    int at16 = LAYER(RELU, LAYER(MAX_POOL, at8), 48, 3, 1);
    int at32 = LAYER(RELU, LAYER(MAX_POOL, at16), 48, 3, 1);

    at16 = LAYER(RELU, at16, 48, 1, 1, LAYER(ENLARGE, at32));
    at8 = LAYER(RELU, at8, 32, 1, 1, LAYER(ENLARGE, LAYER(LINEAR, at16, 32, 3, 1)));
    network.outputs[FAB_COARSE] = LAYER(LINEAR, at8, FAB_LEVEL_FEATURES(FAB_COARSE), 1, 1);
    at4 = LAYER(RELU, at4, 32, 1, 1, LAYER(ENLARGE, LAYER(LINEAR, at8, 32, 1, 1)));
    network.outputs[FAB_FINE] = LAYER(LINEAR, at4, FAB_LEVEL_FEATURES(FAB_FINE), 1, 1);
#undef LAYER
    if (!fab_network_resolve(&network))
        g_error("the default network's layers do not fit together");
    return network;
}
