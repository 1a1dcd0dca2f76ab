#include "cells.h"
#include "engine/base/image-rows.h"
#include "engine/base/numbers.h"

#include <math.h>

#define SPAN 512               /* pixels surveyed at once */
#define ROOM (SPAN + FAB_CELL) /* rows a power of two apart would clash in the cache */

/* For each column of pixels. Taken from the first row's value, so 16 bits lose no precision. */
typedef struct {
    float first[ROOM], sum[ROOM], squares[ROOM], across[ROOM], down[ROOM];
} Sums;

static inline FabCell sum_up(const Sums *sums, int from, int width, int height)
{
    float level = 0, squares = 0, across = 0, down = 0, origin = sums->first[from];
#pragma omp simd reduction(+ : level, squares, across, down)
    for (int x = from; x < from + width; x++) {
        float shift = sums->first[x] - origin;
        level += sums->sum[x] + shift * height;
        squares += sums->squares[x] + shift * (2 * sums->sum[x] + shift * height);
        across += sums->across[x];
        down += sums->down[x];
    }
    float share = 1.0F / (width * height);
    level *= share;
    return (FabCell){origin + level, sqrtf(MAX(squares * share - level * level, 0)),
                     sqrtf((across + down) / (4 * width * MAX(height - 1, 1))),
                     (down + 1) / (across + down + 2), TRUE};
}

static void survey_span(const FabImage *image, FabBox span, FabCell *cells)
{
    const FabImageRows *reader = &FAB_CPU_NAME(fab_image_rows);
    float rows[2][ROOM];
    Sums sums = {0};

    reader->read_luma(image, span.x, span.y, span.width, sums.first);
    const float *above = sums.first;
    for (int y = 1; y < span.height; y++) {
        float *row = rows[y % 2];
        reader->read_luma(image, span.x, span.y + y, span.width, row);
        row[span.width] = row[MAX(span.width - 2, 0)];
#pragma omp simd
        for (int x = 0; x < span.width; x++) {
            float value = row[x] - sums.first[x];
            sums.sum[x] += value;
            sums.squares[x] += value * value;
            sums.across[x] += fab_square(row[x] - row[x + 1]);
            sums.down[x] += fab_square(row[x] - above[x]);
        }
        above = row;
    }
    int x = 0;
    for (; x + FAB_CELL <= span.width; x += FAB_CELL)
        *cells++ = sum_up(&sums, x, FAB_CELL, span.height);
    if (x < span.width)
        *cells = sum_up(&sums, x, span.width - x, span.height);
}

static void survey(const FabImage *image, const FabCells *cells, int row)
{
    const FabBox box = cells->box;
    /* A short last row borrows from the one above, so that its measures are as steady. */
    int height = MIN(FAB_CELL, box.height), y = MIN(row * FAB_CELL, box.height - height);

    for (int x = 0; x < box.width; x += SPAN)
        survey_span(image, (FabBox){box.x + x, box.y + y, MIN(SPAN, box.width - x), height},
                    fab_cell(cells, x / FAB_CELL, row));
    if (box.width % FAB_CELL && box.width > FAB_CELL)
        survey_span(image, (FabBox){box.x + box.width - FAB_CELL, box.y + y, FAB_CELL, height},
                    fab_cell(cells, cells->columns - 1, row));
}

const FabCellRows FAB_CPU_NAME(fab_cell_rows) = {survey};
