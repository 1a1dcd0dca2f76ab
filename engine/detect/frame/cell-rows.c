#include "cells.h"
#include "engine/base/image-rows.h"
#include "engine/base/numbers.h"

#include <math.h>

#define SPAN 512 /* pixels surveyed at once */
/* A plainer defect gains nothing, and disturbs the features around it. */
#define MOST_CONTRAST 5.0F

/* For each column of pixels. Taken from the first row's value, so 16 bits lose no precision. */
typedef struct {
    float first[SPAN], sum[SPAN], squares[SPAN], steps[SPAN];
} Sums;

static inline FabCell sum_up(const Sums *sums, int from, int width, int height)
{
    float level = 0, squares = 0, steps = 0, origin = sums->first[from];
#pragma omp simd reduction(+ : level, squares, steps)
    for (int x = from; x < from + width; x++) {
        float shift = sums->first[x] - origin;
        level += sums->sum[x] + shift * height;
        squares += sums->squares[x] + shift * (2 * sums->sum[x] + shift * height);
        steps += sums->steps[x];
    }
    float share = 1.0F / (width * height);
    level *= share;
    return (FabCell){origin + level, sqrtf(MAX(squares * share - level * level, 0)),
                     sqrtf(steps / (4 * width * MAX(height - 1, 1))), TRUE};
}

static void survey_span(const FabImage *image, FabBox span, FabCell *cells)
{
    const FabImageRows *reader = &FAB_CPU_NAME(fab_image_rows);
    float rows[2][SPAN + FAB_CELL];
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
            sums.steps[x] += fab_square(row[x] - above[x]) + fab_square(row[x] - row[x + 1]);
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

static void flatten(const FabImage *image, const FabCells *cells, int y, const float *gain,
                    float contrast, float *out)
{
    const FabBox box = cells->box;
    const FabCell *cell = fab_cell(cells, 0, y / FAB_CELL);
    float before[FAB_CELL], after[FAB_CELL];

    for (int i = 0; i < FAB_CELL; i++) {
        float place = (i + 0.5F) / FAB_CELL - 0.5F;
        before[i] = MAX(-place, 0);
        after[i] = MAX(place, 0);
    }
    FAB_CPU_NAME(fab_image_rows).read_luma(image, box.x, box.y + y, box.width, out);
    for (int column = 0; column < cells->columns; column++) {
        float *pixels = out + column * FAB_CELL, most = cell[column].cloth ? MOST_CONTRAST : 0;
        float middle = gain[column], left = gain[column - 1] - middle;
        float right = gain[column + 1] - middle;
#pragma omp simd
        for (int i = 0; i < FAB_CELL; i++) {
            float value = pixels[i] * (middle + before[i] * left + after[i] * right) - contrast;
            value = MAX(value, -most);
            pixels[i] = MIN(value, most);
        }
    }
    memset(out + box.width, 0, sizeof(float) * (cells->columns * FAB_CELL - box.width));
}

const FabCellRows FAB_CPU_NAME(fab_cell_rows) = {survey, flatten};
