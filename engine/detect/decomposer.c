#include "engine/base/error.h"
#include "engine/base/explain.h"
#include "engine/base/numbers.h"
#include "expected/history.h"
#include "frame/camera.h"
#include "saliency/confirm.h"
#include "saliency/doubts.h"
#include "saliency/score.h"
#include "steps.h"

#include <math.h>

/* With no recipe, a stream's first frames make its reference. Nothing later changes it, so a defect
 * cannot be learnt away however slowly it grows; drift is met by each frame's own fit. */
#define LEARNT_FRAMES 64

/* Those frames are also evidence of how uneven the cloth is, as a recipe's are. But they may be
 * flawed, so a defect that runs, or that scores this much by the guess, is none, and the
 * threshold never rises past it. */
#define DOUBTLESS 1.8F
#define QUIET 0.35F      /* a lower score says no more */
#define OVERLAPPING 0.5F /* a frame's weight */

/* One frame of sound cloth may be far from its reference. But a stream whose distance steps up and
 * stays there has gone on to a like article, or lost its focus. */
#define STEP_UP 1.6F
#define STEP_FRAMES 3
/* At which the usual distance follows: while the reference is learnt, and after. */
#define SETTLING_RATE 0.15F
#define DRIFTING_RATE 0.01F

#define LAMP_OUT 0.15F /* of the reference's level, in a frame that is unlike it */

struct FabDecomposer {
    FabPool *pool;
    FabScorer scorer;
    FabExtractor *extractor; /* for features that were not made for the recipe */

    /* What the past belongs to. */
    FabRecipe *recipe;
    FabModel *model;
    int block_size;
    gboolean matched;

    FabReference learnt;
    int strange_frames; /* in a row */
    int article;
    float usual_distance;
    int stepped_frames; /* in a row */
    FabUsualShading shading;
    FabLastLook last;
    FabNotice standing;
};

FabDecomposer *fab_decomposer_new(void)
{
    FabDecomposer *decomposer = g_new0(FabDecomposer, 1);
    decomposer->pool = fab_pool_new();
    decomposer->extractor = fab_extractor_new();
    return decomposer;
}

void fab_decomposer_reset(FabDecomposer *decomposer)
{
    g_clear_pointer(&decomposer->recipe, fab_recipe_unref);
    g_clear_pointer(&decomposer->model, fab_model_unref);
    decomposer->learnt = (FabReference){0};
    decomposer->strange_frames = decomposer->stepped_frames = 0;
    decomposer->usual_distance = 0;
    decomposer->shading.width = 0;
    decomposer->standing = 0;
    fab_last_look_clear(&decomposer->last);
    fab_fit_forget(&decomposer->scorer.fit);
}

void fab_decomposer_free(FabDecomposer *decomposer)
{
    if (!decomposer)
        return;
    fab_decomposer_reset(decomposer);
    fab_extractor_free(decomposer->extractor);
    fab_workers_release(decomposer->scorer.workers);
    fab_scorer_clear(&decomposer->scorer);
    fab_pool_unref(decomposer->pool);
    g_free(decomposer);
}

static void follow_stream(FabDecomposer *decomposer, const FabFeatures *features,
                          const FabDecomposerSettings *settings)
{
    if (settings->history && decomposer->model && decomposer->recipe == settings->recipe &&
        decomposer->matched == fab_is_matched(features) &&
        fab_features_check_origin(features, decomposer->model, decomposer->block_size, NULL))
        return;
    fab_decomposer_reset(decomposer);
    decomposer->recipe = settings->recipe ? fab_recipe_ref(settings->recipe) : NULL;
    decomposer->model = fab_model_ref(features->settings.model);
    decomposer->matched = fab_is_matched(features);
    decomposer->block_size = features->settings.block_size;
}

static float measure_step(FabDecomposer *decomposer, const FabReference *reference, float distance)
{
    const FabEvidence *known = &reference->distances;
    float *usual = &decomposer->usual_distance;

    if (*usual == 0)
        *usual = known->weight > 0 ? expf(known->sum / known->weight) : distance;
    const float step = distance / (*usual * MAX(STEP_UP, expf(fab_evidence_slack(known))));
    const gboolean settling = known->weight == 0 && reference->frames < LEARNT_FRAMES;
    decomposer->stepped_frames = step > 1 ? MIN(decomposer->stepped_frames + 1, STEP_FRAMES) : 0;
    if (step <= 1)
        *usual = fab_mix(*usual, distance, settling ? SETTLING_RATE : DRIFTING_RATE);
    return decomposer->stepped_frames == STEP_FRAMES ? step : 0;
}

