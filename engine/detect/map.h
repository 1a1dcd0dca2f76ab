/* One number for each block, and the two steps from the levels' maps to saliency. */
#pragma once

#include "engine/base/cpu.h"

typedef struct {
    int width, height;
    float *values;
} FabMap;

static inline float *fab_map_row(const FabMap *map, int y)
{
    return map->values + (gsize)y * map->width;
}

typedef struct {
    /* Row y of the mean of `fine` and of `coarse` enlarged to twice its size. */
    void (*fuse)(const FabMap *fine, const FabMap *coarse, int y, float *out);
    /* Row y after eq. 15's filter, a 3 x 3 binomial. It is its own adjoint. */
    void (*smooth)(const FabMap *map, int y, float *out);
    /* Or 0, if none is higher. */
    float (*highest)(const float *values, gsize count);
} FabMapRows;

FAB_CPU_DECLARE(FabMapRows, fab_map_rows);

static inline float fab_map_peak(const FabMap *map)
{
    return FAB_CPU_PICK(fab_map_rows)->highest(map->values, (gsize)map->width * map->height);
}
