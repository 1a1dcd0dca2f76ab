#include "threshold.h"

#include "engine/base/numbers.h"

#include <math.h>

#define DEVIATIONS 4.0F
/* Frames tell of peaks that are up to so many times as rare as one in all of them. */
#define FORESIGHT 25
#define RAREST 1000
#define USUAL_FRAMES 4   /* that the usual deviation counts for */
#define ENOUGH_FRAMES 10 /* to have shown the slubs that the cloth has */

#define TILE 32      /* pixels; nearer marks count as one */
#define RUNNING 2.0F /* times the median tile */
/* A guess stands this far over the tile of this rank, unless that is too far over the median. */
#define RANK 14
#define OVER_RANKED 5.0F
#define SELF_MATCHED 1.5F /* times the least guess: few repeats predict less well than a recipe */
#define HIGHEST 4.0F      /* times the least guess */

static const struct {
    float least_guess, least_learnt;
    float deviation;   /* of the logarithms of clean frames' peaks, on most cloth */
    float over_median; /* the differences are squares, and have longer tails */
    int block;         /* pixels */
} measures[FAB_MEASURES] = {
    [FAB_DIFFERENCE_SHADE] = {16, 9, 0.35F, 60, FAB_DIFFERENCE_BLOCK},
    [FAB_DIFFERENCE_TEXTURE] = {16, 9, 0.35F, 60, FAB_DIFFERENCE_BLOCK},
    [FAB_DIFFERENCE_COLOUR] = {12, 7, 0.35F, 60, FAB_DIFFERENCE_BLOCK},
    [FAB_DIFFERENCE_SPECK] = {14, 4, 0.1F, 60, FAB_DIFFERENCE_BLOCK},
    [FAB_MEASURE_NETWORK] = {FAB_DEFAULT_THRESHOLD, 7.5F, 0.2F, 12, FAB_BLOCK},
};

void fab_evidence_add(FabEvidence *evidence, float peak, float weight)
{
    const float value = logf(MAX(peak, 0.5F));

    evidence->weight += weight;
    evidence->sum += weight * value;
    evidence->squares += weight * value * value;
}

static float limit_at(const FabEvidence *evidence, float usual_deviation, float deviations)
{
    const float count = MAX(evidence->weight, 1e-3F), mean = evidence->sum / count;
    const float squares = MAX(evidence->squares - count * mean * mean, 0);
    const float variance =
        (squares + USUAL_FRAMES * fab_square(usual_deviation)) / (count + USUAL_FRAMES);

    /* The mean is unsure too. */
    return expf(mean + deviations * sqrtf(variance * (1 + 1 / MAX(count, 1))));
}

float fab_evidence_limit(const FabEvidence *evidence, float usual_deviation)
{
    return limit_at(evidence, usual_deviation, DEVIATIONS);
}

float fab_evidence_slack(const FabEvidence *evidence)
{
    return evidence->weight > 0
               ? logf(fab_evidence_limit(evidence, 0)) - evidence->sum / evidence->weight
               : 0;
}

/* A peak is the highest of many blocks, so it has Gumbel's long tail: one in 300 passes 4
 * deviations, and one in 1,000 nearly 5. */
static float deviations_for(const FabEvidence *evidence)
{
    const float one_in = fab_clamp(FORESIGHT * evidence->weight, 1, RAREST);

    return fmaxf((logf(one_in) - 0.5772F) * sqrtf(6) / (float)G_PI, DEVIATIONS);
}

float fab_limit_learnt(int measure, const FabEvidence *evidence)
{
    /* The network sees slubs. A few quiet frames say little more of those than none do. */
    const float unsure = measure == FAB_MEASURE_NETWORK ? 1 - evidence->weight / ENOUGH_FRAMES : 0;
    const float guess = measures[measure].least_guess;

    return fab_clamp(limit_at(evidence, measures[measure].deviation, deviations_for(evidence)),
                     fab_mix(measures[measure].least_learnt, guess, MAX(unsure, 0)),
                     HIGHEST * guess);
}

float fab_limit_bound(int measure, float limit)
{
    return fab_clamp(limit, measures[measure].least_guess, HIGHEST * measures[measure].least_guess);
}

static inline float tile_peak(const FabMap *map, int side, int column, int row)
{
    float highs[TILE / FAB_BLOCK] = {0}, peak = 0;

    for (int y = 0; y < side; y++) {
        const float *values = fab_map_row(map, row * side + y) + column * side;
#pragma omp simd
        for (int x = 0; x < side; x++)
            highs[x] = MAX(highs[x], values[x]);
    }
    for (int x = 0; x < side; x++)
        peak = MAX(peak, highs[x]);
    return peak;
}

/* Each tile's peak, or 0 off the cloth. */
static FabMap tiles_of(const FabMap *map, int side)
{
    FabMap tiles = {map->width / side, map->height / side};

    tiles.values = g_new0(float, fab_map_area(&tiles));
    for (int i = 0; i < tiles.width * tiles.height; i++)
        tiles.values[i] = tile_peak(map, side, i % tiles.width, i / tiles.width);
    return tiles;
}

/* Of those that are not 0: the one with so many over it, or the median if that is higher. */
static float ranked_peak(const FabMap *tiles, float rank)
{
    g_autofree float *peaks = g_new0(float, fab_map_area(tiles) + 1);
    int count = 0;

    for (gsize i = 0; i < fab_map_area(tiles); i++) {
        peaks[count] = tiles->values[i];
        count += peaks[count] > 0;
    }
    count = MAX(count, 1);
    return fab_quantile_in_place(peaks, count, MAX(1 - rank / (float)count, 0.5F));
}

/* Clears the rows and columns that mostly stand out. Returns the median as it was. */
static float clear_running(const FabMap *tiles)
{
    const float median = ranked_peak(tiles, G_MAXFLOAT), running = RUNNING * median;
    int down[FAB_MAX_SIDE / TILE] = {0}, across[FAB_MAX_SIDE / TILE] = {0};

    for (int i = 0; i < tiles->width * tiles->height; i++) {
        down[i % tiles->width] += tiles->values[i] > running;
        across[i / tiles->width] += tiles->values[i] > running;
    }
    for (int i = 0; i < tiles->width * tiles->height; i++)
        if (2 * down[i % tiles->width] > tiles->height ||
            2 * across[i / tiles->width] > tiles->width)
            tiles->values[i] = 0;
    return median;
}

float fab_limit_guess(int measure, const FabMap *map, gboolean matched)
{
    const FabMap tiles = tiles_of(map, TILE / measures[measure].block);
    const float median = clear_running(&tiles), ranked = ranked_peak(&tiles, RANK);

    g_free(tiles.values);
    const float guess = MIN(OVER_RANKED * ranked, measures[measure].over_median * median);
    return fab_limit_bound(measure,
                           MAX(guess, matched ? SELF_MATCHED * measures[measure].least_guess : 0));
}

float fab_passing_peak(const FabMap *map)
{
    const FabMap tiles = tiles_of(map, TILE / FAB_BLOCK);

    clear_running(&tiles);
    const float peak = fab_map_peak(&tiles);
    g_free(tiles.values);
    return peak;
}
