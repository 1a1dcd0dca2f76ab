#include "match.h"

#include "engine/base/numbers.h"
#include "reader.h"

#define CANDIDATES 3
#define SAME_PLACE 2.0F /* blocks */
#define STEPS 3
#define SETTLED 0.15F /* blocks */
/* A patch may be this much lighter or darker than its match. A broad stain is more. */
#define MOST_GAIN 0.08F
#define MOST_ERROR 0.2F /* that one block counts for, so that a defect cannot choose a match */
#define GAIN_STEP 0.05F /* and towards the gain, which so is near a median */
#define DAMPING 0.02F

/* In cloth that may be flawed, a wrong yarn is its own best match further along. So a match in line
 * with the patch pays what a mismatch of a tenth of it would. */
#define IN_LINE 3.0F /* blocks */
#define IN_LINE_SLOPE 0.06F
#define IN_LINE_COST (0.03F * MOST_ERROR)

#define WEAVE_COST 0.5F /* of its contrast */

/* Pixels from the edge to the centre of a patch that may show the selvedge. */
#define SELVEDGE_REACH 64.0F
#define INSET_SLACK 24

#define UNROLLED _Pragma("GCC unroll 32")

FAB_INLINE float total(FabVector vector)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < FAB_LANES; i++)
        sum += vector[i];
    return sum;
}

/* What it costs to use a place for this patch, in units of `in_line`, or FAB_FAR. */
FAB_INLINE float toll(const FabSearch *search, const FabMatches *patch, float sheet, float x,
                      float y, float in_line)
{
    const float across = fabsf(x - (float)patch->x), down = fabsf(y - (float)patch->y);
    const float near = MIN(across, search->young ? FAB_FAR : down), far = MAX(across, down);
    const int barred = (sheet == (float)search->own) & (search->clean | (far < FAB_PATCH));
    const int lined_up = !search->clean & (near < IN_LINE + IN_LINE_SLOPE * far);

    return (float)barred * FAB_FAR + (float)lined_up * in_line;
}

/* A key as the leaves' are multiplied by it. */
typedef struct {
    gint16 steps[FAB_KEY_SIZE];
    float scale; /* of a product, doubled */
} Query;

static Query query_of(const FabMemory *memory, const float *key)
{
    const float step = fab_key_step(key);
    Query query = {.scale = 2 * step * memory->key_step};

    for (int k = 0; k < FAB_KEY_SIZE; k++)
        query.steps[k] = fab_nearest_short(key[k] * (1 / step));
    return query;
}

/* Squared distances from the key, less its own square. */
static void measure_leaf(const FabLeaf *leaf, const Query *query, float *distances)
{
    for (int first = 0; first < FAB_LEAF; first += 8 * FAB_LANES) {
        FabSums sums[8] = {};
        _Pragma("GCC unroll 1") for (gssize k = 0; k < FAB_KEY_SIZE / 2; k++)
        {
            const FabPairs *keys = (const FabPairs *)leaf->keys[k][first];
            gint32 pair = 0;
            memcpy(&pair, query->steps + 2 * k, sizeof pair);
            UNROLLED for (int v = 0; v < 8; v++) sums[v] +=
                fab_multiply_pairs(keys[v], pair + (FabPairs){});
        }
        UNROLLED for (int v = 0; v < 8; v++)
            fab_store(distances + first + v * FAB_LANES,
                      fab_load(leaf->squares + first + v * FAB_LANES) -
                          query->scale * __builtin_convertvector(sums[v], FabVector));
    }
}

/* Of whole leaves. -1 if all are barred. */
static int nearest_of(const float *distances, int count)
{
    FabVector lanes = fab_splat(-FAB_FAR);
    float least = FAB_FAR;
    int at = 0;

    for (int i = 0; i < count; i += FAB_LANES)
        lanes = fab_max(lanes, -fab_load(distances + i));
    for (int i = 0; i < FAB_LANES; i++)
        if (-lanes[i] < least) {
            least = -lanes[i];
            at = i;
        }
    if (!(least < FAB_FAR / 2))
        return -1;
    while (distances[at] != least)
        at += FAB_LANES;
    return at;
}

