#include "cells.h"

#include "engine/base/numbers.h"

#define MOST_SAMPLED 512
#define TYPICAL_RANGE 0.15F

typedef struct {
    const FabImage *image;
    FabCells cells;
} Survey;

static void survey_row(gpointer data, int row, int worker)
{
    const Survey *survey = data;
    FAB_CPU_PICK(fab_cell_rows)->survey(survey->image, &survey->cells, row);
}

FabCells fab_cells_survey(const FabImage *image, FabBox box, FabScratch *scratch,
                          FabWorkers *workers)
{
    int columns = fab_divide_up(box.width, FAB_CELL), rows = fab_divide_up(box.height, FAB_CELL);
    Survey survey = {
        image, {box, columns, rows, fab_scratch_get(scratch, sizeof(FabCell) * columns * rows)}};
    fab_workers_run(workers, rows, survey_row, &survey);
    return survey.cells;
}

/* The mean of the values around the typical quantile. Unlike the quantile itself, it does not jump
 * between a check's grounds. */
static float typical_of(float *values, int count)
{
    const float low = fab_quantile_in_place(values, count, FAB_TYPICAL_SHARE - TYPICAL_RANGE);
    const float high = fab_quantile_in_place(values, count, FAB_TYPICAL_SHARE + TYPICAL_RANGE);
    float sum = 0, taken = 0;

    for (int i = 0; i < count; i++) {
        const float within = (float)(values[i] >= low && values[i] <= high);
        sum += within * values[i];
        taken += within;
    }
    return sum / taken;
}

FabCell fab_cells_typical(const FabCells *cells)
{
    float values[4][MOST_SAMPLED] = {0};
    int total = cells->columns * cells->rows, taken = MIN(total, MOST_SAMPLED), count = 0;

    for (int i = 0; i < taken; i++) {
        const FabCell *cell = &cells->cells[fab_sample_index(i, taken, total)];
        values[0][count] = cell->level;
        values[1][count] = cell->spread;
        values[2][count] = cell->grain;
        values[3][count] = cell->down;
        count += cell->cloth;
    }
    if (count == 0)
        return (FabCell){0};
    return (FabCell){typical_of(values[0], count), typical_of(values[1], count),
                     typical_of(values[2], count), typical_of(values[3], count), TRUE};
}
