#include "engine/base/error.h"
#include "engine/base/explain.h"
#include "engine/network/forward.h"
#include "expected/history.h"
#include "features/features.h"
#include "features/flat-field.h"
#include "frame/camera.h"
#include "recipe/content.h"
#include "saliency/grounds.h"
#include "steps.h"

/* While a stream has no flicker, it is sought in the first few of so many frames. */
#define FLICKER_ROUND 32
#define FLICKER_TRIES 4

struct FabExtractor {
    FabWorkers *workers;
    FabPool *captures, *surveys, *blocks;
    FabExpectation expectation;
    FabHistory history;
    FabScratch input, work;

    /* Of a stream's camera. */
    float black;
    FabWave flicker;
    guint steady_frames;
};

FabExtractor *fab_extractor_new(void)
{
    FabExtractor *extractor = g_new0(FabExtractor, 1);
    extractor->captures = fab_pool_new();
    extractor->surveys = fab_pool_new();
    extractor->blocks = fab_pool_new();
    return extractor;
}

void fab_extractor_reset(FabExtractor *extractor)
{
    fab_history_clear(&extractor->history);
    extractor->black = 0;
    extractor->flicker = (FabWave){};
    extractor->steady_frames = 0;
}

void fab_extractor_free(FabExtractor *extractor)
{
    if (!extractor)
        return;
    fab_extractor_reset(extractor);
    fab_workers_release(extractor->workers);
    fab_pool_unref(extractor->captures);
    fab_pool_unref(extractor->surveys);
    fab_pool_unref(extractor->blocks);
    fab_expectation_clear(&extractor->expectation);
    fab_scratch_clear(&extractor->input);
    fab_scratch_clear(&extractor->work);
    g_free(extractor);
}

/* Where the recipe, or else the stream so far, lets it be. */
static FabVerdict find_cloth(FabExtractor *extractor, const FabCapture *capture,
                             FabFeatures *features)
{
    const FabExtractorSettings *settings = &features->settings;
    FabScratch *scratch = &features->loans[0].scratch;
    FabWeb *cloth = &features->cloth;
    FabMargins allowed = fab_recipe_allows(settings->recipe, capture->region);
    const FabVerdict verdict = fab_find_cloth(capture, settings->find_cloth ? &allowed : NULL,
                                              cloth, scratch, extractor->workers);

    if (verdict != FAB_VERDICT_INSPECTED || settings->recipe || !settings->history ||
        fab_history_admit(&extractor->history, capture->region, cloth->margins, &allowed))
        return verdict;
    return fab_find_cloth(capture, &allowed, cloth, scratch, extractor->workers);
}

/* From the recipe's memory, or else the cloth's own repeats; plain cloth needs neither. */
static void expect(FabExtractor *extractor, const FabExtractorSettings *settings, int own)
{
    FabExpectation *expectation = &extractor->expectation;
    FabHistory *history = &extractor->history;
    const FabRecipe *recipe = settings->recipe;
    const FabShade *known = recipe ? &recipe->reference.shade : &history->first;
    const gboolean may_match = fab_step_is_on(FAB_STEP_MATCHES) && own != FAB_NO_MATCHES;
    FabSearch search = {.own = own, .clean = TRUE};

    if (recipe || !settings->history)
        fab_history_clear(history);
    if (recipe && may_match)
        search.memory = fab_recipe_memory(recipe, &expectation->seen);
    else if (!recipe && fab_history_follow(history, expectation) && may_match)
        search =
            fab_history_search(history, &expectation->seen, settings->history, extractor->workers);

    known = known->level > 0 ? known : NULL;
    if (search.memory)
        fab_expect_pattern(expectation, search, known, extractor->workers);
    if (!search.memory || (!recipe && fab_history_reject(history, expectation)))
        fab_expect_plain(expectation, known, extractor->workers);
    if (!settings->history)
        fab_history_clear(history);
}

