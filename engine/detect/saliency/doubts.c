#include "doubts.h"

#include "engine/base/numbers.h"
#include "engine/detect/regions.h"

#include <math.h>

#define LOST_FRINGE 8 /* pixels beside lost rows, where their edge would hide a defect */
#define LEAST_LANE 3  /* cells; a narrower one is a running defect */
#define MOST_ROWS 0.9F
/* Shares of the cloth's typical level and grain. */
#define DARK 0.15F
#define BLURRED 0.35F
#define WHITE (252 * 256)
/* In the logarithm of the level. */
#define MILKY 0.1F
#define UNEVEN 0.16F

enum {
    SEEN = -1
};

static void add(FabCondition *condition, FabBox box, FabDoubtCause cause)
{
    FabDoubt *last = &condition->doubts[FAB_MAX_DOUBTS - 1];

    if (condition->doubt_count == FAB_MAX_DOUBTS)
        last->box = fab_box_union(last->box, box);
    else
        condition->doubts[condition->doubt_count++] = (FabDoubt){box, cause};
}

static gboolean is_lost(const FabCapture *capture, int y)
{
    const guint16 *row = fab_capture_at(capture, capture->region.x, y);

    for (int x = 0; x < capture->region.width; x++)
        if (row[x] != 0)
            return FALSE;
    return TRUE;
}

static void find_lost_rows(FabCondition *condition, const FabCapture *capture, FabBox cloth)
{
    for (int y = cloth.y, end = cloth.y + cloth.height; y < end; y++) {
        const int first = y;
        while (y < end && is_lost(capture, y))
            y++;
        if (y > first)
            add(condition,
                fab_box_grow((FabBox){cloth.x, first, cloth.width, y - first}, LOST_FRINGE, cloth),
                FAB_DOUBT_LOST_ROWS);
    }
}

static int cause_of_cell(const FabCell *cell, FabCell typical)
{
    if (cell->level < DARK * typical.level)
        return FAB_DOUBT_DARK;
    if (cell->level > WHITE)
        return FAB_DOUBT_GLARE;
    return cell->grain < BLURRED * typical.grain * MIN(cell->level / typical.level, 1)
               ? FAB_DOUBT_BLUR
               : SEEN;
}

static int cause_of_lane(const FabWeb *cloth, int column)
{
    const FabCells *cells = &cloth->cells;
    const int cause = cause_of_cell(fab_cell(cells, column, cells->rows / 2), cloth->typical);
    const float *inset = fab_map_row(&cloth->inset, cells->rows / 2 * (FAB_CELL / FAB_BLOCK));
    int alike = 0;

    /* A selvedge has a weave of its own. */
    if (cause == FAB_DOUBT_BLUR && inset[column * (FAB_CELL / FAB_BLOCK)] < FAB_WIDEST_SELVEDGE)
        return SEEN;
    for (int row = 0; row < cells->rows && cause != SEEN; row++) {
        const FabCell *cell = fab_cell(cells, column, row);
        alike += cell->cloth && cause_of_cell(cell, cloth->typical) == cause;
    }
    return (float)alike >= MOST_ROWS * (float)cells->rows ? cause : SEEN;
}

static void find_lanes(FabCondition *condition, const FabWeb *cloth)
{
    const FabBox all = cloth->cells.box;

    for (int first = 0, end = 0; first < cloth->cells.columns; first = end) {
        const int cause = cause_of_lane(cloth, end++);
        while (cause != SEEN && end < cloth->cells.columns && cause_of_lane(cloth, end) == cause)
            end++;
        const FabBox lane = {all.x + first * FAB_CELL, all.y, (end - first) * FAB_CELL, all.height};
        if (end - first >= LEAST_LANE)
            add(condition, fab_box_grow(lane, FAB_CELL, all), cause);
    }
}

void fab_doubts_find(FabCondition *condition, const FabFeatures *features)
{
    find_lost_rows(condition, features->capture, features->cloth.cells.box);
    /* A pattern has dark and smooth lanes of its own, and one that it should not have is a defect.
     */
    if (!fab_is_matched(features))
        find_lanes(condition, &features->cloth);
}

void fab_doubts_find_shade(FabCondition *condition, FabBox cloth)
{
    for (int axis = 0; axis < 2 && condition->known.thirds[axis][1].level > 0; axis++) {
        float changes[3], lightest = -G_MAXFLOAT;
        for (int i = 0; i < 3; i++) {
            changes[i] = logf(condition->gauge.thirds[axis][i].level /
                              condition->known.thirds[axis][i].level);
            lightest = MAX(lightest, changes[i]);
        }
        for (int i = 0; i < 3; i++)
            if (lightest - changes[i] > UNEVEN)
                add(condition,
                    axis ? (FabBox){cloth.x, cloth.y + i * cloth.height / 3, cloth.width,
                                    cloth.height / 3}
                         : (FabBox){cloth.x + i * cloth.width / 3, cloth.y, cloth.width / 3,
                                    cloth.height},
                    FAB_DOUBT_SIDE_SHADE);
    }
}

void fab_doubts_add_whole(FabCondition *condition, const FabFeatures *features, FabShade known)
{
    const FabShade shade = features->shade;
    const gboolean faded = fab_shade_has_faded(shade, known);
    const gboolean milky = logf(shade.level / known.level) > MILKY;

    if (faded || fab_has_both_yarns(&features->cloth))
        add(condition, features->cloth.cells.box,
            !faded  ? FAB_DOUBT_ARTICLE
            : milky ? FAB_DOUBT_FOG
                    : FAB_DOUBT_BLUR);
}

void fab_saliency_condemn(FabSaliency *saliency, FabBox box, float score)
{
    const int left = (box.x - saliency->cloth.x) / FAB_BLOCK;
    const int top = (box.y - saliency->cloth.y) / FAB_BLOCK;

    saliency->peak = MAX(saliency->peak, score);
    for (int y = top; y < top + fab_divide_up(box.height, FAB_BLOCK); y++) {
        float *row = fab_map_row(&saliency->map, y);
        for (int x = left; x < left + fab_divide_up(box.width, FAB_BLOCK); x++)
            row[x] = row[x] > 0 ? score / saliency->scale : 0;
    }
}
