#include "score.h"

#include "engine/base/explain.h"
#include "engine/detect/steps.h"
#include "grounds.h"
#include "lines.h"
#include "rim.h"

gboolean fab_knows_dust(const FabFeatures *features)
{
    const FabRecipe *recipe = features->settings.recipe;

    return recipe && recipe->width == features->width && recipe->height == features->height;
}

gboolean fab_score(FabScorer *scorer, const FabFeatures *features, const FabReference *reference,
                   double lambda, FabSaliency *saliency, GError **error)
{
    const FabRecipe *recipe = features->settings.recipe;
    const FabMap *map = &saliency->map;
    const gboolean knows_dust = fab_knows_dust(features);

    if (!fab_fit_run(&scorer->fit, &features->sample, reference, lambda, scorer->workers, error))
        return FALSE;
    fab_saliency_by_fit(map, features, &scorer->fit, &scorer->scratch, scorer->workers);
    fab_explain("decompose");
    if (fab_step_is_on(FAB_STEP_GROUNDS) && fab_is_matched(features))
        fab_grounds_discount(map, features->grounds);
    if (fab_step_is_on(FAB_STEP_RIM))
        fab_rim_discount(map, saliency->cloth);
    /* The network's padding and the lens leave faint lines along the rim, which are dust to a
     * recipe. */
    if (fab_step_is_on(FAB_STEP_LINES))
        fab_lines_raise(map, knows_dust ? (FabBox){0} : saliency->cloth, &scorer->scratch,
                        scorer->workers);

    const float threshold =
        recipe && recipe->reference.frames > 0
            ? recipe->reference.threshold
            : fab_limit_guess(FAB_MEASURE_NETWORK, map, fab_is_matched(features));
    fab_explain("weigh rims and lines: the network scores %.2f", fab_map_peak(map) / threshold);
    if (!scorer->network_only)
        fab_saliency_add_differences(map, features, recipe ? &recipe->reference : NULL, threshold);
    if (fab_step_is_on(FAB_STEP_RIM) && fab_is_matched(features))
        fab_rim_fade(map, &features->cloth);
    if (fab_step_is_on(FAB_STEP_SELVEDGE))
        scorer->selvedges =
            fab_selvedges_discount(map, &features->cloth, recipe ? &recipe->selvedges : NULL);
    if (fab_step_is_on(FAB_STEP_DUST) && knows_dust)
        fab_dust_discount(recipe->specks, threshold, map, saliency->cloth);
    saliency->scale = 1 / threshold;
    return TRUE;
}

void fab_scorer_clear(FabScorer *scorer)
{
    fab_fit_clear(&scorer->fit);
    fab_scratch_clear(&scorer->scratch);
}
