#include "features.h"

#include "engine/base/numbers.h"

#include <math.h>

#define CELLS_A_TASK 32

static void clear(gpointer data)
{
    FabFeatures *features = data;
    fab_model_unref(features->settings.model);
    g_clear_pointer(&features->settings.recipe, fab_recipe_unref);
    g_clear_pointer(&features->capture, fab_capture_unref);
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

FabFeatures *fab_features_new(int width, int height, const FabExtractorSettings *settings)
{
    FabFeatures *features = g_atomic_rc_box_new0(FabFeatures);
    FabExtractorSettings *own = &features->settings;

    *features = (FabFeatures){width, height, .settings = *settings};
    if (own->recipe) {
        own->model = fab_recipe_model(fab_recipe_ref(own->recipe));
        own->block_size = fab_recipe_block_size(own->recipe);
    }
    own->model = own->model ? fab_model_ref(own->model) : fab_model_builtin();
    return features;
}

void fab_features_place(FabFeatures *features, gboolean matched, FabPool *pool)
{
    const FabMap *blocks = &features->cloth.inset;
    gsize floats[FAB_LEVELS], sampled[FAB_LEVELS];
    gsize total = (FAB_DIFFERENCES + 1) * fab_map_area(blocks) / 4;

    for (int level = 0; level < FAB_LEVELS; level++) {
        const int size = FAB_LEVEL_FEATURES(level);
        features->levels[level] =
            fab_tensor_shape(blocks->width >> level, blocks->height >> level, size);
        floats[level] = fab_tensor_floats(&features->levels[level]);
        sampled[level] = (gsize)FAB_SAMPLE_CELLS * FAB_SAMPLE_GROUP * size;
        total += floats[level] + sampled[level];
    }
    features->loans[1] = fab_pool_borrow(pool);
    float *memory = fab_scratch_floats(&features->loans[1].scratch, total);

    for (int level = 0; level < FAB_LEVELS; level++) {
        fab_tensor_place(&features->levels[level], memory);
        features->sample.blocks[level] = memory + floats[level];
        memory += floats[level] + sampled[level];
    }
    for (int k = 0; k < FAB_DIFFERENCES; k++)
        features->differences.maps[k] =
            fab_map_take(&memory, blocks->width / 2, blocks->height / 2);
    features->grounds = matched ? (guint8 *)memory : NULL;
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
    const FabBox box = features->cloth.cells.box;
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
    const FabCells *cells = &features->cloth.cells;
    Draw draw = {features};
    int total = 0, seen = 0, next = 0, count = 0;

    for (int row = 0; row < cells->rows; row++)
        for (int column = 0; column < cells->columns; column++)
            total += fab_cell(cells, column, row)->cloth;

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
        const int scale = FAB_LEVEL_SCALE(level), side = features->settings.block_size / scale;
        const int width = fab_divide_up(features->cloth.cells.box.width, scale);
        const int height = fab_divide_up(features->cloth.cells.box.height, scale);
        for (int x = 0, y = row * side; side > 1 && x < width; x += side)
            merge_block(&features->levels[level],
                        (FabBox){x, y, MIN(side, width - x), MIN(side, height - y)});
    }
}

void fab_features_merge_blocks(FabFeatures *features, FabWorkers *workers)
{
    if (features->settings.block_size > FAB_BLOCK)
        fab_workers_run(
            workers, fab_divide_up(features->cloth.cells.box.height, features->settings.block_size),
            merge_row, features);
}
