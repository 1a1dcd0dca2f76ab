/* From a fitted background to a map of saliency. */
#include "engine/base/numbers.h"
#include "engine/detect/steps.h"
#include "saliency.h"

#define SPAN 96 /* blocks that stay in cache */
#define ROWS_A_TASK 8

typedef struct {
    const FabFeatures *features;
    const FabFit *fit;
    FabMap levels[FAB_LEVELS], out;
} Job;

/* S holds only what lies beyond the background's reach. With the mean reach added back, its length
 * is in units of sound cloth's own spread, whatever lambda is. */
static void measure_row(const Job *job, int level, int y)
{
    const FabLevelFit *fit = &job->fit->levels[level];
    const FabTensor *blocks = &job->features->levels[level];
    const float reach = fit->reach, kept = (float)fab_step_is_on(FAB_STEP_NETWORK);
    float *row = fab_map_row(&job->levels[level], y);
    alignas(64) float turned[SPAN * FAB_MAX_FEATURES];

    for (int x = 0; x < blocks->width; x += SPAN) {
        int count = MIN(SPAN, blocks->width - x);
        fab_project(&fit->projection, fab_tensor_at(blocks, x, y), count, turned);
        FAB_CPU_PICK(fab_sparse_kernel)->lengths(&fit->background, turned, count, row + x);
    }
    for (int x = 0; x < blocks->width; x++)
        row[x] = fab_square(kept * row[x] + reach);
    fab_clear_off_cloth(&job->features->cloth, FAB_LEVEL_SCALE(level), y, row);
}

static void measure_rows(gpointer data, int task, int worker)
{
    for (int level = 0; level < FAB_LEVELS; level++)
        for (int y = task * ROWS_A_TASK >> level; y < (task + 1) * ROWS_A_TASK >> level; y++)
            measure_row(data, level, y);
}

static void fuse_rows(gpointer data, int task, int worker)
{
    const Job *job = data;
    const FabMap *fine = &job->levels[FAB_FINE];

    for (int y = task * ROWS_A_TASK; y < (task + 1) * ROWS_A_TASK; y++)
        FAB_CPU_PICK(fab_map_rows)->fuse(fine, &job->levels[FAB_COARSE], y, fab_map_row(fine, y));
}

static void smooth_rows(gpointer data, int task, int worker)
{
    const Job *job = data;

    for (int y = task * ROWS_A_TASK; y < (task + 1) * ROWS_A_TASK; y++) {
        float *row = fab_map_row(&job->out, y);
        FAB_CPU_PICK(fab_map_rows)->smooth(&job->levels[FAB_FINE], y, row);
        fab_clear_off_cloth(&job->features->cloth, FAB_BLOCK, y, row);
    }
}

void fab_saliency_by_fit(const FabMap *map, const FabFeatures *features, const FabFit *fit,
                         FabScratch *scratch, FabWorkers *workers)
{
    const FabMap out = *map;
    const gsize area = (gsize)out.width * out.height;
    float *memory = fab_scratch_floats(scratch, area + area / 4);
    Job job = {features,
               fit,
               {{out.width, out.height, memory}, {out.width / 2, out.height / 2, memory + area}},
               out};

    fab_workers_run(workers, out.height / ROWS_A_TASK, measure_rows, &job);
    fab_workers_run(workers, out.height / ROWS_A_TASK, fuse_rows, &job);
    fab_workers_run(workers, out.height / ROWS_A_TASK, smooth_rows, &job);
}
