#include "reference.h"

#include "engine/base/numbers.h"

#include <math.h>

#define LEVEL_CHANGE 0.15F /* of its logarithm */
#define TINT_CHANGE 0.04F
#define OTHER_DISTANCE 6.0F
#define DISTANCE_DEVIATION 0.3F
#define COVERAGE_LOSS 0.09F
#define EXPECTED_COVERAGE 0.66F /* until something is learnt */

void fab_reference_add(FabReference *reference, const FabSpread spreads[FAB_LEVELS], FabShade shade)
{
    const float share = 1.0F / ++reference->frames;

    FabShade *kept = &reference->shade;

    for (int level = 0; level < FAB_LEVELS; level++) {
        reference->spreads[level].size = spreads[level].size;
        fab_spread_blend(&reference->spreads[level], &spreads[level], share);
    }

    kept->level = fab_mix(kept->level, shade.level, share);
    kept->coverage = fab_mix(kept->coverage, shade.coverage, share);
    for (int k = 0; k < 2; k++) {
        kept->tint[k] = fab_mix(kept->tint[k], shade.tint[k], share);
        kept->texture[k] = fab_mix(kept->texture[k], shade.texture[k], share);
    }
}

float fab_reference_strangeness(const FabReference *reference, const FabFeatures *features,
                                float distance)
{
    const float farthest =
        MAX(OTHER_DISTANCE, fab_evidence_limit(&reference->distances, DISTANCE_DEVIATION));

    /* A pattern's shade depends on which part of it is in view. */
    return MAX(distance / farthest, fab_is_matched(features)
                                        ? 0
                                        : fab_shade_strangeness(features->shade, reference->shade));
}

float fab_reference_level_slack(const FabReference *reference)
{
    return MAX(fab_evidence_slack(&reference->levels), LEVEL_CHANGE);
}

FabNotice fab_reference_compare(const FabReference *reference, FabShade shade, FabNotice standing)
{
    const FabShade *learnt = &reference->shade;
    float expected = reference->frames ? learnt->coverage : EXPECTED_COVERAGE;
    FabNotice notices = fab_notice_if(FAB_NOTICE_COVERAGE,
                                      (1 - shade.coverage / expected) / COVERAGE_LOSS, standing);

    if (reference->frames) {
        float level =
            fabsf(logf(shade.level / learnt->level)) / fab_reference_level_slack(reference);
        float tint = hypotf(shade.tint[0] - learnt->tint[0], shade.tint[1] - learnt->tint[1]);
        notices |= fab_notice_if(FAB_NOTICE_LEVEL, MAX(level, tint / TINT_CHANGE), standing);
    }
    return notices;
}
