/* Background reaches in from a side, along most of that side, has a look that the middle of the
 * cloth has nowhere, and ends at a step. Shade alone decides only for black: a stain or a bar is
 * still cloth. */
#include "edges.h"

#include "engine/base/numbers.h"

#include <math.h>

#define SAMPLED 128    /* cells of the cloth's middle */
#define RARE 4         /* so few of them may be defects, and vouch for nothing */
#define BLANK 0.4F     /* of the grain of the more textured lines */
#define STEADY_LINES 6 /* on each side: a shorter notch in an edge is a defect */
#define NO_CLOTH (-1)
#define SHADE_ALONE 0.85F /* the most that it adds to a distance, of which 1 is foreign */
#define BLACK 1.5F        /* in the logarithm of the level; there, all texture is noise */
#define WIDEST_SELVEDGE 8 /* cells that may be unlike both cloth and background */
#define LEAST_STEP 0.7F
#define FAINTEST_STEP 0.1F /* in brightness, that places an edge */
#define DIM_STEP 0.08F     /* of the step to the cloth's body, that a dim ground may make */
#define LEVEL_GROUND 0.7F  /* its outer half, against its inner one */
#define RIM 4              /* pixels */
#define UNSURE 0.4F        /* the weight of a line that shows no step in brightness */
#define STEEPEST 0.4F      /* slant */
#define WAVINESS 6         /* pixels by which a sound edge leaves its line */

enum {
    TRAIT_LEVEL,
    TRAIT_CONTRAST,
    TRAIT_FINENESS,
    TRAIT_DIRECTION,
    TRAITS
};

/* Each is a logarithm, in units of the change that makes another material. */
static const float tolerances[TRAITS] = {0.4F, 0.42F, 0.45F, 0.35F};

typedef struct {
    float traits[TRAITS];
} Look;

typedef struct {
    const FabCapture *capture;
    const FabCells *cells;
    FabSide side;
    FabApproach from;
    float middle[TRAITS][SAMPLED];
} Search;

/* Where a line of cells puts the edge: 0 for nowhere. */
typedef struct {
    float depth, weight;
} Sighting;

static Look look_of(FabCell cell, float unit)
{
    const float level = cell.level + unit, floor = 0.002F * level;
    const float down = cell.grain * sqrtf(cell.down), across = cell.grain * sqrtf(1 - cell.down);
    Look look = {{level, (cell.grain + floor) / level, (cell.grain + floor) / (cell.spread + floor),
                  (across + floor) / (down + floor)}};

    for (int k = 0; k < TRAITS; k++)
        look.traits[k] = fab_log(look.traits[k]) / tolerances[k];
    return look;
}

static const FabCell *cell_at(const Search *search, int line, int depth)
{
    depth = CLAMP(depth, 0, search->from.depth - 1);
    return search->cells->cells + fab_approach_index(&search->from, line, depth);
}

static Look look_at(const Search *search, int line, int depth)
{
    return look_of(*cell_at(search, line, depth), search->capture->unit);
}

static float distance(Look a, Look b)
{
    float sum = 0;
    for (int k = 0; k < TRAITS; k++)
        sum += fab_square(a.traits[k] - b.traits[k]);
    return sum;
}

/* The cloth need not be most of the frame, so its middle is that of the depths with texture. */
static void sample_middle(Search *search)
{
    const FabApproach *from = &search->from;
    const int lines = MIN(from->lines, 8);
    float grains[FAB_MOST_CELLS] = {0};
    int first = 0, last = from->depth - 1;

    for (int depth = 0; depth < from->depth; depth++)
        for (int i = 0; i < lines; i++)
            grains[depth] += cell_at(search, fab_sample_index(i, lines, from->lines), depth)->grain;
    const float textured = BLANK * fab_quantile(grains, from->depth, 0.8F);
    while (grains[first] < textured)
        first++;
    while (grains[last] < textured)
        last--;
    const int span = last + 1 - first, quarter = span / 4;
    for (int i = 0; i < SAMPLED; i++) {
        const Look look =
            look_at(search, fab_sample_index(i * 37 % SAMPLED, SAMPLED, from->lines),
                    first + quarter + fab_sample_index(i, SAMPLED, span - 2 * quarter));
        for (int k = 0; k < TRAITS; k++)
            search->middle[k][i] = look.traits[k];
    }
}

static gboolean is_foreign(const Search *search, Look look)
{
    int alike = 0;

#pragma omp simd reduction(+ : alike)
    for (int i = 0; i < SAMPLED; i++) {
        const float darker = search->middle[TRAIT_LEVEL][i] - look.traits[TRAIT_LEVEL];
        float sum = MIN(fab_square(darker), SHADE_ALONE);
        for (int k = TRAIT_LEVEL + 1; k < TRAITS; k++)
            sum += fab_square(search->middle[k][i] - look.traits[k]);
        alike += (sum < 1) & (darker < BLACK / tolerances[TRAIT_LEVEL]);
    }
    return alike <= RARE;
}

