/* The cut plan, against a search of every plan. */
#include "../engine/suite.h"
#include "rig.h"

#include "engine/roll/cuts.h"

enum {
    METRES = 14,
    WIDTH = 1500,
    UNKNOWN = 1000 /* the points of a metre that may hide any length */
};

static gboolean passes(const int *points, int from, int to, double limit)
{
    int sum = 0;

    for (int i = from; i < to; i++)
        sum += points[i];
    return sum * 100.0 * FAB_MM_PER_YARD * FAB_MM_PER_YARD <= limit * (to - from) * 1000.0 * WIDTH;
}

/* The most that can be kept of each end of the roll, from the shortest end up. */
static int most_kept(const int *points, int least, double limit)
{
    int best[METRES + 1] = {0};

    for (int from = METRES - 1; from >= 0; from--) {
        best[from] = best[from + 1];
        for (int to = from + least; to <= METRES; to++)
            if (passes(points, from, to, limit))
                best[from] = MAX(best[from], to - from + best[to]);
    }
    return best[0];
}

static FabRoll *random_roll(GRand *random, int *points)
{
    static const int sizes[] = {20, 100, 200, 300}; /* for 1 to 4 points */
    FabRoll *roll = fab_roll_new();

    roll->scaled = roll->finished = TRUE;
    roll->extent = (FabPatch){0, 0, WIDTH, METRES * 1000};
    g_array_append_val(roll->strips, roll->extent);
    for (int i = 0; i < METRES; i++) {
        const int kind = g_rand_int_range(random, 0, 20);
        if (kind < 4) {
            const FabRollDefect defect = {{100, i * 1000 + 400, sizes[kind], 10}, 2};
            g_array_append_val(roll->defects, defect);
        } else if (kind < 6) {
            fab_roll_add_gap(roll, (FabPatch){0, i * 1000 + 400, WIDTH, 100}, kind == 4, "dropped");
        }
        points[i] = kind < 4 ? kind + 1 : kind == 4 ? 4 : kind == 5 ? UNKNOWN : 0;
    }
    return roll;
}

START_TEST(no_plan_keeps_more)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);

    for (int trial = 0; trial < 200; trial++) {
        const int least = 1 + _i;
        const double limit = g_rand_double_range(random, 5, 80);
        int points[METRES], kept = 0, reached = 0;
        g_autoptr(FabRoll) roll = random_roll(random, points);
        const FabAssessment assessment = fab_roll_assess(roll, FAB_MM_PER_METRE, limit);
        g_autoptr(GArray) cuts = fab_roll_plan_cuts(roll, &assessment, least);

        FAB_EACH (FabCut, cut, cuts) {
            const int from = (int)(cut->from / 1000), to = (int)(cut->to / 1000);
            ck_assert(from >= reached && to - from >= least && passes(points, from, to, limit));
            kept += to - from;
            reached = to;
        }
        ck_assert_int_eq(kept, most_kept(points, least, limit));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_plan_keeps_more, 0, 6);
}
