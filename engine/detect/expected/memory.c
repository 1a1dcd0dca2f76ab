#include "memory.h"

#include "engine/base/numbers.h"
#include "engine/base/random.h"
#include "engine/detect/regions.h"

#include <math.h>

#define LEAST_SPACING 1.5F /* blocks between keys; alignment covers the rest */
#define KEYS_A_TASK 480

typedef struct {
    FabMemory *memory;
    GArray *places;
    float (*keys)[FAB_KEY_SIZE];
    int *order;
    float *values;
} Build;

/* On a jittered grid, so that they fall on every phase of a pattern. */
static GArray *scatter_places(const FabMemory *memory, int most)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(FabCorner));
    FabRandom random = {0};
    float area = 0;

    for (int i = 0; i < memory->sheet_count; i++)
        area += (float)(memory->sheets[i]->width - FAB_PATCH + 1) *
                (float)(memory->sheets[i]->height - FAB_PATCH + 1);
    const float spacing = MAX(sqrtf(area / (float)most), LEAST_SPACING);
    for (int i = 0; i < memory->sheet_count; i++) {
        const int width = memory->sheets[i]->width - FAB_PATCH + 1;
        const int height = memory->sheets[i]->height - FAB_PATCH + 1;
        const int rows = MAX((int)((float)height / spacing), 1);
        const int columns = MAX((int)((float)width / spacing), 1);
        for (int at = 0; at < rows * columns && (int)places->len < most; at++) {
            const int x = (at % columns * width + fab_random_below(&random, width)) / columns;
            const int y = (at / columns * height + fab_random_below(&random, height)) / rows;
            if (fab_inset_at(memory->sheets[i], x, y) >= 0 || at == 0)
                g_array_append_vals(places, &(FabCorner){i, x, y}, 1);
        }
    }
    return places;
}

static void make_keys(gpointer data, int task, int worker)
{
    const Build *build = data;
    const int first = task * KEYS_A_TASK;

    fab_keys_make(&build->memory->basis, build->memory->sheets,
                  &g_array_index(build->places, FabCorner, first),
                  MIN(KEYS_A_TASK, (int)build->places->len - first), 0, build->keys + first);
}

static void put_key(FabLeaf *leaves, int slot, const float *key, float step, FabCorner place)
{
    FabLeaf *leaf = &leaves[slot / FAB_LEAF];
    const int at = slot % FAB_LEAF;

    leaf->squares[at] = 0;
    for (int k = 0; k < FAB_KEY_SIZE; k++) {
        const gint16 steps = leaf->keys[k / 2][at][k % 2] = fab_nearest_short(key[k] / step);
        leaf->squares[at] += fab_square(step * (float)steps);
    }
    leaf->sheet[at] = (float)place.sheet;
    leaf->x[at] = (float)place.x;
    leaf->y[at] = (float)place.y;
}

/* Sets the mean of some keys, and returns the number in which they differ most. */
static int measure(const Build *build, const int *order, int count, float mean[FAB_KEY_SIZE])
{
    float squares[FAB_KEY_SIZE] = {0};
    int widest = 0;

    memset(mean, 0, sizeof(float) * FAB_KEY_SIZE);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < FAB_KEY_SIZE; k++) {
            mean[k] += build->keys[order[i]][k];
            squares[k] += fab_square(build->keys[order[i]][k]);
        }
    for (int k = 0; k < FAB_KEY_SIZE; k++) {
        mean[k] /= (float)count;
        squares[k] -= (float)count * mean[k] * mean[k];
        widest = squares[k] > squares[widest] ? k : widest;
    }
    return widest;
}

/* Brings the `lower` keys with the least of number k to the front. */
static void part(const Build *build, int *order, int count, int k, int lower)
{
    for (int i = 0; i < count; i++)
        build->values[i] = build->keys[order[i]][k];
    const float limit = fab_quantile_in_place(build->values, count, (float)lower / (float)count);
    for (int i = 0, front = 0; i < count; i++) {
        const int key = order[i];
        order[i] = order[front];
        order[front] = key;
        front += build->keys[key][k] < limit;
    }
}

