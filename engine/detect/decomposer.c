#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "recipe/content.h"
#include "saliency/saliency.h"
#include "saliency/threshold.h"

/* With no recipe, a stream's first frames make its standard. Nothing later changes it, so a defect
 * cannot be learnt away however slowly it grows; drift is met by each frame's own fit. */
#define LEARNT_FRAMES 64
#define OTHER_ARTICLE 6.0F /* distance from the standard */
#define FRAMES_TO_RELEARN 8

typedef struct {
    FabStandard standard;
    FabTail tails[LEARNT_FRAMES];
    int strange_frames; /* in a row */
} Learnt;

struct FabDecomposer {
    FabWorkers *workers;
    FabPool *pool;
    FabScratch scratch;
    FabFit fit;
    FabGauge gauge;

    /* What the past belongs to. */
    FabRecipe *recipe;
    FabModel *model;
    int block_size;

    Learnt learnt;
    FabUsualShading shading;
    FabNotice standing;
};

FabDecomposer *fab_decomposer_new(void)
{
    FabDecomposer *decomposer = g_new0(FabDecomposer, 1);
    decomposer->pool = fab_pool_new();
    return decomposer;
}

void fab_decomposer_reset(FabDecomposer *decomposer)
{
    g_clear_pointer(&decomposer->recipe, fab_recipe_unref);
    g_clear_pointer(&decomposer->model, fab_model_unref);
    decomposer->learnt = (Learnt){0};
    decomposer->shading.width = 0;
    decomposer->standing = 0;
    fab_fit_forget(&decomposer->fit);
}

void fab_decomposer_free(FabDecomposer *decomposer)
{
    if (!decomposer)
        return;
    fab_decomposer_reset(decomposer);
    fab_workers_release(decomposer->workers);
    fab_pool_unref(decomposer->pool);
    fab_scratch_clear(&decomposer->scratch);
    fab_fit_clear(&decomposer->fit);
    fab_gauge_clear(&decomposer->gauge);
    g_free(decomposer);
}

static void follow_stream(FabDecomposer *decomposer, const FabFeatures *features,
                          const FabDecomposerSettings *settings)
{
    if (settings->history && decomposer->model && decomposer->recipe == settings->recipe &&
        fab_features_check_origin(features, decomposer->model, decomposer->block_size, NULL))
        return;
    fab_decomposer_reset(decomposer);
    decomposer->recipe = settings->recipe ? fab_recipe_ref(settings->recipe) : NULL;
    decomposer->model = fab_model_ref(features->model);
    decomposer->block_size = features->block_size;
}

static gboolean suits(FabDecomposer *decomposer, const FabFeatures *features,
                      const FabStandard *standard, gboolean was_strange)
{
    float distance =
        fab_fit_distance(&decomposer->fit, &features->sample, standard, decomposer->workers);
    return MAX(distance / OTHER_ARTICLE, fab_standard_strangeness(standard, features->shade)) <
           (was_strange ? 0.7F : 1);
}

/* The recipe's, or else the stream's own, or NULL if neither suits this cloth. */
static const FabStandard *choose_standard(FabDecomposer *decomposer, const FabFeatures *features,
                                          FabNotice *notices)
{
    const gboolean was_strange = (decomposer->standing & FAB_NOTICE_ARTICLE) != 0;
    Learnt *learnt = &decomposer->learnt;

    if (decomposer->recipe) {
        if (suits(decomposer, features, &decomposer->recipe->standard, was_strange))
            return &decomposer->recipe->standard;
        *notices |= FAB_NOTICE_ARTICLE;
    }
    if (learnt->standard.frames == 0)
        return NULL;
    if (suits(decomposer, features, &learnt->standard, learnt->strange_frames > 0)) {
        learnt->strange_frames = 0;
        return &learnt->standard;
    }
    *notices |= FAB_NOTICE_ARTICLE;
    if (++learnt->strange_frames >= FRAMES_TO_RELEARN)
        *learnt = (Learnt){0};
    return NULL;
}

static gboolean is_learning(const FabDecomposer *decomposer, FabNotice notices)
{
    const Learnt *learnt = &decomposer->learnt;

    return learnt->standard.frames < LEARNT_FRAMES && learnt->strange_frames == 0 &&
           (!decomposer->recipe || notices & FAB_NOTICE_ARTICLE);
}

