#include "plain-network.h"

#include "compare.h"

static double convolve(const FabLayer *layer, const float *parameters, const Plane *in, int x,
                       int y, int c)
{
    const int padding = (layer->kernel - layer->stride) / 2;
    double sum = parameters[layer->biases + c];

    for (int tap = 0; tap < layer->kernel * layer->kernel; tap++) {
        const int u = x * layer->stride + tap % layer->kernel - padding;
        const int v = y * layer->stride + tap / layer->kernel - padding;
        const float *weights = parameters + layer->weights + tap * in->channels * layer->channels;
        if (u >= 0 && u < in->width && v >= 0 && v < in->height)
            for (int k = 0; k < in->channels; k++)
                sum += plane_at(in, u, v)[k] * weights[k * layer->channels + c];
    }
    return sum;
}

static double shrink(const Plane *in, int x, int y)
{
    double sum = 0;
    for (int i = 0; i < FAB_SHRINK * FAB_SHRINK; i++)
        sum += *plane_at(in, x * FAB_SHRINK + i % FAB_SHRINK, y * FAB_SHRINK + i / FAB_SHRINK);
    return sum / (FAB_SHRINK * FAB_SHRINK);
}

static double max_pool(const Plane *in, int x, int y, int c)
{
    double most = -INFINITY;
    for (int i = 0; i < 4; i++)
        most = fmax(most, plane_at(in, 2 * x + i % 2, 2 * y + i / 2)[c]);
    return most;
}

static double enlarge(const Plane *in, int x, int y, int c)
{
    const double u = CLAMP(x / 2.0 - 0.25, 0, in->width - 1);
    const double v = CLAMP(y / 2.0 - 0.25, 0, in->height - 1);
    double sum = 0;

    for (int row = (int)v; row < v + 1; row++)
        for (int column = (int)u; column < u + 1; column++)
            sum += (1 - fabs(column - u)) * (1 - fabs(row - v)) * plane_at(in, column, row)[c];
    return sum;
}

static double value_at(const FabLayer *layer, const float *parameters, const Plane *planes, int x,
                       int y, int c)
{
    const Plane *in = &planes[layer->input];

    if (layer->kind == FAB_LAYER_SHRINK)
        return shrink(in, x, y);
    if (layer->kind == FAB_LAYER_MAX_POOL)
        return max_pool(in, x, y, c);
    if (layer->kind == FAB_LAYER_ENLARGE)
        return enlarge(in, x, y, c);
    double sum = convolve(layer, parameters, in, x, y, c) +
                 (layer->add ? plane_at(&planes[layer->add], x, y)[c] : 0);
    return layer->kind == FAB_LAYER_RELU ? fmax(sum, 0) : sum;
}

Planes run_plainly(const FabModel *model, const FabTensor *image)
{
    Planes planes = {0};

    for (int i = 0; i < model->network.count; i++) {
        const FabLayer *layer = &model->network.layers[i];
        Plane *out = &planes.layers[i];
        *out = (Plane){image->width / layer->scale, image->height / layer->scale, layer->channels};
        out->values = g_new(double, out->width * out->height * out->channels);
        for (int y = 0; y < out->height; y++)
            for (int x = 0; x < out->width; x++)
                for (int c = 0; c < out->channels; c++)
                    plane_at(out, x, y)[c] =
                        i ? value_at(layer, model->parameters, planes.layers, x, y, c)
                          : *fab_tensor_at(image, x, y);
    }
    return planes;
}

void planes_clear(Planes *planes)
{
    for (int i = 0; i < FAB_MAX_LAYERS; i++)
        g_free(planes->layers[i].values);
}

static FabLayer random_layer(FabRandom *random, int index)
{
    FabLayer layer = {random_between(random, FAB_LAYER_SHRINK, FAB_LAYER_ENLARGE)};

    layer.input = fab_chance(random, 0.6F) ? index - 1 : fab_random_below(random, index);
    layer.channels = 16 * random_between(random, 1, 2);
    layer.stride = random_between(random, 1, 2);
    layer.kernel = layer.stride + 2 * fab_random_below(random, 3);
    layer.add = fab_chance(random, 0.8F) ? fab_random_below(random, index) : 0;
    return layer;
}

/* Starts from the least that gives both outputs, and adds whatever is accepted. */
FabNetwork random_network(FabRandom *random)
{
    FabNetwork network = {4,
                          {{0},
                           {FAB_LAYER_SHRINK},
                           {FAB_LAYER_RELU, 1, FAB_LEVEL_FEATURES(FAB_FINE), 3, 1},
                           {FAB_LAYER_RELU, 1, FAB_LEVEL_FEATURES(FAB_COARSE), 2, 2}},
                          {2, 3}};

    while (network.count < 20) {
        FabNetwork longer = network;
        FabLayer *layer = &longer.layers[longer.count++];
        *layer = random_layer(random, network.count);
        if (!fab_network_resolve(&longer))
            continue;
        for (int level = 0; level < FAB_LEVELS; level++)
            if (layer->scale == FAB_LEVEL_SCALE(level) &&
                layer->channels == FAB_LEVEL_FEATURES(level))
                longer.outputs[level] = network.count;
        network = longer;
    }
    return network;
}

FabNetwork small_network(void)
{
    FabNetwork network = {8,
                          {{0},
                           {FAB_LAYER_SHRINK},
                           {FAB_LAYER_RELU, 0, 16, 4, 2},
                           {FAB_LAYER_MAX_POOL, 2},
                           {FAB_LAYER_LINEAR, 1, FAB_LEVEL_FEATURES(FAB_COARSE), 4, 2},
                           {FAB_LAYER_RELU, 4, 16, 1, 1},
                           {FAB_LAYER_ENLARGE, 5},
                           {FAB_LAYER_LINEAR, 3, FAB_LEVEL_FEATURES(FAB_FINE), 1, 1, 6}},
                          {7, 4}};
    ck_assert(fab_network_resolve(&network));
    return network;
}

FabModel *random_model(const FabNetwork *network, FabRandom *random)
{
    g_autofree float *parameters = random_floats(random, network->parameter_count);

    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        for (int k = 0; layer->fan_in && k < (layer->fan_in + 1) * layer->channels; k++)
            parameters[layer->weights + k] /= sqrtf(layer->fan_in + 1);
    }
    return fab_model_new(network, parameters);
}
