#include "fit.h"

#include "engine/base/numbers.h"
#include "engine/base/product.h"

#include <math.h>

#define ROUNDS 3
#define ORDINARY_SHARE 0.35F /* so that a defect may cover over half the frame */
#define OUTLIER 2.0F         /* times the ordinary distance */
/* Suspicions that keep a cell out of the first round, and out of every round. */
#define SUSPECT 3.0F
#define CONDEMNED 6.0F
#define REFERENCE_SHARE 0.5F /* of the spread; the rest is the frame's own */

/* A clean cell between these multiples of the ordinary distance is a mark of the cloth's own. */
#define FAINTEST_MARK 2.2F
#define PLAINEST_MARK 7.0F
#define MARK_WEIGHT 14.0F

#define DECOMPOSED_BLOCKS 512
#define CELLS_A_ROUND (3 * FAB_SAMPLE_CELLS)
/* Whitened blocks have a background only once lambda passes features / blocks. */
#define LAMBDA_UNITS 7.0F

typedef struct {
    FabFit *fit;
    const FabSample *sample;
    const FabReference *reference;
    double lambda;
    gboolean due, last_round;
} Job;

/* Whitens the sample, and sets each cell's mean squared length for each feature. */
static void measure(const Job *job, int level, const FabSpread *spread)
{
    FabLevelFit *own = &job->fit->levels[level];
    const int cells = job->sample->cells, group = FAB_SAMPLE_GROUP * spread->size;
    float *white = fab_scratch_floats(&own->white, (gsize)FAB_SAMPLE_CELLS * group);

    own->projection = fab_spread_whitening(spread);
    fab_project(&own->projection, job->sample->blocks[level], cells * FAB_SAMPLE_GROUP, white);
    for (int cell = 0; cell < cells; cell++, white += group) {
        float squares[FAB_PRODUCT_COLUMNS] = {0}, sum = 0;
        for (int first = 0; first < group; first += FAB_PRODUCT_COLUMNS)
            for (int k = 0; k < FAB_PRODUCT_COLUMNS; k++)
                squares[k] += fab_square(white[first + k]);
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < FAB_PRODUCT_COLUMNS; k++)
            sum += squares[k];
        job->fit->distances[level][cell] = sum / group;
    }
}

static float ordinary_distance(const FabFit *fit, int cells, float *distances)
{
    for (int cell = 0; cell < cells; cell++)
        distances[cell] = (fit->distances[FAB_FINE][cell] + fit->distances[FAB_COARSE][cell]) / 2;
    return fab_quantile(distances, cells, ORDINARY_SHARE) + 1e-6F;
}

static void measure_by_reference(gpointer data, int level, int worker)
{
    const Job *job = data;
    measure(job, level, &job->reference->spreads[level]);
}

float fab_fit_distance(FabFit *fit, const FabSample *sample, const FabReference *reference,
                       FabWorkers *workers)
{
    float distances[FAB_SAMPLE_CELLS];
    fab_workers_run(workers, FAB_LEVELS, measure_by_reference, &(Job){fit, sample, reference});
    return ordinary_distance(fit, sample->cells, distances);
}

/* How much more the network itself suspects each cell than it does the plainest of this cloth. By
 * distance alone, a large defect would pass for part of the cloth. */
static void find_suspicions(const FabSample *sample, float *logits)
{
    const int size = FAB_LEVEL_FEATURES(FAB_COARSE);
    const float *prior = sample->blocks[FAB_COARSE] + FAB_PRIOR_FEATURE;

    for (int cell = 0; cell < sample->cells; cell++) {
        logits[cell] = -G_MAXFLOAT;
        for (int i = 0; i < FAB_SAMPLE_GROUP; i++, prior += size)
            logits[cell] = MAX(logits[cell], *prior);
    }
    const float plain = fab_quantile(logits, sample->cells, 0.2F);
    for (int cell = 0; cell < sample->cells; cell++)
        logits[cell] -= plain;
}

static void weigh(FabFit *fit, int cells, const float *suspicions, gboolean by_distance)
{
    float distances[FAB_SAMPLE_CELLS] = {0};
    const float outlier = by_distance ? OUTLIER * ordinary_distance(fit, cells, distances) : 1;
    const float limit = by_distance ? CONDEMNED : SUSPECT;

    for (int cell = 0; cell < cells; cell++) {
        const float doubt = (1 + expf(MIN(2 * (suspicions[cell] - limit), 30))) *
                            (1 + fab_square(fab_square(MIN(distances[cell] / outlier, 1e3F))));
        for (int i = 0; i < FAB_SAMPLE_GROUP; i++)
            fit->weights[cell * FAB_SAMPLE_GROUP + i] = 1 / doubt;
    }
}

