/* One number for each block. */
#pragma once

#include "engine/base/cpu.h"
#include "engine/base/scratch.h"
#include "engine/base/workers.h"

#define FAB_BLOCK 4 /* pixels */

typedef struct {
    int width, height;
    float *values;
} FabMap;

static inline float *fab_map_row(const FabMap *map, int y)
{
    return map->values + (gsize)y * map->width;
}

static inline gsize fab_map_area(const FabMap *map)
{
    return (gsize)map->width * map->height;
}

/* By a 3 x 3 binomial filter, into another map of the same size. */
void fab_map_smooth(const FabMap *map, const FabMap *out, FabWorkers *workers);

/* Gives a map the next of `*memory`. */
static inline FabMap fab_map_take(float **memory, int width, int height)
{
    const FabMap map = {width, height, *memory};
    *memory += fab_map_area(&map);
    return map;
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
    return FAB_CPU_PICK(fab_map_rows)->highest(map->values, fab_map_area(map));
}
