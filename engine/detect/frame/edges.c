/* Background is what reaches in from a side of the frame, along most of that side, and has another
 * texture than the cloth. Shade alone decides only for black: a stain or a bar is still cloth. */
#include "edges.h"

#include "engine/base/numbers.h"
#include "exposure.h"

#include <math.h>

#define MOST_SAMPLED 400
#define MOST_LINES (FAB_MAX_SIDE / FAB_CELL)
#define STEADY_LINES 3 /* on each side: a shorter notch in an edge is a defect */
#define NO_CLOTH (-1)
#define SMOOTH 0.025F /* contrast */
#define BLACK 1.5F    /* in the logarithm of the level; there, all texture is noise */
#define SHALLOW 3     /* cells; a deeper edge leaves room for a whole cell of rim */
#define RIM 4         /* pixels */

enum {
    TRAIT_CONTRAST,
    TRAIT_FINENESS,
    TRAIT_LEVEL,
    TRAITS
};

/* Logarithms of the cloth's traits, and how far background must be from each. */
typedef struct {
    float usual[TRAITS], tolerance[TRAITS];
} Look;

static void traits_of(const FabCell *cell, float traits[TRAITS])
{
    float level = cell->level + 1, floor = 0.002F * level;
    traits[TRAIT_CONTRAST] = logf((cell->grain + floor) / level);
    traits[TRAIT_FINENESS] = logf((cell->grain + floor) / (cell->spread + floor));
    traits[TRAIT_LEVEL] = logf(level);
}

/* The cloth need not be most of the frame, so the blank cells are left out. */
static Look look_of_cloth(const FabCells *cells)
{
    static const float least_tolerance[TRAITS] = {0.7F, 0.6F, 0.9F};
    float grains[MOST_SAMPLED] = {0}, values[TRAITS][MOST_SAMPLED] = {0};
    int total = cells->columns * cells->rows, taken = MIN(total, MOST_SAMPLED), count = 0;
    Look look;

    for (int i = 0; i < taken; i++)
        grains[i] = cells->cells[fab_sample_index(i, taken, total)].grain;
    float textured = 0.4F * fab_quantile(grains, taken, 0.8F);
    for (int i = 0; i < taken; i++) {
        float traits[TRAITS];
        traits_of(&cells->cells[fab_sample_index(i, taken, total)], traits);
        for (int k = 0; k < TRAITS; k++)
            values[k][count] = traits[k];
        count += grains[i] >= textured;
    }
    for (int k = 0; k < TRAITS; k++) {
        look.usual[k] = fab_quantile_in_place(values[k], count, 0.5F);
        for (int i = 0; i < count; i++)
            values[k][i] = fabsf(values[k][i] - look.usual[k]);
        look.tolerance[k] =
            MAX(least_tolerance[k], 3.3F * fab_quantile_in_place(values[k], count, 0.5F));
    }
    return look;
}

static gboolean is_foreign(const FabCell *cell, const Look *look)
{
    float traits[TRAITS];
    traits_of(cell, traits);
    if (traits[TRAIT_LEVEL] < look->usual[TRAIT_LEVEL] - MAX(BLACK, look->tolerance[TRAIT_LEVEL]))
        return TRUE;
    for (int k = 0; k < TRAITS; k++)
        traits[k] = fab_square((traits[k] - look->usual[k]) / look->tolerance[k]);
    return traits[TRAIT_CONTRAST] + traits[TRAIT_FINENESS] + MIN(traits[TRAIT_LEVEL], 0.85F) > 1;
}

/* The depth that best parts foreign cells from cloth. Background may resemble cloth here and
 * there, so the search goes on until cloth is well ahead. */
static int edge_in_line(const FabCells *cells, const FabApproach *from, int line, const Look *look)
{
    int lead = 0, best = 0, edge = 0;

    for (int depth = 0; depth < from->depth && lead > best - 3 - best / 2; depth++) {
        lead += is_foreign(cells->cells + fab_approach_index(from, line, depth), look) ? 1 : -1;
        if (lead > best) {
            best = lead;
            edge = depth + 1;
        }
    }
    return edge == from->depth ? NO_CLOTH : edge;
}

/* An edge runs along the whole side, or crosses into the frame and stays there to a corner. */
static gboolean is_an_edge(const float *edges, int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += edges[i] > 0;
    return found > 0 && (found >= 0.85F * count || (found >= MAX(12, 0.3F * count) &&
                                                    (edges[0] > 0) != (edges[count - 1] > 0)));
}