/* One plane of a patch, in FAB_SHEET_STEP. Its slopes are in half of that. */
typedef struct {
    alignas(64) gint16 values[FAB_PATCH][FAB_PATCH];
    gint16 across[FAB_PATCH][FAB_PATCH], down[FAB_PATCH][FAB_PATCH];
} Template;

/* The normal equations of Lucas and Kanade, for a shift. */
typedef struct {
    float xx, xy, yy;
} Normal;

typedef struct {
    float across, down, mean, size;
} Errors;

FAB_INLINE float whole_total(FabShortSums sums)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < FAB_SHORTS / 2; i++)
        sum += (float)sums[i];
    return sum;
}

static void cut_template(const FabMap *map, int left, int top, float weight, Template *template,
                         Normal *normal)
{
    typedef float Squares [[gnu::vector_size(sizeof(FabShortSums))]];
    /* 0 where a slope would read past the patch. */
    static const gint16 inner[FAB_PATCH] = {[1 ... FAB_PATCH - 2] = -1};
    const float unit = fab_square(weight * FAB_SHEET_STEP / 2);
    Squares xx = {}, xy = {}, yy = {};

    for (int y = 0; y < FAB_PATCH; y++) {
        const float *row = fab_map_row(map, top + y) + left;
#pragma omp simd
        for (int x = 0; x < FAB_PATCH; x++)
            template->values[y][x] = fab_nearest_short(row[x] / FAB_SHEET_STEP);
    }
    for (int y = 0; y < FAB_PATCH; y++)
        for (int x = 0; x < FAB_PATCH; x += FAB_SHORTS) {
            const gint16 *at = (const gint16 *)template->values + y * FAB_PATCH + x;
            FabShorts right = {}, down = {};
            if (inner[y]) {
                right = (fab_shorts_at(at + 1) - fab_shorts_at(at - 1)) & fab_shorts_at(inner + x);
                down = fab_shorts_at(at + FAB_PATCH) - fab_shorts_at(at - FAB_PATCH);
            }
            *(FabShorts *)&template->across[y][x] = right;
            *(FabShorts *)&template->down[y][x] = down;
            xx += __builtin_convertvector(fab_shorts_multiply(right, right), Squares);
            xy += __builtin_convertvector(fab_shorts_multiply(right, down), Squares);
            yy += __builtin_convertvector(fab_shorts_multiply(down, down), Squares);
        }
    for (int i = 0; i < FAB_SHORTS / 2; i++)
        *normal = (Normal){normal->xx + unit * xx[i], normal->xy + unit * xy[i],
                           normal->yy + unit * yy[i]};
}

FAB_INLINE FabShorts in_steps(float value)
{
    return (FabShorts){} + (guint16)fab_nearest_short(value / FAB_SHEET_STEP);
}

static Errors compare(const Template *template, FabReader found, float shade, float weight)
{
    const FabShorts most = in_steps(MOST_ERROR / weight), slight = in_steps(GAIN_STEP / weight);
    const FabShorts less = in_steps(shade), ones = (FabShorts){} + 1;
    const FabTaps taps = fab_taps_of(found, 1);
    const float unit = weight * FAB_SHEET_STEP, slope_unit = unit * unit / 2;
    FabShortSums across = {}, down = {};
    FabShorts mean = {}, size = {};

    for (int x = 0; x < FAB_PATCH; x += FAB_SHORTS) {
        FabShorts above = fab_read_across(found, &taps, x, 0);
        _Pragma("GCC unroll 2") for (int y = 0; y < FAB_PATCH; y++)
        {
            const FabShorts value = fab_read_on(found, &taps, x, y, &above);
            const FabShorts error =
                fab_shorts_clip(fab_shorts_at(&template->values[y][x]) - value - less, most);
            across += fab_shorts_multiply(error, fab_shorts_at(&template->across[y][x]));
            down += fab_shorts_multiply(error, fab_shorts_at(&template->down[y][x]));
            mean += fab_shorts_clip(error, slight);
            size += fab_shorts_abs(error);
        }
    }
    return (Errors){slope_unit * whole_total(across), slope_unit * whole_total(down),
                    unit / FAB_PATCH_AREA * whole_total(fab_shorts_multiply(mean, ones)),
                    unit / FAB_PATCH_AREA * whole_total(fab_shorts_multiply(size, ones))};
}

