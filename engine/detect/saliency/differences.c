/* Brings the differences from the expected picture onto the network's map. */
#include "engine/base/explain.h"
#include "engine/base/numbers.h"
#include "engine/detect/steps.h"
#include "engine/network/resample.h"
#include "saliency.h"

#define NEGLIGIBLE 0.35F /* of the limit */

static void raise_by(const FabMap *map, const FabMap *coarse, float limit, float threshold)
{
    for (int y = 0; y < map->height; y++) {
        const float *near = fab_map_row(coarse, y / 2);
        const float *far = fab_map_row(coarse, fab_enlarge_neighbour(y, coarse->height));
        float *row = fab_map_row(map, y);
        if (FAB_CPU_PICK(fab_map_rows)->highest(near, coarse->width) < NEGLIGIBLE * limit)
            continue;
        for (int x = 0; x < map->width; x++) {
            const int beside = fab_enlarge_neighbour(x, coarse->width);
            const float own = fab_mix(fab_mix(near[x / 2], far[x / 2], 0.25F),
                                      fab_mix(near[beside], far[beside], 0.25F), 0.25F);
            /* A lone block keeps its height, and what is well under the limit stays out of
             * outlines. */
            const float score = (near[x / 2] > own ? near[x / 2] : own) / limit;
            row[x] = row[x] > 0 ? MAX(row[x], threshold * score * MIN(score, 1)) : 0;
        }
    }
}

void fab_saliency_add_differences(const FabMap *map, const FabFeatures *features,
                                  const FabReference *reference, float threshold)
{
    for (FabDifference k = 0; k < FAB_DIFFERENCES; k++) {
        const FabMap *difference = &features->differences.maps[k];
        if (features->differences.usual[k] == 0 || !fab_step_is_on(FAB_STEP_SHADE + k))
            continue;
        const float limit = reference && reference->peaks[k].weight > 0
                                ? fab_limit_learnt(k, &reference->peaks[k])
                                : fab_limit_guess(k, difference, fab_is_matched(features));
        raise_by(map, difference, limit, threshold);
        fab_explain("add the difference in %s: score %.2f",
                    (const char *[]){"shade", "texture", "colour", "specks"}[k],
                    fab_map_peak(difference) / limit);
    }
}
