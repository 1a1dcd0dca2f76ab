/* A rough survey of a frame, in square cells: enough to find the cloth and the light. */
#pragma once

#include "engine/base/cpu.h"
#include "engine/base/image.h"
#include "engine/base/scratch.h"
#include "engine/base/workers.h"

#define FAB_CELL 16
/* The quantile that stands for sound cloth. It is over the median, since a defect that covers half
 * the frame is more often darker or flatter than the cloth. */
#define FAB_TYPICAL_SHARE 0.62F

typedef struct {
    float level;  /* mean brightness, in the image's own units */
    float spread; /* standard deviation */
    float grain;  /* the same, judged from neighbouring pixels alone: equal for white noise */
    float down;   /* the share of the grain's square that comes from steps between rows */
    gboolean cloth;
} FabCell;

typedef enum {
    FAB_SIDE_LEFT,
    FAB_SIDE_RIGHT,
    FAB_SIDE_TOP,
    FAB_SIDE_BOTTOM,
    FAB_SIDES
} FabSide;

/* A grid as lines that run inwards from one side: place `depth` of line `line` has the index
 * first + line * along + depth * inwards. */
typedef struct {
    int lines, depth;
    gssize first, along, inwards;
} FabApproach;

static inline FabApproach fab_approach_within(FabSide side, int columns, int rows, gssize stride)
{
    const FabApproach approaches[FAB_SIDES] = {
        {rows, columns, 0, stride, 1},
        {rows, columns, columns - 1, stride, -1},
        {columns, rows, 0, 1, stride},
        {columns, rows, (rows - 1) * stride, 1, -stride},
    };
    return approaches[side];
}

static inline FabApproach fab_approach(FabSide side, int columns, int rows)
{
    return fab_approach_within(side, columns, rows, columns);
}

static inline gssize fab_approach_index(const FabApproach *approach, int line, int depth)
{
    return approach->first + line * approach->along + depth * approach->inwards;
}

typedef struct {
    FabBox box; /* the last cells of a row or column may be cut short by it */
    int columns, rows;
    FabCell *cells;
} FabCells;

static inline FabCell *fab_cell(const FabCells *cells, int column, int row)
{
    return cells->cells + (gsize)row * cells->columns + column;
}

/* Every cell starts as cloth. The cells live in `scratch`. */
FabCells fab_cells_survey(const FabImage *image, FabBox box, FabScratch *scratch,
                          FabWorkers *workers);

/* Each measure as it is on sound cloth. */
FabCell fab_cells_typical(const FabCells *cells);

typedef struct {
    void (*survey)(const FabImage *image, const FabCells *cells, int row);
} FabCellRows;

FAB_CPU_DECLARE(FabCellRows, fab_cell_rows);
