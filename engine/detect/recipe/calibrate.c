/* Each frame is tried twice, matched with other cloth than its own. The first trial shows the flaws
 * and the spread of the features, and the second how high clean cloth scores by that spread. */
#include "batch.h"

#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "engine/detect/regions.h"

#include <math.h>

/* A mark is a flaw if it is this many times the peak of an ordinary frame, or past any limit. */
#define OVER_ORDINARY 3.0F
#define MOST_COUNTED                                                                               \
    2.2F /* the same, for a peak as evidence: one faint flaw must not set the limit */
#define ORDINARY_SHARE 0.4F
#define FLAW_FRINGE 0.25F  /* of that, down to which a flaw reaches */
#define MOST_FLAWED 0.25F  /* of a frame, or else none of it is trusted */
#define MOST_FLAWS 16      /* in a frame; more are joined */
#define OVER_TRUSTED 1.15F /* a limit, over a mark that is said to be sound */
#define MOST_RAISED 2.0F

/* A selvedge is discounted later, so its differences say nothing of the limit. */
static void clear_selvedges(const FabMap *difference, const FabWeb *cloth)
{
    for (int y = 0; y < difference->height; y++) {
        const float *inset = fab_map_row(&cloth->inset, 2 * y);
        float *row = fab_map_row(difference, y);
        for (gssize x = 0; x < difference->width; x++)
            row[x] = inset[2 * x] > FAB_WIDEST_SELVEDGE / 2 ? row[x] : 0;
    }
}

static void keep_views(FabSpecimen *specimen, const FabTrial *trial)
{
    const FabFeatures *features = trial->features;

    for (int k = 0; k < FAB_MEASURES; k++) {
        const gboolean network = k == FAB_MEASURE_NETWORK;
        const FabMap *map = network ? &trial->saliency->map : &features->differences.maps[k];
        g_clear_pointer(&specimen->views[k].values, g_free);
        if (!network && features->differences.usual[k] == 0)
            continue;
        if (!network)
            clear_selvedges(map, &features->cloth);
        specimen->views[k] =
            fab_dust_view(map, network ? FAB_BLOCK : FAB_DIFFERENCE_BLOCK, trial->saliency->cloth,
                          features->width, features->height);
    }
    memcpy(specimen->usual, features->differences.usual, sizeof specimen->usual);
    specimen->distance = trial->distance;
    specimen->gauge = features->gauge;
}

/* Adds the frames' features to `learnt`, unless NULL. */
static gboolean try_all(FabBatch *batch, FabRecipe *recipe, FabReference *learnt, GError **error)
{
    fab_recipe_index(recipe, batch->scorer.workers);
    FAB_EACH_SPECIMEN (one, batch) {
        g_auto(FabTrial) trial = {0};
        if (!fab_batch_try(batch, recipe, one, NULL, &trial, error))
            return FALSE;
        one->left_out = !trial.saliency;
        if (one->left_out)
            continue;
        keep_views(one, &trial);
        if (learnt) {
            fab_fit_widen(&batch->scorer.fit, &trial.features->sample);
            fab_reference_add(learnt, batch->scorer.fit.spreads, trial.features->shade);
        }
    }
    return TRUE;
}

/* Lowers it in the views. Few frames, or frames that barely move, cannot tell it from a flaw. */
static GArray *find_dust(FabBatch *batch, const FabRecipe *recipe, int measure)
{
    FabMap views[FAB_MOST_SPECIMENS];
    float news = 0;
    int count = 0;

    FAB_EACH_SPECIMEN (one, batch)
        if (one->views[measure].values) {
            views[count++] = one->views[measure];
            news += one->news;
        }
    const gboolean tells = recipe->width > 0 && count >= FAB_LEARNER_MIN_FRAMES && news > 1.1F;
    GArray *specks =
        tells ? fab_dust_find(views, count) : g_array_new(FALSE, FALSE, sizeof(FabSpeck));
    for (int i = 0; i < count && recipe->width > 0; i++) {
        fab_dust_lower(specks, &views[i]);
        if (measure != FAB_MEASURE_NETWORK)
            fab_dust_lower(recipe->specks, &views[i]);
    }
    return specks;
}

static float ordinary_peak(FabBatch *batch, const FabReference *reference, int measure)
{
    const FabEvidence *earlier = &reference->peaks[measure];
    float peaks[FAB_MOST_SPECIMENS] = {0};
    int count = 0;

    FAB_EACH_SPECIMEN (one, batch)
        if (one->views[measure].values)
            peaks[count++] = fab_map_peak(&one->views[measure]);
    return earlier->weight > 0 ? expf(earlier->sum / earlier->weight)
                               : fab_quantile_in_place(peaks, MAX(count, 1), ORDINARY_SHARE);
}

static FabBox to_pixels(FabBox box, const FabSpecimen *specimen)
{
    return fab_box_grow((FabBox){box.x * FAB_DUST_BLOCK, box.y * FAB_DUST_BLOCK,
                                 box.width * FAB_DUST_BLOCK, box.height * FAB_DUST_BLOCK},
                        0, specimen->cloth);
}

