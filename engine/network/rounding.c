#include "rounding.h"

#include "engine/base/product.h"
#include "probe.h"
#include "raster.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>

/* Real cloth goes further than the probe, and clipping does more harm than a coarser step. */
#define HEADROOM 1.8F
#define RANGES_AN_OCTAVE 4 /* so that the probe's last digits, which vary by CPU, do not count */
#define LEAST_RANGE 1e-6F

#define MOST_WEIGHTS 127 /* of one sign in a sum of 16 bits, whose inputs reach 255 */
#define MOST_GAINS 16384 /* of a channel in all, so that its sum stays below 2 ^ 30 */
#define MOST_BIAS (1 << 28)
#define MOST_SHIFT 24
#define GROUP_BYTES (4 * FAB_GROUP_STEPS)
#define RIDGE 0.02 /* of the bytes' mean variance, for what the probe does not show */

/* What 1 is worth in each channel of a layer. */
typedef float Units[FAB_MAX_CHANNELS];

/* A channel that the probe hardly woke gets the range of an average one. */
static void choose_units(const FabActivity *activity, int channels, float *units)
{
    float usual = 0;

    for (int c = 0; c < channels; c++)
        usual += activity->most[c] / (float)channels;
    for (int c = 0; c < channels; c++) {
        const float range = MAX(MAX(activity->most[c], usual), LEAST_RANGE);
        units[c] =
            HEADROOM / 255 * exp2f(rintf(RANGES_AN_OCTAVE * log2f(range)) / RANGES_AN_OCTAVE);
    }
}

static void share_units(const FabNetwork *network, const FabProbe *probe, Units *units)
{
    const FabLayer *layers = network->layers;

    units[0][0] = FAB_IMAGE_STEP;
    for (int i = 1; i < network->count; i++)
        if (layers[i].kind == FAB_LAYER_RELU)
            choose_units(&probe->layers[i], layers[i].channels, units[i]);
        else if (layers[i].holds == FAB_HOLDS_BYTES)
            memcpy(units[i], units[layers[i].input], sizeof(Units));
    for (int i = network->count - 1; i > 0; i--) {
        const int addend = fab_layer_addend(&layers[i]);
        if (addend)
            memcpy(units[addend], units[i], sizeof(Units));
    }
}

/* The bytes of a group of steps. */
typedef struct {
    int first, count;
    int taps[GROUP_BYTES]; /* their rows of weights, or -1 if they only fill up a step */
    double units[GROUP_BYTES], means[GROUP_BYTES];
} Group;

typedef struct {
    const FabLayer *layer;
    const float *parameters;
    int inputs; /* channels */
    FabRounded *rounded;
    /* Of each channel: what 1 in its sum of 32 bits is worth, and its bias so far. */
    double scales[FAB_MAX_CHANNELS], biases[FAB_MAX_CHANNELS];
} Job;

static Group group_at(const Job *job, int first, const float *units, const float *means)
{
    const FabLayer *layer = job->layer;
    const int run_bytes = 4 * job->rounded->steps_a_run;
    Group group = {first, MIN(GROUP_BYTES, job->rounded->runs * run_bytes - first)};

    for (int k = 0; k < group.count; k++) {
        const int run = (first + k) / run_bytes, byte = (first + k) % run_bytes;
        const int row = run * layer->stride + byte % layer->stride;
        const int column = byte / layer->stride / job->inputs, c = byte % job->inputs;
        group.taps[k] =
            column < layer->kernel ? (row * layer->kernel + column) * job->inputs + c : -1;
        group.units[k] = units[c];
        group.means[k] = means[c] / units[c];
    }
    return group;
}

static int half_of(int byte)
{
    return byte / 2 % 2;
}

/* Gives channel c's weight for each byte, and the finest step that each half's sum has room for. */
static void read_weights(const Job *job, const Group *group, int c, double *weights,
                         double steps[2])
{
    const float *column = job->parameters + job->layer->weights + c;
    double totals[2][2] = {};

    for (int k = 0; k < group->count; k++) {
        const int tap = group->taps[k];
        weights[k] = tap < 0 ? 0 : column[tap * job->layer->channels] * group->units[k];
        totals[half_of(k)][weights[k] < 0] += fabs(weights[k]);
    }
    for (int half = 0; half < 2; half++)
        steps[half] = MAX(totals[half][0], totals[half][1]) / MOST_WEIGHTS;
}

