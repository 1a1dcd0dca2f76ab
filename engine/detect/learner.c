#include "learner.h"

#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/travel/odometer.h"
#include "recipe/batch.h"

#include <math.h>

#define BATCH_PIXELS (48 << 20)
#define MOST_LEFT_OUT 0.25F /* of the frames, before it is unclear which article is meant */
#define COMPARED 1024       /* pixels */
#define WHITE 250           /* of 255 */
#define MOST_BURNT 0.2F     /* of the cloth */

struct FabLearner {
    FabRecipe *recipe; /* so far */
    gboolean extends;
    int frames, left_out;
    GError *error; /* of an earlier batch */

    FabBatch batch;
    gsize pixels; /* in it */
    FabOdometer *odometer;
    FabCapture *last;
};

static void clear_fault(gpointer data)
{
    g_free((gpointer)((FabFault *)data)->picture.channels->data);
}

FabLearner *fab_learner_new(void)
{
    FabLearner *learner = g_new0(FabLearner, 1);

    learner->batch.pool = fab_pool_new();
    learner->batch.extractor = fab_extractor_new();
    learner->batch.faults = g_array_new(FALSE, FALSE, sizeof(FabFault));
    g_array_set_clear_func(learner->batch.faults, clear_fault);
    return learner;
}

FabLearner *fab_learner_new_from(FabRecipe *recipe, GError **error)
{
    if (fab_recipe_evidence(recipe) <= 0) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_VERSION,
                            "a recipe of format 1 cannot be extended: learn the article anew");
        return NULL;
    }
    FabLearner *learner = fab_learner_new();
    learner->recipe = fab_recipe_ref(recipe);
    learner->extends = TRUE;
    return learner;
}

void fab_learner_trust(FabLearner *learner)
{
    g_return_if_fail(learner->extends);
    learner->batch.trusted = TRUE;
}

void fab_learner_free(FabLearner *learner)
{
    if (!learner)
        return;
    fab_batch_empty(&learner->batch);
    g_array_unref(learner->batch.faults);
    fab_extractor_free(learner->batch.extractor);
    fab_workers_release(learner->batch.scorer.workers);
    fab_scorer_clear(&learner->batch.scorer);
    fab_pool_unref(learner->batch.pool);
    g_clear_pointer(&learner->recipe, fab_recipe_unref);
    g_clear_pointer(&learner->odometer, fab_odometer_free);
    g_clear_pointer(&learner->last, fab_capture_unref);
    g_clear_error(&learner->error);
    g_free(learner);
}

/* One that may be changed. It has no memories yet. */
static FabRecipe *draft_from(const FabRecipe *recipe)
{
    FabRecipe *draft = fab_recipe_new(recipe->model, recipe->block_size);
    const FabRecipe empty = *draft;

    *draft = *recipe;
    draft->digest = NULL;
    draft->specks = g_array_append_vals(empty.specks, recipe->specks->data, recipe->specks->len);
    draft->sheets = empty.sheets;
    for (guint i = 0; i < recipe->sheets->len; i++)
        g_ptr_array_add(draft->sheets, fab_sheet_ref(recipe->sheets->pdata[i]));
    memset(draft->memories, 0, sizeof draft->memories);
    return draft;
}

static void learn_batch(FabLearner *learner)
{
    FabBatch *batch = &learner->batch;
    FabRecipe *draft = draft_from(learner->recipe);

    fab_workers_ensure(&batch->scorer.workers, batch->specimens->settings.threads);
    fab_batch_survey(batch, draft);
    if (!learner->error && fab_batch_calibrate(batch, draft, &learner->error))
        fab_batch_plant(batch, draft, &learner->error);
    for (const FabSpecimen *one = batch->specimens; one < batch->specimens + batch->count; one++)
        if (one->left_out) {
            fab_batch_add_fault(batch, one, one->cloth);
            learner->left_out++;
        }
    fab_recipe_unref(learner->recipe);
    learner->recipe = draft;
    fab_batch_empty(batch);
    learner->pixels = 0;
}

static gboolean is_burnt_out(const FabFeatures *features)
{
    const FabCells *cells = &features->cloth.cells;
    int burnt = 0;

    for (int i = 0; i < cells->columns * cells->rows; i++)
        burnt += cells->cells[i].cloth && cells->cells[i].level > WHITE * 256;
    return (float)burnt > MOST_BURNT * (float)(cells->columns * cells->rows);
}

