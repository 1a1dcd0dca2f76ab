#include "outline.h"

#include "engine/detect/steps.h"
#include "refine.h"

#include <math.h>

#define WIDER 0.7F         /* of the level */
#define CORE 0.7F          /* of the peak */
#define LEAST_OF_CORE 0.1F /* a thread fills little of its own */
#define SURROUNDINGS 8     /* pixels */

/* A pixel may belong to the region if one of the blocks that it is mixed from does. */
static void find_members(const FabRegions *regions, int label, int x, int y, int count,
                         guint8 *members)
{
    const int width = regions->map.width, top = MAX(y - FAB_BLOCK / 2, 0) / FAB_BLOCK;
    const int *above = regions->labels + top * width;
    const int *below = regions->labels + MIN(top + 1, regions->map.height - 1) * width;

    for (int i = 0; i < count; i++) {
        int left = MAX(x + i - FAB_BLOCK / 2, 0) / FAB_BLOCK, right = MIN(left + 1, width - 1);
        members[i] = above[left] == label || above[right] == label || below[left] == label ||
                             below[right] == label
                         ? 255
                         : 0;
    }
}

/* Returns the box around the marked pixels. */
static FabBox bounds_of(const guint8 *marks, FabBox box)
{
    FabBox bounds = {0};

    for (int y = 0; y < box.height; y++, marks += box.width) {
        const guint8 *first = memchr(marks, 255, box.width), *last = marks + box.width - 1;
        if (!first)
            continue;
        while (!*last)
            last--;
        FabBox run = {box.x + (int)(first - marks), box.y + y, (int)(last + 1 - first), 1};
        bounds = bounds.width ? fab_box_union(bounds, run) : run;
    }
    return bounds;
}

static void mark(const FabOutliner *outliner, int label, float level, FabBox box, guint8 *marks)
{
    const FabSaliency *saliency = outliner->saliency;
    const float least = level * saliency->scale;
    float *scores = fab_scratch_floats(outliner->work, 2 * (gsize)box.width);
    guint8 *members = (guint8 *)(scores + box.width);

    for (int y = box.y; y < box.y + box.height; y++, marks += box.width) {
        if (y == box.y || (y - saliency->cloth.y) % FAB_BLOCK == FAB_BLOCK / 2)
            find_members(outliner->regions, label, box.x - saliency->cloth.x, y - saliency->cloth.y,
                         box.width, members);
        fab_saliency_read(saliency, box.x, y, box.width, scores);
#pragma omp simd
        for (int i = 0; i < box.width; i++)
            marks[i] = members[i] & (scores[i] > least ? 255 : 0);
    }
}

/* An outline takes in some sound cloth, so a hole shows what lies under it only in its middle. NAN
 * if the defect does not fill that. */
static double middle_level(const FabOutliner *outliner, const FabDefect *defect)
{
    const FabBox box = defect->box;
    const int width = MAX(box.width / 3, 1), height = MAX(box.height / 3, 1);
    const int left = (box.width - width) / 2, top = (box.height - height) / 2;
    float *luma = fab_scratch_floats(outliner->work, width);
    double sum = 0;

    for (int y = top; y < top + height; y++) {
        if (memchr(defect->mask + (gsize)y * box.width + left, 0, width))
            return NAN;
        fab_image_read_luma(outliner->image, box.x + left, box.y + y, width, luma);
        for (int i = 0; i < width; i++)
            sum += luma[i];
    }
    return sum / ((double)width * height);
}

static void measure(const FabOutliner *outliner, const guint8 *marks, FabBox box, FabDefect *defect)
{
    float *luma = fab_scratch_floats(outliner->work, box.width);
    double inside = 0, all = 0;

    for (int y = box.y; y < box.y + box.height; y++, marks += box.width) {
        float row_inside = 0, row_all = 0;
        int area = 0;
        fab_image_read_luma(outliner->image, box.x, y, box.width, luma);
#pragma omp simd reduction(+ : row_inside, row_all, area)
        for (int i = 0; i < box.width; i++) {
            row_all += luma[i];
            row_inside += luma[i] * (marks[i] & 1);
            area += marks[i] & 1;
        }
        inside += row_inside;
        all += row_all;
        defect->area += area;
    }
    int around = box.width * box.height - defect->area;
    const double middle = middle_level(outliner, defect);
    const double level = isnan(middle) ? inside / defect->area : middle;
    defect->brightness = around > 0 ? (float)((level + 1) / ((all - inside) / around + 1)) : 1;
}

static void crop_mask(FabDefect *defect, const guint8 *marks, FabBox within)
{
    const FabBox box = defect->box;

    defect->mask = g_new(guint8, (gsize)box.width * box.height);
    for (gsize y = 0; y < (gsize)box.height; y++)
        memcpy(defect->mask + y * box.width,
               marks + (box.y - within.y + y) * within.width + box.x - within.x, box.width);
}

/* Where a defect hides a motif, its copies may be of the ground. Then only what is left of the
 * motif differs from them, and the defect itself does not. */
static gboolean holds_core(const FabOutliner *outliner, const FabRegion *region, FabBox box,
                           const guint8 *marks, guint8 *core)
{
    int all = 0, shared = 0;

    mark(outliner, region->label, CORE * region->peak, box, core);
    for (int i = 0; i < box.width * box.height; i++) {
        all += core[i] & 1;
        shared += core[i] & marks[i] & 1;
    }
    return (float)shared > LEAST_OF_CORE * (float)all;
}

gboolean fab_outline(FabOutliner *outliner, const FabRegion *region, float level, FabDefect *defect)
{
    const FabBox cloth = outliner->saliency->cloth;
    const FabBox box = fab_box_grow(
        (FabBox){cloth.x + region->box.x * FAB_BLOCK, cloth.y + region->box.y * FAB_BLOCK,
                 region->box.width * FAB_BLOCK, region->box.height * FAB_BLOCK},
        SURROUNDINGS, cloth);
    const int area = box.width * box.height;
    guint8 *marks = fab_scratch_get(outliner->marks, 2 * (gsize)area);

    /* The pixels choose from a wider area than the saliency would. */
    gboolean refined = area <= outliner->to_refine && fab_step_is_on(FAB_STEP_REFINE);
    if (refined) {
        outliner->to_refine -= area;
        mark(outliner, region->label, WIDER * level, box, marks);
        refined = memchr(marks, 255, area) &&
                  fab_refine_outline(outliner->image, cloth, box, marks, outliner->work) &&
                  holds_core(outliner, region, box, marks, marks + area);
    }
    if (!refined)
        mark(outliner, region->label, level, box, marks);
    if (!memchr(marks, 255, area))
        return FALSE;
    *defect = (FabDefect){bounds_of(marks, box)};
    crop_mask(defect, marks, box);
    measure(outliner, marks, box, defect);
    return TRUE;
}