/* The vignetting is known least in the corners. */
static float most_gain(const FabSheet *seen, const FabMatches *patch)
{
    const float x = 2 * (float)patch->x / (float)(seen->width - FAB_PATCH) - 1;
    const float y = 2 * (float)patch->y / (float)(seen->height - FAB_PATCH) - 1;

    return MOST_GAIN * (1 + 2 * fab_square((x * x + y * y) / 2));
}

/* Moves a match by up to a block. Returns how far. */
static float step(const FabSearch *search, const FabMatches *patch, Normal normal, Errors errors,
                  FabMatch *match)
{
    const FabSheet *sheet = search->memory->sheets[match->sheet];
    const float scale = 1 / (normal.xx * normal.yy - normal.xy * normal.xy);
    const float dx = scale * (normal.yy * errors.across - normal.xy * errors.down);
    const float dy = scale * (normal.xx * errors.down - normal.xy * errors.across);
    const float gain = most_gain(search->seen, patch);
    const FabMatch before = *match;

    match->x = fab_clamp(match->x + fab_clamp(dx, -1, 1), 0, (float)(sheet->width - FAB_PATCH));
    match->y = fab_clamp(match->y + fab_clamp(dy, -1, 1), 0, (float)(sheet->height - FAB_PATCH));
    match->shade =
        fab_clamp(match->shade + errors.mean, search->shade - gain, search->shade + gain);
    return fabsf(match->x - before.x) + fabsf(match->y - before.y) +
           fabsf(match->shade - before.shade) * SETTLED / 0.02F;
}

typedef struct {
    Template templates[FAB_PLANES];
    const FabSearch *search;
    FabMatches *patch;
    Normal normal;
} Trial;

static void begin(Trial *trial, const FabSearch *search, FabMatches *patch)
{
    trial->search = search;
    trial->patch = patch;
    trial->normal = (Normal){DAMPING, 0, DAMPING};
    for (int k = 0; k < search->memory->basis.plane_count; k++)
        if (k != FAB_PLANE_TEXTURE)
            cut_template(&search->seen->planes[k], patch->x, patch->y, fab_plane_weight(k),
                         &trial->templates[k], &trial->normal);
    patch->slopes = trial->normal.xx + trial->normal.yy;
    patch->facing = atan2f(2 * trial->normal.xy, trial->normal.xx - trial->normal.yy) / 2;
}

static gboolean is_near(const FabMatch *a, const FabMatch *b, float blocks)
{
    return a->sheet == b->sheet && fabsf(a->x - b->x) + fabsf(a->y - b->y) < blocks;
}

static void rank(FabMatches *patch, FabMatch match)
{
    for (int i = 0; i < patch->count; i++)
        if (is_near(&patch->matches[i], &match, SAME_PLACE))
            return;
    int in_line = 0;
    for (int i = 0; i < patch->count; i++)
        in_line += patch->matches[i].in_line;
    if (match.in_line && in_line == FAB_MATCHES - 1) { /* one place is kept for the other kind */
        int worst = patch->count - 1;
        while (!patch->matches[worst].in_line)
            worst--;
        if (patch->matches[worst].cost <= match.cost)
            return;
        memmove(&patch->matches[worst], &patch->matches[worst + 1],
                sizeof match * (--patch->count - worst));
    }
    for (int i = 0; i < patch->count; i++)
        if (match.cost < patch->matches[i].cost) {
            const FabMatch worse = patch->matches[i];
            patch->matches[i] = match;
            match = worse;
        }
    if (patch->count < FAB_MATCHES)
        patch->matches[patch->count++] = match;
}

