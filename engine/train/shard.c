#include "shard.h"

#include "elementwise.h"
#include "engine/network/float-rows.h"

/* Lays the tensors out in `memory`, unless that is NULL. Returns the floats that they need. */
static gsize lay_out(FabShard *shard, const FabNetwork *network, float *memory)
{
    gsize used = 0;
    for (int crop = 0; crop < FAB_SHARD_CROPS; crop++)
        for (int i = 0; i < network->count; i++) {
            const FabLayer *layer = &network->layers[i];
            FabTensor *tensors[] = {&shard->values[crop][i], &shard->gradients[crop][i],
                                    &shard->standard[crop][i]};
            for (int k = 0; k < (layer->kind == FAB_LAYER_RELU ? 3 : 2); k++) {
                int side = FAB_CROP / layer->scale;
                *tensors[k] = fab_tensor_shape(side, side, layer->channels);
                if (memory)
                    fab_tensor_place(tensors[k], memory + used);
                used += fab_tensor_floats(tensors[k]);
            }
        }
    return used;
}

FabShard *fab_shard_new(const FabNetwork *network)
{
    FabShard *shard = g_new0(FabShard, 1);
    shard->memory = g_aligned_alloc0(lay_out(shard, network, NULL), sizeof(float), 64);
    lay_out(shard, network, shard->memory);
    shard->mirrored = g_aligned_alloc(network->parameter_count, sizeof(float), 64);
    shard->loss = fab_loss_new();
    return shard;
}

void fab_shard_free(FabShard *shard)
{
    g_aligned_free(shard->memory);
    g_aligned_free(shard->mirrored);
    fab_loss_free(shard->loss);
    g_free(shard);
}

/* Crops that go through the layers together: all of them if they share statistics, and otherwise
 * one pair, which then stays in cache. */
typedef struct {
    FabShard *shard;
    const FabPass *pass;
    int count;
    const FabCrop *crops;
} Group;

static gboolean is_normalised(const FabPass *pass, int i)
{
    return pass->normalise && pass->network->layers[i].kind == FAB_LAYER_RELU;
}

/* Dropout comes before the last fully connected layers. */
static float dropout_of(const FabPass *pass, int i)
{
    const FabNetwork *network = pass->network;
    for (int level = 0; level < FAB_LEVELS; level++)
        if (network->layers[network->outputs[level]].input == i &&
            network->layers[i].kind == FAB_LAYER_RELU)
            return pass->dropout;
    return 0;
}

static void drop_out(const FabTensor *tensor, float probability, FabRandom *random)
{
    for (int y = 0; y < tensor->height; y++) {
        float *row = fab_tensor_at(tensor, 0, y);
        for (int k = 0; k < tensor->width * tensor->channels; k++)
            row[k] = fab_chance(random, probability) ? 0 : row[k] / (1 - probability);
    }
}

static void scales_of(const FabStatistics *statistics, int i, int channels, float *scale)
{
    for (int c = 0; c < channels; c++)
        scale[c] = 1 / sqrtf(statistics->variance[i][c] + FAB_VARIANCE_FLOOR);
}

/* Eq. 10. The layer's bias serves as the shift; a gain would be undone by the next layer. */
static void normalise(const Group *group, int i)
{
    const FabElementwise *each = FAB_CPU_PICK(fab_elementwise);
    const FabLayer *layer = &group->pass->network->layers[i];
    FabShard *shard = group->shard;
    float sums[FAB_MAX_CHANNELS] = {0}, squares[FAB_MAX_CHANNELS] = {0}, scale[FAB_MAX_CHANNELS];
    float *mean = shard->statistics.mean[i];
    int count = group->count * shard->values[0][i].width * shard->values[0][i].height;

    for (int crop = 0; crop < group->count; crop++)
        each->sum(&shard->standard[crop][i], &shard->standard[crop][i], sums, squares);
    for (int c = 0; c < layer->channels; c++) {
        mean[c] = sums[c] / count;
        shard->statistics.variance[i][c] = MAX(squares[c] / count - mean[c] * mean[c], 0);
    }
    scales_of(&shard->statistics, i, layer->channels, scale);
    for (int crop = 0; crop < group->count; crop++)
        each->normalise(&shard->standard[crop][i], mean, scale,
                        group->pass->parameters + layer->biases, &shard->values[crop][i]);
}

