#include "light.h"

#include "engine/base/numbers.h"
#include "engine/base/random.h"

#include <lapacke.h>
#include <math.h>

#define TERMS FAB_BOWL_TERMS
#define PAIRS 768
#define PAIR_TOLERANCE 3 /* far pairs differ by the ripple too */
#define BOWL_ROUNDS 5
#define LEAST_BOWL 640.0F /* pixels; a small frame sees only a little of the lens's curve */
#define BOWL_DEPTH 0.12F  /* what a term is expected to be, before the cloth is seen */
#define RIPPLE_RADIUS 4   /* cells */
#define RIPPLE_ROUNDS 2
/* Squared: so on the evenest cloth, a few percent are still light. */
#define FAINTEST_RIPPLE 1e-4F

/* How far a cell is believed, given its squared misfit and the usual one. */
static inline float trust(float misfit, float usual)
{
    return 1 / (1 + fab_square(misfit / (12 * usual + 3e-5F)));
}

static void bowl_terms(FabBox box, float x, float y, float terms[TERMS])
{
    x = (2 * x - (float)box.width) / MAX(box.width, LEAST_BOWL);
    y = (2 * y - (float)box.height) / MAX(box.height, LEAST_BOWL);
    memcpy(terms, (float[]){x, y, x * x, x * y, y * y}, sizeof(float[TERMS]));
}

void fab_bowl_row(const FabBowl *bowl, int scale, int y, int count, float *logs)
{
    const float *w = bowl->weights, step = 2 * (float)scale / MAX(bowl->box.width, LEAST_BOWL);
    float at[TERMS];

    bowl_terms(bowl->box, scale / 2.0F, (y + 0.5F) * scale, at);
    const float base = w[1] * at[1] + w[4] * at[4], slope = w[0] + w[3] * at[1];
    for (int i = 0; i < count; i++) {
        const float x = at[0] + (float)i * step;
        logs[i] = base + x * (slope + x * w[2]);
    }
}

float fab_bowl_depth(const FabBowl *bowl)
{
    float depth = 0;

    for (int corner = 0; corner < 4; corner++) {
        float terms[TERMS], sum = 0;
        bowl_terms(bowl->box, corner & 1 ? (float)bowl->box.width : 0,
                   corner & 2 ? (float)bowl->box.height : 0, terms);
        for (int k = 0; k < TERMS; k++)
            sum += bowl->weights[k] * terms[k];
        depth = MAX(depth, fabsf(sum));
    }
    return depth;
}

/* How the terms and the logarithm change from one cell to another. */
typedef struct {
    float terms[TERMS][PAIRS], steps[PAIRS];
    int count;
} Pairs;

static void add_pair(Pairs *pairs, const FabCells *cells, const float *logs, int reach,
                     FabRandom *random)
{
    const int across = MIN(reach, cells->columns - 1), down = MIN(reach, cells->rows - 1);
    const int dx = fab_random_below(random, 2 * across + 1) - across;
    const int dy = fab_random_below(random, down + 1);
    const int x = MAX(-dx, 0) + fab_random_below(random, cells->columns - ABS(dx));
    const int y = fab_random_below(random, cells->rows - dy);
    const FabCell *a = fab_cell(cells, x, y), *b = fab_cell(cells, x + dx, y + dy);
    float from[TERMS], to[TERMS];

    bowl_terms(cells->box, (x + 0.5F) * FAB_CELL, (y + 0.5F) * FAB_CELL, from);
    bowl_terms(cells->box, (x + dx + 0.5F) * FAB_CELL, (y + dy + 0.5F) * FAB_CELL, to);
    for (int k = 0; k < TERMS; k++)
        pairs->terms[k][pairs->count] = to[k] - from[k];
    pairs->steps[pairs->count] = logs[b - cells->cells] - logs[a - cells->cells];
    pairs->count += a->cloth && b->cloth && (dx || dy);
}

static float weighted_product(const float *weights, const float *a, const float *b, int count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += weights[i] * a[i] * b[i];
    return sum;
}

