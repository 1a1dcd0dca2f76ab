/* Groups a map's high blocks into regions. */
#pragma once

#include "engine/base/image.h"
#include "engine/base/scratch.h"
#include "map.h"

typedef struct {
    FabBox box; /* in blocks */
    float peak;
    int label;
} FabRegion;

typedef struct {
    FabMap map;
    int *labels;  /* for each block: its region's, or 0 */
    GArray *list; /* of FabRegion, highest peak first */
    FabScratch memory;
} FabRegions;

/* Each region is a connected set of blocks over `floor`, of which one is over `seed`. Past `most`
 * regions, the weakest are joined into one. */
void fab_regions_find(FabRegions *regions, const FabMap *map, float seed, float floor, int most);
void fab_regions_clear(FabRegions *regions);

static inline FabBox fab_box_union(FabBox a, FabBox b)
{
    int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (FabBox){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                    MAX(a.y + a.height, b.y + b.height) - y};
}

/* `box` with `margin` added all round, as far as `bounds` allow. */
static inline FabBox fab_box_grow(FabBox box, int margin, FabBox bounds)
{
    int x = MAX(box.x - margin, bounds.x), y = MAX(box.y - margin, bounds.y);
    return (FabBox){x, y, MIN(box.x + box.width + margin, bounds.x + bounds.width) - x,
                    MIN(box.y + box.height + margin, bounds.y + bounds.height) - y};
}
