#include "tally.h"

void fab_tally_add_frame(FabTally *tally, const FabFindings *findings)
{
    if (findings && findings->verdict == FAB_VERDICT_INSPECTED) {
        tally->inspected++;
        tally->with_defects += findings->defect_count > 0;
    } else {
        tally->not_inspected++;
    }
}

void fab_tally_add_gap(FabTally *tally, gint64 frames)
{
    tally->not_inspected += frames < 0 ? 1 : (guint64)frames;
    tally->unknown_gaps += frames < 0;
}