static void leave_out_of_sheet(FabRecipe *recipe, const FabSpecimen *specimen, FabBox box)
{
    if (specimen->sheet >= 0 && specimen->sheet < (int)recipe->sheets->len)
        fab_sheet_leave_out(recipe->sheets->pdata[specimen->sheet],
                            (FabBox){(box.x - specimen->cloth.x) / FAB_BLOCK,
                                     (box.y - specimen->cloth.y) / FAB_BLOCK,
                                     box.width / FAB_BLOCK + 1, box.height / FAB_BLOCK + 1});
}

/* Takes what is over any of the limits out of the views. Returns its share of the cloth. */
static float clear_flaws(const FabSpecimen *specimen, const float limits[FAB_MEASURES],
                         FabRegions *flaws)
{
    const FabMap *views = specimen->views, *shape = &views[FAB_MEASURE_NETWORK];
    g_autofree float *worst = g_new0(float, fab_map_area(shape));
    float area = 0;

    for (int k = 0; k < FAB_MEASURES; k++)
        for (gsize i = 0; views[k].values && i < fab_map_area(shape); i++)
            worst[i] = MAX(worst[i], views[k].values[i] / limits[k]);
    fab_regions_find(flaws, &(FabMap){shape->width, shape->height, worst}, 1, FLAW_FRINGE,
                     MOST_FLAWS);
    for (gsize i = 0; i < fab_map_area(shape); i++) {
        area += flaws->labels[i] ? FAB_DUST_BLOCK * FAB_DUST_BLOCK : 0;
        for (int k = 0; k < FAB_MEASURES && flaws->labels[i]; k++)
            if (views[k].values)
                views[k].values[i] = 0;
    }
    return area / ((float)specimen->cloth.width * (float)specimen->cloth.height);
}

/* Takes dust and flaws out of the views, and flaws out of the sheets. With `dust` this is the last
 * trial: it gets each measure's specks, and the flaws are listed. */
static void sift(FabBatch *batch, FabRecipe *recipe, GArray **dust)
{
    float limits[FAB_MEASURES];
    FabRegions flaws = {0};

    for (int k = 0; k < FAB_MEASURES; k++) {
        g_autoptr(GArray) specks = find_dust(batch, recipe, k);
        limits[k] =
            batch->trusted
                ? G_MAXFLOAT
                : fab_limit_bound(k, OVER_ORDINARY * ordinary_peak(batch, &recipe->reference, k));
        if (dust)
            dust[k] = g_steal_pointer(&specks);
    }
    FAB_EACH_SPECIMEN (one, batch) {
        one->left_out = clear_flaws(one, limits, &flaws) > MOST_FLAWED && dust;
        for (guint i = 0; i < flaws.list->len; i++) {
            const FabBox box = to_pixels(g_array_index(flaws.list, FabRegion, i).box, one);
            leave_out_of_sheet(recipe, one, one->left_out ? one->cloth : box);
            if (dust && !one->left_out)
                fab_batch_add_fault(batch, one, box);
        }
    }
    fab_regions_clear(&flaws);
}

static void learn_usual(FabBatch *batch, FabReference *reference)
{
    for (int k = 0; k < FAB_DIFFERENCES; k++) {
        float usual[FAB_MOST_SPECIMENS] = {0};
        int count = 0;

        FAB_EACH_SPECIMEN (one, batch)
            if (one->usual[k] > 0)
                usual[count++] = one->usual[k];
        if (count > 0)
            reference->usual[k] =
                fab_mix(reference->usual[k], fab_quantile_in_place(usual, count, 0.5F),
                        (float)count / ((float)count + reference->peaks[k].weight));
    }
}

static void learn_gauge(FabBatch *batch, FabReference *reference)
{
    FabGauge gauges[FAB_MOST_SPECIMENS];
    int count = 0;

    static_assert(FAB_MOST_SPECIMENS <= FAB_MOST_GAUGES);
    FAB_EACH_SPECIMEN (one, batch) {
        gauges[count++] = one->gauge;
        fab_evidence_add(&reference->levels, one->gauge.thirds[0][1].level, 1);
        for (int axis = 0; axis < 2; axis++)
            if (fab_gauge_span(&one->gauge, axis) > 0)
                fab_evidence_add(&reference->spans[axis], fab_gauge_span(&one->gauge, axis), 1);
    }
    if (count == 0)
        return;
    const FabGauge median = fab_gauge_median(gauges, count);
    fab_gauge_blend(&reference->gauge, &median, (float)count / reference->levels.weight);
}