/* Over 1 if the frame as a whole is not the reference's cloth. */
static float measure_strangeness(FabDecomposer *decomposer, const FabFeatures *features,
                                 const FabReference *reference)
{
    FabScorer *scorer = &decomposer->scorer;

    if (!reference)
        return 0;
    const float distance =
        fab_fit_distance(&scorer->fit, &features->sample, reference, scorer->workers);
    const float step = measure_step(decomposer, reference, distance);
    return MAX(fab_reference_strangeness(reference, features, distance), step);
}

/* What could hide a defect is never clean. And a frame's fit follows its own majority, so a fault
 * that fills the frame stands out nowhere. */
static void vouch(const FabDecomposer *decomposer, const FabFeatures *features,
                  const FabReference *reference, float strangeness, FabSaliency *saliency)
{
    FabCondition *condition = &saliency->condition;
    const FabRecipe *recipe = decomposer->recipe;
    const gboolean quiet = saliency->peak <= 1;

    condition->gauge = features->gauge;
    condition->flicker = features->flicker;
    condition->level_slack = fab_reference_level_slack(reference ? reference : &(FabReference){0});
    condition->article = decomposer->article;
    if (recipe && fab_recipe_knows_view(recipe, features->capture->region)) {
        condition->known = recipe->reference.gauge;
        for (int axis = 0; axis < 2; axis++)
            condition->span_slacks[axis] = fab_evidence_slack(&recipe->reference.spans[axis]);
    }
    fab_doubts_find(condition, features);
    if (quiet && strangeness <= 1)
        fab_doubts_find_shade(condition, saliency->cloth);
    for (int i = 0; i < condition->doubt_count && quiet; i++)
        fab_saliency_condemn(saliency, condition->doubts[i].box, FAB_DOUBTED);
    if (!reference || strangeness <= 1)
        return;
    /* Where a part is spoilt, that is the likelier cause. */
    if (condition->doubt_count == 0)
        fab_doubts_add_whole(condition, features, reference->shade);
    if (quiet)
        fab_saliency_condemn(saliency, saliency->cloth, 1 + MIN(strangeness, 100));
}

static void give_notices(FabDecomposer *decomposer, const FabFeatures *features,
                         const FabReference *reference, float strangeness, FabSaliency *saliency)
{
    const FabNotice standing = decomposer->standing;
    FabNotice notices = fab_reference_compare(reference ? reference : &(FabReference){0},
                                              features->shade, standing);

    if (strangeness > (standing & FAB_NOTICE_ARTICLE ? 0.7F : 1))
        notices |= FAB_NOTICE_ARTICLE;
    if (decomposer->recipe && decomposer->recipe->specks->len > 0 && !fab_knows_dust(features))
        notices |= FAB_NOTICE_SIZE;
    if (standing & FAB_NOTICE_BAYER || fab_capture_is_bayer(features->capture, saliency->cloth))
        notices |= FAB_NOTICE_BAYER;
    notices |= fab_notice_if(FAB_NOTICE_SHADING, fab_shading_drift(&decomposer->shading), standing);
    saliency->notices = notices & ~standing;
    decomposer->standing = notices;
}

static void weigh_evidence(FabReference *learnt, FabSaliency *saliency)
{
    FabEvidence *evidence = &learnt->peaks[FAB_MEASURE_NETWORK];
    const float guess = 1 / saliency->scale;

    if (evidence->weight > 0)
        saliency->scale = 1 / fab_clamp(fab_limit_learnt(FAB_MEASURE_NETWORK, evidence), guess,
                                        DOUBTLESS * guess);
    if (learnt->frames < LEARNT_FRAMES) {
        const float peak = fab_passing_peak(&saliency->map);
        if (peak < DOUBTLESS * guess)
            fab_evidence_add(evidence, MAX(peak, QUIET * FAB_DEFAULT_THRESHOLD), OVERLAPPING);
    }
}

static void learn(FabDecomposer *decomposer, const FabFeatures *features, gboolean strange)
{
    const gboolean other_cloth =
        strange &&
        fab_may_be_new_article(&features->cloth, features->shade, decomposer->learnt.shade);

    decomposer->strange_frames = other_cloth ? decomposer->strange_frames + 1 : 0;
    if (decomposer->strange_frames >= FAB_FRAMES_TO_RELEARN) {
        decomposer->article++;
        decomposer->usual_distance = 0;
        decomposer->learnt = (FabReference){0};
        decomposer->shading.width = 0; /* another cloth takes the light in another way */
    } else if (!strange && decomposer->stepped_frames == 0 &&
               decomposer->learnt.frames < LEARNT_FRAMES) {
        fab_reference_add(&decomposer->learnt, decomposer->scorer.fit.spreads, features->shade);
    }
}