/* A frame's steps, up to the features. */
FabFeatures *fab_extractor_rerun(FabExtractor *extractor, FabCapture *capture,
                                 const FabExtractorSettings *settings, int own)
{
    FabWorkers *workers = fab_workers_ensure(&extractor->workers, settings->threads);
    FabFeatures *features = fab_features_new(capture->luma.width, capture->luma.height, settings);
    const FabRecipe *recipe = settings->recipe;
    FabExpectation *expectation = &extractor->expectation;

    features->loans[0] = fab_pool_borrow(extractor->surveys);
    features->verdict = find_cloth(extractor, capture, features);
    fab_explain("find the cloth: %s", fab_verdict_name(features->verdict));
    if (features->verdict != FAB_VERDICT_INSPECTED)
        return features;
    features->capture = fab_capture_ref(capture);

    fab_expectation_begin(expectation, capture, &features->cloth, workers);
    expect(extractor, settings, own);
    fab_explain("expect %s cloth at level %.1f, by %s",
                expectation->matched ? "patterned" : "plain", expectation->whole.level,
                recipe ? "the recipe" : "the cloth itself");
    fab_features_place(features, expectation->matched, extractor->blocks);
    if (expectation->matched)
        fab_grounds_sort(expectation, features->grounds, &extractor->work, workers);
    if (expectation->matched && recipe && recipe->reference.frames == 0)
        features->unexplained = fab_expectation_unexplained(expectation, TRUE);
    features->flicker = extractor->flicker;
    features->flicker.on_table =
        fab_wave_is_on_table(capture, extractor->flicker, features->cloth.margins);
    features->shade = expectation->whole;
    features->gauge = fab_gauge_of(expectation);
    fab_shading_sample(&features->shading, expectation);
    fab_differences_measure(&features->differences, expectation,
                            recipe ? recipe->reference.usual : NULL, &extractor->work, workers);
    fab_explain("compare with the expected picture");

    const FabRaster input = fab_flat_field(expectation, &extractor->input, workers);
    fab_model_run(features->settings.model, &input, features->levels, &extractor->work, workers);
    fab_features_draw_sample(features, workers);
    fab_features_merge_blocks(features, workers);
    fab_explain("run the network");
    return features;
}

/* A stream keeps its black level, so that a change of light still shows. A still cannot tell
 * flicker from bars of shade, and keeps those. */
static void correct_camera(FabExtractor *extractor, FabCapture *capture, gboolean stream)
{
    const float black = fab_capture_guess_black(capture);

    /* A picture that is all under its black has been sent in another way. */
    if (!stream || extractor->black == 0 || capture->unit > 1 ||
        *fab_capture_at(capture, capture->region.x, capture->region.y) < extractor->black / 2)
        extractor->black = black;
    if (extractor->black > 0)
        fab_capture_lower(capture, extractor->black);
    if (stream && extractor->steady_frames++ % FLICKER_ROUND < FLICKER_TRIES) {
        extractor->flicker = fab_capture_steady(capture, extractor->flicker.period);
        extractor->steady_frames *= extractor->flicker.period == 0;
    }
}

FabFeatures *fab_extractor_run(FabExtractor *extractor, const FabImage *image,
                               const FabExtractorSettings *settings, GError **error)
{
    if (!fab_image_check_size(image->width, image->height, error))
        return NULL;
    if (!fab_block_size_is_valid(settings->block_size)) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "the block size is %d, and must be a power of two from %d to %d",
                    settings->block_size, FAB_MIN_BLOCK_SIZE, FAB_MAX_BLOCK_SIZE);
        return NULL;
    }
    const FabBox region = fab_region_in(image, settings->region);
    if (MIN(region.width, region.height) < FAB_MIN_SIDE) {
        FabFeatures *features = fab_features_new(image->width, image->height, settings);
        features->verdict = FAB_VERDICT_TOO_SMALL;
        return features;
    }
    g_autoptr(FabCapture) capture =
        fab_capture_new(image, region, extractor->captures,
                        fab_workers_ensure(&extractor->workers, settings->threads));
    correct_camera(extractor, capture, settings->history);
    fab_explain("read the frame: black level %.0f, flicker every %.0f rows", extractor->black,
                extractor->flicker.period);
    return fab_extractor_rerun(extractor, capture, settings, FAB_NO_SHEET);
}
