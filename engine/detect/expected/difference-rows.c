#include "difference.h"

#include "engine/base/numbers.h"
#include "engine/network/layers.h"

#include <math.h>

#define MOST_BLOCKS (FAB_MAX_SIDE / FAB_BLOCK)
#define RIM 2      /* values of the fine map */
#define EDGE 6.0F  /* pixels */
#define SLACK 0.4F /* blocks by which a pattern's edge may be out of place */
/* The rest of a broad change of shade is a defect. Matches have followed some of it already. */
#define MOST_RIPPLE 0.12F

/* Takes off each value as much as a small shift of the pattern could explain. */
static void subtract_pattern(const FabMap *pattern, int y, float *restrict values)
{
    const float *own = fab_map_row(pattern, y), *above = fab_map_row(pattern, MAX(y - 1, 0));
    const float *below = fab_map_row(pattern, MIN(y + 1, pattern->height - 1));
    const int last = pattern->width - 1;
    float highs[MOST_BLOCKS + 2], lows[MOST_BLOCKS + 2];

#pragma omp simd
    for (int x = 0; x <= last; x++) {
        const float high = MAX(above[x], below[x]), low = MIN(above[x], below[x]);
        highs[x + 1] = MAX(high, own[x]);
        lows[x + 1] = MIN(low, own[x]);
    }
    highs[0] = lows[0] = own[0];
    highs[last + 2] = lows[last + 2] = own[last];
#pragma omp simd
    for (int x = 0; x <= last; x++) {
        const float high = MAX(highs[x], highs[x + 2]), low = MIN(lows[x], lows[x + 2]);
        const float difference = values[x] - own[x];
        values[x] = difference - fab_clamp(difference, SLACK * (MIN(low, lows[x + 1]) - own[x]),
                                           SLACK * (MAX(high, highs[x + 1]) - own[x]));
    }
}

static void subtract(const FabExpectation *expectation, int plane, int y, float *out)
{
    const FabSheet *seen = &expectation->seen;
    const FabWeb *cloth = expectation->view.cloth;
    const int width = cloth->inset.width;
    const float offset = expectation->offsets[plane];
    float values[MOST_BLOCKS];

    memset(out, 0, sizeof(float) * width / 2);
    for (int row = 2 * y; row < MIN(2 * y + 2, seen->height); row++) {
        const float *own = fab_map_row(&seen->planes[plane], row);
        const float *inset = fab_map_row(&cloth->inset, row);
        for (int x = 0; x < seen->width; x++)
            values[x] = own[x] - offset;
        memset(values + seen->width, 0, sizeof(float) * (width - seen->width));
        if (plane < FAB_GREY_PLANES) {
            const float *ripple = expectation->ripples[plane] + row / 4 * cloth->cells.columns;
            const float most = plane == FAB_PLANE_SHADE
                                   ? (expectation->matched ? MOST_RIPPLE / 3 : MOST_RIPPLE)
                                   : G_MAXFLOAT;
            for (gssize i = 0; i < cloth->cells.columns; i++)
                for (int k = 0; k < 4; k++)
                    values[4 * i + k] -= fab_clamp(ripple[i], -most, most);
        }
        if (expectation->matched)
            subtract_pattern(&expectation->pattern.planes[plane], row, values);
        for (int x = 0; x < width; x++)
            values[x] = inset[x] > 0 ? values[x] : 0;
        for (gssize x = 0; x < width / 2; x++)
            out[x] += (values[2 * x] + values[2 * x + 1]) / 4;
    }
}

/* The mean of a row of the map's neighbourhoods, 16 pixels a side. */
static void average_around(const FabMap *blocks, int y, int count, float *means)
{
    float sums[MOST_BLOCKS + FAB_MAX_SCALE];

    memset(sums, 0, sizeof(float) * (blocks->width + 2));
    for (int row = 2 * y - 1; row <= 2 * y + 2; row++) {
        const float *own = fab_map_row(blocks, CLAMP(row, 0, blocks->height - 1));
        for (int x = 0; x < blocks->width; x++)
            sums[x + 1] += own[x];
    }
    sums[0] = sums[1];
    sums[blocks->width + 1] = sums[blocks->width + 2] = sums[blocks->width];
    for (gssize x = 0; x < count; x++)
        means[x] = (sums[2 * x] + sums[2 * x + 1] + sums[2 * x + 2] + sums[2 * x + 3]) / 16;
}

static void find_specks(const FabExpectation *expectation, int y, float *out)
{
    const FabMap *fine = &expectation->seen.fine;
    const FabWeb *cloth = expectation->view.cloth;
    /* At the very rim and the cloth's edge, the weave does not average out. */
    const int right = cloth->cells.box.width / 2 - RIM, count = fine->width / 4;
    const int top = MAX(4 * y, RIM), end = MIN(4 * y + 4, cloth->cells.box.height / 2 - RIM);
    float row[2 * MOST_BLOCKS], highs[2 * MOST_BLOCKS], lows[2 * MOST_BLOCKS];

    memset(out, 0, sizeof(float) * cloth->inset.width / 2);
    if (top >= end)
        return;
    FAB_CPU_NAME(fab_map_rows).smooth(fine, top, highs);
    memcpy(lows, highs, sizeof(float) * fine->width);
    for (int at = top + 1; at < end; at++) {
        FAB_CPU_NAME(fab_map_rows).smooth(fine, at, row);
#pragma omp simd
        for (int x = 0; x < fine->width; x++) {
            highs[x] = MAX(highs[x], row[x]);
            lows[x] = MIN(lows[x], row[x]);
        }
    }
    const float *upper = fab_map_row(&cloth->inset, top / 2);
    const float *lower = fab_map_row(&cloth->inset, (end - 1) / 2);
#pragma omp simd
    for (int x = 0; x < fine->width; x++) {
        const gboolean inside = (x >= RIM) & (x < right) & (MIN(upper[x / 2], lower[x / 2]) > EDGE);
        highs[x] = inside ? highs[x] : -G_MAXFLOAT;
        lows[x] = inside ? lows[x] : G_MAXFLOAT;
    }
    average_around(&expectation->seen.planes[FAB_PLANE_SHADE], y, count, row);
    for (gssize x = 0; x < count; x++) {
        float most = 0;
        for (int i = 0; i < 4; i++) {
            most = MAX(most, highs[4 * x + i] - row[x]);
            most = MAX(most, row[x] - lows[4 * x + i]);
        }
        out[x] = most * most;
    }
}

const FabDifferenceRows FAB_CPU_NAME(fab_difference_rows) = {subtract, find_specks};
