#include "confirm.h"

#include "engine/detect/regions.h"

#include <math.h>

/* Scores. */
#define BEYOND_DOUBT 1.6F
#define HELD 0.95F
#define SEEN 0.8F

void fab_last_look_clear(FabLastLook *last)
{
    g_clear_pointer(&last->capture, fab_capture_unref);
    g_clear_pointer(&last->saliency, fab_saliency_unref);
    g_clear_pointer(&last->matcher, fab_matcher_free);
}

/* The highest score around a block, or -1 if that is not in the map. */
static float score_around(const FabSaliency *saliency, int x, int y)
{
    const FabMap *map = &saliency->map;
    float highest = 0;

    if (x < 0 || y < 0 || x >= map->width || y >= map->height || fab_map_row(map, y)[x] == 0)
        return -1;
    const FabBox box =
        fab_box_grow((FabBox){x, y, 1, 1}, 1, (FabBox){0, 0, map->width, map->height});
    for (int row = box.y; row < box.y + box.height; row++)
        for (int column = box.x; column < box.x + box.width; column++)
            highest = MAX(highest, fab_map_row(map, row)[column]);
    return highest * saliency->scale;
}

static void hold_unseen(FabSaliency *saliency, const FabSaliency *last, FabShift travel)
{
    const FabBox cloth = saliency->cloth;
    const int dx = (int)lround((travel.x + cloth.x - last->cloth.x) / FAB_BLOCK);
    const int dy = (int)lround((travel.y + cloth.y - last->cloth.y) / FAB_BLOCK);
    const FabMap *map = &saliency->map;

    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++) {
            float *value = fab_map_row(map, y) + x;
            if (*value * saliency->scale <= HELD)
                continue;
            const float before = score_around(last, x + dx, y + dy);
            const gboolean comes_again = score_around(saliency, x - dx, y - dy) >= 0;
            if (before < SEEN && (before >= 0 || comes_again))
                *value = HELD / saliency->scale;
        }
    saliency->peak = fab_map_peak(map) * saliency->scale;
}

void fab_confirm(FabLastLook *last, FabCapture *capture, FabSaliency *saliency)
{
    const FabImage *luma = &capture->luma;

    if (last->capture &&
        (last->capture->luma.width != luma->width || last->capture->luma.height != luma->height ||
         memcmp(&last->capture->region, &capture->region, sizeof capture->region) != 0))
        fab_last_look_clear(last);
    if (last->capture && saliency->peak > 1 && saliency->peak < BEYOND_DOUBT) {
        if (!last->matcher)
            last->matcher = fab_matcher_new(luma->width, luma->height);
        fab_matcher_set_key(last->matcher, &last->capture->luma, last->saliency->cloth);
        const FabPeak travel =
            fab_matcher_search(last->matcher, luma, saliency->cloth, INFINITY, 1);
        if (travel.strength > 0)
            hold_unseen(saliency, last->saliency, travel.shift);
    }
    g_clear_pointer(&last->capture, fab_capture_unref);
    g_clear_pointer(&last->saliency, fab_saliency_unref);
    last->capture = fab_capture_ref(capture);
    last->saliency = fab_saliency_ref(saliency);
}