/* Settles the scale, which the sums of steps have given so far, and starts the bias. */
static void start_channel(Job *job, int c, double unit)
{
    FabColumns *to = &job->rounded->columns[c / FAB_ROUNDED_COLUMNS];
    const double bias = job->parameters[job->layer->biases + c];
    const double scale = MAX(MAX(job->scales[c], fabs(bias) / MOST_BIAS), FLT_MIN);

    to->scales[c % FAB_ROUNDED_COLUMNS] = (float)MIN(scale, FLT_MAX);
    job->scales[c] = scale;
    job->biases[c] = bias / scale;
    if (job->layer->holds == FAB_HOLDS_FEATURES)
        return;
    const double addend = ldexp(unit, -FAB_ADDEND_BITS);
    const int shift = CLAMP(ilogb(addend / scale), 0, MOST_SHIFT);

    to->shifts[c % FAB_ROUNDED_COLUMNS] = shift;
    job->scales[c] = MAX(scale, ldexp(addend, -shift));
    /* Shifts round down, so half of each one's step is added. */
    job->biases[c] = bias / job->scales[c] +
                     ldexp(job->layer->holds == FAB_HOLDS_BYTES ? 1 + unit / addend : 1, shift - 1);
}

typedef double Root[GROUP_BYTES][GROUP_BYTES];

/* The upper Cholesky factor of the covariance of a group's bytes. */
static void factor(const Job *job, const Group *group, const float *windows, Root root)
{
    g_autofree float (*bytes)[GROUP_BYTES] = g_malloc0_n(FAB_PROBED_WINDOWS, sizeof *bytes);
    float covariance[GROUP_BYTES][GROUP_BYTES];
    double variance = 1;

    for (int i = 0; i < FAB_PROBED_WINDOWS; i++, windows += job->layer->fan_in)
        for (int k = 0; k < group->count; k++)
            if (group->taps[k] >= 0)
                bytes[i][k] = (float)(windows[group->taps[k]] / group->units[k] - group->means[k]);
    fab_multiply_transposed(GROUP_BYTES, FAB_PROBED_WINDOWS, GROUP_BYTES, *bytes, *bytes, NULL,
                            *covariance);
    for (int k = 0; k < group->count; k++)
        variance += covariance[k][k] / (float)group->count;
    for (int k = 0; k < GROUP_BYTES; k++)
        for (int j = 0; j < GROUP_BYTES; j++)
            root[k][j] = covariance[k][j] + (j == k ? RIDGE * variance : 0);
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', group->count, *root, GROUP_BYTES);
}

/* From the last weight back, each makes up for the errors of those before, as far as their bytes
 * vary together. This is Babai's nearest plane. */
static void round_together(const double *weights, int count, Root root, const double steps[2],
                           int *whole)
{
    double errors[GROUP_BYTES];

    for (int k = count - 1; k >= 0; k--) {
        double owed = 0;
#pragma omp simd reduction(+ : owed)
        for (int j = k + 1; j < count; j++)
            owed += root[k][j] * errors[j];
        whole[k] = (int)lrint((weights[k] + owed / root[k][k]) / steps[half_of(k)]);
        errors[k] = weights[k] - whole[k] * steps[half_of(k)];
    }
}

/* Raises the gain of each half whose sum could overflow. Returns whether there was one. */
static gboolean make_room(const int *whole, int count, int gains[2])
{
    int totals[2][2] = {};
    gboolean raised = FALSE;

    for (int k = 0; k < count; k++)
        totals[half_of(k)][whole[k] < 0] += ABS(whole[k]);
    for (int half = 0; half < 2; half++)
        if (MAX(totals[half][0], totals[half][1]) > MOST_WEIGHTS) {
            gains[half] += gains[half] / 64 + 1;
            raised = TRUE;
        }
    return raised;
}

