#include "engine/network/resample.h"
#include "map.h"

static void fuse(const FabMap *fine, const FabMap *coarse, int y, float *out)
{
    const float *own = fab_map_row(fine, y), *near = fab_map_row(coarse, y / 2);
    const float *far = fab_map_row(coarse, fab_enlarge_neighbour(y, coarse->height));
    const gssize last = coarse->width - 1;

    out[0] = (4 * own[0] + 3 * near[0] + far[0]) / 8;
#pragma omp simd
    for (gssize x = 0; x < last; x++) {
        float left = 3 * near[x] + far[x], right = 3 * near[x + 1] + far[x + 1];
        out[2 * x + 1] = (16 * own[2 * x + 1] + 3 * left + right) / 32;
        out[2 * x + 2] = (16 * own[2 * x + 2] + left + 3 * right) / 32;
    }
    out[2 * last + 1] = (4 * own[2 * last + 1] + 3 * near[last] + far[last]) / 8;
}

static void smooth(const FabMap *map, int y, float *restrict out)
{
    const float *above = fab_map_row(map, MAX(y - 1, 0)), *own = fab_map_row(map, y);
    const float *below = fab_map_row(map, MIN(y + 1, map->height - 1));
    const int last = map->width - 1;
#define COLUMN(x) (above[x] + 2 * own[x] + below[x])
    for (int x = 1; x < last; x++)
        out[x] = (COLUMN(x - 1) + 2 * COLUMN(x) + COLUMN(x + 1)) / 16;
    out[0] = (3 * COLUMN(0) + COLUMN(MIN(1, last))) / 16;
    out[last] = (3 * COLUMN(last) + COLUMN(MAX(last - 1, 0))) / 16;
#undef COLUMN
}

static float highest(const float *values, gsize count)
{
    float peak = 0;
#pragma omp simd reduction(max : peak)
    for (gsize i = 0; i < count; i++)
        peak = MAX(peak, values[i]);
    return peak;
}

const FabMapRows FAB_CPU_NAME(fab_map_rows) = {fuse, smooth, highest};
