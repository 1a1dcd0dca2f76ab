/* Where to cut a roll, to get the most cloth that passes. */
#pragma once

#include "roll.h"

#define FAB_MOST_CUT_UNITS 1000000 /* a longer roll gets no plan */

/* A piece to keep, in millimetres along the roll. */
typedef struct {
    double from, to;
    gint64 points; /* with 4 in each unit that was not vouched for */
    double per_100_yd2;
} FabCut;

/* The pieces of an assessed roll, in order: each is `least` units long or more and passes alone,
 * and together they are as long as can be, with the fewest cuts. Cuts are at whole metres or yards,
 * as points are counted. No piece spans a gap of unknown length. A roll with no scale has none. */
FAB_API GArray *fab_roll_plan_cuts(const FabRoll *roll, const FabAssessment *assessment,
                                   double least);
