#include "selvedge.h"

#include "engine/base/numbers.h"

#define WIDEST FAB_SELVEDGE_BLOCKS
#define OVER_KNOWN 4.0F
#define KNOWN_WANDER 4 /* blocks */
#define WANDER 2       /* blocks */
#define LONGEST_GAP 5  /* blocks of plain cloth within a selvedge */
#define USUAL_SHARE 0.75F
#define PLAIN 2.0F /* the saliency up to which cloth is plain */
#define LOWERED_TO 1.7F
#define FRINGE 2 /* blocks, which may show loose ends */
#define MOST_SAMPLED 128
#define MOST_LINES (FAB_MAX_SIDE / FAB_BLOCK)

typedef struct {
    FabApproach from;
    float *values;
    int starts[MOST_LINES]; /* the depth of each line's first block of cloth */
} Band;

static float *block_at(const Band *band, int line, int distance)
{
    int depth = MIN(band->starts[line] + distance, band->from.depth - 1);
    return band->values + fab_approach_index(&band->from, line, depth);
}

static float usual_at(const Band *band, int distance)
{
    float values[MOST_SAMPLED] = {0};
    int taken = MIN(band->from.lines, MOST_SAMPLED), count = 0;

    for (int i = 0; i < taken; i++) {
        values[count] = *block_at(band, fab_sample_index(i, taken, band->from.lines), distance);
        count += values[count] > 0;
    }
    return fab_quantile_in_place(values, MAX(count, 1), USUAL_SHARE);
}

static float most_allowed(const float *known, int distance)
{
    float most = 0;

    for (int near = MAX(distance - KNOWN_WANDER, 0);
         near < MIN(distance + KNOWN_WANDER + 1, WIDEST); near++)
        most = MAX(most, known[near]);
    return OVER_KNOWN * MAX(most, PLAIN);
}

static void discount_side(const FabMap *map, const FabWeb *cloth, FabSide side, const float *known,
                          float *usual)
{
    Band band = {fab_approach(side, map->width, map->height), map->values};
    int width = 0;

    for (int line = 0; line < band.from.lines; line++)
        band.starts[line] = fab_blocks_off_cloth(&cloth->inset, side, line);
    /* The selvedge ends at the first stretch of plain cloth; a line beyond it is a defect. */
    for (int distance = 0; distance < MIN(WIDEST, width + LONGEST_GAP + 1); distance++) {
        usual[distance] = usual_at(&band, distance);
        if (usual[distance] > PLAIN)
            width = distance + 1;
    }
    for (int distance = 0; distance < width + WANDER; distance++) {
        float most = distance < FRINGE ? 1.5F * PLAIN : PLAIN;
        for (int near = MAX(distance - WANDER, 0); near < MIN(distance + WANDER + 1, width); near++)
            most = MAX(most, usual[near]);
        if (known)
            most = MIN(most, most_allowed(known, distance));
        for (int line = 0; line < band.from.lines; line++)
            if (band.starts[line] + distance < band.from.depth)
                *block_at(&band, line, distance) *= LOWERED_TO / most;
    }
}

FabSelvedges fab_selvedges_discount(const FabMap *map, const FabWeb *cloth,
                                    const FabSelvedges *known)
{
    FabSelvedges usual = {0};

    for (FabSide side = 0; side < FAB_SIDES; side++)
        if (cloth->margins.sides[side])
            discount_side(map, cloth, side,
                          known && known->sides[side][0] > 0 ? known->sides[side] : NULL,
                          usual.sides[side]);
    return usual;
}
