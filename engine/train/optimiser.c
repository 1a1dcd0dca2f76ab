#include "optimiser.h"

#include "engine/base/numbers.h"
#include "engine/base/product.h"
#include "engine/base/symmetric.h"

#include <math.h>

#define MOMENTUM 0.9F
#define WEIGHT_DECAY 1e-5F
#define POWER_DECAY 0.99F
#define WARM_UP_STEPS 40.0
#define MUON_BIAS_RATE 0.3F /* biases have no matrix, and follow Adam at this share of the rate */

static const double default_rates[] = {
    [FAB_OPTIMISER_MUON] = 0.02, [FAB_OPTIMISER_ADAM] = 0.003, [FAB_OPTIMISER_SGD] = 0.1};

FabDescent fab_descent_new(const FabTrainSettings *settings, int parameter_count)
{
    double rate = default_rates[settings->optimiser] * (settings->start ? 0.25 : 1);
    return (FabDescent){
        .kind = settings->optimiser,
        .rate = settings->learning_rate > 0 ? settings->learning_rate : rate,
        .steps = settings->steps,
        .velocity = g_new0(float, parameter_count),
        .power = g_new0(float, parameter_count),
        .update = g_new0(float, parameter_count),
    };
}

void fab_descent_clear(FabDescent *descent)
{
    g_free(descent->velocity);
    g_free(descent->power);
    g_free(descent->update);
}

void fab_descent_forget(FabDescent *descent, int parameter_count)
{
    memset(descent->velocity, 0, sizeof(float) * parameter_count);
    descent->usual_length = 0;
}

static double length_of(const float *values, int count)
{
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int k = 0; k < count; k++)
        squares += (double)values[k] * values[k];
    return sqrt(squares);
}

/* Eq. 17 to 19, with the decay chosen so that the last rate is a tenth of the first. */
static void step_sgd(FabDescent *d, const float *gradient, int count, float *parameters)
{
    float rate = (float)(d->rate / (1 + 9.0 * d->step / d->steps));
    for (int k = 0; k < count; k++) {
        d->velocity[k] =
            MOMENTUM * d->velocity[k] - rate * (gradient[k] + WEIGHT_DECAY * parameters[k]);
        parameters[k] += d->velocity[k];
    }
}

static void step_adam(FabDescent *d, const float *gradient, int from, int to, float rate,
                      float *parameters)
{
    float unbias = 1 / (1 - powf(POWER_DECAY, d->step + 1));
    for (int k = from; k < to; k++) {
        d->velocity[k] = fab_mix(gradient[k], d->velocity[k], MOMENTUM);
        d->power[k] = fab_mix(fab_square(gradient[k]), d->power[k], POWER_DECAY);
        parameters[k] -= rate * d->velocity[k] / (sqrtf(d->power[k] * unbias) + 1e-8F);
    }
}

/* Evens out the singular values of an inputs x outputs matrix, so that rare directions are learnt
 * as fast as common ones. */
static void orthogonalise(const float *matrix, int inputs, int outputs, float *out)
{
    const int area = outputs * outputs;
    g_autofree float *gram = g_new(float, area);
    g_autofree double *vectors = g_new(double, 2 * area + outputs);
    double *root = vectors + area, *values = root + area;

    fab_multiply_transposed(outputs, inputs, outputs, matrix, matrix, NULL, gram);
    for (int k = 0; k < area; k++)
        vectors[k] = gram[k];
    if (!fab_symmetric_eigen(outputs, vectors, values)) {
        memcpy(out, matrix, sizeof(float) * inputs * outputs);
        return;
    }
    double floor = 1e-4 * values[outputs - 1] + 1e-30;
    for (int k = 0; k < outputs; k++)
        values[k] = 1 / sqrt(MAX(values[k], 0) + floor);
    fab_symmetric_compose(outputs, vectors, values, root);
    for (int k = 0; k < area; k++)
        gram[k] = (float)root[k];
    fab_multiply_plain(inputs, outputs, outputs, matrix, gram, NULL, out);
}

/* The rate is the share by which the weights change. The decay holds their length, which would
 * otherwise grow and slow the learning. */
static void step_muon(FabDescent *d, const FabLayer *layer, float *gradient, float rate,
                      float *parameters)
{
    const int count = layer->fan_in * layer->channels;
    float *velocity = d->velocity + layer->weights, *weights = parameters + layer->weights;

    gradient += layer->weights;
    for (int k = 0; k < count; k++) {
        velocity[k] = fab_mix(gradient[k], velocity[k], MOMENTUM);
        gradient[k] = fab_mix(gradient[k], velocity[k], MOMENTUM);
    }
    orthogonalise(gradient, layer->fan_in, layer->channels, d->update);
    double length = length_of(weights, count);
    float size = (float)(rate * length / (length_of(d->update, count) + 1e-30));
    for (int k = 0; k < count; k++)
        weights[k] -= size * d->update[k];
    float decay = (float)(length / (length_of(weights, count) + 1e-30));
    for (int k = 0; k < count; k++)
        weights[k] *= decay;
}

gboolean fab_descent_step(FabDescent *d, const FabNetwork *network, float *gradient,
                          float *parameters)
{
    const int count = network->parameter_count;
    double length = length_of(gradient, count);

    if (!isfinite(length))
        return FALSE;
    /* One odd crop must not undo what was learnt. */
    double allowed = d->usual_length > 0 ? MIN(length, 1.5 * d->usual_length) : length;
    d->usual_length = d->usual_length > 0 ? 0.95 * d->usual_length + 0.05 * allowed : length;
    float clip =
        (float)((d->kind == FAB_OPTIMISER_SGD ? MIN(allowed, 1) : allowed) / (length + 1e-30));
    for (int k = 0; k < count; k++)
        gradient[k] *= clip;

    float rate =
        (float)(d->rate * MIN(1, (d->step + 1) / WARM_UP_STEPS) * (1 - (double)d->step / d->steps));
    if (d->kind == FAB_OPTIMISER_SGD)
        step_sgd(d, gradient, count, parameters);
    else if (d->kind == FAB_OPTIMISER_ADAM)
        step_adam(d, gradient, 0, count, rate, parameters);
    for (int i = 1; d->kind == FAB_OPTIMISER_MUON && i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        if (!layer->fan_in)
            continue;
        step_muon(d, layer, gradient, rate, parameters);
        step_adam(d, gradient, layer->biases, layer->biases + layer->channels,
                  MUON_BIAS_RATE * rate, parameters);
    }
    d->step++;
    return isfinite(length_of(parameters, count));
}
