#include "grade.h"

#include <math.h>

#define LINE_ASPECT 3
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

const char *fab_kind_of(FabPatch patch, gboolean hole, gboolean scaled)
{
    if (hole)
        return "hole";
    if (patch.length >= LINE_ASPECT * patch.width)
        return "warp";
    if (patch.width >= LINE_ASPECT * patch.length)
        return "weft";
    double largest = scaled ? LARGEST_SPOT_MM : LARGEST_SPOT_PIXELS;
    return MAX(patch.width, patch.length) > largest ? "area" : "spot";
}

static int points_by_size(FabPatch patch, gboolean hole)
{
    double size = MAX(patch.width, patch.length) - ROUNDING_MM;
    if (hole)
        return size <= 25 ? 2 : 4;
    return 1 + (size > 75) + (size > 150) + (size > 230);
}

static gint64 count_crossed(FabPatch patch, double unit, gint64 *first)
{
    *first = (gint64)floor((patch.y + ROUNDING_MM) / unit);
    return MAX((gint64)ceil((patch.y + patch.length - ROUNDING_MM) / unit) - *first, 0);
}

/* The units that a defect counts in: all that it crosses if it runs, else that of its centre. */
static gint64 count_units(FabPatch patch, double unit, gint64 *first)
{
    if (patch.length > unit + ROUNDING_MM)
        return count_crossed(patch, unit, first);
    *first = (gint64)floor((patch.y + patch.length / 2) / unit);
    return 1;
}

gint64 fab_points_of(FabPatch patch, gboolean hole, double unit)
{
    gint64 first;
    return points_by_size(patch, hole) * count_units(patch, unit, &first);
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

void fab_scorecard_add(FabScorecard *card, FabPatch patch, gboolean hole)
{
    gint64 first;
    gint64 count = count_units(patch, card->unit, &first);
    add_points(card, first, count, points_by_size(patch, hole));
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
