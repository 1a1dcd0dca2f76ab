#include "rim.h"

#include "engine/base/numbers.h"
#include "engine/detect/features/features.h"

#define DEPTH 24                /* blocks that the padding reaches */
#define RISING 6                /* blocks within which its effect is greatest */
#define FADING 12.0F            /* blocks */
#define FADING_AT_SELVEDGE 9.0F /* for cloth that starts within the frame */
#define FADED 0.3F
#define SAMPLED 15
#define PLAIN 1.8F /* saliency */

/* The second highest of the sides' medians, so that a defect along one side is not excused. */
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
    for (int depth = 0; depth < deepest; depth++) {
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

static float fade_at(int place, int length, float fading)
{
    const float depth = (float)MIN(place, length - 1 - place);
    return fab_clamp(depth / fading, FADED, 1);
}

void fab_rim_fade(const FabMap *map, FabBox cloth)
{
    const int width = fab_divide_up(cloth.width, FAB_BLOCK);
    const int height = fab_divide_up(cloth.height, FAB_BLOCK);
    const float across = cloth.x > 0 ? FADING_AT_SELVEDGE : FADING;
    const float along = cloth.y > 0 ? FADING_AT_SELVEDGE : FADING;

    for (int y = 0; y < height; y++) {
        const float down = fade_at(y, height, along);
        float *row = fab_map_row(map, y);
        for (int x = 0; x < width; x++) {
            const float fade = fade_at(x, width, across);
            row[x] *= MIN(down, fade);
        }
    }
}