static void take_evidence(FabBatch *batch, FabReference *reference)
{
    for (int k = 0; k < FAB_MEASURES; k++) {
        const float most = MOST_COUNTED * ordinary_peak(batch, reference, k);
        FAB_EACH_SPECIMEN (one, batch) {
            const float peak = one->views[k].values ? fab_map_peak(&one->views[k]) : 0;
            if (peak > 0)
                fab_evidence_add(&reference->peaks[k], MIN(peak, most), one->news);
        }
    }
    FAB_EACH_SPECIMEN (one, batch)
        fab_evidence_add(&reference->distances, one->distance, one->news);
    reference->threshold =
        fab_limit_learnt(FAB_MEASURE_NETWORK, &reference->peaks[FAB_MEASURE_NETWORK]);
}

/* A mark counts as evidence again and again, until the limit is clear of it. */
static gboolean rise_over_marks(FabBatch *batch, FabReference *reference,
                                const FabReference *before)
{
    for (int k = 0; k < FAB_MEASURES; k++) {
        FabEvidence *evidence = &reference->peaks[k];
        float peak = 0;
        FAB_EACH_SPECIMEN (one, batch)
            peak = one->views[k].values ? fmaxf(peak, fab_map_peak(&one->views[k])) : peak;
        const float wanted = OVER_TRUSTED * peak, step = MAX(evidence->weight, 1) / 200;
        for (int i = 0; i < 100 && fab_limit_learnt(k, evidence) < wanted; i++)
            fab_evidence_add(evidence, peak, step);
        if (fab_limit_learnt(k, evidence) < peak ||
            (before->peaks[k].weight > 0 &&
             peak > MOST_RAISED * fab_limit_learnt(k, &before->peaks[k])))
            return FALSE;
    }
    reference->threshold =
        fab_limit_learnt(FAB_MEASURE_NETWORK, &reference->peaks[FAB_MEASURE_NETWORK]);
    return TRUE;
}

/* By every measure, and so once their limits are known. */
static gboolean learn_selvedges(FabBatch *batch, FabRecipe *recipe, FabSelvedges most,
                                GError **error)
{
    FAB_EACH_SPECIMEN (one, batch) {
        g_auto(FabTrial) trial = {0};
        if (!fab_batch_try(batch, recipe, one, one->capture, &trial, error))
            return FALSE;
        for (FabSide side = 0; side < FAB_SIDES && trial.saliency; side++)
            for (int i = 0; i < FAB_SELVEDGE_BLOCKS; i++)
                most.sides[side][i] =
                    MAX(most.sides[side][i], batch->scorer.selvedges.sides[side][i]);
    }
    recipe->selvedges = most;
    return TRUE;
}

/* Cloth that is merely rough is judged better, and faster, as plain. */
static gboolean drop_useless_sheets(FabBatch *batch, FabRecipe *recipe, GError **error)
{
    int votes = 0, tried = 0;

    fab_recipe_index(recipe, batch->scorer.workers);
    for (FabSpecimen *one = fab_batch_next(batch, NULL); one && tried < 3;
         one = fab_batch_next(batch, one), tried++) {
        g_auto(FabTrial) trial = {0};
        if (!fab_batch_try(batch, recipe, one, NULL, &trial, error))
            return FALSE;
        votes += trial.features->unexplained > FAB_MOST_UNEXPLAINED;
    }
    if (2 * votes > tried)
        g_ptr_array_set_size(recipe->sheets, 0);
    return TRUE;
}

gboolean fab_batch_calibrate(FabBatch *batch, FabRecipe *recipe, GError **error)
{
    FabReference *reference = &recipe->reference, learnt = *reference;
    const FabSelvedges selvedges = recipe->selvedges;
    GArray *dust[FAB_MEASURES];

    recipe->selvedges = (FabSelvedges){0}; /* so that new cloth may show another kind */
    if (reference->frames == 0 && recipe->sheets->len > 0 &&
        !drop_useless_sheets(batch, recipe, error))
        return FALSE;
    if (!try_all(batch, recipe, &learnt, error))
        return FALSE;
    sift(batch, recipe, NULL);
    learn_usual(batch, &learnt);
    *reference = learnt;
    reference->threshold = MAX(reference->threshold, FAB_DEFAULT_THRESHOLD);

    if (!try_all(batch, recipe, NULL, error))
        return FALSE;
    sift(batch, recipe, dust);
    take_evidence(batch, reference);
    const gboolean sound = !batch->trusted || rise_over_marks(batch, reference, &learnt);
    learn_gauge(batch, reference);
    for (int k = 0; k < FAB_MEASURES; k++) {
        fab_dust_join(recipe->specks, dust[k],
                      reference->threshold / fab_limit_learnt(k, &reference->peaks[k]));
        g_array_unref(dust[k]);
    }
    fab_recipe_index(recipe, batch->scorer.workers);
    if (!sound) {
        g_set_error_literal(
            error, FAB_ERROR, FAB_ERROR_INPUT,
            "a mark in this frame is so strong that learning it would hide real defects");
        return FALSE;
    }
    return !fab_has_edge(recipe->margins) || learn_selvedges(batch, recipe, selvedges, error);
}
