#include "predict.h"

#include "blend.h"
#include "engine/base/numbers.h"
#include "repeats.h"

#include <math.h>

#define STRIDE (FAB_PATCH / 2)
#define BATCH 24
#define POOR 1.25F /* times the median cost */

/* The patches along one side. */
typedef struct {
    int count, length;
    FabShares *shares;
} Axis;

typedef struct {
    const FabSearch *search;
    Axis across, down;
    float (*keys)[FAB_KEY_SIZE];
    int (*leaves)[FAB_LEAVES_SEARCHED], *order;
    FabMatches *first, *patches; /* by their keys alone, and in the end */
    float poor;
    FabRepeats repeats;
    gboolean abundant; /* so no match in line is needed */
    FabSheet expected;
} Job;

static Axis axis_of(int length)
{
    return (Axis){fab_divide_up(length - FAB_PATCH, STRIDE) + 1, length};
}

static int start_of(const Axis *axis, int patch)
{
    return patch * (axis->length - FAB_PATCH) / MAX(axis->count - 1, 1);
}

/* Hann windows, scaled to sum to 1 everywhere. `sums` has room for the fine map's side. */
static void share_out(const Axis *axis, float *sums)
{
    float window[2 * FAB_PATCH];

    for (int i = 0; i < 2 * FAB_PATCH; i++)
        window[i] = fab_square(sinf((float)G_PI * (i + 0.5F) / (2 * FAB_PATCH)));
    memset(sums, 0, sizeof(float) * 2 * axis->length);
    for (int patch = 0; patch < axis->count; patch++) {
        float *sum = sums + 2 * start_of(axis, patch);
        for (int i = 0; i < 2 * FAB_PATCH; i++)
            sum[i] += window[i];
    }
    for (int patch = 0; patch < axis->count; patch++) {
        const float *sum = sums + 2 * start_of(axis, patch);
        FabShares *shares = &axis->shares[patch];
        for (int i = 0; i < 2 * FAB_PATCH; i++)
            shares->fine[i] = window[i] / sum[i];
        for (int i = 0; i < FAB_PATCH; i++)
            shares->blocks[i] = (shares->fine[2 * i] + shares->fine[2 * i + 1]) / 2;
    }
}

static void describe_batch(gpointer data, int task, int worker)
{
    const Job *job = data;
    const FabSearch *search = job->search;
    const int first = task * BATCH, count = MIN(BATCH, job->across.count * job->down.count - first);
    FabCorner places[BATCH] = {0};

    for (int i = 0; i < count; i++)
        places[i] = (FabCorner){0, start_of(&job->across, (first + i) % job->across.count),
                                start_of(&job->down, (first + i) / job->across.count)};
    fab_keys_make(&search->memory->basis, &search->seen, places, count, search->shade,
                  job->keys + first);
    for (int i = first; i < first + count; i++) {
        job->first[i] = (FabMatches){places[i - first].x, places[i - first].y};
        FAB_CPU_PICK(fab_match_kernel)->choose_leaves(search->memory, job->keys[i], job->leaves[i]);
    }
}

/* Patches that look alike then follow each other, and find their keys and cloth in the cache. */
static void order_by_leaf(const Job *job, int count)
{
    int starts[FAB_MOST_KEYS / FAB_LEAF + 1] = {};

    for (int i = 0; i < count; i++)
        starts[*job->leaves[i] + 1]++;
    for (int leaf = 0; leaf < job->search->memory->leaf_count; leaf++)
        starts[leaf + 1] += starts[leaf];
    for (int i = 0; i < count; i++)
        job->order[starts[*job->leaves[i]]++] = i;
}

static void search_batch(gpointer data, int task, int worker)
{
    const Job *job = data;

    for (int at = task * BATCH; at < MIN((task + 1) * BATCH, job->across.count * job->down.count);
         at++) {
        const int i = job->order[at];
        FAB_CPU_PICK(fab_match_kernel)
            ->search(job->search, job->keys[i], job->leaves[i], &job->first[i]);
    }
}

static float cost_of(const FabMatches *patch)
{
    return patch->count ? patch->matches->cost : FAB_FAR;
}

/* A defect or a rare motif misleads a key, but the cloth around it still shows what belongs there.
 */
static void follow_neighbours(const Job *job, int column, int row, FabMatches *patch)
{
    FabMatch places[4];
    int count = 0;

    for (int i = 0; i < 4; i++) {
        const int x = column + (i == 0) - (i == 1), y = row + (i == 2) - (i == 3);
        if (x < 0 || y < 0 || x == job->across.count || y == job->down.count)
            continue;
        const FabMatches *next = &job->first[y * job->across.count + x];
        places[count] =
            (FabMatch){next->matches->sheet, next->matches->x + (float)(patch->x - next->x),
                       next->matches->y + (float)(patch->y - next->y)};
        count += next->count > 0;
    }
    FAB_CPU_PICK(fab_match_kernel)->try_also(job->search, places, count, patch);
}

