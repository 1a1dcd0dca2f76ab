#include "rig.h"

#include <check.h>
#include <math.h>

#define NEAR 24 /* pixels */

Rig *rig_new(FabRecipe *recipe)
{
    Rig *rig = g_new(Rig, 1);

    *rig = (Rig){FAB_EXTRACTOR_DEFAULTS,
                 FAB_DECOMPOSER_DEFAULTS,
                 FAB_SEGMENTER_DEFAULTS,
                 .extractor = fab_extractor_new(),
                 .decomposer = fab_decomposer_new(),
                 .segmenter = fab_segmenter_new()};
    rig->extract.threads = rig->decompose.threads = 1;
    if (recipe) {
        rig->decompose.recipe = fab_recipe_ref(recipe);
        rig->extract.recipe = recipe;
    }
    return rig;
}

static void forget_frame(Rig *rig)
{
    g_clear_pointer(&rig->saliency, fab_saliency_unref);
    g_clear_pointer(&rig->findings, fab_findings_unref);
}

void rig_free(Rig *rig)
{
    forget_frame(rig);
    fab_extractor_free(rig->extractor);
    fab_decomposer_free(rig->decomposer);
    fab_segmenter_free(rig->segmenter);
    g_clear_pointer(&rig->decompose.recipe, fab_recipe_unref);
    g_free(rig);
}

const FabFindings *rig_try(Rig *rig, const FabImage *image, GError **error)
{
    rig->extract.history = rig->decompose.history;
    g_autoptr(FabFeatures) features =
        fab_extractor_run(rig->extractor, image, &rig->extract, error);

    forget_frame(rig);
    if (features)
        rig->saliency = fab_decomposer_run(rig->decomposer, features, &rig->decompose, error);
    if (rig->saliency)
        rig->findings = fab_segmenter_run(rig->segmenter, rig->saliency, image, &rig->segment);
    return rig->findings;
}

static gboolean lies_within(FabBox inner, FabBox outer)
{
    return inner.width > 0 && inner.height > 0 && inner.x >= outer.x && inner.y >= outer.y &&
           inner.x + inner.width <= outer.x + outer.width &&
           inner.y + inner.height <= outer.y + outer.height;
}

static int marked_by(const FabDefect *defect, FabBox box)
{
    const FabBox own = defect->box;
    int count = 0;

    for (int y = MAX(own.y, box.y); y < MIN(own.y + own.height, box.y + box.height); y++)
        for (int x = MAX(own.x, box.x); x < MIN(own.x + own.width, box.x + box.width); x++)
            count += defect->mask[(y - own.y) * own.width + x - own.x] == 255;
    return count;
}

static void check_findings(const Rig *rig, const FabFindings *findings)
{
    const gboolean absolute = rig->segment.threshold == FAB_THRESHOLD_ABSOLUTE;
    float above = findings->score * 1.0001F;

    ck_assert(isfinite(findings->score) && findings->defect_count <= FAB_MAX_DEFECTS);
    if (findings->verdict != FAB_VERDICT_INSPECTED) {
        ck_assert_int_eq(findings->defect_count, 0);
        return;
    }
    ck_assert(lies_within(findings->cloth, (FabBox){0, 0, findings->width, findings->height}));
    if (absolute && rig->segment.min_size == 0)
        ck_assert_int_eq(findings->score > 1, findings->defect_count > 0);
    for (int i = 0; i < findings->defect_count; i++) {
        const FabDefect *defect = &findings->defects[i];
        ck_assert(lies_within(defect->box, findings->cloth));
        ck_assert(defect->area > 0 && defect->area == marked_by(defect, defect->box));
        ck_assert(defect->score <= above && defect->score >= (absolute ? 1 : 0));
        ck_assert(isfinite(defect->brightness));
        above = defect->score;
    }
}

const FabFindings *rig_inspect(Rig *rig, const FabImage *image)
{
    GError *error = NULL;
    const FabFindings *findings = rig_try(rig, image, &error);

    ck_assert_msg(findings, "%s", error->message);
    check_findings(rig, findings);
    return findings;
}

FabRecipe *rig_learn(Rig *rig, Frame *const *frames, int count)
{
    g_autoptr(FabLearner) learner = fab_learner_new();
    GError *error = NULL;

    for (int i = 0; i < count && !error; i++) {
        g_autoptr(FabFeatures) features =
            fab_extractor_run(rig->extractor, &frames[i]->image, &rig->extract, &error);
        if (features)
            fab_learner_add(learner, features, &error);
    }
    FabRecipe *recipe = error ? NULL : fab_learner_finish(learner, &error);
    if (error)
        g_error("no recipe: %s", error->message);
    return recipe;
}

FabRecipe *rig_learn_cloth(Rig *rig, const FabSimulatorSettings *cloth, int count)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);

    for (int i = 0; i < count; i++)
        g_ptr_array_add(frames, frame_weave(cloth, i));
    return rig_learn(rig, (Frame **)frames->pdata, count);
}

float *rig_scores(const Rig *rig)
{
    const int width = rig->findings->width, height = rig->findings->height;
    float *scores = g_new(float, (gsize)width *height);

    for (int y = 0; y < height; y++)
        fab_saliency_read(rig->saliency, 0, y, width, scores + (gsize)y * width);
    return scores;
}

int marked_within(const FabFindings *findings, FabBox box)
{
    int count = 0;
    for (int i = 0; i < findings->defect_count; i++)
        count += marked_by(&findings->defects[i], box);
    return count;
}

gboolean is_clean(const FabFindings *findings)
{
    return findings->verdict == FAB_VERDICT_INSPECTED && findings->defect_count == 0;
}

gboolean is_found(const FabFindings *findings, FabBox box)
{
    return findings->defect_count > 0 && marked_by(&findings->defects[0], box) > 0;
}

gboolean is_found_alone(const FabFindings *findings, FabBox box)
{
    const FabBox around = {box.x - NEAR, box.y - NEAR, box.width + 2 * NEAR, box.height + 2 * NEAR};

    for (int i = 0; i < findings->defect_count; i++)
        if (marked_by(&findings->defects[i], around) == 0)
            return FALSE;
    return marked_within(findings, box) > 0;
}
