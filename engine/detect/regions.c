#include "regions.h"

#define SPAN 64 /* values that are passed over at once */

/* The first place from `at` with a value over `limit`, or `end`. */
static int next_over(const float *values, int at, int end, float limit)
{
    for (; at < end && !(values[at] > limit); at++)
        for (; at % SPAN == 0 && at + SPAN < end; at += SPAN) {
            int over = 0;
#pragma omp simd reduction(| : over)
            for (int i = 1; i <= SPAN; i++)
                over |= values[at + i] > limit;
            if (over)
                break;
        }
    return at;
}

static FabRegion flood(const FabRegions *regions, int start, float floor, int label, int *stack)
{
    const FabMap *map = &regions->map;
    const FabBox whole = {0, 0, map->width, map->height};
    FabRegion region = {{start % map->width, start / map->width, 1, 1}, 0, label};
    int waiting = 1;

    stack[0] = start;
    regions->labels[start] = label;
    while (waiting > 0) {
        int at = stack[--waiting];
        FabBox block = {at % map->width, at / map->width, 1, 1};
        FabBox around = fab_box_grow(block, 1, whole);
        region.box = fab_box_union(region.box, block);
        region.peak = MAX(region.peak, map->values[at]);
        for (int y = around.y; y < around.y + around.height; y++)
            for (int i = y * map->width + around.x, end = i + around.width; i < end; i++)
                if (!regions->labels[i] && map->values[i] > floor) {
                    regions->labels[i] = label;
                    stack[waiting++] = i;
                }
    }
    return region;
}

static int by_falling_peak(gconstpointer a, gconstpointer b)
{
    float first = ((const FabRegion *)a)->peak, second = ((const FabRegion *)b)->peak;
    return (first < second) - (first > second);
}

static void join_weakest(FabRegions *regions, guint most)
{
    FabRegion *joined = &g_array_index(regions->list, FabRegion, most - 1);

    for (guint i = most; i < regions->list->len; i++) {
        const FabRegion *weak = &g_array_index(regions->list, FabRegion, i);
        joined->box = fab_box_union(joined->box, weak->box);
        for (int y = weak->box.y; y < weak->box.y + weak->box.height; y++) {
            int *labels = regions->labels + y * regions->map.width + weak->box.x;
            for (int x = 0; x < weak->box.width; x++)
                labels[x] = labels[x] == weak->label ? joined->label : labels[x];
        }
    }
    g_array_set_size(regions->list, most);
}

void fab_regions_find(FabRegions *regions, const FabMap *map, float seed, float floor, int most)
{
    const int area = map->width * map->height;

    if (!regions->list)
        regions->list = g_array_new(FALSE, FALSE, sizeof(FabRegion));
    g_array_set_size(regions->list, 0);
    regions->map = *map;
    regions->labels = fab_scratch_get(&regions->memory, 2 * sizeof(int) * area);
    memset(regions->labels, 0, sizeof(int) * area);
    for (int at = next_over(map->values, 0, area, seed); at < area;
         at = next_over(map->values, at + 1, area, seed))
        if (!regions->labels[at]) {
            FabRegion region =
                flood(regions, at, floor, (int)regions->list->len + 1, regions->labels + area);
            g_array_append_val(regions->list, region);
        }
    g_array_sort(regions->list, by_falling_peak);
    if (regions->list->len > (guint)most)
        join_weakest(regions, most);
}

void fab_regions_clear(FabRegions *regions)
{
    g_clear_pointer(&regions->list, g_array_unref);
    fab_scratch_clear(&regions->memory);
}
