#include "slivers.h"

#include "engine/base/numbers.h"

#define SLIVER 2   /* blocks */
#define RARE 0.02F /* of a pattern's values, at each end */

static void excuse_map(const FabMap *expected, const FabMap *seen, const FabMap *inset,
                       FabMargins margins)
{
    const int scale = seen->width / inset->width, area = (int)fab_map_area(seen);
    const float least = fab_quantile(expected->values, area, RARE);
    const float most = fab_quantile(expected->values, area, 1 - RARE);

    for (FabSide side = 0; side < FAB_SIDES; side++) {
        const FabApproach from = fab_approach(side, seen->width, seen->height);
        for (int line = 0; line < from.lines && margins.sides[side]; line++) {
            const int end = scale * (fab_blocks_off_cloth(inset, side, line / scale) + SLIVER);
            for (int depth = 0; depth < MIN(end, from.depth); depth++) {
                const gssize at = fab_approach_index(&from, line, depth);
                expected->values[at] = fab_clamp(seen->values[at], least, most);
            }
        }
    }
}

void fab_slivers_excuse(const FabSheet *pattern, const FabSheet *seen, FabMargins margins)
{
    if (!fab_has_edge(margins))
        return;
    for (int k = 0; k < pattern->plane_count; k++)
        excuse_map(&pattern->planes[k], &seen->planes[k], &seen->inset, margins);
    excuse_map(&pattern->fine, &seen->fine, &seen->inset, margins);
}
