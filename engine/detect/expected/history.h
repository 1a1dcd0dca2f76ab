/* With no recipe, patterned cloth is matched with itself: a still with its own other parts, and a
 * stream with some of its first frames. Those also decide whether the cloth is plain. Later ones
 * are never taken in, so what appears later cannot be learnt away. */
#pragma once

#include "expectation.h"

#define FAB_FRAMES_TO_RELEARN 8 /* in a row, of another article */

/* Starts as zeros. */
typedef struct {
    int frames, strange_frames;
    FabShade first;
    gboolean rough; /* it looked patterned, but matching was of no use */

    FabBox region;
    FabMargins margins; /* the widest that it has had */

    int count;
    FabSheet *sheets[8];
    FabMemory *memory;
} FabHistory;

/* Cloth wanders, and does not jump. So background that is much wider than the stream has had is a
 * dark stripe, or a fault. Then this returns FALSE, and sets `allowed` to find the cloth anew. */
gboolean fab_history_admit(FabHistory *history, FabBox region, FabMargins found,
                           FabMargins *allowed);

/* Takes the next frame. Returns whether it is to be matched. */
gboolean fab_history_follow(FabHistory *history, const FabExpectation *expectation);

/* How to match it. `seen` must outlast the search, and unless `keep`, the history too. */
FabSearch fab_history_search(FabHistory *history, const FabSheet *seen, gboolean keep,
                             FabWorkers *workers);

/* Whether the cloth is to be taken as plain after all, given how its first matches turned out. */
gboolean fab_history_reject(FabHistory *history, const FabExpectation *expectation);

void fab_history_clear(FabHistory *history);
