#include "learner.h"

#include "engine/base/error.h"
#include "saliency/threshold.h"

#include "engine/base/random.h"
#include "recipe/content.h"
#include "saliency/saliency.h"

/* Past this many frames, a random choice of them sets the threshold and finds the dust. */
#define MOST_VIEWS 64

struct FabLearner {
    FabModel *model;
    int block_size, width, height;
    gboolean mixed_sizes;
    FabStandard standard;
    FabMap views[MOST_VIEWS];
    FabRandom random;

    FabFit fit;
    FabPool *pool;
    FabScratch scratch;
};

FabLearner *fab_learner_new(void)
{
    FabLearner *learner = g_new0(FabLearner, 1);
    learner->pool = fab_pool_new();
    return learner;
}

void fab_learner_free(FabLearner *learner)
{
    if (!learner)
        return;
    g_clear_pointer(&learner->model, fab_model_unref);
    for (int i = 0; i < MOST_VIEWS; i++)
        g_free(learner->views[i].values);
    fab_fit_clear(&learner->fit);
    fab_pool_unref(learner->pool);
    fab_scratch_clear(&learner->scratch);
    g_free(learner);
}

static void keep_view(FabLearner *learner, const FabFeatures *features)
{
    int seen = learner->standard.frames;
    int slot = seen < MOST_VIEWS ? seen : fab_random_below(&learner->random, seen + 1);

    if (slot >= MOST_VIEWS)
        return;
    g_autoptr(FabSaliency) saliency = fab_saliency_new(features, learner->pool);
    fab_saliency_paint(saliency, features, &learner->fit, TRUE, &learner->scratch, NULL);
    g_free(learner->views[slot].values);
    learner->views[slot] =
        fab_dust_view(&saliency->map, saliency->cloth, features->width, features->height);
}

/* Each frame is judged by those before it, as an inspected frame will be by them all. */
gboolean fab_learner_add(FabLearner *learner, FabFeatures *features, GError **error)
{
    const FabStandard *standard = learner->standard.frames ? &learner->standard : NULL;

    if (features->verdict != FAB_VERDICT_INSPECTED) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT,
                            fab_verdict_describe(features->verdict));
        return FALSE;
    }
    if (!learner->model) {
        learner->model = fab_model_ref(features->model);
        learner->block_size = features->block_size;
        learner->width = features->width;
        learner->height = features->height;
    }
    if (!fab_features_check_origin(features, learner->model, learner->block_size, error))
        return FALSE;
    if (standard)
        fab_fit_distance(&learner->fit, &features->sample, standard, NULL);
    if (!fab_fit_run(&learner->fit, &features->sample, standard, FAB_DECOMPOSER_DEFAULTS.lambda,
                     NULL, error))
        return FALSE;
    learner->mixed_sizes |=
        features->width != learner->width || features->height != learner->height;
    keep_view(learner, features);
    fab_fit_widen(&learner->fit, &features->sample);
    fab_standard_add(&learner->standard, learner->fit.spreads, features->shade);
    return TRUE;
}

FabRecipe *fab_learner_finish(FabLearner *learner, GError **error)
{
    const int count = MIN(learner->standard.frames, MOST_VIEWS);
    FabTail tails[MOST_VIEWS];

    if (count < FAB_LEARNER_MIN_FRAMES) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "learning needs at least %d frames of clean cloth, and has %d",
                    FAB_LEARNER_MIN_FRAMES, count);
        return NULL;
    }
    FabRecipe *recipe = g_atomic_rc_box_new0(FabRecipe);
    *recipe = (FabRecipe){fab_model_ref(learner->model), learner->block_size, learner->standard,
                          learner->width, learner->height};
    /* Frames of different sizes have no places in common. */
    recipe->specks = learner->mixed_sizes ? g_array_new(FALSE, FALSE, sizeof(FabSpeck))
                                          : fab_dust_find(learner->views, count);
    for (int i = 0; i < count; i++)
        tails[i] = fab_dust_tail_beside(recipe->specks, &learner->views[i]);
    /* The first frame had no standard to be judged by. */
    recipe->standard.threshold =
        fab_threshold_for_clean(tails + 1, count - 1, learner->standard.frames);
    return recipe;
}
