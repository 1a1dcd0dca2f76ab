#include "engine/base/explain.h"
#include "segment/optimal.h"
#include "segment/outline.h"

#include <math.h>
#include <string.h>

/* Blocks down to this share of the threshold join a defect, so that a faint line stays whole. */
#define JOINING_SHARE 0.35F
#define LEAST_JOINING 2.0F /* saliency, however high the sensitivity: sound cloth has 1 */
#define HIGHEST_OUTLINE 2  /* times the threshold */
#define GLOW 0.2F          /* of the peak */
#define SMALL_BLOCKS 16
#define SURROUNDING_BLOCKS 2
#define MOST_REFINED 65536 /* pixels of a frame, strongest defects first */

struct FabSegmenter {
    FabRegions regions;
    FabScratch marks, work;
};

FabSegmenter *fab_segmenter_new(void)
{
    return g_new0(FabSegmenter, 1);
}

void fab_segmenter_free(FabSegmenter *segmenter)
{
    if (!segmenter)
        return;
    fab_regions_clear(&segmenter->regions);
    fab_scratch_clear(&segmenter->marks);
    fab_scratch_clear(&segmenter->work);
    g_free(segmenter);
}

static void clear_findings(gpointer data)
{
    FabFindings *findings = data;
    for (int i = 0; i < findings->defect_count; i++)
        g_free(findings->defects[i].mask);
    g_free(findings->defects);
}

FabFindings *fab_findings_ref(FabFindings *findings)
{
    return g_atomic_rc_box_acquire(findings);
}

void fab_findings_unref(FabFindings *findings)
{
    g_atomic_rc_box_release_full(findings, clear_findings);
}

/* The optimal threshold of the cloth in `box`, with saliency stretched to the grey levels
 * (eq. 16). With a `label`, other regions are left out, and the saliency's root is taken, which
 * rises in step with a defect's contrast. */
static float optimal_level(const FabMap *map, FabBox box, const int *labels, int label)
{
    guint32 histogram[FAB_GREY_LEVELS] = {0};
    float low = G_MAXFLOAT, high = 0;

    for (int pass = 0; pass < 2; pass++)
        for (int y = box.y; y < box.y + box.height; y++)
            for (int i = y * map->width + box.x, end = i + box.width; i < end; i++) {
                if (map->values[i] == 0 || (label && labels[i] && labels[i] != label))
                    continue;
                float value = label ? sqrtf(map->values[i]) : map->values[i];
                low = MIN(low, value);
                high = MAX(high, value);
                if (pass == 1 && high > low)
                    histogram[(int)((FAB_GREY_LEVELS - 1) * (value - low) / (high - low) + 0.5F)]++;
            }
    if (high <= low)
        return 0;
    const float level =
        low + (high - low) * fab_optimal_threshold(histogram) / (FAB_GREY_LEVELS - 1);
    return label ? level * level : level;
}

/* A large defect keeps its fainter parts. Around a small and strong one, those are only its glow.
 */
static float highest_outline(const FabRegion *region, float seed)
{
    const gboolean small = MAX(region->box.width, region->box.height) <= SMALL_BLOCKS;
    return MAX(HIGHEST_OUTLINE * seed, small ? GLOW * region->peak : 0);
}

static void find_defects(FabSegmenter *segmenter, const FabSaliency *saliency,
                         const FabImage *image, const FabSegmenterSettings *settings,
                         FabFindings *findings)
{
    FabRegions *regions = &segmenter->regions;
    const FabMap *map = &saliency->map;
    const FabBox whole = {0, 0, map->width, map->height};
    const gboolean stretched = settings->threshold == FAB_THRESHOLD_STRETCHED;
    const float scale = saliency->scale * findings->sensitivity;
    const float seed = stretched ? optimal_level(map, whole, NULL, 0) : 1 / scale;
    const float floor = stretched ? seed : MIN(seed, MAX(JOINING_SHARE * seed, LEAST_JOINING));

    FabOutliner outliner = {saliency,          regions,         image, stretched ? 0 : MOST_REFINED,
                            &segmenter->marks, &segmenter->work};

    fab_regions_find(regions, map, seed, floor, FAB_MAX_DEFECTS);
    findings->defects = g_new(FabDefect, regions->list->len);
    for (guint i = 0; i < regions->list->len; i++) {
        const FabRegion *region = &g_array_index(regions->list, FabRegion, i);
        FabDefect *defect = &findings->defects[findings->defect_count];
        float level = floor;
        if (!stretched)
            level = optimal_level(map, fab_box_grow(region->box, SURROUNDING_BLOCKS, whole),
                                  regions->labels, region->label);
        level = CLAMP(level, floor, highest_outline(region, seed));
        /* A lone block's peak lies between pixels, so its outline may have to be drawn lower. */
        if (!fab_outline(&outliner, region, level, defect) &&
            !fab_outline(&outliner, region, level / 2, defect))
            continue;
        defect->score = region->peak * scale;
        if (MAX(defect->box.width, defect->box.height) >= settings->min_size)
            findings->defect_count++;
        else
            g_free(defect->mask);
    }
}

/* No setting may make a frame clean that was not seen well. */
static void report_doubts(FabFindings *findings)
{
    const FabCondition *condition = &findings->condition;

    findings->score = MAX(findings->score, FAB_DOUBTED);
    findings->defect_count = condition->doubt_count;
    findings->defects = g_renew(FabDefect, findings->defects, condition->doubt_count);
    for (int i = 0; i < condition->doubt_count; i++) {
        const FabBox box = condition->doubts[i].box;
        const int area = box.width * box.height;
        findings->defects[i] =
            (FabDefect){box, area, FAB_DOUBTED, 1, memset(g_malloc(area), 255, area)};
    }
}

FabFindings *fab_segmenter_run(FabSegmenter *segmenter, const FabSaliency *saliency,
                               const FabImage *image, const FabSegmenterSettings *settings)
{
    g_return_val_if_fail(image->width == saliency->width && image->height == saliency->height,
                         NULL);

    FabFindings *findings = g_atomic_rc_box_new0(FabFindings);
    *findings = (FabFindings){
        .width = saliency->width,
        .height = saliency->height,
        .verdict = saliency->verdict,
        .notices = saliency->notices,
        .cloth = saliency->cloth,
        .condition = saliency->condition,
        .score = saliency->peak * (float)settings->sensitivity,
        .sensitivity = (float)settings->sensitivity,
    };
    if (saliency->verdict == FAB_VERDICT_INSPECTED &&
        (findings->score > 1 || settings->threshold == FAB_THRESHOLD_STRETCHED))
        find_defects(segmenter, saliency, image, settings, findings);
    if (findings->defect_count == 0 && findings->condition.doubt_count > 0)
        report_doubts(findings);
    fab_explain("outline %d defects: %s, score %.2f", findings->defect_count,
                fab_verdict_name(findings->verdict), findings->score);
    return findings;
}
