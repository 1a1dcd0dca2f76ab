#include "expectation.h"

#include "engine/base/numbers.h"
#include "engine/base/random.h"
#include "engine/detect/steps.h"
#include "predict.h"
#include "slivers.h"

#include <math.h>

#define DARKEST 0.01F     /* of the level */
#define MOST_MISSED 0.12F /* of the vignetting; patches follow as much by themselves */
#define FAINTEST_TINT 0.01F
#define SAMPLED 512
#define MOST_BLUR 0.5F /* of the texture; a greater change is a defect */
#define CELL_BLOCKS (FAB_CELL / FAB_BLOCK)

void fab_expectation_begin(FabExpectation *expectation, const FabCapture *capture,
                           const FabWeb *cloth, FabWorkers *workers)
{
    const int count = cloth->cells.columns * cloth->cells.rows;
    float *levels = fab_scratch_floats(&expectation->work, count);

    for (int i = 0; i < count; i++)
        levels[i] = fab_log(MAX(cloth->cells.cells[i].level / cloth->typical.level, DARKEST));
    expectation->view = (FabView){capture, cloth, {cloth->cells.box}};
    if (fab_step_is_on(FAB_STEP_LIGHT))
        expectation->view.bowl = fab_bowl_fit(&cloth->cells, levels);
    expectation->seen =
        fab_sheet_of(&expectation->view, &expectation->sheets[0], &expectation->work, workers);
    expectation->whole = fab_shade_of(capture, cloth);
}

static float offset_of(const FabExpectation *expectation, int plane)
{
    const FabSheet *seen = &expectation->seen;
    const gboolean known = expectation->matched && plane < expectation->pattern.plane_count;
    const int area = seen->width * seen->height, taken = MIN(area, SAMPLED);
    float values[SAMPLED] = {0};
    int count = 0;

    for (int i = 0; i < taken; i++) {
        const int at = fab_sample_index(i, taken, area);
        values[count] = seen->planes[plane].values[at] -
                        (known ? expectation->pattern.planes[plane].values[at] : 0);
        count += seen->inset.values[at] > 0;
    }
    return fab_quantile_in_place(values, MAX(count, 1), 0.5F);
}

/* Each cell's mean in one plane that the pattern does not explain. */
static void measure_cells(const FabExpectation *expectation, int plane, int row, float *means)
{
    const FabSheet *seen = &expectation->seen;
    const int top = MIN(row * CELL_BLOCKS, seen->height - CELL_BLOCKS);
    float sums[FAB_MAX_SIDE / FAB_BLOCK];

    memset(sums, 0, sizeof(float) * seen->width);
    for (int y = top; y < top + CELL_BLOCKS; y++) {
        const float *own = fab_map_row(&seen->planes[plane], y);
        for (int x = 0; x < seen->width; x++)
            sums[x] += own[x];
        if (!expectation->matched)
            continue;
        const float *expected = fab_map_row(&expectation->pattern.planes[plane], y);
        for (int x = 0; x < seen->width; x++)
            sums[x] -= expected[x];
    }
    for (int column = 0; column * CELL_BLOCKS < seen->width; column++) {
        const float *sum = sums + MIN(column * CELL_BLOCKS, seen->width - CELL_BLOCKS);
        means[column] =
            (sum[0] + sum[1] + sum[2] + sum[3]) * FAB_BLOCK * FAB_BLOCK / (FAB_CELL * FAB_CELL);
    }
}

/* Each cell's mean in `means`, and room for one more value each after them. */
static float *measure_plane(FabExpectation *expectation, int plane)
{
    const FabCells *cells = &expectation->view.cloth->cells;
    float *means =
        fab_scratch_floats(&expectation->cells[plane], 2 * (gsize)cells->columns * cells->rows);

    for (int row = 0; row < cells->rows; row++)
        measure_cells(expectation, plane, row, means + row * cells->columns);
    return means;
}

/* The same for plain cloth's shade, from each cell's level. On a bold weave, that is lighter than
 * the mean of the logarithms. */
static float *measure_levels(FabExpectation *expectation)
{
    const FabWeb *cloth = expectation->view.cloth;
    const int columns = cloth->cells.columns, count = columns * cloth->cells.rows;
    float *shades = fab_scratch_floats(&expectation->cells[FAB_PLANE_SHADE], 2 * (gsize)count);

    for (int row = 0; row < cloth->cells.rows; row++)
        fab_bowl_row(&expectation->view.bowl, FAB_CELL, row, columns, shades + row * columns);
    for (int i = 0; i < count; i++)
        shades[i] =
            fab_log(MAX(cloth->cells.cells[i].level / cloth->typical.level, DARKEST)) - shades[i];
    return shades;
}

