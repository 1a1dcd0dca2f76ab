/* Grades a roll. */
#include <math.h>

#include "roll-private.h"

#define LANES 32

static int by_centre(gconstpointer a, gconstpointer b)
{
    FabPatch first = *(const FabPatch *)a, second = *(const FabPatch *)b;
    first.y += first.length / 2;
    second.y += second.length / 2;
    return fab_patch_order(&first, &second);
}

static int by_value(gconstpointer a, gconstpointer b)
{
    return FAB_ORDER(*(const double *)a, *(const double *)b);
}

/* The length that the sorted gaps cover on the line `x`, or on any line if that is NAN. */
static double missed_length(const FabRoll *roll, double x)
{
    double length = 0, reached = roll->extent.y, end = roll->extent.y + roll->extent.length;
    FAB_EACH (FabRollGap, gap, roll->gaps) {
        if (x < gap->patch.x || x > gap->patch.x + gap->patch.width)
            continue;
        double to = MIN(gap->patch.y + gap->patch.length, end);
        length += MAX(to - MAX(gap->patch.y, reached), 0);
        reached = MAX(reached, to);
    }
    return length;
}

/* Most gaps begin and end across the roll where strips do. The rest are taken lane by lane. */
static double missed_area(const FabRoll *roll)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(double));
    FAB_EACH (FabPatch, strip, roll->strips) {
        for (int i = 0; i <= LANES; i++)
            g_array_append_vals(edges, &(double){strip->x + strip->width * i / LANES}, 1);
    }
    g_array_sort(edges, by_value);
    double area = 0;
    for (guint i = 0; i + 1 < edges->len; i++) {
        const double *edge = &g_array_index(edges, double, i);
        area += (edge[1] - edge[0]) * missed_length(roll, (edge[0] + edge[1]) / 2);
    }
    return area;
}

double fab_per_100(gint64 points, double area, double unit)
{
    return area >= 1 ? (double)points * 100 * unit * unit / area : NAN;
}

/* A kind that the log gave stays as it was, so that a seam which is free stays free. */
static FabNature nature_of(const FabRollDefect *defect, FabReview review)
{
    return review.kind && !g_str_equal(review.kind, defect->found_kind)
               ? fab_nature_of_kind(review.kind)
               : defect->nature;
}

static int points_of(const FabRollDefect *defect, FabReview review)
{
    if (review.rejected)
        return 0;
    return review.has_points ? review.points
                             : fab_points_by_size(defect->patch, nature_of(defect, review));
}

/* Returns the defect's points. */
static gint64 score_defect(FabScorecard *card, const FabRollDefect *defect, FabReview review)
{
    return fab_scorecard_add(card, defect->patch, nature_of(defect, review),
                             points_of(defect, review));
}

FabScorecard *fab_roll_score_worst(const FabRoll *roll, double unit)
{
    FabScorecard *card = fab_scorecard_new(unit);

    FAB_EACH (FabRollDefect, defect, roll->defects)
        score_defect(card, defect, defect->review);
    FAB_EACH (FabRollGap, gap, roll->gaps)
        fab_scorecard_add_unseen(card, gap->patch);
    return card;
}

static FabAssessment assess(FabRoll *roll, double unit, double limit, gboolean reviewed)
{
    g_array_sort(roll->defects, by_centre);
    g_array_sort(roll->gaps, fab_patch_order);
    g_array_sort(roll->notices, by_value);
    g_array_sort(roll->settings, by_value);
    g_array_sort(roll->gauges, fab_patch_order);

    FabAssessment result = {
        .unit = unit, .limit = limit, .exact = TRUE, .per_100_m2 = NAN, .per_100_yd2 = NAN};
    result.area = roll->extent.width * roll->extent.length;
    result.inspected_area = MAX(result.area - missed_area(roll), 0);
    result.uninspected_length = missed_length(roll, NAN);

    g_autoptr(FabScorecard) card = fab_scorecard_new(unit);
    FAB_EACH (FabRollDefect, defect, roll->defects) {
        const FabReview review = reviewed ? defect->review : (FabReview){0};
        defect->found_kind = fab_kind_of(defect->patch, defect->nature, roll->scaled);
        defect->found_points =
            roll->scaled ? fab_points_of(defect->patch, defect->nature, unit) : 0;
        defect->kind = review.kind ? review.kind : defect->found_kind;
        defect->points = score_defect(card, defect, review) * roll->scaled;
        result.reviewed += fab_review_changes(&review);
    }
    gint64 points = fab_scorecard_total(card);
    FAB_EACH (FabRollGap, gap, roll->gaps) {
        fab_scorecard_add_unseen(card, gap->patch);
        result.exact &= gap->exact;
    }
    if (!roll->scaled)
        return result;

    result.points = points;
    result.per_100_m2 = fab_per_100(points, result.inspected_area, FAB_MM_PER_METRE);
    result.per_100_yd2 = fab_per_100(points, result.inspected_area, FAB_MM_PER_YARD);
    double at_worst = fab_per_100(fab_scorecard_total(card), result.area, FAB_MM_PER_YARD);
    if (result.per_100_yd2 > limit)
        result.grade = FAB_GRADE_FAIL;
    else if (result.exact && at_worst <= limit && !isnan(result.per_100_yd2))
        result.grade = FAB_GRADE_PASS;
    else
        result.grade = FAB_GRADE_INCOMPLETE;
    return result;
}

FabAssessment fab_roll_assess(FabRoll *roll, double unit, double limit)
{
    return assess(roll, unit, limit, TRUE);
}

FabAssessment fab_roll_assess_unreviewed(FabRoll *roll, double unit, double limit)
{
    return assess(roll, unit, limit, FALSE);
}