/* A patch whose repeats all lie outside the still has only itself to go by. */
static void follow_repeats(const Job *job, FabMatches *patch)
{
    const FabRepeats *repeats = &job->repeats;
    FabMatch places[FAB_MOST_REPEATS];

    for (int i = 0; i < repeats->count; i++)
        places[i] = (FabMatch){0, (float)patch->x + repeats->shifts[i].x,
                               (float)patch->y + repeats->shifts[i].y};
    if (FAB_CPU_PICK(fab_match_kernel)->try_also(job->search, places, repeats->count, patch) == 0)
        *patch = (FabMatches){patch->x, patch->y, 1, {{0, (float)patch->x, (float)patch->y}}};
}

static void drop_in_line(FabMatches *patch)
{
    const FabMatches all = *patch;
    int kept = 0;

    for (int i = 0; i < all.count; i++)
        if (!all.matches[i].in_line && fab_match_is_fair(&all, i))
            patch->matches[kept++] = all.matches[i];
    patch->count = kept ? kept : all.count;
}

static void mend_row(gpointer data, int row, int worker)
{
    const Job *job = data;

    for (int column = 0; column < job->across.count; column++) {
        FabMatches *patch = &job->patches[row * job->across.count + column];
        *patch = job->first[row * job->across.count + column];
        /* On the rim, a sliver of a motif decides little of the cost, and shows in no other patch.
         */
        const gboolean on_rim =
            MIN(row, column) == 0 || row == job->down.count - 1 || column == job->across.count - 1;
        if (on_rim || cost_of(patch) > job->poor)
            follow_neighbours(job, column, row, patch);
        if (job->repeats.count > 0)
            follow_repeats(job, patch);
        if (job->abundant)
            drop_in_line(patch);
    }
}

static void blend_band(gpointer data, int band, int worker)
{
    const Job *job = data;
    const FabSheet *expected = &job->expected;
    const int top = band * STRIDE, end = MIN(top + STRIDE, expected->height);
    const gsize bytes = sizeof(float) * expected->width * (end - top);

    for (int k = 0; k < expected->plane_count; k++)
        memset(fab_map_row(&expected->planes[k], top), 0, bytes);
    memset(fab_map_row(&expected->fine, 2 * top), 0, 4 * bytes);
    for (int row = 0; row < job->down.count; row++) {
        const int y = start_of(&job->down, row);
        if (y < end && y + FAB_PATCH > top)
            FAB_CPU_PICK(fab_blend_kernel)
                ->add(job->search->memory, &job->patches[row * job->across.count],
                      job->across.count, job->across.shares, &job->down.shares[row],
                      (int[]){MAX(top - y, 0), MIN(end - y, FAB_PATCH)}, expected);
    }
}

FabPrediction fab_predict(const FabSearch *search, FabScratch *scratch, FabScratch *work,
                          FabWorkers *workers)
{
    const FabSheet *seen = search->seen;
    Job job = {search, axis_of(seen->width), axis_of(seen->height)};
    const int count = job.across.count * job.down.count, lines = job.across.count + job.down.count;
    const int spare = MAX(count, 2 * MAX(seen->width, seen->height));

    const gsize each = 2 * sizeof *job.first + sizeof *job.keys + sizeof *job.leaves + sizeof(int);
    job.first =
        fab_scratch_get(work, each * count + sizeof(FabShares) * lines + sizeof(float) * spare);
    job.patches = job.first + count;
    job.keys = (gpointer)(job.patches + count);
    job.leaves = (gpointer)(job.keys + count);
    job.order = (gpointer)(job.leaves + count);
    job.across.shares = (gpointer)(job.order + count);
    job.down.shares = job.across.shares + job.across.count;
    float *values = (gpointer)(job.across.shares + lines);
    share_out(&job.across, values);
    share_out(&job.down, values);

    fab_workers_run(workers, fab_divide_up(count, BATCH), describe_batch, &job);
    order_by_leaf(&job, count);
    fab_workers_run(workers, fab_divide_up(count, BATCH), search_batch, &job);
    for (int i = 0; i < count; i++)
        values[i] = cost_of(&job.first[i]);
    job.poor = POOR * fab_quantile(values, count, 0.5F);
    job.abundant = !search->clean && fab_repeats_abound(job.first, count);
    float one_way = 0;
    if (!search->clean && search->memory->sheet_count == 1) {
        job.repeats = fab_repeats_find(job.first, count, job.abundant);
        job.abundant &= job.repeats.count == 0;
        one_way = job.abundant ? 0 : fab_repeats_one_way(job.first, count);
    }
    fab_workers_run(workers, job.down.count, mend_row, &job);

    job.expected =
        fab_sheet_in(scratch, seen->width, seen->height, search->memory->basis.plane_count);
    fab_workers_run(workers, fab_divide_up(seen->height, STRIDE), blend_band, &job);
    for (int i = 0; i < count; i++)
        values[i] = job.patches[i].matches->shade;
    return (FabPrediction){job.expected, {job.across.count, job.down.count, values}, one_way};
}