/* A defect close to a side of the frame fills the same cells as background. But beyond a defect
 * there is cloth again. */
static gboolean is_rim_cloth(const FabImage *image, FabBox box, FabSide side, float depth,
                             const Look *look)
{
    const int width = depth > SHALLOW ? FAB_CELL : RIM;
    const FabBox rims[FAB_SIDES] = {
        {box.x, box.y, width, box.height},
        {box.x + box.width - width, box.y, width, box.height},
        {box.x, box.y, box.width, width},
        {box.x, box.y + box.height - width, box.width, width},
    };
    g_auto(FabScratch) scratch = {0};
    const FabCells rim = fab_cells_survey(image, rims[side], &scratch, NULL);
    const FabCell typical = fab_cells_typical(&rim);

    const float step = fabsf(logf(typical.level + 1) - look->usual[TRAIT_LEVEL]);
    /* Smooth cloth loses what texture it has where it is over-exposed. */
    if (look->usual[TRAIT_CONTRAST] < logf(SMOOTH) && step < 0.06F)
        return TRUE;
    return step < 0.3F && !is_foreign(&typical, look);
}

static gboolean trim_side(const FabImage *image, const FabCells *cells, FabSide side,
                          const Look *look)
{
    const FabApproach from = fab_approach(side, cells->columns, cells->rows, cells->stride);
    float edges[MOST_LINES] = {0}, steady[MOST_LINES] = {0};
    int nearest[MOST_LINES] = {0}, count = 0; /* a line with no cloth takes its neighbour's edge */

    for (int line = 0; line < from.lines; line++) {
        int edge = edge_in_line(cells, &from, line, look);
        if (edge != NO_CLOTH)
            edges[count++] = (float)edge;
        nearest[line] = MAX(count - 1, 0);
    }
    for (int i = 0; i < count; i++) {
        int first = CLAMP(i - STEADY_LINES, 0, MAX(count - 2 * STEADY_LINES - 1, 0));
        steady[i] = fab_quantile(edges + first, MIN(2 * STEADY_LINES + 1, count - first), 0.5F);
    }
    if (!is_an_edge(steady, count) ||
        is_rim_cloth(image, cells->box, side, fab_quantile(steady, count, 0.5F), look))
        return FALSE;
    for (int line = 0; line < from.lines; line++) {
        int i = nearest[line];
        /* One cell more, for the one that the edge runs through. */
        float edge = CLAMP(edges[i], steady[i], steady[i] + 2) + 1;
        for (int depth = 0; depth < edge && depth < from.depth; depth++)
            cells->cells[fab_approach_index(&from, line, depth)].cloth = FALSE;
    }
    return TRUE;
}

FabVerdict fab_find_cloth(const FabImage *image, FabBox region, gboolean find_edges,
                          FabCells *cells, FabScratch *scratch, FabWorkers *workers)
{
    FabBox box = {CLAMP(region.x, 0, image->width), CLAMP(region.y, 0, image->height)};
    box.width = MIN(region.width > 0 ? region.width : G_MAXINT, image->width - box.x);
    box.height = MIN(region.height > 0 ? region.height : G_MAXINT, image->height - box.y);

    *cells = (FabCells){0};
    if (MIN(box.width, box.height) < FAB_MIN_SIDE)
        return FAB_VERDICT_TOO_SMALL;
    FabCells all = fab_cells_survey(image, box, scratch, workers);
    all.surveyed = (float)box.width * box.height;
    if (find_edges) {
        Look look = look_of_cloth(&all);
        for (FabSide side = 0; side < FAB_SIDES; side++)
            all.edges[side] = trim_side(image, &all, side, &look);
    }
    FabCells cloth = fab_cells_crop_to_cloth(&all);
    if (MIN(cloth.box.width, cloth.box.height) < FAB_MIN_SIDE)
        return FAB_VERDICT_NO_CLOTH;

    FabCell typical = fab_cells_typical(&cloth);
    FabVerdict verdict = fab_judge_exposure(image, typical);
    if (verdict == FAB_VERDICT_INSPECTED && find_edges)
        verdict = fab_judge_noise(image, cloth.box, typical);
    if (verdict == FAB_VERDICT_INSPECTED)
        *cells = cloth;
    return verdict;
}
