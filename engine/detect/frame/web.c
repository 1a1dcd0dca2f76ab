#include "web.h"

#include "edges.h"
#include "engine/base/numbers.h"
#include "engine/network/layers.h"
#include "exposure.h"

#define BLUR 2 /* pixels within an edge that background still darkens or lightens */
#define CELL_BLOCKS (FAB_CELL / FAB_BLOCK)

/* Between the lines' centres. */
static float edge_at(const float *edge, int length, int place)
{
    const int last = (length - 1) / FAB_CELL;
    const float at = CLAMP((place + 0.5F) / FAB_CELL - 0.5F, 0, last);

    return fab_mix(edge[(int)at], edge[MIN((int)at + 1, last)], at - (int)at);
}

static int length_of(FabBox box, FabSide side)
{
    return side <= FAB_SIDE_RIGHT ? box.height : box.width;
}

static FabBox box_within(FabBox region, const float *const edges[FAB_SIDES], FabMargins *widest)
{
    int narrowest[FAB_SIDES] = {0};

    *widest = (FabMargins){0};
    for (FabSide side = 0; side < FAB_SIDES; side++) {
        narrowest[side] = edges[side] ? FAB_MAX_SIDE : 0;
        for (int line = 0; edges[side] && line * FAB_CELL < length_of(region, side); line++) {
            narrowest[side] = MIN(narrowest[side], (int)edges[side][line]);
            widest->sides[side] = MAX(widest->sides[side], (int)edges[side][line]);
        }
    }
    /* The blocks stay those of the capture's colour. */
    const int x = narrowest[FAB_SIDE_LEFT] / FAB_BLOCK * FAB_BLOCK;
    const int y = narrowest[FAB_SIDE_TOP] / FAB_BLOCK * FAB_BLOCK;
    return (FabBox){region.x + x, region.y + y, region.width - x - narrowest[FAB_SIDE_RIGHT],
                    region.height - y - narrowest[FAB_SIDE_BOTTOM]};
}

static void cut_side(const FabWeb *cloth, FabBox region, FabSide side, const float *edge)
{
    const FabBox box = cloth->cells.box;
    const gboolean upright = side <= FAB_SIDE_RIGHT;
    const FabApproach from = fab_approach(side, cloth->inset.width, cloth->inset.height);
    /* Pixels from the region's side to the map's. */
    const int start = (int[]){
        box.x - region.x, region.x + region.width - box.x - cloth->inset.width * FAB_BLOCK,
        box.y - region.y, region.y + region.height - box.y - cloth->inset.height * FAB_BLOCK}[side];

    for (int line = 0; line < from.lines; line++) {
        const int place = (upright ? box.y - region.y : box.x - region.x) + line * FAB_BLOCK;
        const float end = edge_at(edge, length_of(region, side), place + FAB_BLOCK / 2);
        for (int depth = 0; depth < from.depth && end > 0; depth++) {
            const float inside = (float)(start + depth * FAB_BLOCK) - end;
            float *inset = cloth->inset.values + fab_approach_index(&from, line, depth);
            if (inside > FAB_WIDEST_SELVEDGE)
                break;
            *inset = inside < BLUR ? 0 : MIN(*inset, inside);
        }
    }
}

static void mark_cloth(const FabWeb *cloth, FabBox region, const float *const edges[FAB_SIDES])
{
    const FabCells *cells = &cloth->cells;
    const int width = fab_divide_up(cells->box.width, FAB_BLOCK);
    const int height = fab_divide_up(cells->box.height, FAB_BLOCK);

    for (int y = 0; y < cloth->inset.height; y++) {
        float *row = fab_map_row(&cloth->inset, y);
        memset(row, 0, sizeof(float) * cloth->inset.width);
        for (int x = 0; y < height && x < width; x++)
            row[x] = FAB_WIDEST_SELVEDGE;
    }
    for (FabSide side = 0; side < FAB_SIDES; side++)
        if (edges[side])
            cut_side(cloth, region, side, edges[side]);
    for (int row = 0; row < cells->rows; row++) {
        const float *top = fab_map_row(&cloth->inset, row * CELL_BLOCKS);
        const float *bottom = fab_map_row(&cloth->inset, MIN((row + 1) * CELL_BLOCKS, height) - 1);
        for (int column = 0; column < cells->columns; column++) {
            const int left = column * CELL_BLOCKS, right = MIN(left + CELL_BLOCKS, width) - 1;
            fab_cell(cells, column, row)->cloth =
                top[left] > 0 && top[right] > 0 && bottom[left] > 0 && bottom[right] > 0;
        }
    }
}

