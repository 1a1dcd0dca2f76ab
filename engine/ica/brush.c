#include "brush.h"

#include "../base/numbers.h"
#include "matrix.h"
#include "paint.h"
#include "whitening.h"

#include <math.h>

#define MOST_GAIN (8.0 / 255) /* of white, for one step of the inputs' rounding */
#define BAND_ROWS 32

FabBrush fab_brush_for_brightness(const FabLevels *levels, int inputs)
{
    int lit = levels[inputs - 1].chroma ? 1 : inputs;
    FabBrush brush = {0};

    for (int j = 0; j < lit; j++) {
        brush.weights[j] = 1 / (lit * (levels[j].white - levels[j].black));
        brush.offset -= brush.weights[j] * levels[j].black;
    }
    return brush;
}

FabBrush fab_brush_for_component(const FabIcaSolution *solution, int component, double headroom,
                                 const FabIcaSignals *samples)
{
    const double *row = solution->unmixing.at[component];
    int inputs = solution->unmixing.columns;
    FabBrush brush = {0};
    double gain = fmin(0.5 / headroom, MOST_GAIN / fab_ica_rounding_of(row, samples));

    for (int j = 0; j < inputs; j++)
        brush.weights[j] = gain * row[j];
    brush.offset = 0.5 - fab_ica_dot(brush.weights, solution->means, inputs);
    return brush;
}

typedef struct {
    const FabBrush *brush;
    const FabMixture *mixture;
    const FabIcaCanvas *canvas;
} Painting;

static void paint_band(gpointer data, int band, int worker)
{
    const Painting *painting = data;
    const FabPaint *paint = FAB_CPU_PICK(fab_paint);
    paint->paint_rows(painting->mixture, painting->brush, painting->canvas, band * BAND_ROWS,
                      MIN((band + 1) * BAND_ROWS, painting->mixture->height));
}

void fab_brush_paint(const FabBrush *brush, const FabMixture *mixture, const FabIcaCanvas *canvas,
                     FabWorkers *workers)
{
    Painting painting = {brush, mixture, canvas};
    fab_workers_run(workers, fab_divide_up(mixture->height, BAND_ROWS), paint_band, &painting);
}