/* Halves the keys again and again, as a k-d tree does, down to runs of one leaf each. */
static void fill_leaves(const Build *build)
{
    FabMemory *memory = build->memory;
    const int total = (int)build->places->len;
    float mean[FAB_KEY_SIZE];

    for (int i = 0; i < total; i++)
        memory->key_step = MAX(memory->key_step, fab_key_step(build->keys[i]));
    for (int run = FAB_MOST_KEYS; run > FAB_LEAF; run /= 2)
        for (int first = 0; first + run / 2 < total; first += run) {
            const int count = MIN(run, total - first);
            int *order = build->order + first;
            part(build, order, count, measure(build, order, count, mean), run / 2);
        }
    for (int i = 0; i < total; i++) {
        const int key = build->order[i];
        const FabCorner place = g_array_index(build->places, FabCorner, key);
        put_key(memory->leaves, i, build->keys[key], memory->key_step, place);
        memory->leaves[i / FAB_LEAF].inset[i % FAB_LEAF] =
            fab_inset_at(memory->sheets[place.sheet], place.x, place.y);
        if (i % FAB_LEAF == 0) {
            measure(build, build->order + i, MIN(FAB_LEAF, total - i), mean);
            put_key(memory->centres, i / FAB_LEAF, mean, memory->key_step,
                    (FabCorner){i / FAB_LEAF});
        }
    }
}

static FabLeaf *empty_leaves(int count)
{
    FabLeaf *leaves = g_aligned_alloc0(count, sizeof *leaves, 64);

    for (int i = 0; i < count * FAB_LEAF; i++)
        leaves[i / FAB_LEAF].squares[i % FAB_LEAF] = FAB_FAR;
    return leaves;
}

static void pack_sheet(gpointer data, int number, int worker)
{
    const FabMemory *memory = data;

    for (int k = 0; k <= FAB_PLANES; k++) {
        const FabSheet *sheet = memory->sheets[number];
        const FabMap map = k == FAB_PLANES ? sheet->fine : sheet->planes[k];
        gint16 *to = (gint16 *)memory->maps[number][k];
        for (gsize i = 0; to && i < fab_map_area(&map); i++)
            to[i] = fab_nearest_short(map.values[i] / FAB_SHEET_STEP);
    }
}

static void pack_sheets(FabMemory *memory, int plane_count, FabWorkers *workers)
{
    gsize bytes = 0;

    for (int i = 0; i < memory->sheet_count; i++)
        bytes += sizeof(gint16) * (plane_count + 4) * fab_map_area(&memory->sheets[i]->inset);
    /* Each row of a patch lies on another small page. */
    fab_scratch_use_huge_pages(&memory->values, bytes);
    const gint16 *next = fab_scratch_get(&memory->values, bytes);
    for (int i = 0; i < memory->sheet_count; i++) {
        const gsize area = fab_map_area(&memory->sheets[i]->inset);
        for (int k = 0; k < plane_count; k++, next += area)
            memory->maps[i][k] = next;
        memory->maps[i][FAB_PLANES] = next;
        next += 4 * area;
    }
    fab_workers_run(workers, memory->sheet_count, pack_sheet, memory);
}

FabMemory *fab_memory_new(const FabSheet *const *sheets, int count, int plane_count, int most_keys,
                          FabWorkers *workers)
{
    FabMemory *memory = g_new0(FabMemory, 1);

    memory->sheet_count = count;
    for (int i = 0; i < count; i++) {
        memory->sheets[i] = sheets[i];
        fab_histogram_add(&memory->histogram, sheets[i]);
    }
    pack_sheets(memory, plane_count, workers);
    g_autoptr(GArray) places = scatter_places(memory, most_keys);
    const int total = (int)places->len;
    g_autofree float (*keys)[FAB_KEY_SIZE] = g_malloc_n(total, sizeof *keys);
    g_autofree int *order = g_new0(int, total);
    g_autofree float *values = g_new(float, total);
    Build build = {memory, places, keys, order, values};

    for (int i = 0; i < total; i++)
        order[i] = i;
    fab_key_basis_fit(&memory->basis, plane_count, sheets, &g_array_index(places, FabCorner, 0),
                      total);
    fab_workers_run(workers, fab_divide_up(total, KEYS_A_TASK), make_keys, &build);
    memory->leaf_count = fab_divide_up(total, FAB_LEAF);
    memory->leaves = empty_leaves(memory->leaf_count);
    memory->centres = empty_leaves(fab_divide_up(memory->leaf_count, FAB_LEAF));
    fill_leaves(&build);
    return memory;
}

void fab_memory_free(FabMemory *memory)
{
    if (!memory)
        return;
    fab_scratch_clear(&memory->values);
    g_aligned_free(memory->leaves);
    g_aligned_free(memory->centres);
    g_free(memory);
}

void fab_sheet_leave_out(FabSheet *sheet, FabBox blocks)
{
    const FabBox box =
        fab_box_grow(blocks, FAB_PATCH / 2 + 1, (FabBox){0, 0, sheet->width, sheet->height});

    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            fab_map_row(&sheet->inset, y)[x] = -1;
}
