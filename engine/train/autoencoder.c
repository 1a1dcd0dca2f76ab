#include "autoencoder.h"

#include "engine/base/product.h"

#define RHO 0.15F   /* the mean activity that is asked for */
#define BETA 1.0F   /* the weight of sparsity */
#define THETA 1e-3F /* weight decay */

FabAutoencoder fab_autoencoder_new(int inputs, int hidden, FabRandom *random)
{
    int count = 2 * inputs * hidden + hidden + inputs;
    FabAutoencoder coder = {inputs, hidden, count, g_new0(float, count), g_new0(float, count)};
    float *decoder = coder.parameters + (inputs + 1) * hidden;

    for (int i = 0; i < inputs; i++)
        for (int j = 0; j < hidden; j++)
            coder.parameters[i * hidden + j] = decoder[j * inputs + i] =
                fab_normal(random) / sqrtf((float)inputs);
    return coder;
}

void fab_autoencoder_clear(FabAutoencoder *coder)
{
    g_free(coder->parameters);
    g_free(coder->gradient);
}

/* One fully connected layer, whose biases follow its weights. */
typedef struct {
    int inputs, outputs;
    const float *weights;
    float *gradient;
} Half;

static void run_half(Half half, const float *in, int count, float *out)
{
    fab_multiply(&(FabProduct){.rows = count,
                               .columns = half.outputs,
                               .runs = 1,
                               .depth = half.inputs,
                               .a = in,
                               .a_row = half.inputs,
                               .a_step = 1,
                               .b = half.weights,
                               .bias = half.weights + half.inputs * half.outputs,
                               .c = out});
}

/* Sets the gradient, and returns the weight decay's share of eq. 2. */
static double learn_half(Half half, const float *in, const float *slopes, int count)
{
    const int area = half.inputs * half.outputs;
    double cost = 0;

    fab_multiply_transposed(half.inputs, count, half.outputs, in, slopes, NULL, half.gradient);
    for (int k = 0; k < area; k++) {
        cost += THETA / 2 * half.weights[k] * half.weights[k];
        half.gradient[k] += THETA * half.weights[k];
    }
    memset(half.gradient + area, 0, sizeof(float) * half.outputs);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < half.outputs; k++)
            half.gradient[area + k] += slopes[i * half.outputs + k];
    return cost;
}

double fab_autoencoder_cost(FabAutoencoder *coder, const float *patches, int count)
{
    const int inputs = coder->inputs, hidden = coder->hidden, split = (inputs + 1) * hidden;
    const Half encoder = {inputs, hidden, coder->parameters, coder->gradient};
    const Half decoder = {hidden, inputs, coder->parameters + split, coder->gradient + split};
    g_autofree float *active = g_new0(float, (2 * count + 1 + inputs) * hidden + count * inputs);
    float *slopes = active + count * hidden, *activity = slopes + count * hidden;
    float *transposed = activity + hidden, *errors = transposed + inputs * hidden;
    double cost = 0;

    run_half(encoder, patches, count, active);
    for (int k = 0; k < count * hidden; k++) {
        active[k] = 1 / (1 + expf(-active[k]));
        activity[k % hidden] += active[k] / count;
    }
    run_half(decoder, active, count, errors);
    for (int k = 0; k < count * inputs; k++) {
        float error = errors[k] - patches[k];
        cost += error * error / (2 * count);
        errors[k] = error / count;
    }
    for (int k = 0; k < inputs * hidden; k++)
        transposed[k] = decoder.weights[k % hidden * inputs + k / hidden];
    fab_multiply_plain(count, inputs, hidden, errors, transposed, NULL, slopes);

    for (int j = 0; j < hidden; j++) { /* eq. 3 */
        float mean = CLAMP(activity[j], 1e-4F, 1 - 1e-4F);
        float push = BETA * ((1 - RHO) / (1 - mean) - RHO / mean) / count;
        cost += BETA * (RHO * logf(RHO / mean) + (1 - RHO) * logf((1 - RHO) / (1 - mean)));
        for (int k = j; k < count * hidden; k += hidden)
            slopes[k] = (slopes[k] + push) * active[k] * (1 - active[k]);
    }
    return cost + learn_half(decoder, active, errors, count) +
           learn_half(encoder, patches, slopes, count);
}

void fab_autoencoder_descend(FabAutoencoder *coder, float rate)
{
    for (int k = 0; k < coder->count; k++)
        coder->parameters[k] -= rate * coder->gradient[k];
}