/* Cells come first in the scratch, with room for the whole region's, and then the inset. */
static FabMap reserve(FabBox region, FabBox box, FabScratch *scratch)
{
    const int width = fab_round_up(region.width, FAB_MAX_SCALE) / FAB_BLOCK;
    const int height = fab_round_up(region.height, FAB_MAX_SCALE) / FAB_BLOCK;
    const gsize cell_bytes = sizeof(FabCell) * width * height / (CELL_BLOCKS * CELL_BLOCKS);
    guint8 *memory = fab_scratch_get(scratch, cell_bytes + sizeof(float) * width * height);

    return (FabMap){fab_round_up(box.width, FAB_MAX_SCALE) / FAB_BLOCK,
                    fab_round_up(box.height, FAB_MAX_SCALE) / FAB_BLOCK,
                    (gpointer)(memory + cell_bytes)};
}

gboolean fab_web_within(const FabCapture *capture, const float *const edges[FAB_SIDES],
                        FabWeb *cloth, FabScratch *scratch, FabWorkers *workers)
{
    const FabBox box = box_within(capture->region, edges, &cloth->margins);

    if (MIN(box.width, box.height) < FAB_MIN_SIDE)
        return FALSE;
    cloth->inset = reserve(capture->region, box, scratch);
    if (memcmp(&box, &cloth->cells.box, sizeof box) != 0)
        cloth->cells = fab_cells_survey(&capture->luma, box, scratch, workers);
    mark_cloth(cloth, capture->region, edges);
    cloth->typical = fab_cells_typical(&cloth->cells);
    cloth->typical.level = MAX(cloth->typical.level, capture->unit);
    return cloth->typical.cloth;
}

FabVerdict fab_find_cloth(const FabCapture *capture, const FabMargins *allowed, FabWeb *cloth,
                          FabScratch *scratch, FabWorkers *workers)
{
    const FabBox region = capture->region;
    float depths[FAB_SIDES][FAB_MOST_CELLS];
    const float *edges[FAB_SIDES] = {NULL};

    reserve(region, region, scratch);
    cloth->cells = fab_cells_survey(&capture->luma, region, scratch, workers);
    memset(cloth->edges, 0, sizeof cloth->edges);
    for (FabSide side = 0; side < FAB_SIDES && allowed; side++)
        if (allowed->sides[side] &&
            fab_find_edge(capture, &cloth->cells, side, allowed->sides[side] < FAB_MAX_SIDE,
                          depths[side])) {
            const int lines = fab_divide_up(length_of(region, side), FAB_CELL);
            cloth->edges[side] = fab_quantile(depths[side], lines, 0.5F);
            for (int line = 0; line < lines; line++)
                depths[side][line] = MIN(depths[side][line], allowed->sides[side]);
            edges[side] = depths[side];
        }
    if (!fab_web_within(capture, edges, cloth, scratch, workers))
        return FAB_VERDICT_NO_CLOTH;

    const FabVerdict verdict = fab_judge_exposure(capture, &cloth->cells);
    return verdict == FAB_VERDICT_INSPECTED && allowed
               ? fab_judge_noise(capture, cloth->cells.box, cloth->typical)
               : verdict;
}

int fab_blocks_off_cloth(const FabMap *inset, FabSide side, int line)
{
    const FabApproach from = fab_approach(side, inset->width, inset->height);
    int depth = 0;

    while (depth < from.depth && inset->values[fab_approach_index(&from, line, depth)] == 0)
        depth++;
    return depth;
}

void fab_clear_off_cloth(const FabWeb *cloth, int scale, int y, float *row)
{
    const gssize step = scale / FAB_BLOCK;
    const float *inset = fab_map_row(&cloth->inset, y * (int)step);

    if (step == 1)
        for (int x = 0; x < cloth->inset.width; x++)
            row[x] = inset[x] > 0 ? row[x] : 0;
    else
        for (int x = 0; x < cloth->inset.width / step; x++)
            row[x] = inset[x * step] > 0 ? row[x] : 0;
}
