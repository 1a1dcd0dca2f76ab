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

/* The sum of 32 bits, from sums that cannot wrap around. */
static gint64 whole_sum(const FabLayer *layer, const FabRounded *rounded, const Plane *in, int x,
                        int y, int c)
{
    const FabColumns *columns = &rounded->columns[c / FAB_ROUNDED_COLUMNS];
    const int padding = (layer->kernel - layer->stride) / 2, own = c % FAB_ROUNDED_COLUMNS;
    gint64 sum = columns->biases[own];

    for (int tap = 0; tap < layer->kernel * layer->kernel; tap++) {
        const int across = tap % layer->kernel, down = tap / layer->kernel;
        const int u = x * layer->stride + across - padding, v = y * layer->stride + down - padding;
        const gboolean inside = u >= 0 && u < in->width && v >= 0 && v < in->height;
        for (int k = 0; k < in->channels; k++) {
            const int byte = down / layer->stride * 4 * rounded->steps_a_run +
                             (across * in->channels + k) * layer->stride + down % layer->stride;
            const gint64 value = inside              ? (gint64)plane_at(in, u, v)[k]
                                 : in->channels == 1 ? FAB_IMAGE_ZERO
                                                     : 0;
            sum += value * columns->weights[byte / 4][own][byte % 4] *
                   columns->gains[byte / 4 / FAB_GROUP_STEPS][own][byte / 2 % 2];
        }
    }
    return sum;
}

static double towards(double near, double far)
{
    return near - floor(near / 4) + floor(far / 4);
}

static double whole_enlarge(const Plane *in, int x, int y, int c)
{
    const int columns[] = {x / 2, CLAMP(x / 2 + x % 2 * 2 - 1, 0, in->width - 1)};
    const int far = CLAMP(y / 2 + y % 2 * 2 - 1, 0, in->height - 1);
    double mixed[2];

    for (int i = 0; i < 2; i++)
        mixed[i] = towards(plane_at(in, columns[i], y / 2)[c], plane_at(in, columns[i], far)[c]);
    return towards(mixed[0], mixed[1]);
}

static double whole_value_at(const FabModel *model, int i, const Plane *planes, int x, int y, int c)
{
    const FabLayer *layer = &model->network.layers[i];
    const Plane *in = &planes[layer->input];

    if (layer->kind == FAB_LAYER_SHRINK)
        return rint(shrink(in, x, y));
    if (layer->kind == FAB_LAYER_MAX_POOL)
        return max_pool(in, x, y, c);
    if (layer->kind == FAB_LAYER_ENLARGE)
        return whole_enlarge(in, x, y, c);
    const FabColumns *columns = &model->rounded[i]->columns[c / FAB_ROUNDED_COLUMNS];
    const gint64 sum = whole_sum(layer, model->rounded[i], in, x, y, c);
    if (layer->holds == FAB_HOLDS_FEATURES)
        return (float)sum * columns->scales[c % FAB_ROUNDED_COLUMNS];

    const gint64 shifted = sum >> columns->shifts[c % FAB_ROUNDED_COLUMNS];
    const double addend = (double)CLAMP(shifted, G_MININT16, G_MAXINT16) +
                          (layer->add ? plane_at(&planes[layer->add], x, y)[c] : 0);
    if (layer->holds == FAB_HOLDS_ADDENDS)
        return CLAMP(addend, layer->kind == FAB_LAYER_RELU ? 0 : G_MININT16, G_MAXINT16);
    return CLAMP(floor(addend / (1 << FAB_ADDEND_BITS)), 0, 255);
}

Planes run_plainly(const FabModel *model, const FabRaster *image, gboolean whole)
{
    Planes planes = {0};

    for (int i = 0; i < model->network.count; i++) {
        const FabLayer *layer = &model->network.layers[i];
        Plane *out = &planes.layers[i];
        *out = (Plane){image->width / layer->scale, image->height / layer->scale, layer->channels};
        out->values = g_new(double, out->width * out->height * out->channels);
        for (int at = 0; at < out->width * out->height * out->channels; at++) {
            const int c = at % out->channels, x = at / out->channels % out->width;
            const int y = at / out->channels / out->width;
            if (i == 0)
                out->values[at] = whole ? (float)*fab_raster_at(image, x, y)
                                        : fab_image_value(*fab_raster_at(image, x, y));
            else
                out->values[at] = whole
                                      ? whole_value_at(model, i, planes.layers, x, y, c)
                                      : value_at(layer, model->parameters, planes.layers, x, y, c);
        }
    }
    return planes;
}

void planes_clear(Planes *planes)
{
    for (int i = 0; i < FAB_MAX_LAYERS; i++)
        g_free(planes->layers[i].values);
}

/* It mostly reads the last layer, and adds that too now and then. */
static FabLayer random_layer(FabRandom *random, int index)
{
    FabLayer layer = {random_between(random, FAB_LAYER_SHRINK, FAB_LAYER_ENLARGE)};

    layer.input = fab_chance(random, 0.4F) ? index - 1 : fab_random_below(random, index);
    layer.channels = 16 * random_between(random, 1, 2);
    layer.stride = random_between(random, 1, 2);
    layer.kernel = layer.stride + 2 * fab_random_below(random, 3);
    layer.add = fab_chance(random, 0.6F) ? index - 1 : 0;
    return layer;
}

/* Appends the outputs. Each reads the last layer of its scale that it may, or else the first. */
static gboolean add_outputs(FabNetwork *network, int kernel)
{
    for (int level = 0; level < FAB_LEVELS; level++) {
        const int channels = FAB_LEVEL_FEATURES(level), stride = 1 + level;
        FabLayer output = {FAB_LAYER_LINEAR, 1, channels, stride + 2, stride};
        for (int i = 1; i < network->count - level; i++)
            if (network->layers[i].scale == FAB_LEVEL_SCALE(level) &&
                network->layers[i].holds == FAB_HOLDS_BYTES)
                output = (FabLayer){FAB_LAYER_LINEAR, i, channels, kernel, 1};
        network->outputs[level] = network->count;
        network->layers[network->count++] = output;
    }
    return fab_network_resolve(network) && network->allows_rounding;
}

/* Adds a few layers at a time, if they are accepted. */
FabNetwork random_rounded_network(FabRandom *random)
{
    FabNetwork network = {2, {{}, {FAB_LAYER_SHRINK}}};

    for (int step = 0; step < 10; step++) {
        const int more = random_between(random, 1, 3), kernel = 1 + 2 * (step % 3);
        for (int tries = 0; tries < 3000; tries++) {
            FabNetwork longer = network;
            for (; longer.count < network.count + more; longer.count++)
                longer.layers[longer.count] = random_layer(random, longer.count);
            if (add_outputs(&longer, kernel)) {
                network = longer;
                network.count -= FAB_LEVELS;
                break;
            }
        }
    }
    ck_assert(add_outputs(&network, 1 + 2 * fab_random_below(random, 3)));
    return network;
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
