#include "batch.h"

#include "engine/base/numbers.h"
#include "engine/detect/regions.h"

#define SURROUNDINGS 64     /* pixels */
#define LARGEST_PICTURE 512 /* pixels a side; a larger fault is shown by its middle */

FabSpecimen *fab_batch_next(FabBatch *batch, FabSpecimen *after)
{
    for (FabSpecimen *one = after ? after + 1 : batch->specimens;
         one < batch->specimens + batch->count; one++)
        if (!one->left_out)
            return one;
    return NULL;
}

gboolean fab_batch_try(FabBatch *batch, FabRecipe *recipe, const FabSpecimen *specimen,
                       FabCapture *marked, FabTrial *trial, GError **error)
{
    const FabReference *reference = recipe->reference.frames ? &recipe->reference : NULL;
    FabScorer *scorer = &batch->scorer;
    FabExtractorSettings settings = specimen->settings;

    settings.recipe = recipe;
    scorer->network_only = !marked;
    trial->features = fab_extractor_rerun(batch->extractor, marked ? marked : specimen->capture,
                                          &settings, specimen->sheet);
    if (trial->features->verdict != FAB_VERDICT_INSPECTED)
        return TRUE;
    fab_fit_forget(&scorer->fit);
    trial->distance = reference ? fab_fit_distance(&scorer->fit, &trial->features->sample,
                                                   reference, scorer->workers)
                                : 1;
    trial->saliency = fab_saliency_new(trial->features, batch->pool);
    return fab_score(scorer, trial->features, reference, FAB_DECOMPOSER_DEFAULTS.lambda,
                     trial->saliency, error);
}

void fab_trial_clear(FabTrial *trial)
{
    g_clear_pointer(&trial->features, fab_features_unref);
    g_clear_pointer(&trial->saliency, fab_saliency_unref);
}

/* With the cloth at mid-grey, whatever the camera's depth. */
static FabImage picture_of(const FabSpecimen *specimen, FabBox box)
{
    const float gain = 128 / (specimen->shade.level * specimen->capture->unit);
    guint8 *pixels = g_new(guint8, (gsize)box.width * box.height);

    for (int y = 0; y < box.height; y++) {
        const guint16 *luma = fab_capture_at(specimen->capture, box.x, box.y + y);
        for (int x = 0; x < box.width; x++)
            pixels[y * box.width + x] = (guint8)fab_clamp(gain * (float)luma[x], 0, 255);
    }
    return fab_image_grey(pixels, box.width, box.height, box.width);
}

void fab_batch_add_fault(FabBatch *batch, const FabSpecimen *specimen, FabBox box)
{
    FabBox shown = fab_box_grow(box, SURROUNDINGS, specimen->capture->region);
    const int across = MAX(shown.width - LARGEST_PICTURE, 0);
    const int down = MAX(shown.height - LARGEST_PICTURE, 0);
    guint at = batch->faults->len;

    if (at >= FAB_LEARNER_MAX_FAULTS)
        return;
    shown = (FabBox){shown.x + across / 2, shown.y + down / 2, shown.width - across,
                     shown.height - down};
    const FabFault fault = {specimen->number, box, specimen->left_out, picture_of(specimen, shown),
                            shown};
    while (at > 0 && g_array_index(batch->faults, FabFault, at - 1).frame > fault.frame)
        at--;
    g_array_insert_val(batch->faults, at, fault);
}

void fab_batch_empty(FabBatch *batch)
{
    for (int i = 0; i < batch->count; i++) {
        fab_capture_unref(batch->specimens[i].capture);
        for (int k = 0; k < FAB_MEASURES; k++)
            g_free(batch->specimens[i].views[k].values);
    }
    batch->count = 0;
}
