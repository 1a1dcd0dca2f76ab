#include "grade.h"

#include <math.h>

#define LINE_ASPECT 3
#define RUNNING_MM 230
#define LARGEST_SPOT_MM 25
#define LARGEST_SPOT_PIXELS 100
/* So that 750 pixels of 0.1 mm are 75 mm, and no more. */
#define ROUNDING_MM 1e-6

/* From this unit of length on, the points in each unit change by so many. */
typedef struct {
    gint64 from;
    int change;
} Step;

struct FabScorecard {
    double unit;
    GArray *steps;
};

FabPatch fab_patch_stretch(FabPatch patch, double stretch)
{
    patch.y *= stretch;
    patch.length += (stretch - 1) * MAX(patch.length - patch.width, 0);
    return patch;
}

static const char *const kinds[] = {[FAB_NATURE_HOLE] = "hole",
                                    [FAB_NATURE_SEAM] = "seam",
                                    [FAB_NATURE_FREE_SEAM] = "seam",
                                    [FAB_NATURE_LINT] = "lint",
                                    [FAB_NATURE_NARROW] = "narrow"};

FabNature fab_nature_of_kind(const char *kind)
{
    for (FabNature nature = FAB_NATURE_HOLE; nature < G_N_ELEMENTS(kinds); nature++)
        if (g_strcmp0(kind, kinds[nature]) == 0)
            return nature;
    return FAB_NATURE_MARK;
}

const char *fab_kind_of(FabPatch patch, FabNature nature, gboolean scaled)
{
    if (nature != FAB_NATURE_MARK)
        return kinds[nature];
    if (patch.length >= LINE_ASPECT * patch.width)
        return "warp";
    if (patch.width >= LINE_ASPECT * patch.length)
        return "weft";
    double largest = scaled ? LARGEST_SPOT_MM : LARGEST_SPOT_PIXELS;
    return MAX(patch.width, patch.length) > largest ? "area" : "spot";
}

int fab_points_by_size(FabPatch patch, FabNature nature)
{
    double size = MAX(patch.width, patch.length) - ROUNDING_MM;
    if (nature == FAB_NATURE_LINT || nature == FAB_NATURE_FREE_SEAM)
        return 0;
    if (nature == FAB_NATURE_NARROW)
        return FAB_MOST_POINTS;
    if (nature == FAB_NATURE_HOLE)
        return size <= 25 ? 2 : 4;
    return 1 + (size > 75) + (size > 150) + (size > RUNNING_MM);
}

static gint64 count_crossed(FabPatch patch, double unit, gint64 *first)
{
    *first = (gint64)floor((patch.y + ROUNDING_MM) / unit);
    return MAX((gint64)ceil((patch.y + patch.length - ROUNDING_MM) / unit) - *first, 0);
}

/* The units that a defect counts in: those in which it runs, or else that of its centre. */
static gint64 count_units(FabPatch patch, FabNature nature, double unit, gint64 *first)
{
    const double end = nature == FAB_NATURE_NARROW ? 0 : RUNNING_MM;
    const FabPatch core = {.y = patch.y + end, .length = patch.length - 2 * end};
    const gint64 count = patch.length > end ? count_crossed(core, unit, first) : 0;

    if (count > 0)
        return count;
    *first = (gint64)floor((patch.y + patch.length / 2) / unit);
    return 1;
}

gint64 fab_points_of(FabPatch patch, FabNature nature, double unit)
{
    gint64 first;
    return fab_points_by_size(patch, nature) * count_units(patch, nature, unit, &first);
}

FabScorecard *fab_scorecard_new(double unit)
{
    FabScorecard *card = g_new(FabScorecard, 1);
    *card = (FabScorecard){unit, g_array_new(FALSE, FALSE, sizeof(Step))};
    return card;
}

void fab_scorecard_free(FabScorecard *card)
{
    g_array_unref(card->steps);
    g_free(card);
}

static void add_points(FabScorecard *card, gint64 first, gint64 count, int points)
{
    Step steps[] = {{first, points}, {first + count, -points}};
    g_array_append_vals(card->steps, steps, 2);
}

gint64 fab_scorecard_add(FabScorecard *card, FabPatch patch, FabNature nature, int points)
{
    gint64 first;
    gint64 count = count_units(patch, nature, card->unit, &first);
    add_points(card, first, count, points);
    return count * points;
}

void fab_scorecard_add_unseen(FabScorecard *card, FabPatch patch)
{
    gint64 first;
    gint64 count = count_crossed(patch, card->unit, &first);
    add_points(card, first, count, FAB_MOST_POINTS);
}

static int by_unit(gconstpointer a, gconstpointer b)
{
    return FAB_ORDER(((const Step *)a)->from, ((const Step *)b)->from);
}

gint64 fab_scorecard_total(FabScorecard *card)
{
    g_array_sort(card->steps, by_unit);
    gint64 total = 0, points = 0;
    for (guint i = 0; i + 1 < card->steps->len; i++) {
        const Step *step = &g_array_index(card->steps, Step, i);
        points += step->change;
        total += MIN(points, FAB_MOST_POINTS) * (step[1].from - step->from);
    }
    return total;
}

void fab_scorecard_read(FabScorecard *card, gint64 first, int count, guint8 *points)
{
    guint next = 0;
    gint64 sum = 0;

    g_array_sort(card->steps, by_unit);
    for (int i = 0; i < count; i++) {
        for (; next < card->steps->len && g_array_index(card->steps, Step, next).from <= first + i;
             next++)
            sum += g_array_index(card->steps, Step, next).change;
        points[i] = (guint8)MIN(sum, FAB_MOST_POINTS);
    }
}
