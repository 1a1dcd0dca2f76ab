/* Reads a square of a map from between its values. For vector sources only. */
#pragma once

#include "engine/base/vector.h"
#include "engine/detect/map.h"

typedef struct {
    const float *corner;
    gssize stride;
    float right, down;
} FabReader;

FAB_INLINE FabReader fab_reader_at(const FabMap *map, float x, float y, int side)
{
    const int left = MIN((int)x, map->width - side - 1), top = MIN((int)y, map->height - side - 1);
    return (FabReader){fab_map_row(map, top) + left, map->width, x - (float)left, y - (float)top};
}

/* From the map's own row, above row y of the square. */
FAB_INLINE FabVector fab_read_across(FabReader reader, int x, int y)
{
    const float *row = reader.corner + y * reader.stride + x;
    const FabVector left = fab_load(row);

    return left + reader.right * (fab_load(row + 1) - left);
}

/* Row y. `above` is its fab_read_across(), and becomes the next row's. */
FAB_INLINE FabVector fab_read_on(FabReader reader, int x, int y, FabVector *above)
{
    const FabVector below = fab_read_across(reader, x, y + 1);
    const FabVector value = *above + reader.down * (below - *above);

    *above = below;
    return value;
}

/* Starts to bring rows `top` up to `end` into the cache. */
FAB_INLINE void fab_reader_fetch(FabReader reader, int side, int top, int end)
{
    for (int y = top; y <= end; y++)
        for (int x = 0; x <= side; x += 16)
            __builtin_prefetch(reader.corner + y * reader.stride + x, 0, 2);
}
