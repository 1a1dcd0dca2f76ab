/* Writes the models that ablation.sh compares with the built-in one.
 *
 *   ablate hand-made|whole|without-SCALE MODEL */
#include "engine/network/layers.h"
#include "engine/train/trainer.h"

#include <math.h>

#define TAPS 6
#define ORIENTATIONS 4

/* One filter of a Gabor bank: the channel picks its sign, phase and orientation. */
static float gabor(int channel, int x, int y)
{
    const double angle = G_PI * (channel >> 2) / ORIENTATIONS;
    const double u = x - (TAPS - 1) / 2.0, v = y - (TAPS - 1) / 2.0;
    const double phase = 2 * G_PI * (u * cos(angle) + v * sin(angle)) / TAPS;

    return (float)((channel & 1 ? -1 : 1) * exp(-(u * u + v * v) / 5) *
                   (channel & 2 ? sin(phase) : cos(phase)) / 10);
}

/* Each output is one input channel's mean over 3 x 3 places; any further ones are its centre. */
static void average(const FabLayer *layer, int inputs, float *parameters)
{
    for (int out = 0; out < layer->channels; out++)
        for (int tap = 0; tap < 9; tap++)
            parameters[layer->weights + (tap * inputs + out % inputs) * layer->channels + out] =
                out < inputs ? 1.0F / 9 : (float)(tap == 4);
}

/* Rectified Gabor responses, pooled at the two levels. */
static FabModel *hand_made(void)
{
    FabNetwork network = {6,
                          {{FAB_LAYER_IMAGE},
                           {FAB_LAYER_RELU, 0, 4 * ORIENTATIONS, TAPS, 2},
                           {FAB_LAYER_MAX_POOL, 1},
                           {FAB_LAYER_LINEAR, 2, FAB_LEVEL_FEATURES(FAB_FINE), 3, 1},
                           {FAB_LAYER_MAX_POOL, 3},
                           {FAB_LAYER_LINEAR, 4, FAB_LEVEL_FEATURES(FAB_COARSE), 3, 1}},
                          {3, 5}};
    if (!fab_network_resolve(&network))
        g_error("the layers do not fit together");
    g_autofree float *parameters = g_new0(float, network.parameter_count);
    const int channels = network.layers[1].channels;

    for (int i = 0; i < TAPS * TAPS * channels; i++)
        parameters[i] = gabor(i % channels, i / channels % TAPS, i / channels / TAPS);
    average(&network.layers[3], channels, parameters);
    average(&network.layers[5], channels, parameters);
    return fab_model_new(&network, parameters);
}

/* The built-in model with the filters of one scale zeroed, and then fine-tuned to do without them.
 * Muon changes weights by a share of their length, so these stay zero. */
static FabModel *without_scale(int scale, GError **error)
{
    g_autoptr(FabModel) whole = fab_model_builtin();
    const FabNetwork *network = &whole->network;
    g_autofree float *parameters =
        g_memdup2(whole->parameters, sizeof(float) * network->parameter_count);

    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        if (layer->scale == scale && layer->kind == FAB_LAYER_RELU && layer->kernel > 1)
            memset(parameters + layer->weights, 0, sizeof(float) * layer->fan_in * layer->channels);
    }
    g_autoptr(FabModel) start = fab_model_new(network, parameters);
    FabTrainSettings settings = fab_train_fine_tuning_defaults(start);
    settings.steps = 600;
    return fab_train(&settings, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc != 3) {
        g_printerr("usage: ablate hand-made|whole|without-SCALE MODEL\n");
        return 2;
    }
    const char *scale = g_str_has_prefix(argv[1], "without-") ? strchr(argv[1], '-') + 1 : "0";
    g_autoptr(FabModel) model = g_str_equal(argv[1], "hand-made")
                                    ? hand_made()
                                    : without_scale((int)g_ascii_strtoll(scale, NULL, 10), &error);
    if (model && fab_model_save(model, argv[2], &error))
        return 0;
    g_printerr("%s\n", error ? error->message : "the model's weights are not finite");
    return 1;
}