static void forward(const Group *group, int end, FabRandom *random)
{
    const FabPass *pass = group->pass;
    FabShard *shard = group->shard;

    for (int crop = 0; crop < group->count; crop++)
        for (int y = 0; y < FAB_CROP; y++)
            memcpy(fab_tensor_at(&shard->values[crop][0], 0, y), group->crops[crop].pixels[y],
                   sizeof(float) * FAB_CROP);
    for (int i = 1; i < end; i++) {
        const FabLayer *layer = &pass->network->layers[i];
        gboolean normalised = is_normalised(pass, i);
        for (int crop = 0; crop < group->count; crop++)
            fab_layer_run(layer, pass->parameters, shard->values[crop],
                          layer->kind == FAB_LAYER_RELU && !normalised,
                          normalised ? &shard->standard[crop][i] : &shard->values[crop][i]);
        if (normalised)
            normalise(group, i);
        for (int crop = 0; crop < group->count && dropout_of(pass, i) > 0; crop++)
            drop_out(&shard->values[crop][i], pass->dropout, random);
    }
}

void fab_shard_forward(FabShard *shard, const FabPass *pass, int end, FabRandom *random)
{
    forward(&(Group){shard, pass, FAB_SHARD_CROPS, shard->crops}, end, random);
}

/* Takes the gradient back through ReLU and normalisation, and finds that of the biases. */
static void activation_backward(const Group *group, int i, float *bias_gradient)
{
    const FabElementwise *each = FAB_CPU_PICK(fab_elementwise);
    const FabLayer *layer = &group->pass->network->layers[i];
    const gboolean normalised = is_normalised(group->pass, i);
    const FabShard *shard = group->shard;
    float mean[FAB_MAX_CHANNELS] = {0}, lean[FAB_MAX_CHANNELS] = {0}, scale[FAB_MAX_CHANNELS];
    int count = group->count * shard->values[0][i].width * shard->values[0][i].height;

    for (int crop = 0; crop < group->count; crop++) {
        const FabTensor *gradient = &shard->gradients[crop][i];
        if (layer->kind == FAB_LAYER_RELU)
            each->relu_backward(gradient, &shard->values[crop][i],
                                1 / (1 - dropout_of(group->pass, i)));
        each->sum(gradient, normalised ? &shard->standard[crop][i] : gradient, mean,
                  normalised ? lean : NULL);
    }
    for (int c = 0; c < layer->channels; c++) {
        bias_gradient[c] += mean[c];
        mean[c] /= count;
        lean[c] /= count;
    }
    scales_of(&shard->statistics, i, layer->channels, scale);
    for (int crop = 0; crop < group->count && normalised; crop++)
        each->normalise_backward(&shard->gradients[crop][i], &shard->standard[crop][i], mean, lean,
                                 scale);
}

static void convolution_backward(const FabShard *shard, int crop, int i, const FabLayer *layer,
                                 float *gradient)
{
    const FabTensor *in = &shard->values[crop][layer->input], *out = &shard->gradients[crop][i];
    const FabTensor *back = &shard->gradients[crop][layer->input];
    const int padding = (layer->kernel - layer->stride) / 2, row = layer->kernel * in->channels;

    for (int ky = 0; ky < layer->kernel; ky++) {
        float *weights = gradient + layer->weights + ky * row * layer->channels;
        fab_multiply(&(FabProduct){.rows = row,
                                   .columns = layer->channels,
                                   .runs = out->height,
                                   .depth = out->width,
                                   .a = fab_tensor_at(in, -padding, ky - padding),
                                   .a_run = layer->stride * in->stride,
                                   .a_row = 1,
                                   .a_step = (gssize)layer->stride * in->channels,
                                   .b = out->data,
                                   .b_run = out->stride,
                                   .add = weights,
                                   .c = weights});
    }
    for (int y = 0; y < in->height && in->channels > 1; y++) {
        FabProduct product = fab_convolution_row(out, y, shard->mirrored + layer->weights,
                                                 in->channels, layer->kernel, 1);
        product.add = product.c = fab_tensor_at(back, 0, y);
        fab_multiply(&product);
    }
    if (layer->add)
        FAB_CPU_PICK(fab_elementwise)->add(out, &shard->gradients[crop][layer->add]);
}

