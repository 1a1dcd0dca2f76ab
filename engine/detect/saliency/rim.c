#include "rim.h"

#include "engine/base/numbers.h"
#include "engine/detect/features/features.h"

#define DEPTH 24     /* blocks that the padding reaches */
#define RISING 6     /* blocks within which its effect is greatest */
#define FADING 12.0F /* blocks */
#define FADING_AT_SELVEDGE 6.0F
#define FADED 0.3F
#define SAMPLED 15
#define PLAIN 1.8F /* saliency */

/* The second highest of the sides' medians, so that a defect along one side is not discounted. */
static float usual_at(const FabMap *map, int width, int height, int depth)
{
    float medians[FAB_SIDES];

    for (FabSide side = 0; side < FAB_SIDES; side++) {
        const FabApproach from = fab_approach_within(side, width, height, map->width);
        float values[SAMPLED];
        for (int i = 0; i < SAMPLED; i++)
            values[i] = map->values[fab_approach_index(
                &from, (2 * i + 1) * from.lines / (2 * SAMPLED), depth)];
        medians[side] = fab_quantile_in_place(values, SAMPLED, 0.5F);
    }
    return fab_quantile_in_place(medians, FAB_SIDES, 0.6F);
}

void fab_rim_discount(const FabMap *map, FabBox cloth)
{
    const int width = fab_divide_up(cloth.width, FAB_BLOCK),
              height = fab_divide_up(cloth.height, FAB_BLOCK);
    const int deepest = MIN(DEPTH, MIN(width, height) / 2);
    float excess[DEPTH + 1] = {0};

    /* Further in it only falls, so a defect there is not taken for it. */
    for (int depth = 0; depth < deepest && (depth < RISING || excess[depth - 1] > 0); depth++) {
        const float usual = MAX(usual_at(map, width, height, depth) / PLAIN - 1, 0);
        excess[depth] = depth < RISING ? usual : MIN(usual, excess[depth - 1]);
        for (int outer = 0; outer < depth; outer++)
            excess[outer] = MAX(excess[outer], excess[depth]);
    }
    for (int y = 0; y < height && excess[0] > 0; y++) {
        const float down = 1 + excess[MIN(MIN(y, height - 1 - y), DEPTH)];
        float *row = fab_map_row(map, y);
        for (int x = 0; x < deepest; x++) {
            row[x] /= down + excess[x];
            row[width - 1 - x] /= down + excess[x];
        }
        for (int x = deepest; down > 1 && x < width - deepest; x++)
            row[x] /= down;
    }
}

/* `sides` are the margins before and after. */
static float fade_at(int place, int length, const int sides[2])
{
    const float before = (float)place / (sides[0] ? FADING_AT_SELVEDGE : FADING);
    const float after = (float)(length - 1 - place) / (sides[1] ? FADING_AT_SELVEDGE : FADING);

    return fab_clamp(MIN(before, after), FADED, 1);
}

void fab_rim_fade(const FabMap *map, const FabWeb *cloth)
{
    const int width = fab_divide_up(cloth->cells.box.width, FAB_BLOCK);
    const int height = fab_divide_up(cloth->cells.box.height, FAB_BLOCK);
    float across[FAB_MAX_SIDE / FAB_BLOCK];

    for (int x = 0; x < width; x++)
        across[x] = fade_at(x, width, cloth->margins.sides + FAB_SIDE_LEFT);
    for (int y = 0; y < height; y++) {
        const float down = fade_at(y, height, cloth->margins.sides + FAB_SIDE_TOP);
        float *row = fab_map_row(map, y);
        for (int x = 0; x < width; x++)
            row[x] *= MIN(down, across[x]);
    }
}