/* About what another piece of the same weave costs. */
static float weave_cost(const Trial *trial)
{
    const FabMap *texture = &trial->search->seen->planes[FAB_PLANE_TEXTURE];
    FabVector sums = {0};

    for (int y = 0; y < FAB_PATCH; y++)
        for (int x = 0; x < FAB_PATCH; x += FAB_LANES)
            sums += fab_load(fab_map_row(texture, trial->patch->y + y) + trial->patch->x + x);
    return WEAVE_COST * fab_exp(total(sums) / FAB_PATCH_AREA);
}

static void try_place(const Trial *trial, int sheet, float x, float y)
{
    const FabSearch *search = trial->search;
    FabMatch match = {sheet, x, y, search->shade};

    for (int round = 0; round < STEPS; round++) {
        Errors errors =
            compare(trial->templates,
                    fab_reader_at(search->memory, sheet, FAB_PLANE_SHADE, match.x, match.y),
                    match.shade, 1);
        for (int k = FAB_GREY_PLANES; k < search->memory->basis.plane_count; k++) {
            const Errors tint = compare(&trial->templates[k],
                                        fab_reader_at(search->memory, sheet, k, match.x, match.y),
                                        0, fab_plane_weight(k));
            errors = (Errors){errors.across + tint.across, errors.down + tint.down, errors.mean,
                              errors.size + tint.size};
        }
        match.cost = errors.size;
        if (step(search, trial->patch, trial->normal, errors, &match) < SETTLED)
            break;
    }
    const float due = toll(search, trial->patch, (float)sheet, match.x, match.y, IN_LINE_COST);
    /* In an earlier frame, that may be the very same yarns. */
    if (due > 0 && sheet != search->own)
        match.cost = MAX(match.cost, weave_cost(trial));
    match.in_line = due > 0;
    match.cost += due;
    if (match.cost < FAB_FAR / 2)
        rank(trial->patch, match);
}

static void try_farthest(const Trial *trial)
{
    const FabSearch *search = trial->search;
    const int number = (search->own + 1) % search->memory->sheet_count;
    const int right = search->memory->sheets[number]->width - FAB_PATCH;
    const int bottom = search->memory->sheets[number]->height - FAB_PATCH;

    try_place(trial, number, 2 * trial->patch->x < right ? (float)right : 0,
              2 * trial->patch->y < bottom ? (float)bottom : 0);
}

static void choose_leaves(const FabMemory *memory, const float *key, int *leaves)
{
    const int groups = fab_divide_up(memory->leaf_count, FAB_LEAF);
    const int count = MIN(memory->leaf_count, FAB_LEAVES_SEARCHED);
    float distances[FAB_MOST_KEYS / FAB_LEAF] = {0};

    const Query query = query_of(memory, key);
    for (int i = 0; i < groups; i++)
        measure_leaf(&memory->centres[i], &query, distances + i * FAB_LEAF);
    for (int i = 0; i < count; i++) {
        leaves[i] = MAX(nearest_of(distances, groups * FAB_LEAF), 0);
        distances[leaves[i]] = FAB_FAR;
    }
}

