#include "flat-field.h"

#include "engine/base/numbers.h"
#include "engine/detect/frame/light.h"
#include "engine/network/layers.h"

/* Smooth cloth is not raised to full contrast, so the network can tell that its marks are faint. */
#define LEAST_CONTRAST 0.04F

typedef struct {
    const FabImage *image;
    const FabCells *cells;
    const float *light;
    float contrast;
    FabTensor out;
} Job;

static void flatten_rows(gpointer data, int row, int worker)
{
    const Job *job = data;
    const FabCells *cells = job->cells;
    const int columns = cells->columns;
    float gains[FAB_MAX_SIDE / FAB_CELL + 2] = {0}, *gain = gains + 1;

    for (int y = row * FAB_CELL; y < (row + 1) * FAB_CELL; y++) {
        float *out = fab_tensor_at(&job->out, 0, y);
        int written = y < cells->box.height ? columns * FAB_CELL : 0;
        fab_tensor_pad_row(&job->out, y);
        memset(out + written, 0, sizeof(float) * (job->out.width - written));
        if (!written)
            continue;
        float place = (y % FAB_CELL + 0.5F) / FAB_CELL - 0.5F;
        int neighbour = CLAMP(row + (place < 0 ? -1 : 1), 0, cells->rows - 1);
        const float *near = job->light + row * columns, *far = job->light + neighbour * columns;
        for (int i = 0; i < columns; i++)
            gain[i] = job->contrast / fab_mix(near[i], far[i], ABS(place));
        gain[-1] = gain[0];
        gain[columns] = gain[columns - 1];
        FAB_CPU_PICK(fab_cell_rows)->flatten(job->image, cells, y, gain, job->contrast, out);
    }
}

FabTensor fab_flat_field(FabFlatField *field, const FabImage *image, const FabCells *cells,
                         FabCell typical, FabWorkers *workers)
{
    float level = MAX(typical.level, 1);

    field->light = fab_light_estimate(cells, level, &field->work);
    Job job = {
        .image = image,
        .cells = cells,
        .light = field->light,
        .contrast = 1 / (typical.spread / level + LEAST_CONTRAST),
        .out = fab_tensor_in(&field->pixels, fab_round_up(cells->box.width, FAB_MAX_SCALE),
                             fab_round_up(cells->box.height, FAB_MAX_SCALE), 1),
    };
    fab_workers_run(workers, job.out.height / FAB_CELL, flatten_rows, &job);
    return job.out;
}

void fab_flat_field_clear(FabFlatField *field)
{
    fab_scratch_clear(&field->work);
    fab_scratch_clear(&field->pixels);
}