/* Dust alone can make two frames seem at rest. */
static gboolean is_repeat(const FabFeatures *features, const FabCapture *last)
{
    const FabBox box = features->cloth.cells.box;
    float sum = 0;

    for (int i = 0; i < COMPARED; i++) {
        const int at = fab_sample_index(i, COMPARED, box.width * box.height);
        const int x = box.x + at % box.width, y = box.y + at / box.width;
        sum += fabsf((float)*fab_capture_at(features->capture, x, y) -
                     (float)*fab_capture_at(last, x, y));
    }
    return sum / COMPARED < features->cloth.typical.spread / 2;
}

/* A frame that shows little new cloth is little new evidence. */
static float measure_news(FabLearner *learner, const FabFeatures *features)
{
    const FabBox cloth = features->cloth.cells.box;
    FabShift step;

    const FabCapture *last = learner->last;
    if (!last || last->luma.width != features->width || last->luma.height != features->height ||
        memcmp(&last->region, &features->capture->region, sizeof last->region) != 0) {
        g_clear_pointer(&learner->odometer, fab_odometer_free);
        learner->odometer = fab_odometer_new(features->width, features->height);
    }
    if (fab_odometer_step(learner->odometer, &features->capture->luma, cloth, 1, &step) !=
        FAB_TRAVEL_MEASURED)
        return 1;
    if (fab_shift_is_rest(step))
        return is_repeat(features, learner->last) ? 0 : 1;
    return (float)(1 - MAX(1 - fabs(step.x) / cloth.width, 0) *
                           MAX(1 - fabs(step.y) / cloth.height, 0));
}

gboolean fab_learner_add(FabLearner *learner, FabFeatures *features, GError **error)
{
    FabBatch *batch = &learner->batch;
    const gsize pixels = (gsize)features->width * features->height;

    if (features->verdict != FAB_VERDICT_INSPECTED || is_burnt_out(features)) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT,
                            features->verdict != FAB_VERDICT_INSPECTED
                                ? fab_verdict_describe(features->verdict)
                                : "much of the cloth is burnt out to white: lower the exposure");
        return FALSE;
    }
    if (!learner->recipe)
        learner->recipe = fab_recipe_new(features->settings.model, features->settings.block_size);
    if (!fab_features_check_origin(features, learner->recipe->model, learner->recipe->block_size,
                                   error))
        return FALSE;
    if (batch->count == FAB_MOST_SPECIMENS ||
        (batch->count >= FAB_LEARNER_MIN_FRAMES && learner->pixels + pixels > BATCH_PIXELS))
        learn_batch(learner);

    FabSpecimen *specimen = &batch->specimens[batch->count++];
    *specimen = (FabSpecimen){learner->frames++,
                              fab_capture_ref(features->capture),
                              FAB_EXTRACTOR_DEFAULTS,
                              measure_news(learner, features),
                              .sheet = -1,
                              .cloth = features->cloth.cells.box,
                              .shade = features->shade};
    specimen->settings.find_cloth = features->settings.find_cloth;
    specimen->settings.threads = features->settings.threads;
    learner->pixels += pixels;
    g_clear_pointer(&learner->last, fab_capture_unref);
    learner->last = fab_capture_ref(features->capture);
    return TRUE;
}

FabRecipe *fab_learner_finish(FabLearner *learner, GError **error)
{
    const int least = learner->extends ? 1 : FAB_LEARNER_MIN_FRAMES;

    if (learner->frames < least) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "learning needs at least %d frames of clean cloth, and has %d", least,
                    learner->frames);
        return NULL;
    }
    if (learner->batch.count > 0)
        learn_batch(learner);
    if (learner->error) {
        g_propagate_error(error, g_error_copy(learner->error));
        return NULL;
    }
    if ((float)learner->left_out > MOST_LEFT_OUT * (float)learner->frames) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "%d of the %d frames are not like %s: they show another article, are out of "
                    "focus, or have a pattern that does not repeat",
                    learner->left_out, learner->frames,
                    learner->extends ? "the recipe's cloth" : "the rest");
        return NULL;
    }
    return fab_recipe_ref(learner->recipe);
}

const FabFault *fab_learner_faults(const FabLearner *learner, int *count)
{
    *count = (int)learner->batch.faults->len;
    return (gconstpointer)learner->batch.faults->data;
}