/* The cells that best part foreign ones from cloth. Background may resemble cloth here and there,
 * so the search goes on until cloth is well ahead. */
static int foreign_cells(const Search *search, int line)
{
    int lead = 0, best = 0, edge = 0;

    for (int depth = 0; depth < search->from.depth && lead > best - 3 - best / 2; depth++) {
        lead += is_foreign(search, look_at(search, line, depth)) ? 1 : -1;
        if (lead > best) {
            best = lead;
            edge = depth + 1;
        }
    }
    return edge == search->from.depth ? NO_CLOTH : edge;
}

/* A lens changes the look of cloth towards the sides, so foreign cells may reach well into it. But
 * it does so gradually. Returns the cells up to the steepest change, or 0 if none is steep. */
static int cells_to_step(const Search *search, int line, int foreign)
{
    Look outer = look_at(search, line, 0), between = look_at(search, line, 1);
    float steepest = LEAST_STEP;
    int cells = 0;

    for (int depth = 1; depth <= foreign + 1; depth++) {
        const Look inner = look_at(search, line, depth + 1);
        const float step = distance(outer, inner);
        cells = step > steepest ? depth : cells;
        steepest = MAX(steepest, step);
        outer = between;
        between = inner;
    }
    /* Past a mere line, the cloth is as before it. */
    const Look far_out = look_at(search, line, cells - WIDEST_SELVEDGE - 1);
    return distance(far_out, look_at(search, line, cells + WIDEST_SELVEDGE)) > LEAST_STEP ? cells
                                                                                          : 0;
}

/* A selvedge may be foreign too, but it is not like what lies further out. */
static int background_cells(const Search *search, int line, int foreign)
{
    const int outer = MAX(foreign - WIDEST_SELVEDGE - 1, 0);
    const Look background = look_at(search, line, outer);

    while (foreign > outer + 1 && distance(look_at(search, line, foreign - 1), background) > 1)
        foreign--;
    return foreign;
}

static float mean_at(const Search *search, int line, int depth)
{
    const FabBox box = search->cells->box;
    const FabApproach pixels = fab_approach(search->side, box.width, box.height);
    const gboolean upright = search->side <= FAB_SIDE_RIGHT;
    const int count = MIN(FAB_CELL, pixels.lines - line * FAB_CELL);
    float sum = 0;

    depth = MIN(depth, pixels.depth - 1);
    depth = pixels.inwards < 0 ? pixels.depth - 1 - depth : depth;
    for (int i = line * FAB_CELL; i < line * FAB_CELL + count; i++)
        sum += *fab_capture_at(search->capture, box.x + (upright ? depth : i),
                               box.y + (upright ? i : depth));
    return sum / (float)count;
}

/* The place that best parts `changes` from the background's brightness into slight and great. */
static int parting_of(const float *changes, int count, float slight)
{
    int lead = 0, best = 0, edge = 0;

    for (int i = 0; i < count; i++) {
        lead += changes[i] > slight || changes[i] < -1.5F ? -1 : 1;
        edge = lead > best ? i + 1 : edge;
        best = MAX(best, lead);
    }
    return edge;
}

/* A dark stripe or motif at the edge is nearer to a dark table than to the rest of its cloth. It
 * begins with a step and is then level, where blur and flare only rise. */
static int take_in_ground(const float *changes, int edge, float slight)
{
    const int start = parting_of(changes, edge, slight), half = (edge - start) / 2;

    if (half < 2 || start < RIM)
        return edge;
    const float outer = fab_quantile(changes + start, half, 0.5F);
    const float inner = fab_quantile(changes + start + half, half, 0.5F);
    return outer > LEVEL_GROUND * inner && changes[start - RIM] < outer / 4
               ? parting_of(changes, edge, MIN(outer, inner) / 2)
               : edge;
}

/* The pixel that best parts the background's brightness from the cloth's, given the cells at which
 * the background may end and the cloth has surely begun. */