/* Solves eq. 12 for whitened blocks, each shortened by its weight. */
static gboolean decompose(const Job *job, int level)
{
    FabLevelFit *own = &job->fit->levels[level];
    const int size = own->projection.size, total = job->sample->cells * FAB_SAMPLE_GROUP;
    const int taken = MIN(total, DECOMPOSED_BLOCKS);
    float *white = fab_scratch_floats(&own->white, 2 * (gsize)taken * size);
    float *blocks = white + taken * size, weights[DECOMPOSED_BLOCKS], squares = 1e-12F;

    for (int i = 0; i < taken; i++) {
        int at = fab_sample_index(i, taken, total);
        memcpy(blocks + i * size, job->sample->blocks[level] + at * size, sizeof(float) * size);
        weights[i] = job->fit->weights[at];
    }
    fab_project(&own->projection, blocks, taken, white);
    for (int i = 0; i < taken; i++) {
        float length = 0;
#pragma omp simd reduction(+ : length)
        for (int k = i * size; k < (i + 1) * size; k++)
            length += fab_square(white[k] *= weights[i] / sqrtf((float)size));
        squares += sqrtf(length);
    }
    int rounds = own->background.size ? 1 : 2;
    return fab_background_fit(&own->background, white, taken, size,
                              job->lambda * LAMBDA_UNITS * size / squares, rounds, &own->work,
                              &own->error);
}

/* Adds the turn into the background's basis to the whitening. */
static void turn_projection(FabLevelFit *own)
{
    const FabProjection whitening = own->projection;
    const int size = whitening.size;
    float basis[FAB_MAX_FEATURES * FAB_MAX_FEATURES];

    for (int k = 0; k < size * size; k++)
        basis[k] = own->background.basis[k] / sqrtf((float)size);
    fab_multiply_plain(size, size, size, whitening.matrix, basis, NULL, own->projection.matrix);
    fab_multiply_plain(1, size, size, whitening.offset, basis, NULL, own->projection.offset);
    own->reach = 0;
    for (int k = 0; k < size; k++)
        own->reach += own->background.reach[k] / size;
}

static void fit_spread(FabFit *fit, const FabSample *sample, int level)
{
    const int size = FAB_LEVEL_FEATURES(level), count = sample->cells * FAB_SAMPLE_GROUP;

    fab_spread_fit(&fit->spreads[level], size, sample->blocks[level], fit->weights, count,
                   &fit->levels[level].work);

    /* Few blocks say little of how the features vary together. */
    for (int k = 0; k < size; k++)
        fit->spreads[level].covariance[k * size + k] *= 1 + fab_square((float)size / count);
}

static void refit(gpointer data, int level, int worker)
{
    const Job *job = data;
    FabFit *fit = job->fit;

    fit_spread(fit, job->sample, level);
    FabSpread spread = fit->spreads[level];
    if (job->reference) {
        fab_spread_blend(&spread, &job->reference->spreads[level], REFERENCE_SHARE);
        memcpy(spread.mean, fit->spreads[level].mean, sizeof spread.mean);
    }
    if (!job->last_round) {
        measure(job, level, &spread);
        return;
    }
    fit->levels[level].projection = fab_spread_whitening(&spread);
    if ((fit->levels[level].background.size > 0 && !job->due) || decompose(job, level))
        turn_projection(&fit->levels[level]);
}

gboolean fab_fit_run(FabFit *fit, const FabSample *sample, const FabReference *reference,
                     double lambda, FabWorkers *workers, GError **error)
{
    /* Once whitened, the background hardly changes. So a few frames share one round of its fit. */
    fit->cells_since += sample->cells;
    Job job = {fit, sample, reference, lambda,
               !reference || lambda != fit->lambda || fit->cells_since >= CELLS_A_ROUND};
    float suspicions[FAB_SAMPLE_CELLS] = {0};
    gboolean fitted = TRUE;

    fit->lambda = lambda;
    fit->cells_since *= !job.due;
    find_suspicions(sample, suspicions);
    for (int round = reference ? 1 : 0; round < ROUNDS; round++) {
        weigh(fit, sample->cells, suspicions, round > 0);
        job.last_round = round == ROUNDS - 1;
        fab_workers_run(workers, FAB_LEVELS, refit, &job);
    }
    for (int level = 0; level < FAB_LEVELS; level++)
        if (fit->levels[level].error) {
            g_propagate_error(fitted ? error : NULL, g_steal_pointer(&fit->levels[level].error));
            fitted = FALSE;
        }
    return fitted;
}

void fab_fit_widen(FabFit *fit, const FabSample *sample)
{
    float distances[FAB_SAMPLE_CELLS] = {0};
    const float ordinary = ordinary_distance(fit, sample->cells, distances);

    for (int i = 0; i < sample->cells * FAB_SAMPLE_GROUP; i++) {
        float distance = distances[i / FAB_SAMPLE_GROUP] / ordinary;
        fit->weights[i] =
            1 + MARK_WEIGHT * (CLAMP(distance, FAINTEST_MARK, PLAINEST_MARK) - FAINTEST_MARK);
        /* What is plainer still may be a defect that was overlooked. */
        fit->weights[i] /= fab_square(MAX(distance / PLAINEST_MARK, 1));
    }
    for (int level = 0; level < FAB_LEVELS; level++)
        fit_spread(fit, sample, level);
}

void fab_fit_forget(FabFit *fit)
{
    fit->lambda = 0;
    for (int level = 0; level < FAB_LEVELS; level++)
        fit->levels[level].background.size = 0;
}

void fab_fit_clear(FabFit *fit)
{
    for (int level = 0; level < FAB_LEVELS; level++) {
        fab_scratch_clear(&fit->levels[level].white);
        fab_scratch_clear(&fit->levels[level].work);
    }
}
