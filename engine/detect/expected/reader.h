/* Reads a square of a memory's map from between its values. For vector sources only. */
#pragma once

#include "engine/base/whole-vector.h"
#include "memory.h"

typedef struct {
    const gint16 *corner;
    gssize stride;
    float right, down;
} FabReader;

/* The shares of the four values around each one that is read. */
typedef struct {
    FabShorts left, right, above, below;
} FabTaps;

/* Of a plane, or with FAB_PLANES of the fine map. The place is in blocks. */
FAB_INLINE FabReader fab_reader_at(const FabMemory *memory, int sheet, int plane, float x, float y)
{
    const int scale = plane == FAB_PLANES ? 2 : 1;
    const int width = scale * memory->sheets[sheet]->width;
    const int height = scale * memory->sheets[sheet]->height;
    const float across = (float)scale * x, down = (float)scale * y;
    const int left = MIN((int)across, width - scale * FAB_PATCH - 1);
    const int top = MIN((int)down, height - scale * FAB_PATCH - 1);

    return (FabReader){memory->maps[sheet][plane] + (gssize)top * width + left, width,
                       across - (float)left, down - (float)top};
}

/* They come to `weight` in all. */
FAB_INLINE FabTaps fab_taps_of(FabReader reader, float weight)
{
    return (FabTaps){fab_shorts_share(1 - reader.right), fab_shorts_share(reader.right),
                     fab_shorts_share(weight * (1 - reader.down)),
                     fab_shorts_share(weight * reader.down)};
}

/* From the map's own row, above row y of the square. */
FAB_INLINE FabShorts fab_read_across(FabReader reader, const FabTaps *taps, int x, int y)
{
    const gint16 *row = reader.corner + y * reader.stride + x;

    return fab_shorts_scale(fab_shorts_at(row), taps->left) +
           fab_shorts_scale(fab_shorts_at(row + 1), taps->right);
}

/* Row y. `above` is its fab_read_across(), and becomes the next row's. */
FAB_INLINE FabShorts fab_read_on(FabReader reader, const FabTaps *taps, int x, int y,
                                 FabShorts *above)
{
    const FabShorts upper = fab_shorts_scale(*above, taps->above);

    *above = fab_read_across(reader, taps, x, y + 1);
    return upper + fab_shorts_scale(*above, taps->below);
}

/* Starts to bring row y of a square of that side into the cache. */
FAB_INLINE void fab_reader_fetch(FabReader reader, int side, int y)
{
    __builtin_prefetch(reader.corner + y * reader.stride, 0, 2);
    __builtin_prefetch(reader.corner + y * reader.stride + side, 0, 2);
}