static void round_group(Job *job, const Group *group, Root root, int c)
{
    FabColumns *to = &job->rounded->columns[c / FAB_ROUNDED_COLUMNS];
    const int own = c % FAB_ROUNDED_COLUMNS, zero = job->inputs == 1 ? FAB_IMAGE_ZERO : 0;
    const double scale = job->scales[c];
    double weights[GROUP_BYTES], steps[2];
    int whole[GROUP_BYTES] = {};

    read_weights(job, group, c, weights, steps);
    int gains[] = {(int)(steps[0] / scale) + 1, (int)(steps[1] / scale) + 1};
    do
        round_together(weights, group->count, root, (double[]){gains[0] * scale, gains[1] * scale},
                       whole);
    while (make_room(whole, group->count, gains));
    for (int k = 0; k < group->count; k++) {
        const double weight = whole[k] * gains[half_of(k)];
        const int step = (group->first + k) / 4;
        to->weights[step][own][k % 4] = (gint8)whole[k];
        to->regrouped[step / 2 * 2 + half_of(k)][own][step % 2 * 2 + k % 2] = (gint8)whole[k];
        to->gains[group->first / GROUP_BYTES][own][half_of(k)] = (gint16)gains[half_of(k)];
        /* The bias takes up what the rounding does to an average input. */
        job->biases[c] += (weights[k] / scale - weight) * group->means[k] - weight * zero;
    }
}

/* In one block of memory. */
static FabRounded *allocate(const FabLayer *layer, int runs, int steps_a_run)
{
    const int blocks = layer->channels / FAB_ROUNDED_COLUMNS;
    const int steps = fab_round_up(runs * steps_a_run, 2);
    const gsize line = 4 * FAB_ROUNDED_COLUMNS;
    const gsize size = (2 * steps + fab_divide_up(steps, FAB_GROUP_STEPS)) * line;
    FabRounded *rounded = g_aligned_alloc0(1, sizeof *rounded + blocks * size, alignof(FabRounded));
    char *next = (char *)(rounded + 1);

    rounded->runs = runs;
    rounded->steps_a_run = steps_a_run;
    for (int block = 0; block < blocks; block++, next += size) {
        rounded->columns[block].weights = (void *)next;
        rounded->columns[block].regrouped = (void *)(next + steps * line);
        rounded->columns[block].gains = (void *)(next + 2 * steps * line);
    }
    return rounded;
}

static FabRounded *round_layer(const FabModel *model, int i, Units *units, const FabProbe *probe)
{
    const FabLayer *layer = &model->network.layers[i];
    const int runs = layer->kernel / layer->stride, steps = fab_divide_up(layer->fan_in / runs, 4);
    const int count = fab_divide_up(runs * steps, FAB_GROUP_STEPS);
    g_autofree Group *groups = g_new(Group, count);
    Job job = {layer, model->parameters, model->network.layers[layer->input].channels,
               allocate(layer, runs, steps)};
    Root root;

    for (int g = 0; g < count; g++) {
        groups[g] =
            group_at(&job, g * GROUP_BYTES, units[layer->input], probe->layers[layer->input].mean);
        for (int c = 0; c < layer->channels; c++) {
            double weights[GROUP_BYTES], finest[2];
            read_weights(&job, &groups[g], c, weights, finest);
            job.scales[c] += (finest[0] + finest[1]) / MOST_GAINS;
        }
    }
    for (int c = 0; c < layer->channels; c++)
        start_channel(&job, c, units[i][c]);
    for (int g = 0; g < count; g++) {
        factor(&job, &groups[g], probe->layers[i].windows, root);
        for (int c = 0; c < layer->channels; c++)
            round_group(&job, &groups[g], root, c);
    }
    for (int c = 0; c < layer->channels; c++)
        job.rounded->columns[c / FAB_ROUNDED_COLUMNS].biases[c % FAB_ROUNDED_COLUMNS] =
            (gint32)lrint(job.biases[c]);
    return job.rounded;
}

gboolean fab_model_round(FabModel *model)
{
    const FabNetwork *network = &model->network;
    g_autoptr(FabProbe) probe = fab_probe_run(network, model->parameters);
    g_autofree Units *units = g_new0(Units, network->count);

    if (!probe)
        return FALSE;
    share_units(network, probe, units);
    for (int i = 1; i < network->count; i++)
        if (network->layers[i].fan_in)
            model->rounded[i] = round_layer(model, i, units, probe);
    return TRUE;
}
