#include "threshold.h"

#include "engine/base/numbers.h"

#include <math.h>

#define TILE 4          /* values each way; nearer marks count as one */
#define MARK 2.0F       /* times the median tile */
#define MOST_DEFECTS 5  /* in a frame, before they begin to look like clutter */
#define OVER_MARKS 3.5F /* the threshold, in multiples of the marks that are taken as sound */
#define LEAST_FOR_STREAM 11.5F
/* However cluttered the cloth, what is this plain is reported. */
#define MOST_THRESHOLD (4 * FAB_DEFAULT_THRESHOLD)

/* On every threshold of a stream. A false alarm in a hundred suits stills, and would stop a line
 * every few seconds. */
#define STREAM_MARGIN 1.5F

/* The logarithms of clean frames' peaks are taken as normal. Few frames say little of their
 * deviation, so it is drawn towards what is usual. */
#define LEAST_DEVIATIONS 2.35F
#define USUAL_DEVIATION 0.3F
#define USUAL_FRAMES 8
#define OVERLOOKED 4.0F /* times the median peak: that frame had a defect */
#define LEAST_FOR_RECIPE 6.5F

static FabMap tile_peaks(const FabMap *map, FabScratch *scratch)
{
    FabMap tiles = {fab_divide_up(map->width, TILE), fab_divide_up(map->height, TILE)};
    float *columns = fab_scratch_floats(scratch, (gsize)tiles.width * (TILE + tiles.height));

    tiles.values = columns + tiles.width * TILE;
    for (int row = 0; row < tiles.height; row++) {
        memset(columns, 0, sizeof(float) * tiles.width * TILE);
        for (int y = row * TILE; y < MIN((row + 1) * TILE, map->height); y++) {
            const float *values = fab_map_row(map, y);
#pragma omp simd
            for (int x = 0; x < map->width; x++)
                columns[x] = MAX(columns[x], values[x]);
        }
        for (int x = 0; x < tiles.width; x++) {
            float peak = 0;
            for (int i = 0; i < TILE; i++)
                peak = MAX(peak, columns[x * TILE + i]);
            fab_map_row(&tiles, row)[x] = peak;
        }
    }
    return tiles;
}

FabTail fab_gauge_measure(FabGauge *gauge, const FabMap *map)
{
    const FabMap tiles = tile_peaks(map, &gauge->tiles);
    const int count = tiles.width * tiles.height;
    const float least = MARK * MAX(fab_quantile(tiles.values, count, 0.5F), 1);
    FabTail tail = {fab_map_peak(&tiles)};

    fab_regions_find(&gauge->marks, &tiles, least, least, G_MAXINT);
    tail.second =
        gauge->marks.list->len > 1 ? g_array_index(gauge->marks.list, FabRegion, 1).peak : least;
    if ((int)gauge->marks.list->len > MOST_DEFECTS)
        tail.clutter = g_array_index(gauge->marks.list, FabRegion, MOST_DEFECTS).peak;

    return tail;
}

void fab_gauge_clear(FabGauge *gauge)
{
    fab_scratch_clear(&gauge->tiles);
    fab_regions_clear(&gauge->marks);
}

static float threshold_for_still(FabTail tail)
{
    return CLAMP(OVER_MARKS * tail.clutter, FAB_DEFAULT_THRESHOLD, MOST_THRESHOLD);
}

float fab_threshold_for_stream(const FabTail *tails, int count)
{
    g_autofree float *thresholds = g_new(float, count);

    for (int i = 0; i < count; i++)
        thresholds[i] = MAX(OVER_MARKS * tails[i].second, threshold_for_still(tails[i]));
    const float threshold = fab_quantile_in_place(thresholds, count, 0.49F);
    return CLAMP(threshold, LEAST_FOR_STREAM, MOST_THRESHOLD);
}

float fab_threshold_for_frame(FabTail tail, float learnt, gboolean in_stream)
{
    if (!in_stream)
        return learnt > 0 ? learnt : threshold_for_still(tail);
    return STREAM_MARGIN * (learnt > 0 ? learnt : fab_threshold_for_stream(&tail, 1));
}

float fab_threshold_for_clean(const FabTail *tails, int count, int seen)
{
    g_autofree float *logs = g_new(float, count);
    float squares = USUAL_FRAMES * fab_square(USUAL_DEVIATION), sum = 0;

    for (int i = 0; i < count; i++)
        logs[i] = logf(MAX(tails[i].peak, 1));
    const float median = fab_quantile(logs, count, 0.49F);
    for (int i = 0; i < count; i++) {
        float excess = logs[i] - median > logf(OVERLOOKED) ? 0 : logs[i] - median;
        excess = CLAMP(excess, -2 * USUAL_DEVIATION, 2 * USUAL_DEVIATION);
        sum += excess;
        squares += fab_square(excess);
    }
    /* About one clean frame passes in four times as many as were learnt. */
    const float deviations = MAX(LEAST_DEVIATIONS, sqrtf(2 * logf(4.0F * seen)) - 0.62F);
    float threshold =
        expf(median + sum / count + deviations * sqrtf(squares / (count + USUAL_FRAMES)));
    return MAX(threshold, LEAST_FOR_RECIPE);
}