static void backward(const Group *group, float *gradient)
{
    const FabElementwise *each = FAB_CPU_PICK(fab_elementwise);
    const FabNetwork *network = group->pass->network;

    for (int i = network->count - 1; i > 0; i--) {
        const FabLayer *layer = &network->layers[i];
        if (layer->fan_in)
            activation_backward(group, i, gradient + layer->biases);
        for (int crop = 0; crop < group->count; crop++) {
            const FabTensor *values = group->shard->values[crop];
            const FabTensor *gradients = group->shard->gradients[crop];
            if (layer->fan_in)
                convolution_backward(group->shard, crop, i, layer, gradient);
            else if (layer->kind == FAB_LAYER_ENLARGE)
                each->enlarge_backward(&gradients[i], &gradients[layer->input]);
            else if (layer->kind == FAB_LAYER_MAX_POOL)
                each->max_pool_backward(&gradients[i], &values[layer->input], &values[i],
                                        &gradients[layer->input]);
            memset(fab_tensor_at(&gradients[i], -FAB_HALO, -FAB_HALO), 0,
                   sizeof(float) * fab_tensor_floats(&gradients[i]));
        }
    }
}

/* The gradient of a convolution is one too, with its kernel turned and its channels swapped. */
static void mirror_weights(const FabPass *pass, float *mirrored)
{
    for (int i = 1; i < pass->network->count; i++) {
        const FabLayer *layer = &pass->network->layers[i];
        const int taps = layer->kernel * layer->kernel, outputs = layer->channels;
        const int inputs = pass->network->layers[layer->input].channels;
        const float *from = pass->parameters + layer->weights;
        for (int tap = taps - 1; tap >= 0; tap--)
            for (int in = 0; in < inputs; in++)
                for (int out = 0; out < outputs; out++)
                    mirrored[layer->weights + (tap * outputs + out) * inputs + in] = *from++;
    }
}

double fab_shard_learn(FabShard *shard, const FabPass *pass, FabRandom *random, float *gradient)
{
    const int *outputs = pass->network->outputs;
    Group group = {shard, pass, pass->normalise ? FAB_SHARD_CROPS : FAB_PAIR, shard->crops};
    double loss = 0;

    mirror_weights(pass, shard->mirrored);
    memset(gradient, 0, sizeof(float) * pass->network->parameter_count);
    for (; group.crops < shard->crops + FAB_SHARD_CROPS; group.crops += group.count) {
        forward(&group, pass->network->count, random);
        for (int first = 0; first < group.count; first += FAB_PAIR) {
            FabJudged pair[FAB_PAIR];
            for (int i = 0; i < FAB_PAIR; i++) {
                pair[i].crop = &group.crops[first + i];
                for (int level = 0; level < FAB_LEVELS; level++) {
                    pair[i].features[level] = &shard->values[first + i][outputs[level]];
                    pair[i].gradients[level] = &shard->gradients[first + i][outputs[level]];
                }
            }
            loss += fab_loss_run(shard->loss, pair, random);
        }
        backward(&group, gradient);
    }
    return loss / FAB_SHARD_CROPS;
}

/* A layer that is added to another has no other reader, so it can be scaled with it. */
static void scale_output(const FabNetwork *network, int i, const float *scale, float *parameters)
{
    while (i) {
        const FabLayer *layer = &network->layers[i];
        for (int k = 0; layer->fan_in && k < (layer->fan_in + 1) * layer->channels; k++)
            parameters[layer->weights + k] *= scale[k % layer->channels];
        i = layer->fan_in ? layer->add : layer->input;
    }
}

void fab_fold_normalisation(const FabNetwork *network, const FabStatistics *statistics,
                            float *parameters)
{
    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        float scale[FAB_MAX_CHANNELS] = {0}, *bias = parameters + layer->biases;
        if (layer->kind != FAB_LAYER_RELU)
            continue;
        scales_of(statistics, i, layer->channels, scale);
        for (int c = 0; c < layer->channels; c++)
            bias[c] += bias[c] / scale[c] - statistics->mean[i][c];
        scale_output(network, i, scale, parameters);
    }
}
