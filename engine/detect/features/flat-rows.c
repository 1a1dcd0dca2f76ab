#include "engine/base/numbers.h"
#include "flat-field.h"

#include <math.h>

#define SPAN 480 /* pixels */
/* Smooth cloth is not raised to full contrast, so the network can tell that its marks are faint. */
#define LEAST_CONTRAST 0.04F
#define OVER_BLOCKS 1.15F /* a cell's contrast, for that within its blocks */
#define SMOOTHEST 0.01F

/* Part of a row of cells. Each row of values has one for each pixel of the span. */
typedef struct {
    const FabExpectation *expectation;
    int x, width;            /* pixels of the box */
    float lights[3][SPAN];   /* reciprocals, along the centres of the cells above, here and below */
    float patterns[4][SPAN]; /* reciprocals, along the fine map's rows, by their number */
    float gains[SPAN];
} Span;

static void spread_light(const Span *span, int row, float *restrict out)
{
    const FabCells *cells = &span->expectation->view.cloth->cells;
    const float *light = span->expectation->light + CLAMP(row, 0, cells->rows - 1) * cells->columns;

    for (int x = 0; x < span->width; x += FAB_CELL) {
        const int column = (span->x + x) / FAB_CELL;
        const float middle = 1 / light[column], left = 1 / light[MAX(column - 1, 0)] - middle;
        const float right = 1 / light[MIN(column + 1, cells->columns - 1)] - middle;
#pragma omp simd
        for (int i = 0; i < FAB_CELL; i++) {
            const float place = ((float)i + 0.5F) / FAB_CELL - 0.5F;
            out[x + i] = middle + MAX(-place, 0) * left + MAX(place, 0) * right;
        }
    }
}

static void spread_pattern(Span *span, int row)
{
    const FabMap *fine = &span->expectation->pattern.fine;
    const float *logs = fab_map_row(fine, CLAMP(row, 0, fine->height - 1));
    const int first = span->x / 2, count = (span->width + 1) / 2;
    float values[SPAN / 2 + 2], *out = span->patterns[row & 3];

    values[0] = fab_exp(-logs[MAX(first - 1, 0)]);
    values[count + 1] = fab_exp(-logs[MIN(first + count, fine->width - 1)]);
    for (int i = 0; i < count; i++)
        values[i + 1] = fab_exp(-logs[first + i]);
    for (gssize i = 0; i < count; i++) {
        out[2 * i] = 0.75F * values[i + 1] + 0.25F * values[i];
        out[2 * i + 1] = 0.75F * values[i + 1] + 0.25F * values[i + 2];
    }
}

/* Each ground of a pattern has a contrast of its own. Its edges count as contrast too, and so are
 * forgiven for being a little out of place. */
static void spread_gains(Span *span, int row)
{
    const FabExpectation *expectation = span->expectation;
    const FabWeb *cloth = expectation->view.cloth;
    const int first = span->x / FAB_BLOCK, count = fab_divide_up(span->width, FAB_BLOCK);
    const float *inset = fab_map_row(&cloth->inset, row) + first;
    const float plain = 1 / (cloth->typical.spread / cloth->typical.level + LEAST_CONTRAST);
    float gains[SPAN / FAB_BLOCK] = {0};

    if (expectation->matched) {
        const float *texture =
            fab_map_row(&expectation->pattern.planes[FAB_PLANE_TEXTURE], row) + first;
        const float scale = fab_exp(expectation->offsets[FAB_PLANE_TEXTURE]) * OVER_BLOCKS;
        const float usual = scale * fab_exp(expectation->texture);
        const float wanted = (usual + SMOOTHEST) / (usual + LEAST_CONTRAST);
        for (int i = 0; i < count; i++)
            gains[i] = wanted / (scale * fab_exp(texture[i]) + SMOOTHEST);
    } else {
        for (int i = 0; i < count; i++)
            gains[i] = plain;
    }
    for (gssize i = 0; i < count; i++)
        for (int k = 0; k < FAB_BLOCK; k++)
            span->gains[FAB_BLOCK * i + k] = inset[i] > 0 ? gains[i] : 0;
}

static void flatten_row(const Span *span, int y, guint8 *restrict out)
{
    const FabView *view = &span->expectation->view;
    const FabBox box = view->cloth->cells.box;
    const guint16 *luma = fab_capture_at(view->capture, box.x + span->x, box.y + y);
    const float place = ((float)(y % FAB_CELL) + 0.5F) / FAB_CELL - 0.5F;
    const float *far = span->lights[place < 0 ? 0 : 2];
    const float *own = span->patterns[y / 2 & 3],
                *next = span->patterns[(y / 2 + (y % 2 ? 1 : 3)) & 3];

    const gboolean matched = span->expectation->matched;

    for (int x = 0, width = span->width; x < width; x++) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): spread_light() fills this width
        float ratio = (float)luma[x] * fab_mix(span->lights[1][x], far[x], fabsf(place));
        if (matched)
            ratio *= 0.75F * own[x] + 0.25F * next[x];
        out[x] = fab_image_byte((ratio - 1) * span->gains[x]);
    }
}

static void flatten(const FabExpectation *expectation, int row, const FabRaster *out)
{
    const FabBox box = expectation->view.cloth->cells.box;
    const int top = row * FAB_CELL, end = MIN(top + FAB_CELL, box.height);
    Span span;

    span.expectation = expectation;
    for (span.x = 0; span.x < box.width && top < end; span.x += SPAN) {
        span.width = MIN(SPAN, box.width - span.x);
        for (int i = 0; i < 3; i++)
            spread_light(&span, row - 1 + i, span.lights[i]);
        for (int y = top, fine_row = top / 2 - 1; y < end; y++) {
            while (expectation->matched && fine_row <= y / 2 + 1)
                spread_pattern(&span, fine_row++);
            if (y % FAB_BLOCK == 0)
                spread_gains(&span, y / FAB_BLOCK);
            flatten_row(&span, y, fab_raster_at(out, span.x, y));
        }
    }
    for (int y = top; y < top + FAB_CELL; y++) {
        const int written = y < end ? box.width : 0;
        memset(fab_raster_at(out, written, y), FAB_IMAGE_ZERO, out->width - written);
    }
}

const FabFlatRows FAB_CPU_NAME(fab_flat_rows) = {flatten};