static void learn(Learnt *learnt, const FabFit *fit, FabShade shade, FabTail tail)
{
    FabStandard *standard = &learnt->standard;

    learnt->tails[standard->frames] = tail;
    fab_standard_add(standard, fit->spreads, shade);
    standard->threshold = fab_threshold_for_stream(learnt->tails, standard->frames);
}

/* Fills the saliency from the fit, and sets its scale. */
static FabTail score(FabDecomposer *decomposer, const FabFeatures *features,
                     const FabStandard *standard, gboolean history, FabSaliency *saliency,
                     FabNotice *notices)
{
    const FabRecipe *recipe = decomposer->recipe;
    const gboolean knows_dust =
        recipe && recipe->width == features->width && recipe->height == features->height;

    fab_saliency_paint(saliency, features, &decomposer->fit, knows_dust, &decomposer->scratch,
                       decomposer->workers);
    if (knows_dust)
        fab_dust_excuse(recipe->specks, standard ? standard->threshold : FAB_DEFAULT_THRESHOLD,
                        &saliency->map, saliency->cloth);
    else if (recipe && recipe->specks->len > 0)
        *notices |= FAB_NOTICE_SIZE;
    const FabTail tail = !standard || is_learning(decomposer, *notices)
                             ? fab_gauge_measure(&decomposer->gauge, &saliency->map)
                             : (FabTail){fab_map_peak(&saliency->map)};
    const float threshold =
        fab_threshold_for_frame(tail, standard ? standard->threshold : 0, history);
    if ((*notices ^ decomposer->standing) & FAB_NOTICE_ARTICLE)
        decomposer->shading.width = 0; /* another cloth takes the light in another way */
    const float shade = fab_shading_judge(&decomposer->shading, &features->shading, threshold,
                                          &saliency->map, saliency->cloth);
    saliency->scale = 1 / threshold;
    saliency->peak = MAX(tail.peak, shade) * saliency->scale;
    return tail;
}

static gboolean judge(FabDecomposer *decomposer, const FabFeatures *features,
                      const FabDecomposerSettings *settings, FabSaliency *saliency, GError **error)
{
    FabNotice notices = 0;
    const FabStandard *standard = choose_standard(decomposer, features, &notices);

    if (!fab_fit_run(&decomposer->fit, &features->sample, standard, settings->lambda,
                     decomposer->workers, error))
        return FALSE;
    const FabTail tail =
        score(decomposer, features, standard, settings->history, saliency, &notices);

    notices |= fab_standard_compare(standard ? standard : &(FabStandard){0}, features->shade,
                                    decomposer->standing);
    notices |= fab_notice_if(FAB_NOTICE_SHADING, fab_shading_drift(&decomposer->shading),
                             decomposer->standing);
    saliency->notices = notices & ~decomposer->standing;
    decomposer->standing = notices;
    if (is_learning(decomposer, notices))
        learn(&decomposer->learnt, &decomposer->fit, features->shade, tail);
    return TRUE;
}

static gboolean judge_raw(FabDecomposer *decomposer, const FabFeatures *features,
                          const FabDecomposerSettings *settings, FabSaliency *saliency,
                          GError **error)
{
    if (!fab_saliency_by_paper(saliency, features, settings, &decomposer->scratch, error))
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

FabSaliency *fab_decomposer_run(FabDecomposer *decomposer, const FabFeatures *features,
                                const FabDecomposerSettings *settings, GError **error)
{
    if (!check_settings(features, settings, error))
        return NULL;
    g_autoptr(FabSaliency) saliency = fab_saliency_new(features, decomposer->pool);
    if (features->verdict != FAB_VERDICT_INSPECTED)
        return g_steal_pointer(&saliency);

    fab_workers_ensure(&decomposer->workers, settings->threads);
    follow_stream(decomposer, features, settings);
    if (settings->standardise ? judge(decomposer, features, settings, saliency, error)
                              : judge_raw(decomposer, features, settings, saliency, error))
        return g_steal_pointer(&saliency);
    return NULL;
}
