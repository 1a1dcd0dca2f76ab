#include "row-pairs.h"

#include "engine/base/vector.h"

#define SPAN 3200 /* floats of a row that are taken at once, so that they stay in cache */
#define TILE 24   /* positions, of which every level's tile takes a whole share */

static const struct {
    int row, other;
    float sign;
} terms[FAB_PAIR_PRODUCTS] = {{1, 2, 1}, {2, 1, -1}, {0, 2, -1}, {3, 1, -1}};

/* One of the four, for `count` positions from x. */
static void multiply(const FabRowPair *pair, int number, int x, int count, FabProduct product)
{
    const FabTensor *in = pair->in;
    const float *row = fab_tensor_at(in, x - 1, pair->y - 1 + terms[number].row);
    const float *other = fab_tensor_at(in, x - 1, pair->y - 1 + terms[number].other);
    alignas(64) float mixed[SPAN + 2 * FAB_MOST_PAIRED_CHANNELS];

    for (int i = 0, end = (count + 2) * in->channels; i < end; i += FAB_LANES)
        fab_store(mixed + i, fab_load(row + i) + terms[number].sign * fab_load(other + i));
    product.rows = count;
    product.columns = pair->layer->channels;
    product.runs = product.a_step = 1;
    product.depth = 3 * in->channels;
    product.a = mixed;
    product.a_row = in->channels;
    product.b = pair->weights + number * fab_pair_weights_size(pair->layer);
    product.rounded = product.b + product.depth * product.columns;
    if (number < 2) { /* the two rows that the next pair adds */
        product.ahead = fab_tensor_at(in, x - 1, MIN(pair->y + 3 + number, in->height));
        product.ahead_row = in->channels;
    }
    fab_multiply(&product);
}

static void run_span(const FabRowPair *pair, int x, int count)
{
    const gssize start = (gssize)x * pair->layer->channels;
    alignas(64) float sums[2][SPAN];

    multiply(pair, 0, x, count, (FabProduct){.bias = pair->bias, .c = sums[0]});
    multiply(pair, 1, x, count, (FabProduct){.c = sums[1]});
    for (int i = 0, end = count * pair->layer->channels; i < end; i += FAB_LANES) {
        const FabVector p = fab_load(sums[0] + i), q = fab_load(sums[1] + i);
        fab_store(sums[0] + i, pair->add[0] ? p + q + fab_load(pair->add[0] + start + i) : p + q);
        fab_store(sums[1] + i, pair->add[1] ? p - q + fab_load(pair->add[1] + start + i) : p - q);
    }
    for (int k = 0; k < 2; k++)
        multiply(pair, 2 + k, x, count,
                 (FabProduct){.add = sums[k], .c = pair->out[k] + start, .finish = pair->finish});
}

static void run(const FabRowPair *pair)
{
    const int most = SPAN / MAX(pair->in->channels, pair->layer->channels) / TILE * TILE;

    for (int x = 0; x < pair->in->width; x += most)
        run_span(pair, x, MIN(most, pair->in->width - x));
}

const FabPairKernel FAB_CPU_NAME(fab_pair_kernel) = {run};
