#include "flat-field.h"

#include "engine/base/numbers.h"
#include "engine/network/layers.h"

typedef struct {
    const FabExpectation *expectation;
    FabRaster out;
} Job;

static void flatten_rows(gpointer data, int row, int worker)
{
    const Job *job = data;

    FAB_CPU_PICK(fab_flat_rows)->flatten(job->expectation, row, &job->out);
    for (int y = row * FAB_CELL; y < (row + 1) * FAB_CELL; y++)
        fab_raster_pad_row(&job->out, y);
}

FabRaster fab_flat_field(const FabExpectation *expectation, FabScratch *scratch,
                         FabWorkers *workers)
{
    const FabMap *inset = &expectation->view.cloth->inset;
    Job job = {expectation,
               fab_raster_image(scratch, inset->width * FAB_BLOCK, inset->height * FAB_BLOCK)};

    fab_workers_run(workers, job.out.height / FAB_CELL, flatten_rows, &job);
    return job.out;
}
