#include "lines.h"

#include "engine/base/numbers.h"
#include "engine/detect/features/features.h"

#define STEP 4            /* values along a line, for each one that it may stray */
#define MOST_COUNTED 4.0F /* so that a speck makes no line */
#define RATE 0.08F        /* of forgetting, at each step */
/* A line is raised by how far it stands over the frame's others of its way. */
#define USUAL_SHARE 0.9F
#define OVER_USUAL 1.1F
#define MOST_GAIN 2.3F
#define MOST_RAISED 6.0F /* of a block's saliency */

/* Blocks from the rim within which no line is raised, and over which that then fades. */
#define RIM 6
#define RIM_FADE 8.0F

enum {
    DOWN,
    ACROSS,
    WAYS
};

/* Each row of `steps` is one step along all the lines of a way. */
typedef struct {
    const FabMap *map;
    int sides[WAYS]; /* blocks from rim to rim, or 0 */
    FabMap steps[WAYS], gains[WAYS];
} Job;

static void gather(const FabMap *map, int way, const FabMap *steps)
{
    for (int step = 0; way == DOWN && step < steps->height; step++) {
        const float *values = fab_map_row(map, step * STEP);
        float *row = fab_map_row(steps, step);
#pragma omp simd
        for (int x = 0; x < map->width; x++) {
            float sum = 0;
            for (int i = 0; i < STEP; i++)
                sum += values[i * map->width + x];
            row[x] = MIN(sum / STEP, MOST_COUNTED);
        }
    }
    for (int y = 0; way == ACROSS && y < map->height; y++) {
        const float *values = fab_map_row(map, y);
        for (int step = 0; step < steps->height; step++) {
            float sum = 0;
            for (int i = 0; i < STEP; i++)
                sum += values[step * STEP + i];
            fab_map_row(steps, step)[y] = MIN(sum / STEP, MOST_COUNTED);
        }
    }
}

/* The running mean along the best path into each place. */
static void follow(const float *before, const float *step, int width, float *restrict after)
{

    after[0] = fab_mix(MAX(before[0], before[1]), step[0], RATE);
#pragma omp simd
    for (int x = 1; x < width - 1; x++) {
        float best = MAX(before[x - 1], before[x + 1]);
        after[x] = fab_mix(MAX(best, before[x]), step[x], RATE);
    }
    after[width - 1] = fab_mix(MAX(before[width - 2], before[width - 1]), step[width - 1], RATE);
}

static void find_gains(gpointer data, int way, int worker)
{
    const Job *job = data;
    const FabMap *steps = &job->steps[way], *gains = &job->gains[way];
    const int width = steps->width, count = width * steps->height;
    g_autofree float *memory = g_new0(float, 3 * (gsize)width);
    float *rows[] = {memory, memory + width, memory + 2 * width};

    gather(job->map, way, steps);
    const float plain = fab_quantile(steps->values, count, 0.5F);
    for (int x = 0; x < width; x++)
        rows[2][x] = plain;
    for (int y = 0; y < steps->height; y++)
        follow(y ? fab_map_row(gains, y - 1) : rows[2], fab_map_row(steps, y), width,
               fab_map_row(gains, y));
    for (int y = steps->height - 1, last = 2; y >= 0; last = y-- % 2) {
        float *row = fab_map_row(gains, y);
        follow(rows[last], fab_map_row(steps, y), width, rows[y % 2]);
        for (int x = 0; x < width; x++)
            row[x] += rows[y % 2][x];
    }
    const float scale = 1 / (OVER_USUAL * fab_quantile(gains->values, count, USUAL_SHARE) + 1e-3F);
    float *shares = rows[0];
    for (int x = 0; x < width; x++) {
        const float depth = (float)MIN(x, job->sides[way] - 1 - x);
        shares[x] = job->sides[way] ? CLAMP((depth - RIM) / RIM_FADE, 0, 1) : 1;
    }
    for (int y = 0; y < gains->height; y++) {
        float *row = fab_map_row(gains, y);
        for (int x = 0; x < width; x++) {
            const float gain = MAX(fab_square(row[x] * scale), 1);
            row[x] = 1 + shares[x] * (MIN(gain, MOST_GAIN) - 1);
        }
    }
}

static void raise_rows(gpointer data, int step, int worker)
{
    const Job *job = data;
    const FabMap *across = &job->gains[ACROSS];
    const float *down = fab_map_row(&job->gains[DOWN], step);

    for (int y = step * STEP; y < (step + 1) * STEP; y++) {
        float *row = fab_map_row(job->map, y);
        for (int x = 0; x < job->map->width; x += STEP) {
            const float gain = fab_map_row(across, x / STEP)[y];
#pragma omp simd
            for (int i = x; i < x + STEP; i++)
                row[i] += (MAX(down[i], gain) - 1) * MIN(row[i], MOST_RAISED);
        }
    }
}

void fab_lines_raise(const FabMap *map, FabBox rim, FabScratch *scratch, FabWorkers *workers)
{
    const gsize count = (gsize)map->width * map->height / STEP;
    float *memory = fab_scratch_floats(scratch, 2 * WAYS * count);
    Job job = {map, {fab_divide_up(rim.width, FAB_BLOCK), fab_divide_up(rim.height, FAB_BLOCK)}};

    for (int way = 0; way < WAYS; way++) {
        FabMap shape = way == DOWN ? (FabMap){map->width, map->height / STEP}
                                   : (FabMap){map->height, map->width / STEP};
        job.steps[way] = job.gains[way] = shape;
        job.steps[way].values = memory + 2 * way * count;
        job.gains[way].values = job.steps[way].values + count;
    }
    fab_workers_run(workers, WAYS, find_gains, &job);
    fab_workers_run(workers, map->height / STEP, raise_rows, &job);
}