static void refit(FabBowl *bowl, const Pairs *pairs, int count, float reuse)
{
    double normal[TERMS][TERMS] = {0}, fitted[TERMS] = {0};
    float weights[PAIRS];

    for (int i = 0; i < count; i++) {
        float misfit = pairs->steps[i];
        for (int k = 0; k < TERMS; k++)
            misfit -= bowl->weights[k] * pairs->terms[k][i];
        weights[i] = fab_square(misfit);
    }
    const float usual =
        fab_quantile(weights, MIN(count, PAIRS / BOWL_ROUNDS), 0.3F); /* of the nearest */
    for (int i = 0; i < count; i++)
        weights[i] = trust(weights[i], PAIR_TOLERANCE * usual);
    for (int j = 0; j < TERMS; j++) {
        fitted[j] = weighted_product(weights, pairs->terms[j], pairs->steps, count);
        for (int k = j; k < TERMS; k++)
            normal[j][k] = weighted_product(weights, pairs->terms[j], pairs->terms[k], count);
        /* The variance of normal misfits is 7 times that quantile of their squares. */
        normal[j][j] += reuse * (7 * usual + 1e-6) / fab_square(BOWL_DEPTH);
    }
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', TERMS, 1, *normal, TERMS, fitted, TERMS) == 0)
        for (int k = 0; k < TERMS; k++)
            bowl->weights[k] = fab_clamp((float)fitted[k], -2, 2);
}

/* Light changes a little between every two cells, and a pattern or a fault much between a few. So
 * the fit is to pairs of cells, with those that straddle a step weighted down: near pairs first,
 * since few of them do. */
FabBowl fab_bowl_fit(const FabCells *cells, const float *logs)
{
    const int longest = MAX(cells->columns, cells->rows);
    const float reuse = MAX(2.0F * PAIRS / (float)(cells->columns * cells->rows), 1);
    FabBowl bowl = {cells->box};
    FabRandom random = {0};
    Pairs pairs;

    pairs.count = 0;
    for (int round = 0; round < BOWL_ROUNDS; round++) {
        const int reach = (int)(powf((float)longest, (float)round / (BOWL_ROUNDS - 1)) + 0.5F);
        for (int i = 0; i < PAIRS / BOWL_ROUNDS; i++)
            add_pair(&pairs, cells, logs, reach, &random);
        if (pairs.count > 0)
            refit(&bowl, &pairs, pairs.count, reuse);
    }
    return bowl;
}

/* Sums over a window whose places are `step` apart. `in` has zeros beyond both ends. */
static inline void sum_window(const float *in, int count, gssize step, float *restrict out)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float sum = 0;
        for (int shift = -RIPPLE_RADIUS; shift <= RIPPLE_RADIUS; shift++)
            sum += in[i + shift * step];
        out[i] = sum;
    }
}

/* `spare` has room for RIPPLE_RADIUS more rows at each end. */
static void blur(float *map, int columns, int rows, float *spare)
{
    const int margin = RIPPLE_RADIUS * columns;
    float line[FAB_MAX_SIDE / FAB_CELL + 2 * RIPPLE_RADIUS] = {0};

    memset(spare, 0, sizeof(float) * (columns * rows + 2 * margin));
    for (int pass = 0; pass < 2; pass++) {
        for (int row = 0; row < rows; row++) {
            memcpy(line + RIPPLE_RADIUS, map + row * columns, sizeof(float) * columns);
            sum_window(line + RIPPLE_RADIUS, columns, 1, spare + margin + row * columns);
        }
        sum_window(spare + margin, columns * rows, columns, map);
    }
}

void fab_ripple_fit(const FabCells *cells, const float *shade, float *ripple, FabScratch *scratch)
{
    const int columns = cells->columns, count = columns * cells->rows;
    const float least_weight = 0.01F * powf(2 * RIPPLE_RADIUS + 1, 4);
    float *weight = fab_scratch_floats(scratch, 2 * (gsize)count + 2 * RIPPLE_RADIUS * columns);
    float *spare = weight + count;

    memset(ripple, 0, sizeof(float) * count);
    for (int round = 0; round < RIPPLE_ROUNDS; round++) {
        int on_cloth = 0;
        for (int i = 0; i < count; i++) {
            weight[i] = spare[on_cloth] = fab_square(shade[i] - ripple[i]);
            on_cloth += cells->cells[i].cloth;
        }
        float usual = fab_quantile(spare, MAX(on_cloth, 1), 0.5F);
        for (int i = 0; i < count; i++) {
            weight[i] = (float)cells->cells[i].cloth * trust(weight[i], usual + FAINTEST_RIPPLE);
            ripple[i] = weight[i] * shade[i];
        }
        blur(weight, columns, cells->rows, spare);
        blur(ripple, columns, cells->rows, spare);
        for (int i = 0; i < count; i++)
            ripple[i] /= weight[i] + least_weight;
    }
}
