#include "difference.h"

#include "engine/base/numbers.h"

#include <math.h>

#define ROWS_A_TASK 4
#define SAMPLED 768
#define USUAL_SHARE 0.4F
#define TO_VARIANCE 3.6F       /* from that quantile of a normal value's square */
#define SPECK_TO_VARIANCE 0.6F /* a speck is the largest of several */
#define OVER_KNOWN 4.0F
#define UNIT                                                                                       \
    6 /* variances, so that sound cloth stays about as far under a limit as its saliency does */

/* Added to the usual deviation. On the evenest cloth, a fainter change is of no concern, and light,
 * focus and compression give as much. */
static const float floors[FAB_DIFFERENCES] = {0.008F, 0.05F, 0.004F, 0.004F};
/* Passes of the smoothing filter, which must be odd. Contrast is known less exactly than a mean. */
static const int smoothings[FAB_PLANES] = {1, 3, 1, 1};

typedef struct {
    const FabExpectation *expectation;
    FabMap maps[FAB_PLANES][2], specks;
} Job;

/* Leaves the result in the plane's second map: squared, unless it is a tint. */
static void subtract_plane(gpointer data, int plane, int worker)
{
    const Job *job = data;
    const FabMap *maps = job->maps[plane];

    for (int y = 0; y < maps->height; y++)
        FAB_CPU_PICK(fab_difference_rows)
            ->subtract(job->expectation, plane, y, fab_map_row(maps, y));
    for (int pass = 0; pass < smoothings[plane]; pass++)
        fab_map_smooth(&maps[pass % 2], &maps[1 - pass % 2], NULL);
    for (int y = 0; y < maps->height; y++) {
        float *row = fab_map_row(&maps[1], y);
        for (int x = 0; x < maps->width && plane < FAB_GREY_PLANES; x++)
            row[x] *= row[x];
        fab_clear_off_cloth(job->expectation->view.cloth, FAB_DIFFERENCE_BLOCK, y, row);
    }
}

static void find_specks(gpointer data, int task, int worker)
{
    const Job *job = data;

    for (int y = task * ROWS_A_TASK; y < (task + 1) * ROWS_A_TASK; y++) {
        float *row = fab_map_row(&job->specks, y);
        FAB_CPU_PICK(fab_difference_rows)->find_specks(job->expectation, y, row);
        fab_clear_off_cloth(job->expectation->view.cloth, FAB_DIFFERENCE_BLOCK, y, row);
    }
}

static float usual_in(const FabMap *map, const FabWeb *cloth)
{
    const int area = (int)fab_map_area(map), taken = MIN(area, SAMPLED);
    float values[SAMPLED] = {0};
    int count = 0;

    for (int i = 0; i < taken; i++) {
        const int at = fab_sample_index(i, taken, area);
        values[count] = map->values[at];
        count += fab_map_row(&cloth->inset, at / map->width * 2)[at % map->width * 2] > 0;
    }
    return fab_quantile_in_place(values, MAX(count, 1), USUAL_SHARE);
}

/* Squares the two tints' differences, into the first. Along the cloth's own tint they vary with its
 * yarns, so they count for less that way. */
static void square_tints(const FabMap *blue, const FabMap *red, const FabExpectation *expectation)
{
    const float angle =
        atan2f(expectation->offsets[FAB_PLANE_RED], expectation->offsets[FAB_PLANE_BLUE]);
    const float cosine = cosf(angle), sine = sinf(angle);
    const float floor = fab_square(floors[FAB_DIFFERENCE_COLOUR]) / TO_VARIANCE;
    const FabWeb *cloth = expectation->view.cloth;

    for (gsize i = 0; i < fab_map_area(blue); i++) {
        const float b = blue->values[i], r = red->values[i];
        blue->values[i] = fab_square(cosine * b + sine * r);
        red->values[i] = fab_square(cosine * r - sine * b);
    }
    const float weight = MIN((usual_in(red, cloth) + floor) / (usual_in(blue, cloth) + floor), 1);
    for (gsize i = 0; i < fab_map_area(blue); i++)
        blue->values[i] = weight * blue->values[i] + red->values[i];
}

void fab_differences_measure(FabDifferences *differences, const FabExpectation *expectation,
                             const float *known, FabScratch *work, FabWorkers *workers)
{
    const FabMap *maps = differences->maps;
    const gsize area = fab_map_area(maps);
    const int planes = MIN(expectation->seen.plane_count,
                           expectation->matched ? expectation->pattern.plane_count : FAB_PLANES);
    float *memory = fab_scratch_floats(work, (FAB_PLANES + 1) * area);
    Job job = {expectation, .specks = maps[FAB_DIFFERENCE_SPECK]};

    for (int k = 0; k < planes; k++) {
        job.maps[k][0] = fab_map_take(&memory, maps->width, maps->height);
        job.maps[k][1] =
            k < FAB_PLANE_RED ? maps[k] : fab_map_take(&memory, maps->width, maps->height);
    }
    fab_workers_run(workers, planes, subtract_plane, &job);
    if (planes == FAB_PLANES)
        square_tints(&maps[FAB_DIFFERENCE_COLOUR], &job.maps[FAB_PLANE_RED][1], expectation);

    if (!expectation->matched)
        fab_workers_run(workers, maps->height / ROWS_A_TASK, find_specks, &job);

    const gboolean measured[FAB_DIFFERENCES] = {TRUE, TRUE, planes == FAB_PLANES,
                                                !expectation->matched};
    memset(differences->usual, 0, sizeof differences->usual);
    for (int k = 0; k < FAB_DIFFERENCES; k++) {
        if (!measured[k])
            continue;
        float usual = (k == FAB_DIFFERENCE_SPECK ? SPECK_TO_VARIANCE : TO_VARIANCE) *
                          usual_in(&maps[k], expectation->view.cloth) +
                      fab_square(floors[k]);
        if (known && known[k] > 0)
            usual = CLAMP(usual, known[k], OVER_KNOWN * known[k]);
        differences->usual[k] = usual;
        for (gsize i = 0; i < area; i++)
            maps[k].values[i] *= 1 / (UNIT * usual);
    }
}