/* By how much that is so. */
static float boldness_of(const FabExpectation *expectation, const float *levels)
{
    const FabCells *cells = &expectation->view.cloth->cells;
    const int row = cells->rows / 2;
    float gaps[FAB_MAX_SIDE / FAB_CELL];

    measure_cells(expectation, FAB_PLANE_SHADE, row, gaps);
    for (int column = 0; column < cells->columns; column++)
        gaps[column] = levels[row * cells->columns + column] - gaps[column];
    return fab_quantile_in_place(gaps, cells->columns, 0.5F);
}

static void fit_light(FabExpectation *expectation)
{
    const FabWeb *cloth = expectation->view.cloth;
    const int columns = cloth->cells.columns, count = columns * cloth->cells.rows;
    const float shade = expectation->matched ? 0 : expectation->shade;
    const float level = cloth->typical.level * fab_exp(shade);
    float *light = expectation->matched ? measure_plane(expectation, FAB_PLANE_SHADE)
                                        : measure_levels(expectation);
    float *ripple = light + count;

    expectation->offsets[FAB_PLANE_SHADE] =
        expectation->matched ? 0 : shade - boldness_of(expectation, light);
    for (int i = 0; i < count; i++)
        light[i] -= shade;

    if (fab_step_is_on(FAB_STEP_RIPPLE))
        fab_ripple_fit(&cloth->cells, light, ripple, &expectation->work);
    else
        memset(ripple, 0, sizeof(float) * count);
    for (int row = 0; row < cloth->cells.rows; row++)
        fab_bowl_row(&expectation->view.bowl, FAB_CELL, row, columns, light + row * columns);
    for (int i = 0; i < count; i++)
        light[i] = level * fab_exp(light[i] + ripple[i]);
    expectation->ripples[FAB_PLANE_SHADE] = ripple;
    expectation->light = light;
}

/* A lens loses contrast towards the sides. Where the weave is lost over most of the frame, the
 * usual texture is not the median. */
static void fit_focus(FabExpectation *expectation, const FabShade *known)
{
    const FabCells *cells = &expectation->view.cloth->cells;
    const int count = cells->columns * cells->rows;
    const gboolean lost = known && fab_shade_has_faded(expectation->whole, *known);
    float *means = measure_plane(expectation, FAB_PLANE_TEXTURE), *focus = means + count;
    const FabBowl bowl = fab_bowl_fit(cells, means);
    int on_cloth = 0;

    for (int row = 0; row < cells->rows; row++)
        fab_bowl_row(&bowl, FAB_CELL, row, cells->columns, focus + row * cells->columns);
    for (int i = 0; i < count; i++) {
        means[on_cloth] = means[i] - focus[i];
        on_cloth += cells->cells[i].cloth;
    }
    const float median = fab_quantile(means, MAX(on_cloth, 1), 0.5F);
    const float upper = fab_quantile(means, MAX(on_cloth, 1), lost ? 0.96F : 0.75F);
    expectation->offsets[FAB_PLANE_TEXTURE] = expectation->matched         ? MAX(median, -MOST_BLUR)
                                              : upper - median > MOST_BLUR ? upper
                                                                           : median;
    expectation->ripples[FAB_PLANE_TEXTURE] = focus;
}

typedef struct {
    FabExpectation *expectation;
    const FabShade *known;
} Job;

static void fit_plane(gpointer data, int plane, int worker)
{
    const Job *job = data;

    if (plane == FAB_PLANE_SHADE)
        fit_light(job->expectation);
    else
        fit_focus(job->expectation, job->known);
}

/* The shade that the cloth would have at the known exposure. */
static float likely_shade(const FabExpectation *expectation, const FabShade *known)
{
    const FabView *view = &expectation->view;

    return known ? logf(known->level * view->capture->unit / view->cloth->typical.level) : NAN;
}

static void finish(FabExpectation *expectation, const FabShade *known, FabWorkers *workers)
{
    const FabView *view = &expectation->view;
    float *offsets = expectation->offsets;

    for (int k = FAB_GREY_PLANES; k < expectation->seen.plane_count; k++)
        expectation->whole.tint[k - FAB_GREY_PLANES] = offsets[k] = offset_of(expectation, k);
    expectation->whole.level =
        view->cloth->typical.level * expf(expectation->shade) / view->capture->unit;
    fab_workers_run(workers, FAB_GREY_PLANES, fit_plane, &(Job){expectation, known});
}

void fab_expect_plain(FabExpectation *expectation, const FabShade *known, FabWorkers *workers)
{
    const FabCells *cells = &expectation->view.cloth->cells;
    const int count = cells->columns * cells->rows;
    const float *shades = measure_levels(expectation);
    FabHistogram histogram = {0};

    expectation->matched = FALSE;
    for (int i = 0; i < count; i++)
        if (cells->cells[i].cloth)
            fab_histogram_count(&histogram, shades[i]);
    expectation->shade = fab_histogram_align(NULL, histogram, likely_shade(expectation, known));
    finish(expectation, known, workers);
}