static Sighting edge_between(const Search *search, int line, int outer_cells, int inner_cells)
{
    const FabApproach pixels =
        fab_approach(search->side, search->cells->box.width, search->cells->box.height);
    const int short_by = pixels.inwards < 0 ? search->from.depth * FAB_CELL - pixels.depth : 0;
    const int first = MAX((outer_cells - 3) * FAB_CELL - short_by, 0);
    const int sure = MAX((outer_cells - 1) * FAB_CELL - short_by - first, RIM);
    const int count = (inner_cells + 3) * FAB_CELL - short_by - first;
    float means[(WIDEST_SELVEDGE + 7) * FAB_CELL] = {0};

    for (int i = 0; i < count; i++)
        means[i] = mean_at(search, line, first + i);
    const float outer = fab_quantile(means, sure, 0.5F);
    const float step = fab_quantile(means + count - FAB_CELL, FAB_CELL, 0.5F) - outer;
    if (fabsf(step) < FAINTEST_STEP * outer) /* only the texture changes, somewhere before this */
        return (Sighting){(float)(first + count - 2 * FAB_CELL), UNSURE};
    for (int i = 0; i < count; i++)
        means[i] = (means[i] - outer) / step;
    const float slight = MAX(DIM_STEP, tolerances[TRAIT_LEVEL] * outer / fabsf(step));
    return (Sighting){
        (float)(first + take_in_ground(means, parting_of(means, count, 0.5F), slight)), 1};
}

/* An edge runs along the whole side, or crosses into the frame and stays there to a corner. */
static gboolean is_an_edge(const float *depths, int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += depths[i] > 0;
    return found > 0 && (found >= 0.85F * count || (found >= MAX(12, 0.3F * count) &&
                                                    (depths[0] > 0) != (depths[count - 1] > 0)));
}

/* A defect close to a side of the frame fills the same cells as background. But beyond a defect
 * there is cloth again. */
static gboolean is_rim_cloth(const Search *search)
{
    const FabBox box = search->cells->box;
    const FabBox rims[FAB_SIDES] = {
        {box.x, box.y, RIM, box.height},
        {box.x + box.width - RIM, box.y, RIM, box.height},
        {box.x, box.y, box.width, RIM},
        {box.x, box.y + box.height - RIM, box.width, RIM},
    };
    g_auto(FabScratch) scratch = {0};
    const FabCells rim =
        fab_cells_survey(&search->capture->luma, rims[search->side], &scratch, NULL);

    return !is_foreign(search, look_of(fab_cells_typical(&rim), search->capture->unit));
}

static float support_of(const Sighting *sightings, int count, float start, float slope)
{
    float support = 0;

    for (int i = 0; i < count; i++) {
        const float off = fabsf(sightings[i].depth - MAX(start + slope * (float)i, 0));
        support += sightings[i].weight * MAX(1 - fab_square(off / WAVINESS), 0);
    }
    return support;
}

/* On the straight line that most of the nearby sightings agree on. */
static float steady_at(const Sighting *sightings, int count, int at)
{
    const int span = MIN(2 * STEADY_LINES + 1, count),
              first = CLAMP(at - STEADY_LINES, 0, count - span);
    float best = 0, depth = 0;

    sightings += first;
    for (int a = 0; a < span; a++)
        for (int b = a; b < span; b += 3) {
            const float slope =
                a < b ? (sightings[b].depth - sightings[a].depth) / (float)(b - a) : 0;
            const float start = sightings[a].depth - slope * (float)a;
            const float support =
                fabsf(slope) < STEEPEST * FAB_CELL ? support_of(sightings, span, start, slope) : 0;
            depth = support > best ? start + slope * (float)(at - first) : depth;
            best = MAX(best, support);
        }
    return MAX(depth, 0);
}

gboolean fab_find_edge(const FabCapture *capture, const FabCells *cells, FabSide side,
                       gboolean expected, float *depths)
{
    Search search = {capture, cells, side, fab_approach(side, cells->columns, cells->rows)};
    Sighting found[FAB_MOST_CELLS] = {0};
    float steady[FAB_MOST_CELLS] = {0};
    int nearest[FAB_MOST_CELLS] = {0}, count = 0, seen = 0;

    sample_middle(&search);
    for (int line = 0; line < search.from.lines; line++) {
        const int foreign = foreign_cells(&search, line);
        /* Background goes on along the side, and a motif does not. */
        const int other = line + 2 < search.from.lines ? line + 2 : MAX(line - 2, 0);
        const gboolean even =
            foreign > 2 || distance(look_at(&search, line, 0), look_at(&search, other, 0)) < 2;
        const int step = foreign > 0 && even ? cells_to_step(&search, line, foreign) : 0;
        found[count] =
            step > 0 ? edge_between(&search, line, background_cells(&search, line, step), step)
                     : (Sighting){0, expected ? 0 : UNSURE};
        seen += step > 0;
        count += foreign != NO_CLOTH; /* a line with no cloth takes its neighbour's edge */
        nearest[line] = MAX(count - 1, 0);
    }
    for (int i = 0; i < count && 5 * seen > count; i++)
        steady[i] = steady_at(found, count, i);
    if (!is_an_edge(steady, count) || (!expected && is_rim_cloth(&search)))
        return FALSE;
    for (int line = 0; line < search.from.lines; line++) {
        const int i = nearest[line];
        depths[line] = CLAMP(found[i].depth, steady[i], steady[i] + WAVINESS);
    }
    return TRUE;
}
