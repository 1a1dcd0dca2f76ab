#include "shading.h"

#include "engine/base/numbers.h"
#include "engine/detect/features/features.h"

#include <math.h>

#define SIDE FAB_SHADING_SIDE
#define POINTS FAB_SHADING_POINTS
#define LEAST_FRAMES 4
#define MEMORY 2000 /* frames; a lamp ages more slowly, and a stain passes sooner */
#define SETTLED_FRAMES 64
#define DRIFTED_POINTS 0.02F /* the share of them that must have drifted */
#define LEAST_CHANGE 0.1F
#define DEVIATIONS 4.0F
#define NEGLIGIBLE 0.25F /* of the threshold */

void fab_shading_sample(FabShading *shading, const FabExpectation *expectation)
{
    const FabImage *image = &expectation->view.capture->luma;
    const FabCells *cells = &expectation->view.cloth->cells;
    const FabBox box = cells->box;
    const float *light = expectation->light;
    const float level = expectation->view.cloth->typical.level * expf(expectation->shade);

    shading->width = image->width;
    shading->height = image->height;
    for (int i = 0; i < POINTS; i++) {
        const int x = (2 * (i % SIDE) + 1) * image->width / (2 * SIDE) - box.x;
        const int y = (2 * (i / SIDE) + 1) * image->height / (2 * SIDE) - box.y;
        const gboolean on_cloth = x >= 0 && x < box.width && y >= 0 && y < box.height &&
                                  fab_cell(cells, x / FAB_CELL, y / FAB_CELL)->cloth;
        shading->points[i] =
            on_cloth ? logf(light[y / FAB_CELL * cells->columns + x / FAB_CELL] / level) : NAN;
    }
}

static void learn_point(FabUsualShading *usual, int i, float value)
{
    usual->counts[i] = MIN(usual->counts[i] + 1, MEMORY);
    const float share = 1 / usual->counts[i], step = value - usual->means[i];
    usual->means[i] += share * step;
    usual->variances[i] = (1 - share) * (usual->variances[i] + share * step * step);
    if (usual->counts[i] <= SETTLED_FRAMES)
        usual->first_means[i] = usual->means[i];
}

/* Each point's score, with the change of the whole frame's level taken off. Returns the highest. */
static float score_points(FabUsualShading *usual, const FabShading *shading, float *scores)
{
    float changes[POINTS], highest = 0;
    int count = 0;

    for (int i = 0; i < POINTS; i++) {
        scores[i] = usual->counts[i] >= LEAST_FRAMES ? shading->points[i] - usual->means[i] : NAN;
        if (!isnan(scores[i]))
            changes[count++] = scores[i];
    }
    /* A level that lies between two groups of points belongs to the lighter one. */
    float level = count ? fab_quantile_in_place(changes, count, 0.5F) : 0;
    const float lighter = count ? fab_quantile_in_place(changes, count, FAB_TYPICAL_SHARE) : 0;
    level = lighter - level > LEAST_CHANGE / 4 ? lighter : level;
    for (int i = 0; i < POINTS; i++) {
        const float allowed = LEAST_CHANGE + DEVIATIONS * sqrtf(MAX(usual->variances[i], 0));
        scores[i] = isnan(scores[i]) ? 0 : fab_square((scores[i] - level) / allowed);
        highest = MAX(highest, scores[i]);
        if (scores[i] < NEGLIGIBLE && !isnan(shading->points[i]))
            learn_point(usual, i, shading->points[i] - level);
    }
    return highest;
}

/* The point before a block's centre, and how far the centre is towards the next. */
static float locate(int corner, int block, int size, int *point)
{
    float place = (corner + (block + 0.5F) * FAB_BLOCK) * SIDE / size - 0.5F;

    place = CLAMP(place, 0, SIDE - 1.001F);
    *point = (int)place;
    return place - *point;
}

float fab_shading_judge(FabUsualShading *usual, const FabShading *shading, float threshold,
                        const FabMap *map, FabBox cloth)
{
    float scores[POINTS], peak = 0;

    if (usual->width != shading->width || usual->height != shading->height)
        *usual = (FabUsualShading){shading->width, shading->height};
    if (score_points(usual, shading, scores) < NEGLIGIBLE)
        return 0;
    for (int y = 0; y < map->height; y++) {
        float line[SIDE], *row = fab_map_row(map, y);
        int point = 0;
        const float down = locate(cloth.y, y, shading->height, &point);
        for (int i = 0; i < SIDE; i++)
            line[i] =
                threshold * fab_mix(scores[point * SIDE + i], scores[(point + 1) * SIDE + i], down);
        for (int x = 0; x < map->width; x++) {
            const float across = locate(cloth.x, x, shading->width, &point);
            const float value = row[x] > 0 ? fab_mix(line[point], line[point + 1], across) : 0;
            row[x] = MAX(row[x], value);
            peak = MAX(peak, value);
        }
    }
    return peak;
}

float fab_shading_drift(const FabUsualShading *usual)
{
    float drifts[POINTS] = {0};
    int count = 0;

    for (int i = 0; i < POINTS; i++)
        if (usual->counts[i] > SETTLED_FRAMES)
            drifts[count++] = fabsf(usual->means[i] - usual->first_means[i]);
    return count ? fab_quantile_in_place(drifts, count, 1 - DRIFTED_POINTS) / LEAST_CHANGE : 0;
}
