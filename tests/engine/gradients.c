/* Back-propagation against finite differences. */
#include "compare.h"

#include "engine/train/autoencoder.h"
#include "engine/train/pretraining.h"

typedef double (*Cost)(gpointer data);

/* Moves `count` parameters together, far enough each way to change the cost by about `change`:
 * along the gradient, with each part scaled at random so that errors cannot cancel. Returns the
 * slope measured over that foretold. */
static double slope_ratio(Cost cost, gpointer data, float *parameters, const float *gradient,
                          int count, double change, FabRandom *random)
{
    g_autofree float *start = g_memdup2(parameters, sizeof(float) * count);
    g_autofree float *way = g_new(float, count);
    double slope = 0, measured = 0, foretold = 0;

    for (int k = 0; k < count; k++) {
        way[k] = gradient[k] * fab_uniform(random, 0, 1);
        slope += (double)way[k] * gradient[k];
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int k = 0; k < count; k++) {
            parameters[k] = start[k] + sign * change / slope * way[k];
            foretold += sign * ((double)parameters[k] - start[k]) * gradient[k];
        }
        measured += sign * cost(data);
    }
    memcpy(parameters, start, sizeof(float) * count);
    return measured / foretold;
}

enum {
    INPUTS = 32,
    HIDDEN = 16,
    PATCHES = 21
};

START_TEST(autoencoder_gradient_is_right_for_every_parameter)
{
    FabRandom random = fab_random_stream(8, 0);
    g_auto(FabAutoencoder) coder = fab_autoencoder_new(INPUTS, HIDDEN, &random);
    g_autofree float *patches = random_floats(&random, PATCHES * INPUTS);
    const float step = 1.0F / 64;

    fab_cpu_force(_i);
    for (int k = 0; k < coder.count; k++)
        coder.parameters[k] += 0.3F * fab_normal(&random);
    fab_autoencoder_cost(&coder, patches, PATCHES);
    g_autofree float *gradient = g_memdup2(coder.gradient, sizeof(float) * coder.count);
    for (int k = 0; k < coder.count; k++) {
        const float start = coder.parameters[k];
        coder.parameters[k] = start + step;
        const double above = fab_autoencoder_cost(&coder, patches, PATCHES);
        coder.parameters[k] = start - step;
        const double below = fab_autoencoder_cost(&coder, patches, PATCHES);
        coder.parameters[k] = start;
        assert_near(gradient[k], (above - below) / (2 * step), 1e-4);
    }
}
END_TEST

typedef struct {
    FabNetwork network;
    FabShard *shard;
    FabPass pass;
    float *parameters, *gradient;
} Exercise;

/* The same labels and dropout each time. */
static double exercise_cost(gpointer data)
{
    Exercise *exercise = data;
    FabRandom random = fab_random_stream(9, 0);
    return FAB_SHARD_CROPS *
           fab_shard_learn(exercise->shard, &exercise->pass, &random, exercise->gradient);
}

static Exercise *exercise_new(FabRandom *random)
{
    Exercise *exercise = g_new0(Exercise, 1);

    exercise->network = fab_network_default();
    exercise->shard = fab_shard_new(&exercise->network);
    exercise->parameters = g_new(float, exercise->network.parameter_count);
    exercise->gradient = g_new(float, exercise->network.parameter_count);
    exercise->pass = (FabPass){&exercise->network, exercise->parameters, .normalise = TRUE};
    fab_initialise(&exercise->network, random, exercise->parameters);
    /* A bias of exactly 0 puts all that is not cloth on the ReLU's kink. */
    for (int k = 0; k < exercise->network.parameter_count; k++)
        exercise->parameters[k] += 0.02F * fab_normal(random);
    for (int crop = 0; crop < FAB_SHARD_CROPS; crop += FAB_PAIR)
        fab_crop_weave(&exercise->shard->crops[crop], random);
    return exercise;
}

static void exercise_free(Exercise *exercise)
{
    fab_shard_free(exercise->shard);
    g_free(exercise->parameters);
    g_free(exercise->gradient);
    g_free(exercise);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exercise, exercise_free)

/* As training does once it is under way. Returns the cost before. */
static double fold(Exercise *exercise)
{
    const double before = exercise_cost(exercise);
    fab_fold_normalisation(&exercise->network, &exercise->shard->statistics, exercise->parameters);
    exercise->pass.normalise = FALSE;
    return before;
}

static double length_of(const float *values, int count)
{
    double squares = 0;
    for (int k = 0; k < count; k++)
        squares += (double)values[k] * values[k];
    return sqrt(squares);
}

/* Without and with normalisation and dropout, and each way at another CPU level. */
START_TEST(network_gradient_is_right_for_every_layer)
{
    FabRandom random = fab_random_stream(10, _i);
    g_autoptr(Exercise) exercise = exercise_new(&random);

    fab_cpu_force(FAB_CPU_AVX512 - _i);
    if (_i == 0)
        fold(exercise);
    exercise->pass.dropout = _i == 1 ? 0.3F : 0;
    exercise_cost(exercise);
    g_autofree float *gradient =
        g_memdup2(exercise->gradient, sizeof(float) * exercise->network.parameter_count);

    for (int i = 1; i < exercise->network.count; i++) {
        const FabLayer *layer = &exercise->network.layers[i];
        const int bounds[] = {layer->weights, layer->biases, layer->biases + layer->channels};
        for (int part = 0; part < 2 && layer->fan_in; part++) {
            const int first = bounds[part], count = bounds[part + 1] - first;
            /* Normalisation undoes the bias of a layer that is added before it. */
            if (part == 1 && layer->kind == FAB_LAYER_LINEAR && exercise->pass.normalise &&
                length_of(gradient + first, count) < 0.02)
                continue;
            /* A long step crosses kinks and a short one drowns in rounding. A wrong gradient is
             * wrong at every length. */
            double ratio = 0;
            for (int shift = 0; shift <= 4 && !(fabs(ratio - 1) < 0.02); shift++)
                ratio = slope_ratio(exercise_cost, exercise, exercise->parameters + first,
                                    gradient + first, count, 0.032 / (1 << shift), &random);
            if (!(fabs(ratio - 1) < 0.02))
                ck_abort_msg("layer %d's %s: the slope is %g times the gradient", i,
                             part ? "biases" : "weights", ratio);
        }
    }
}
END_TEST

START_TEST(folding_the_normalisation_changes_no_loss)
{
    FabRandom random = fab_random_stream(11, 0);
    g_autoptr(Exercise) exercise = exercise_new(&random);

    const double before = fold(exercise);
    assert_near(exercise_cost(exercise), before, 1e-3 * before);
}
END_TEST

void add_tests(TCase *tests)
{
    add_test_at_each_level(tests, autoencoder_gradient_is_right_for_every_parameter);
    tcase_add_loop_test(tests, network_gradient_is_right_for_every_layer, 0, 3);
    tcase_add_test(tests, folding_the_normalisation_changes_no_loss);
}
