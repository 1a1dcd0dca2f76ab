#include "copies.h"

#include "engine/base/numbers.h"
#include "engine/base/vector.h"
#include "engine/detect/regions.h"

#define SHIFTS (2 * FAB_COPIES_REACH + 1)
#define ROW (6 * 16) /* SHIFTS in whole vectors */
#define PROBES 128   /* sound pixels by which a match is judged */
#define SPOTS 24     /* suspect pixels that a copy must show sound */
#define COPIES 7
#define UNUSABLE G_MAXFLOAT

/* Offsets of up to `most` pixels of the box, evenly spread, that are suspect or are not. */
static int pick(const FabWindow *window, FabBox box, gboolean suspect, int most, int *offsets)
{
    int total = 0, seen = 0, count = 0;

    for (int y = box.y; y < box.y + box.height; y++)
        for (int at = y * window->width + box.x, end = at + box.width; at < end; at++)
            total += (window->suspect[at] != 0) == suspect;
    const int taken = MIN(total, most);
    for (int y = box.y, next = 0; y < box.y + box.height && count < taken; y++)
        for (int at = y * window->width + box.x, end = at + box.width; at < end; at++)
            if ((window->suspect[at] != 0) == suspect && seen++ == next && count < taken) {
                offsets[count++] = at;
                next = fab_sample_index(count, taken, total);
            }
    return count;
}

/* The mismatch at the probes for ROW shifts from `shift` rightwards. */
static void match_row(const float *luma, const int *probes, int count, int shift, float *costs)
{
    FabVector sums[ROW / FAB_LANES] = {0};

    for (int i = 0; i < count; i++)
        _Pragma("GCC unroll 24") for (int v = 0; v < ROW / FAB_LANES; v++)
        {
            FabVector step = fab_load(luma + probes[i] + shift + v * FAB_LANES) - luma[probes[i]];
            sums[v] += fab_max(step, -step);
        }
    memcpy(costs, sums, sizeof sums);
}

static void count_clashes(const guint8 *suspect, const int *spots, int count, int shift, int width,
                          guint8 *restrict clashes)
{
    memset(clashes, 0, width);
    for (int i = 0; i < count; i++)
        for (int x = 0; x < width; x++)
            clashes[x] += suspect[spots[i] + shift + x] != 0;
}

/* The best shifts as offsets, none of them next to another. */
static gboolean find_copies(const FabWindow *window, FabBox tile, int copies[COPIES])
{
    const FabBox whole = {0, 0, window->width, window->height};
    const FabBox around = fab_box_grow(tile, 2, whole);
    const int left = MIN(around.x, FAB_COPIES_REACH), up = MIN(around.y, FAB_COPIES_REACH);
    const int width = left + 1 + MIN(whole.width - around.x - around.width, FAB_COPIES_REACH);
    const int height = up + 1 + MIN(whole.height - around.y - around.height, FAB_COPIES_REACH);
    int probes[PROBES], spots[SPOTS];
    const int probe_count = pick(window, around, FALSE, PROBES, probes);
    const int spot_count = pick(window, tile, TRUE, SPOTS, spots);
    float costs[SHIFTS][ROW] = {0};

    for (int y = 0; y < height; y++) {
        guint8 clashes[SHIFTS];
        match_row(window->luma, probes, probe_count, (y - up) * whole.width - left, costs[y]);
        count_clashes(window->suspect, spots, spot_count, (y - up) * whole.width - left, width,
                      clashes);
        for (int x = 0; x < width; x++)
            costs[y][x] = clashes[x] > spot_count / 4 ? UNUSABLE : costs[y][x];
    }
    for (int copy = 0; copy < COPIES; copy++) {
        FabBox best = {0, 0, 1, 1};
        float least = UNUSABLE;
        for (int y = 0; y < height; y++) {
            float lowest = least;
#pragma omp simd reduction(min : lowest)
            for (int x = 0; x < width; x++)
                lowest = MIN(lowest, costs[y][x]);
            best.y = lowest < least ? y : best.y;
            least = lowest;
        }
        if (least == UNUSABLE)
            return FALSE;
        while (costs[best.y][best.x] != least)
            best.x++;
        copies[copy] = (best.y - up) * whole.width + best.x - left;
        best = fab_box_grow(best, 1, (FabBox){0, 0, width, height});
        for (int i = 0; i < best.width * best.height; i++)
            costs[best.y + i / best.width][best.x + i % best.width] = UNUSABLE;
    }
    return probe_count >= PROBES / 4;
}

FAB_INLINE void sort(FabVector values[COPIES])
{
    _Pragma("GCC unroll 8") for (int last = COPIES - 1; last > 0; last--)
        _Pragma("GCC unroll 8") for (int i = 0; i < last; i++)
    {
        FabVector higher = fab_max(values[i], values[last]);
        values[i] = -fab_max(-values[i], -values[last]);
        values[last] = higher;
    }
}

static gboolean compare(const FabWindow *window, FabBox tile, float *differences)
{
    int copies[COPIES];

    if (!find_copies(window, tile, copies))
        return FALSE;
    for (int y = tile.y; y < tile.y + tile.height; y++)
        for (int x = 0; x < tile.width; x += FAB_LANES) {
            const int at = y * window->width + tile.x + x;
            FabVector values[COPIES];
            for (int i = 0; i < COPIES; i++)
                values[i] = fab_load(window->luma + at + copies[i]);
            sort(values);
            /* Only what lies outside the middle copies' range counts, since none is quite in step.
             */
            FabVector own = fab_load(window->luma + at), none = fab_splat(0);
            FabVector difference = fab_max(own - values[COPIES / 2 + 1], none) -
                                   fab_max(values[COPIES / 2 - 1] - own, none);
            memcpy(differences + at, &difference, sizeof(float) * MIN(FAB_LANES, tile.width - x));
        }
    return TRUE;
}

const FabCopiesKernel FAB_CPU_NAME(fab_copies_kernel) = {compare};
