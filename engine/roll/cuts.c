/* Let a mark be the start of a unit, and its balance the points that the limit allows up to there
 * less those that the cloth has. A piece passes if the balance does not fall from its first mark to
 * its last. So the best plan up to each mark follows from the best of the earlier marks that have
 * no higher balance, which a Fenwick tree over the balances gives in logarithmic time. */
#include "cuts.h"

#include <math.h>

#include "roll-private.h"

#define ROUNDING 1e-6
#define CUT_COST 1e-3 /* millimetres, so that a tie goes to the plan with fewer pieces */

typedef struct {
    double at, balance;
    gint64 points; /* up to here */
    int rank;      /* of the balance, from 1 */
    double kept;   /* by the best plan up to here, */
    int start;     /* whose last piece starts at this mark and ends here; or -1 */
} Mark;

typedef struct {
    double waste; /* before a piece that starts at the mark */
    int mark;
} Start;

static int by_balance(gconstpointer a, gconstpointer b)
{
    return FAB_ORDER((*(Mark *const *)a)->balance, (*(Mark *const *)b)->balance);
}

static void rank_balances(Mark *marks, int count)
{
    g_autofree Mark **order = g_new(Mark *, count);

    for (int i = 0; i < count; i++)
        order[i] = &marks[i];
    qsort(order, count, sizeof *order, by_balance);
    for (int i = 0; i < count; i++)
        order[i]->rank = i > 0 && order[i]->balance - order[i - 1]->balance < ROUNDING
                             ? order[i - 1]->rank
                             : i + 1;
}

static void add_start(Start *tree, int count, const Mark *marks, int mark)
{
    const Start start = {marks[mark].at - marks[mark].kept, mark};

    for (int i = marks[mark].rank; i <= count; i += i & -i)
        if (start.waste < tree[i].waste)
            tree[i] = start;
}

static Start best_start(const Start *tree, int rank)
{
    Start best = {INFINITY, -1};

    for (int i = rank; i > 0; i -= i & -i)
        if (tree[i].waste < best.waste)
            best = tree[i];
    return best;
}

static void choose_pieces(Mark *marks, int count, double least)
{
    g_autofree Start *tree = g_new0(Start, count + 1);

    for (int i = 0; i <= count; i++)
        tree[i] = (Start){INFINITY, -1};
    rank_balances(marks, count);
    for (int end = 1, next = 0; end < count; end++) {
        for (; next < end && marks[end].at - marks[next].at >= least - ROUNDING; next++)
            add_start(tree, count, marks, next);
        const Start start = best_start(tree, marks[end].rank);
        const double kept = marks[end].at - start.waste - CUT_COST;
        marks[end].start = kept > marks[end - 1].kept ? start.mark : -1;
        marks[end].kept = MAX(kept, marks[end - 1].kept);
    }
}

/* Marks the units in which cloth of unknown length may lie. */
static void bar_unknown(const FabRoll *roll, double unit, gint64 first, int units, guint8 *barred)
{
    int reached = 0; /* the gaps are in order */

    FAB_EACH (FabRollGap, gap, roll->gaps) {
        const int from = (int)CLAMP(floor(gap->patch.y / unit) - (double)first, 0, units - 1);
        const int to = (int)CLAMP(floor((gap->patch.y + gap->patch.length) / unit) - (double)first,
                                  0, units - 1);
        for (int i = MAX(from, reached); i <= to && !gap->exact; reached = i++)
            barred[i] = TRUE;
    }
}

GArray *fab_roll_plan_cuts(const FabRoll *roll, const FabAssessment *assessment, double least)
{
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(FabCut));
    const FabPatch all = roll->extent;
    const double unit = assessment->unit, end = all.y + all.length;

    if (!roll->scaled || !(all.length * all.width >= 1) || all.length / unit > FAB_MOST_CUT_UNITS)
        return cuts;
    const gint64 first = (gint64)floor(all.y / unit);
    const int units = (int)MAX((gint64)ceil(end / unit) - first, 1);
    const double allowed =
        assessment->limit / fab_per_100(1, all.width * all.length, FAB_MM_PER_YARD);
    g_autoptr(FabScorecard) card = fab_roll_score_worst(roll, unit);
    g_autofree guint8 *points = g_new0(guint8, 2 * (gsize)units);
    guint8 *barred = points + units;
    g_autofree Mark *marks = g_new0(Mark, units + 1);

    fab_scorecard_read(card, first, units, points);
    bar_unknown(roll, unit, first, units, barred);
    marks[0] = (Mark){all.y, .start = -1};
    for (int i = 0; i < units; i++) {
        const double at = MIN((double)(first + i + 1) * unit, end);
        const double gain = allowed * (at - marks[i].at) / all.length - points[i];
        marks[i + 1] = (Mark){at, marks[i].balance + (barred[i] ? -allowed - 1 : gain),
                              marks[i].points + points[i]};
    }
    choose_pieces(marks, units + 1, least * unit);
    for (int i = units; i > 0; i = marks[i].start >= 0 ? marks[i].start : i - 1) {
        if (marks[i].start < 0)
            continue;
        const Mark *start = &marks[marks[i].start];
        FabCut cut = {start->at, marks[i].at, marks[i].points - start->points};
        cut.per_100_yd2 = fab_per_100(cut.points, (cut.to - cut.from) * all.width, FAB_MM_PER_YARD);
        g_array_prepend_val(cuts, cut);
    }
    return cuts;
}
