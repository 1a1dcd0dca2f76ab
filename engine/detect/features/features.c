#include "features.h"

#include "engine/base/numbers.h"

#include <math.h>

#define CELLS_A_TASK 32

static void clear(gpointer data)
{
    FabFeatures *features = data;
    fab_model_unref(features->model);
    for (gsize i = 0; i < G_N_ELEMENTS(features->loans); i++)
        fab_loan_return(&features->loans[i]);
}

FabFeatures *fab_features_ref(FabFeatures *features)
{
    return g_atomic_rc_box_acquire(features);
}

void fab_features_unref(FabFeatures *features)
{
    g_atomic_rc_box_release_full(features, clear);
}

FabShade fab_shade_of(FabCell typical)
{
    /* So that the sensor's noise does not set the texture of smooth cloth. */
    const float floor = 0.02F * typical.level, spread = typical.spread + floor;
    return (FabShade){typical.level, .texture = {logf(spread / typical.level),
                                                 logf((typical.grain + floor) / spread)}};
}

typedef struct {
    const FabFeatures *features;
    struct {
        int column, row;
    } cells[FAB_SAMPLE_CELLS];
} Draw;

/* A cell's four coarse blocks, and one fine block from within each. */
static void sample_cell(const Draw *draw, int cell)
{
    const FabFeatures *features = draw->features;
    const FabBox box = features->cells.box;
    const int left = draw->cells[cell].column * FAB_CELL, top = draw->cells[cell].row * FAB_CELL;

    for (int i = 0; i < FAB_SAMPLE_GROUP; i++) {
        int corner = (i + cell) % 4;
        int x = MIN(left + i % 2 * 8 + corner % 2 * 4, box.width - FAB_BLOCK);
        int y = MIN(top + i / 2 * 8 + corner / 2 * 4, box.height - FAB_BLOCK);
        for (int level = 0; level < FAB_LEVELS; level++) {
            const int size = FAB_LEVEL_FEATURES(level), scale = FAB_LEVEL_SCALE(level);
            memcpy(features->sample.blocks[level] + (cell * FAB_SAMPLE_GROUP + i) * size,
                   fab_tensor_at(&features->levels[level], x / scale, y / scale),
                   sizeof(float) * size);
        }
    }
}

static void sample_cells(gpointer data, int task, int worker)
{
    const Draw *draw = data;
    const int end = MIN((task + 1) * CELLS_A_TASK, draw->features->sample.cells);

    for (int cell = task * CELLS_A_TASK; cell < end; cell++)
        sample_cell(draw, cell);
}

void fab_features_draw_sample(FabFeatures *features, FabWorkers *workers)
{
    const FabCells *cells = &features->cells;
    Draw draw = {features};
    int total = 0, seen = 0, next = 0, count = 0;

    for (int row = 0; row < cells->rows; row++)
        for (int column = 0; column < cells->columns; column++)
            total += fab_cell(cells, column, row)->cloth;
    features->shade.coverage = MIN((float)total * FAB_CELL * FAB_CELL / cells->surveyed, 1);

    const int taken = MIN(total, FAB_SAMPLE_CELLS);
    for (int row = 0; row < cells->rows; row++)
        for (int column = 0; column < cells->columns; column++)
            if (fab_cell(cells, column, row)->cloth && seen++ == next) {
                draw.cells[count].column = column;
                draw.cells[count].row = row;
                next = fab_sample_index(++count, taken, total);
            }
    features->sample.cells = count;
    fab_workers_run(workers, fab_divide_up(count, CELLS_A_TASK), sample_cells, &draw);
}

static void merge_block(const FabTensor *level, FabBox block)
{
    float mean[FAB_MAX_FEATURES] = {0};

    for (int y = block.y; y < block.y + block.height; y++)
        for (int x = block.x; x < block.x + block.width; x++)
            for (int k = 0; k < level->channels; k++)
                mean[k] += fab_tensor_at(level, x, y)[k];
    for (int k = 0; k < level->channels; k++)
        mean[k] /= block.width * block.height;
    for (int y = block.y; y < block.y + block.height; y++)
        for (int x = block.x; x < block.x + block.width; x++)
            memcpy(fab_tensor_at(level, x, y), mean, sizeof(float) * level->channels);
}

static void merge_row(gpointer data, int row, int worker)
{
    const FabFeatures *features = data;

    for (int level = 0; level < FAB_LEVELS; level++) {
        const int scale = FAB_LEVEL_SCALE(level), side = features->block_size / scale;
        const int width = fab_divide_up(features->cells.box.width, scale);
        const int height = fab_divide_up(features->cells.box.height, scale);
        for (int x = 0, y = row * side; side > 1 && x < width; x += side)
            merge_block(&features->levels[level],
                        (FabBox){x, y, MIN(side, width - x), MIN(side, height - y)});
    }
}

void fab_features_merge_blocks(FabFeatures *features, FabWorkers *workers)
{
    if (features->block_size > FAB_BLOCK)
        fab_workers_run(workers, fab_divide_up(features->cells.box.height, features->block_size),
                        merge_row, features);
}