static void charge_tolls(const FabSearch *search, const FabMatches *patch,
                         const FabLeaf *const *leaves, int count, float in_line,
                         float (*distances)[FAB_LEAF])
{
    const FabSearch own = *search; /* copies, which the stores cannot touch */
    const FabMatches here = *patch;
    /* So that a selvedge's thread discounts none in the body. */
    const float least_inset =
        MIN(fab_inset_at(search->seen, patch->x, patch->y) - INSET_SLACK, SELVEDGE_REACH);

    for (int i = 0; i < count; i++) {
        const FabLeaf *leaf = leaves[i];
#pragma omp simd
        for (int at = 0; at < FAB_LEAF; at++)
            distances[i][at] += leaf->inset[at] < least_inset ? FAB_FAR : 0;
        if (own.clean && own.own < 0)
            continue;
#pragma omp simd
        for (int at = 0; at < FAB_LEAF; at++)
            distances[i][at] +=
                toll(&own, &here, leaf->sheet[at], leaf->x[at], leaf->y[at], in_line);
    }
}

static void fetch(const FabMemory *memory, const FabMatch *place)
{
    for (int k = 0; k < memory->basis.plane_count; k++) {
        const FabReader reader = fab_reader_at(memory, place->sheet, k, place->x, place->y);
        for (int y = 0; y <= FAB_PATCH && k != FAB_PLANE_TEXTURE; y++)
            fab_reader_fetch(reader, FAB_PATCH, y);
    }
}

static void search_keys(const FabSearch *search, const float *key, const int *numbers,
                        FabMatches *patch)
{
    const FabLeaf *leaves[FAB_LEAVES_SEARCHED];
    const int count = MIN(search->memory->leaf_count, FAB_LEAVES_SEARCHED);
    float distances[FAB_LEAVES_SEARCHED][FAB_LEAF];
    const Query query = query_of(search->memory, key);
    FabMatch places[CANDIDATES + 2];
    int chosen = 0;
    Trial trial;

    for (int i = 0; i < count; i++) {
        leaves[i] = &search->memory->leaves[numbers[i]];
        measure_leaf(leaves[i], &query, distances[i]);
    }
    charge_tolls(search, patch, leaves, count, 0, distances);
    for (int wanted = CANDIDATES + 2 * !search->clean; chosen < wanted;) {
        const int nearest = nearest_of(*distances, count * FAB_LEAF), slot = nearest % FAB_LEAF;
        if (nearest < 0)
            break;
        const FabLeaf *leaf = leaves[nearest / FAB_LEAF];
        gboolean is_new = TRUE;
        places[chosen] = (FabMatch){(int)leaf->sheet[slot], leaf->x[slot], leaf->y[slot]};
        distances[nearest / FAB_LEAF][slot] = FAB_FAR;
        for (int i = 0; i < chosen; i++)
            is_new &= !is_near(&places[i], &places[chosen], 2 * SAME_PLACE);
        if (!is_new)
            continue;
        fetch(search->memory, &places[chosen++]);
        if (!search->clean && chosen == 2) /* the rest are out of line, however far their keys */
            charge_tolls(search, patch, leaves, count, FAB_FAR, distances);
    }
    begin(&trial, search, patch);
    for (int i = 0; i < chosen; i++)
        try_place(&trial, places[i].sheet, places[i].x, places[i].y);
    if (patch->count == 0) /* any cloth is a better guess than none */
        try_farthest(&trial);
}

static int try_also(const FabSearch *search, const FabMatch *places, int count, FabMatches *patch)
{
    Trial trial;
    int tried = 0;

    begin(&trial, search, patch);
    for (const FabMatch *place = places; place < places + count; place++) {
        const FabSheet *sheet = search->memory->sheets[place->sheet];
        const float x = fab_clamp(place->x, 0, (float)(sheet->width - FAB_PATCH));
        const float y = fab_clamp(place->y, 0, (float)(sheet->height - FAB_PATCH));
        if (fabsf(x - place->x) + fabsf(y - place->y) < 0.01F) {
            try_place(&trial, place->sheet, x, y);
            tried++;
        }
    }
    return tried;
}

const FabMatchKernel FAB_CPU_NAME(fab_match_kernel) = {choose_leaves, search_keys, try_also};
