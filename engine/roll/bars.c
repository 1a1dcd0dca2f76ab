#include "bars.h"

#include <math.h>

#define MOST_SLIP 0.8
#define STEPS 6 /* in a row, which flicker seldom keeps by chance */

gboolean fab_bars_add(FabBars *bars, const FabCourse *course, FabWave wave)
{
    const double moved = course->origin[1] - bars->origin;
    const FabWave last = bars->last;

    bars->last = wave;
    bars->origin = course->origin[1];
    if (wave.period == 0 || last.period == 0 || wave.on_table) {
        bars->slip = bars->steps = 0;
        return FALSE;
    }
    /* A line-scan camera sees each place once, so nothing slips. */
    if (course->settings.line_scan)
        return TRUE;
    bars->slip += remainder(wave.phase - last.phase - 2 * G_PI * moved / wave.period, 2 * G_PI);
    if (fabs(bars->slip) > MOST_SLIP)
        bars->slip = bars->steps = 0;
    else if (fabs(moved) >= 1 && bars->steps++ >= STEPS)
        bars->slip -= bars->slip / STEPS; /* or the period's error would add up */
    return bars->steps > STEPS;
}