/* A bold pattern hides the vignetting, and its matches show what was missed. Returns whether that
 * was so much that the view has been changed. */
static gboolean correct_bowl(FabExpectation *expectation, const FabMap *gains)
{
    const FabCells *cells = &expectation->view.cloth->cells;
    float *shades = measure_plane(expectation, FAB_PLANE_SHADE);

    for (int row = 0; row < cells->rows; row++) {
        const float *gain = fab_map_row(gains, row * gains->height / cells->rows);
        for (int column = 0; column < cells->columns; column++)
            shades[row * cells->columns + column] += gain[column * gains->width / cells->columns];
    }
    const FabBowl rest = fab_bowl_fit(cells, shades);
    if (fab_bowl_depth(&rest) < MOST_MISSED)
        return FALSE;
    for (int k = 0; k < FAB_BOWL_TERMS; k++)
        expectation->view.bowl.weights[k] += rest.weights[k];
    return TRUE;
}

void fab_expect_pattern(FabExpectation *expectation, FabSearch search, const FabShade *known,
                        FabWorkers *workers)
{
    const FabMap *texture = &expectation->pattern.planes[FAB_PLANE_TEXTURE];
    gboolean may_correct = fab_step_is_on(FAB_STEP_LIGHT) && (search.clean || search.own < 0);

    search.seen = &expectation->seen;
    expectation->matched = TRUE;
    for (;; may_correct = FALSE) {
        expectation->shade = search.shade = fab_histogram_align_sheet(
            &search.memory->histogram, search.seen, likely_shade(expectation, known));
        const FabPrediction prediction =
            fab_predict(&search, &expectation->sheets[1], &expectation->work, workers);
        expectation->pattern = prediction.sheet;
        expectation->one_way = prediction.one_way;
        if (!may_correct || !correct_bowl(expectation, &prediction.gains))
            break;
        expectation->seen =
            fab_sheet_of(&expectation->view, &expectation->sheets[0], &expectation->work, workers);
    }
    fab_slivers_excuse(&expectation->pattern, search.seen, expectation->view.cloth->margins);
    expectation->texture = fab_quantile(texture->values, (int)fab_map_area(texture), 0.5F);
    finish(expectation, known, workers);
}

static float quad_mean(const FabMap *map, int at)
{
    const float *above = map->values + at, *below = above + map->width;
    return (above[0] + above[1] + below[0] + below[1]) / 4;
}

float fab_expectation_unexplained(const FabExpectation *expectation, gboolean trusted)
{
    const FabSheet *seen = &expectation->seen;
    const int width = seen->width - 1, height = seen->height - 1;
    const float body = MIN(FAB_WIDEST_SELVEDGE, (float)(FAB_BLOCK * MIN(width, height))) / 2;
    FabRandom random = {0};
    float before[FAB_PLANES] = {0}, after[FAB_PLANES] = {0}, count = 1;

    for (int i = 0; i < 2 * SAMPLED; i++) {
        const int x = fab_random_below(&random, width), y = fab_random_below(&random, height);
        /* Within a patch, since matching follows the light's ripple on any cloth. */
        const int near_x = x + fab_random_below(&random, 2 * FAB_PATCH) - FAB_PATCH;
        const int near_y = y + fab_random_below(&random, 2 * FAB_PATCH) - FAB_PATCH;
        const int at = y * seen->width + x;
        const int near = CLAMP(near_y, 0, height - 1) * seen->width + CLAMP(near_x, 0, width - 1);
        if (MIN(seen->inset.values[at], seen->inset.values[near]) < body)
            continue;
        for (int k = 0; k < expectation->pattern.plane_count; k++) {
            const float own = quad_mean(&seen->planes[k], at);
            const float change = (own - quad_mean(&seen->planes[k], near)) / (float)G_SQRT2;
            const float left = own - quad_mean(&expectation->pattern.planes[k], at);
            before[k] += trusted ? fab_square(change) : fabsf(change);
            after[k] += trusted ? fab_square(left) : fabsf(left);
        }
        count++;
    }
    /* A pattern may be in either alone. */
    const float noise = count * (trusted ? fab_square(FAINTEST_TINT) : FAINTEST_TINT);
    const float shade = (after[FAB_PLANE_SHADE] + 1e-9F) / (before[FAB_PLANE_SHADE] + 1e-9F);
    const float tint = (after[FAB_PLANE_BLUE] + after[FAB_PLANE_RED] + noise) /
                       (before[FAB_PLANE_BLUE] + before[FAB_PLANE_RED] + noise);
    return trusted ? sqrtf(MIN(shade, tint)) : MIN(shade, tint);
}

void fab_expectation_clear(FabExpectation *expectation)
{
    for (int i = 0; i < 2; i++) {
        fab_scratch_clear(&expectation->sheets[i]);
        fab_scratch_clear(&expectation->cells[i]);
    }
    fab_scratch_clear(&expectation->work);
}
