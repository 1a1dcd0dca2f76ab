#include "projection.h"

#include "engine/base/numbers.h"
#include "matrix.h"
#include "projection-rows.h"
#include "whitening.h"

#include <math.h>

#define MOST_GAIN (8.0 / 255) /* of white, for one step of the inputs' rounding */
#define BAND_ROWS 32

FabProjection fab_projection_for_brightness(const FabLevels *levels, int inputs)
{
    int lit = levels[inputs - 1].chroma ? 1 : inputs;
    FabProjection projection = {0};

    for (int j = 0; j < lit; j++) {
        projection.weights[j] = 1 / (lit * (levels[j].white - levels[j].black));
        projection.offset -= projection.weights[j] * levels[j].black;
    }
    return projection;
}

FabProjection fab_projection_for_component(const FabIcaSolution *solution, int component,
                                           double headroom, const FabIcaSignals *samples)
{
    const double *row = solution->unmixing.at[component];
    int inputs = solution->unmixing.columns;
    FabProjection projection = {0};
    double gain = fmin(0.5 / headroom, MOST_GAIN / fab_ica_rounding_of(row, samples));

    for (int j = 0; j < inputs; j++)
        projection.weights[j] = gain * row[j];
    projection.offset = 0.5 - fab_ica_dot(projection.weights, solution->means, inputs);
    return projection;
}

typedef struct {
    const FabProjection *projection;
    const FabMixture *mixture;
    const FabIcaCanvas *canvas;
} Job;

static void draw_band(gpointer data, int band, int worker)
{
    const Job *job = data;
    const FabProjectionRows *rows = FAB_CPU_PICK(fab_projection_rows);
    rows->draw(job->mixture, job->projection, job->canvas, band * BAND_ROWS,
               MIN((band + 1) * BAND_ROWS, job->mixture->height));
}

void fab_projection_draw(const FabProjection *projection, const FabMixture *mixture,
                         const FabIcaCanvas *canvas, FabWorkers *workers)
{
    Job job = {projection, mixture, canvas};
    fab_workers_run(workers, fab_divide_up(mixture->height, BAND_ROWS), draw_band, &job);
}
