#include "grounds.h"

#include "engine/base/numbers.h"

#include <math.h>

#define SHADES 8
#define SHADE_STEP 0.3F
#define EDGES 6
#define FAINTEST_EDGE 0.03F /* the next is twice as strong */
#define KINDS (SHADES * EDGES)
#define ROWS_A_TASK 16

#define SAMPLED 12288 /* blocks */
#define FEWEST 24     /* of a kind, or one defect could be them all */
#define USUAL_SHARE 0.75F
#define PLAIN 1.5F /* saliency */
#define OCTAVES 8
#define STEPS 4 /* in each */

typedef struct {
    const FabExpectation *expectation;
    FabMap smooth, edges;
    guint8 *kinds;
} Job;

static void find_edges(gpointer data, int task, int worker)
{
    const Job *job = data;
    const FabMap *shade = &job->smooth;

    for (int y = task * ROWS_A_TASK; y < MIN((task + 1) * ROWS_A_TASK, shade->height); y++) {
        const float *own = fab_map_row(shade, y), *above = fab_map_row(shade, MAX(y - 1, 0));
        const float *below = fab_map_row(shade, MIN(y + 1, shade->height - 1));
        float *row = fab_map_row(&job->edges, y);
        for (int x = 1; x < shade->width - 1; x++)
            row[x] = fabsf(own[x + 1] - own[x - 1]) + fabsf(below[x] - above[x]);
        row[0] = row[1];
        row[shade->width - 1] = row[shade->width - 2];
    }
}

static void sort_rows(gpointer data, int task, int worker)
{
    const Job *job = data;
    const FabMap *shade = &job->expectation->pattern.planes[FAB_PLANE_SHADE];
    const float lightest = job->expectation->shade + 2 * SHADE_STEP;
    const int width = shade->width;
    float edge[FAB_MAX_SIDE / FAB_BLOCK];

    for (int y = task * ROWS_A_TASK; y < MIN((task + 1) * ROWS_A_TASK, shade->height); y++) {
        const float *own = fab_map_row(shade, y);
        guint8 *row = job->kinds + (gsize)y * job->expectation->view.cloth->inset.width;
        FAB_CPU_PICK(fab_map_rows)->smooth(&job->edges, y, edge);
#pragma omp simd
        for (int x = 0; x < width; x++) {
            const float steps = (lightest - own[x]) * (1 / SHADE_STEP) + 0.5F;
            int kind = (int)fab_clamp(steps, 0, SHADES - 1) * EDGES;
            for (int k = 1; k < EDGES; k++)
                kind += edge[x] >= FAINTEST_EDGE * (float)(1 << k);
            row[x] = (guint8)kind;
        }
    }
}

void fab_grounds_sort(const FabExpectation *expectation, guint8 *kinds, FabScratch *work,
                      FabWorkers *workers)
{
    const FabMap *shade = &expectation->pattern.planes[FAB_PLANE_SHADE];
    const int tasks = fab_divide_up(shade->height, ROWS_A_TASK);
    float *memory = fab_scratch_floats(work, 2 * fab_map_area(shade));
    Job job = {expectation, fab_map_take(&memory, shade->width, shade->height), .kinds = kinds};

    job.edges = fab_map_take(&memory, shade->width, shade->height);
    memset(kinds, 0, fab_map_area(&expectation->view.cloth->inset));
    fab_map_smooth(shade, &job.smooth, workers);
    fab_workers_run(workers, tasks, find_edges, &job);
    fab_workers_run(workers, tasks, sort_rows, &job);
}

/* From a count of its values in each step of their logarithm. */
static float gain_of(const int counts[OCTAVES * STEPS], float if_rare)
{
    int total = 0, step = 0;

    for (int i = 0; i < OCTAVES * STEPS; i++)
        total += counts[i];
    if (total < FEWEST)
        return if_rare;
    float rest = USUAL_SHARE * (float)total;
    for (; rest > (float)counts[step]; step++)
        rest -= (float)counts[step];
    return MIN(PLAIN / exp2f(((float)step + rest / (float)counts[step]) / STEPS), 1);
}

void fab_grounds_discount(const FabMap *map, const guint8 *kinds)
{
    const int area = (int)fab_map_area(map), taken = MIN(area, SAMPLED);
    int counts[KINDS][OCTAVES * STEPS] = {0};
    float gains[KINDS];

    for (int i = 0; i < taken; i++) {
        const int at = fab_sample_index(i, taken, area);
        const float step = fab_log(MAX(map->values[at], 1)) * STEPS / (float)G_LN2;
        counts[kinds[at]][(int)MIN(step, OCTAVES * STEPS - 1)] += map->values[at] > 0;
    }
    /* A rare edge leaves at least the trace of a weaker or a lighter one. */
    for (int kind = 0; kind < KINDS; kind++) {
        const float weaker = kind % EDGES ? gains[kind - 1] : 1;
        const float lighter = kind % EDGES && kind > EDGES ? gains[kind - EDGES] : 1;
        gains[kind] = gain_of(counts[kind], MIN(weaker, lighter));
    }
    for (int i = 0; i < area; i++)
        map->values[i] *= gains[kinds[i]];
}
