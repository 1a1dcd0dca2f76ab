/* The shifts by which a still's pattern repeats. They tell a defect, whose counterpart is in view
 * and differs, from a part of a large repeat that the frame shows only once. */
#pragma once

#include "match.h"

#define FAB_MOST_REPEATS 12

typedef struct {
    int count;
    struct {
        float x, y; /* blocks */
    } shifts[FAB_MOST_REPEATS];
} FabRepeats;

/* Those on which many of the patches' matches agree; none, unless they speak for much of the frame.
 */
FabRepeats fab_repeats_find(const FabMatches *patches, int count, gboolean abundant);

/* The share of the bolder patches that are matched only along their own edges. */
float fab_repeats_one_way(const FabMatches *patches, int count);

/* Whether nearly all the bolder patches have a good match that is not in line with them. */
gboolean fab_repeats_abound(const FabMatches *patches, int count);