/* A frame's steps, from the features to the saliency. */
static gboolean judge(FabDecomposer *decomposer, const FabFeatures *features,
                      const FabDecomposerSettings *settings, FabSaliency *saliency, GError **error)
{
    const FabReference *reference = decomposer->recipe          ? &decomposer->recipe->reference
                                    : decomposer->learnt.frames ? &decomposer->learnt
                                                                : NULL;
    const float strangeness = measure_strangeness(decomposer, features, reference);
    const gboolean strange = strangeness > 1;

    fab_explain("compare with the article: %.2f, where over 1 is other cloth", strangeness);
    if (reference && strange && features->shade.level < LAMP_OUT * reference->shade.level) {
        saliency->verdict = FAB_VERDICT_TOO_DARK;
        saliency->cloth = (FabBox){0};
        return TRUE;
    }
    if (!fab_score(&decomposer->scorer, features, strange ? NULL : reference, settings->lambda,
                   saliency, error))
        return FALSE;
    if (!strange && !decomposer->recipe && settings->history)
        weigh_evidence(&decomposer->learnt, saliency);
    if (!strange && !fab_is_matched(features) && fab_step_is_on(FAB_STEP_SHADING))
        fab_shading_judge(&decomposer->shading, &features->shading, 1 / saliency->scale,
                          &saliency->map, saliency->cloth);
    saliency->peak = fab_map_peak(&saliency->map) * saliency->scale;
    fab_explain("judge the light: score %.2f at a threshold of %.1f", saliency->peak,
                1 / saliency->scale);
    if (fab_step_is_on(FAB_STEP_CONFIRM) && settings->history && !strange)
        fab_confirm(&decomposer->last, features->capture, saliency);
    fab_explain("look twice: score %.2f", saliency->peak);
    vouch(decomposer, features, reference, strangeness, saliency);
    for (int i = 0; i < saliency->condition.doubt_count; i++)
        fab_explain("doubt a place: %s", fab_doubt_name(saliency->condition.doubts[i].cause));

    give_notices(decomposer, features, reference, strangeness, saliency);
    if (!decomposer->recipe)
        learn(decomposer, features, strange);
    return TRUE;
}

static gboolean judge_by_paper(FabDecomposer *decomposer, const FabFeatures *features,
                               const FabDecomposerSettings *settings, FabSaliency *saliency,
                               GError **error)
{
    if (!fab_saliency_by_paper(saliency, features, settings, &decomposer->scorer.scratch, error))
        return FALSE;
    if (saliency->verdict == FAB_VERDICT_INSPECTED) {
        saliency->scale = 1 / FAB_DEFAULT_THRESHOLD;
        saliency->peak = fab_map_peak(&saliency->map) * saliency->scale;
    }
    return TRUE;
}

static gboolean check_settings(const FabFeatures *features, const FabDecomposerSettings *settings,
                               GError **error)
{
    const char *fault = NULL;

    if (!(settings->lambda > 0))
        fault = "lambda must be positive";
    else if (settings->solver == FAB_SOLVER_ALM && settings->standardise)
        fault = "Algorithm 2 takes one frame's raw features: turn standardise off";
    if (fault) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT, fault);
        return FALSE;
    }
    return !settings->recipe || !settings->standardise ||
           fab_features_check_origin(features, settings->recipe->model,
                                     settings->recipe->block_size, error);
}

/* After a tee, for one, the features may have been made for another recipe. And the paper's own
 * procedure divides out no pattern. */
static FabFeatures *remake(FabDecomposer *decomposer, const FabFeatures *features,
                           const FabDecomposerSettings *settings)
{
    FabExtractorSettings wanted = features->settings;
    const gboolean suit =
        settings->standardise ? wanted.recipe == settings->recipe : !fab_is_matched(features);

    if (features->verdict != FAB_VERDICT_INSPECTED || suit)
        return NULL;
    wanted.recipe = settings->standardise ? settings->recipe : NULL;
    wanted.history = settings->history;
    return fab_extractor_rerun(decomposer->extractor, features->capture, &wanted,
                               settings->standardise ? FAB_NO_SHEET : FAB_NO_MATCHES);
}

FabSaliency *fab_decomposer_run(FabDecomposer *decomposer, const FabFeatures *features,
                                const FabDecomposerSettings *settings, GError **error)
{
    if (!check_settings(features, settings, error))
        return NULL;
    g_autoptr(FabFeatures) remade = remake(decomposer, features, settings);
    features = remade ? remade : features;
    g_autoptr(FabSaliency) saliency = fab_saliency_new(features, decomposer->pool);
    if (features->verdict != FAB_VERDICT_INSPECTED)
        return g_steal_pointer(&saliency);

    fab_workers_ensure(&decomposer->scorer.workers, settings->threads);
    follow_stream(decomposer, features, settings);
    if (settings->standardise ? judge(decomposer, features, settings, saliency, error)
                              : judge_by_paper(decomposer, features, settings, saliency, error))
        return g_steal_pointer(&saliency);
    return NULL;
}
