#include "gauge.h"

#include "engine/base/numbers.h"

#define BACKGROUND_PIXELS 512
#define LEAST_BACKGROUND 8 /* pixels wide */
#define TINT_BLOCKS 96

typedef union {
    FabGauge gauge;
    float numbers[FAB_GAUGE_NUMBERS];
} Numbers;

/* The mean of the outer half of a margin. */
static float background_of(const FabCapture *capture, FabSide side, float margin)
{
    const FabBox region = capture->region;
    const FabApproach from =
        fab_approach_within(side, region.width, region.height, capture->luma.width);
    const guint16 *corner = fab_capture_at(capture, region.x, region.y);
    float sum = 0;

    for (int i = 0; i < BACKGROUND_PIXELS; i++)
        sum += corner[fab_approach_index(&from, fab_sample_index(i, BACKGROUND_PIXELS, from.lines),
                                         i * 37 % (int)(margin / 2))];
    return sum / BACKGROUND_PIXELS / capture->unit;
}

/* The light has no pattern or defect in it, and takes in any slow change of the dye. */
static void measure_levels(const FabExpectation *expectation, FabGauge *gauge)
{
    const FabCells *cells = &expectation->view.cloth->cells;
    float sums[2][3] = {0}, counts[2][3] = {0}, sum = 0, count = 0;

    for (int row = 0; row < cells->rows; row++)
        for (int column = 0; column < cells->columns; column++) {
            if (!fab_cell(cells, column, row)->cloth)
                continue;
            const float light = expectation->light[row * cells->columns + column];
            const int thirds[] = {(6 * column + 3) / (2 * cells->columns),
                                  (6 * row + 3) / (2 * cells->rows)};
            for (int axis = 0; axis < 2; axis++) {
                sums[axis][thirds[axis]] += light;
                counts[axis][thirds[axis]]++;
            }
            sum += light;
            count++;
        }
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < 3; i++)
            gauge->thirds[axis][i].level =
                expectation->whole.level *
                (counts[axis][i] > 0 ? sums[axis][i] / counts[axis][i] * count / sum : 1);
}

static float tint_of(const FabExpectation *expectation, int plane, int axis, int third)
{
    const FabSheet *seen = &expectation->seen;
    const gboolean known = expectation->matched && plane < expectation->pattern.plane_count;
    const int sides[] = {seen->width, seen->height};
    float values[TINT_BLOCKS] = {0};

    for (int i = 0; i < TINT_BLOCKS; i++) {
        int place[2];
        place[axis] = fab_sample_index(third * TINT_BLOCKS + i, 3 * TINT_BLOCKS, sides[axis]);
        place[!axis] = fab_sample_index(i * 37 % TINT_BLOCKS, TINT_BLOCKS, sides[!axis]);
        const int at = place[1] * seen->width + place[0];
        values[i] = seen->planes[plane].values[at] -
                    (known ? expectation->pattern.planes[plane].values[at] : 0);
    }
    return fab_quantile_in_place(values, TINT_BLOCKS, 0.5F);
}

FabGauge fab_gauge_of(const FabExpectation *expectation)
{
    const FabCapture *capture = expectation->view.capture;
    const FabBox region = capture->region;
    const int ends[] = {region.x, region.x + region.width, region.y, region.y + region.height};
    FabGauge gauge = {0};

    for (FabSide side = 0; side < FAB_SIDES; side++) {
        const float margin = expectation->view.cloth->edges[side];
        if (margin > 0)
            gauge.edges[side] = (float)ends[side] + (side % 2 ? -margin : margin);
        if (margin >= LEAST_BACKGROUND)
            gauge.backgrounds[side] = background_of(capture, side, margin);
    }
    measure_levels(expectation, &gauge);
    for (int plane = FAB_GREY_PLANES; plane < expectation->seen.plane_count; plane++)
        for (int i = 0; i < 6; i++)
            gauge.thirds[i / 3][i % 3].tint[plane - FAB_GREY_PLANES] =
                tint_of(expectation, plane, i / 3, i % 3);
    return gauge;
}

FabGauge fab_gauge_median(const FabGauge *gauges, int count)
{
    Numbers median = {0};

    for (gsize k = 0; k < FAB_GAUGE_NUMBERS; k++) {
        float values[FAB_MOST_GAUGES] = {0};
        for (int i = 0; i < count; i++)
            values[i] = (Numbers){gauges[i]}.numbers[k];
        median.numbers[k] = fab_quantile_in_place(values, count, 0.5F);
    }
    return median.gauge;
}

void fab_gauge_blend(FabGauge *gauge, const FabGauge *other, float share)
{
    Numbers own = {*gauge};
    const Numbers towards = {*other};

    for (gsize k = 0; k < FAB_GAUGE_NUMBERS; k++)
        if (towards.numbers[k] != 0)
            own.numbers[k] =
                fab_mix(own.numbers[k], towards.numbers[k], own.numbers[k] == 0 ? 1 : share);
    *gauge = own.gauge;
}
