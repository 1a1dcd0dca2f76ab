#include "cells.h"

#include "engine/base/numbers.h"

#define MOST_SAMPLED 512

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
        image,
        {box, columns, rows, columns, fab_scratch_get(scratch, sizeof(FabCell) * columns * rows)}};
    fab_workers_run(workers, rows, survey_row, &survey);
    return survey.cells;
}

FabCells fab_cells_crop_to_cloth(const FabCells *cells)
{
    int left = cells->columns, right = 0, top = cells->rows, bottom = 0;

    for (int row = 0; row < cells->rows; row++)
        for (int column = 0; column < cells->columns; column++)
            if (fab_cell(cells, column, row)->cloth) {
                left = MIN(left, column);
                right = MAX(right, column + 1);
                top = MIN(top, row);
                bottom = row + 1;
            }
    if (right == 0)
        return (FabCells){0};
    FabBox box = {cells->box.x + left * FAB_CELL, cells->box.y + top * FAB_CELL,
                  MIN(right * FAB_CELL, cells->box.width) - left * FAB_CELL,
                  MIN(bottom * FAB_CELL, cells->box.height) - top * FAB_CELL};
    FabCells part = *cells;
    part.box = box;
    part.columns = right - left;
    part.rows = bottom - top;
    part.cells = fab_cell(cells, left, top);
    return part;
}

FabCell fab_cells_typical(const FabCells *cells)
{
    float levels[MOST_SAMPLED], spreads[MOST_SAMPLED], grains[MOST_SAMPLED];
    int total = cells->columns * cells->rows, taken = MIN(total, MOST_SAMPLED), count = 0;

    for (int i = 0; i < taken; i++) {
        int at = fab_sample_index(i, taken, total);
        const FabCell *cell = fab_cell(cells, at % cells->columns, at / cells->columns);
        levels[count] = cell->level;
        spreads[count] = cell->spread;
        grains[count] = cell->grain;
        count += cell->cloth;
    }
    if (count == 0)
        return (FabCell){0};
    return (FabCell){fab_quantile_in_place(levels, count, FAB_TYPICAL_SHARE),
                     fab_quantile_in_place(spreads, count, FAB_TYPICAL_SHARE),
                     fab_quantile_in_place(grains, count, FAB_TYPICAL_SHARE), TRUE};
}
