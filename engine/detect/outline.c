#include "outline.h"

#define SURROUNDINGS 8 /* pixels */

/* A pixel belongs to the region if one of the blocks that it is mixed from does. */
static gboolean belongs(const FabRegions *regions, int label, int x, int y)
{
    const int width = regions->map.width;
    int left = MAX(x - FAB_BLOCK / 2, 0) / FAB_BLOCK, top = MAX(y - FAB_BLOCK / 2, 0) / FAB_BLOCK;
    int right = MIN(left + 1, width - 1), bottom = MIN(top + 1, regions->map.height - 1);
    const int *above = regions->labels + top * width, *below = regions->labels + bottom * width;
    return above[left] == label || above[right] == label || below[left] == label ||
           below[right] == label;
}

static void crop_mask(FabDefect *defect, const guint8 *mask, FabBox within)
{
    const FabBox box = defect->box;

    defect->mask = g_new(guint8, (gsize)box.width * box.height);
    for (gsize y = 0; y < (gsize)box.height; y++)
        memcpy(defect->mask + y * box.width,
               mask + (box.y - within.y + y) * within.width + box.x - within.x, box.width);
}

gboolean fab_outline(const FabSaliency *saliency, const FabRegions *regions,
                     const FabRegion *region, float level, const FabImage *image, FabDefect *defect)
{
    const FabBox cloth = saliency->cloth;
    const FabBox box = fab_box_grow(
        (FabBox){cloth.x + region->box.x * FAB_BLOCK, cloth.y + region->box.y * FAB_BLOCK,
                 region->box.width * FAB_BLOCK, region->box.height * FAB_BLOCK},
        SURROUNDINGS, cloth);
    g_autofree guint8 *mask = g_new(guint8, (gsize)box.width * box.height);
    g_autofree float *scores = g_new(float, 2 * (gsize)box.width);
    float *luma = scores + box.width;
    double inside = 0, all = 0;

    *defect = (FabDefect){0};
    for (int y = box.y; y < box.y + box.height; y++) {
        guint8 *marks = mask + (gsize)(y - box.y) * box.width;
        int first = box.width, last = -1;
        fab_saliency_read(saliency, box.x, y, box.width, scores);
        fab_image_read_luma(image, box.x, y, box.width, luma);
        for (int i = 0; i < box.width; i++) {
            all += luma[i];
            marks[i] = 0;
            if (scores[i] > level * saliency->scale &&
                belongs(regions, region->label, box.x + i - cloth.x, y - cloth.y)) {
                marks[i] = 255;
                inside += luma[i];
                first = MIN(first, i);
                last = i;
                defect->area++;
            }
        }
        FabBox run = {box.x + first, y, last + 1 - first, 1};
        if (last >= 0)
            defect->box = defect->box.width ? fab_box_union(defect->box, run) : run;
    }
    if (defect->area == 0)
        return FALSE;
    int around = box.width * box.height - defect->area;
    defect->brightness =
        around > 0 ? (float)((inside / defect->area + 1) / ((all - inside) / around + 1)) : 1;
    crop_mask(defect, mask, box);
    return TRUE;
}
