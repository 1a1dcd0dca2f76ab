/* Layers run in stages. Within a stage, each band of rows goes through all layers while it is in
 * cache. */
#include "forward.h"

#include "convolve.h"
#include "float-rows.h"
#include "resample.h"

/* Bytes between the bands that threads keep, so that no core prefetches another's. */
#define APART 65600

typedef struct {
    const FabModel *model;
    FabRaster rasters[FAB_MAX_LAYERS];
    int stage[FAB_MAX_LAYERS];       /* the first layer of its stage */
    int last_reader[FAB_MAX_LAYERS]; /* or itself */
    /* If only its own stage reads a layer, each thread keeps one band of it, so far apart. */
    gsize band_bytes[FAB_MAX_LAYERS];
    gsize offset[FAB_MAX_LAYERS], size[FAB_MAX_LAYERS];
    int first, end; /* the stage that is running */
} Plan;

/* A band has two rows of a stage's finest layers, and one of those that are half their size. */
#define BAND_ROWS 2

/* A layer joins the running stage if it needs no rows of it from beyond the band. */
static gboolean joins_stage(const Plan *plan, int i)
{
    const FabLayer *layers = plan->model->network.layers, *layer = &layers[i];
    const gboolean reads_own_rows = layer->kernel == 1 || layer->kind == FAB_LAYER_MAX_POOL;
    const int halved = layer->kind == FAB_LAYER_MAX_POOL ? 2 : 1;

    return i > 1 && layer->scale == halved * layers[plan->stage[i - 1]].scale &&
           (reads_own_rows || layer->input < plan->stage[i - 1]);
}

static void plan_stages(Plan *plan)
{
    const FabNetwork *network = &plan->model->network;

    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        plan->last_reader[i] = plan->last_reader[layer->input] = plan->last_reader[layer->add] = i;
        plan->stage[i] = joins_stage(plan, i) ? plan->stage[i - 1] : i;
    }
}

/* Gives each layer the lowest place that no layer still needed has. Returns the bytes in all. */
static gsize plan_memory(Plan *plan, int threads)
{
    const FabNetwork *network = &plan->model->network;
    gsize total = 0;

    for (int i = 1; i < network->count; i++) {
        const FabRaster *raster = &plan->rasters[i];
        if (network->layers[i].holds == FAB_HOLDS_FEATURES)
            continue;
        plan->size[i] = fab_raster_bytes(raster, raster->height);
        if (plan->stage[plan->last_reader[i]] == plan->stage[i]) {
            plan->band_bytes[i] = fab_raster_bytes(raster, BAND_ROWS) + APART;
            plan->size[i] = plan->band_bytes[i] * threads;
        }
        for (int other = 1; other < i; other++)
            if (plan->last_reader[other] >= plan->stage[i] &&
                plan->offset[other] < plan->offset[i] + plan->size[i] &&
                plan->offset[i] < plan->offset[other] + plan->size[other]) {
                plan->offset[i] = plan->offset[other] + plan->size[other];
                other = 0;
            }
        total = MAX(total, plan->offset[i] + plan->size[i]);
    }
    return total;
}

static void run_row(const FabModel *model, int i, const FabRaster *rasters, int y)
{
    const FabByteResamplers *resample = FAB_CPU_PICK(fab_byte_resamplers);
    const FabLayer *layer = &model->network.layers[i];
    const FabRaster *in = &rasters[layer->input];
    void *out = fab_raster_at(&rasters[i], 0, y);

    if (layer->kind == FAB_LAYER_SHRINK)
        resample->shrink(in, y, out);
    else if (layer->kind == FAB_LAYER_MAX_POOL)
        resample->max_pool(in, y, out);
    else if (layer->kind == FAB_LAYER_ENLARGE)
        resample->enlarge(in, y, out);
    else
        fab_convolver()->run(layer, model->rounded[i], in, y,
                             layer->add ? fab_raster_at(&rasters[layer->add], 0, y) : NULL, out);
}

static void run_band(gpointer data, int band, int worker)
{
    const Plan *plan = data;
    const FabLayer *layers = plan->model->network.layers;
    FabRaster rasters[FAB_MAX_LAYERS];

    memcpy(rasters, plan->rasters, plan->end * sizeof *rasters);
    for (int i = plan->first; i < plan->end; i++) {
        const int rows = BAND_ROWS * layers[plan->first].scale / layers[i].scale, top = band * rows;
        if (plan->band_bytes[i]) {
            rasters[i].data += worker * plan->band_bytes[i];
            rasters[i].top = top;
        }
        for (int y = top; y < MIN(top + rows, rasters[i].height); y++) {
            run_row(plan->model, i, rasters, y);
            if (!plan->band_bytes[i] && layers[i].holds == FAB_HOLDS_BYTES)
                fab_raster_pad_row(&rasters[i], y);
        }
    }
}

static void run_rounded(const FabModel *model, const FabRaster *image,
                        const FabTensor outputs[FAB_LEVELS], FabScratch *scratch,
                        FabWorkers *workers)
{
    const FabNetwork *network = &model->network;
    Plan plan = {.model = model, .rasters = {*image}};

    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        plan.rasters[i] =
            fab_raster_shape(image->width / layer->scale, image->height / layer->scale,
                             layer->channels * fab_value_size(layer->holds));
    }
    plan_stages(&plan);
    guint8 *memory = fab_scratch_get(scratch, plan_memory(&plan, fab_workers_count(workers)));

    for (int i = 1; i < network->count; i++)
        if (plan.size[i])
            fab_raster_place(&plan.rasters[i], memory + plan.offset[i]);
    for (int level = 0; level < FAB_LEVELS; level++) {
        FabRaster *raster = &plan.rasters[network->outputs[level]];
        raster->data = (guint8 *)outputs[level].data;
        raster->stride = outputs[level].stride * (gssize)sizeof(float);
    }
    for (plan.first = plan.end = 1; plan.first < network->count; plan.first = plan.end) {
        while (plan.end < network->count && plan.stage[plan.end] == plan.first)
            plan.end++;
        fab_workers_run(workers, fab_divide_up(plan.rasters[plan.first].height, BAND_ROWS),
                        run_band, &plan);
    }
}

void fab_model_run(const FabModel *model, const FabRaster *image,
                   const FabTensor outputs[FAB_LEVELS], FabScratch *scratch, FabWorkers *workers)
{
    FabTensor tensors[FAB_MAX_LAYERS];

    if (model->is_rounded) {
        run_rounded(model, image, outputs, scratch, workers);
        return;
    }
    fab_network_run(&model->network, model->parameters, image, tensors, scratch);
    for (int level = 0; level < FAB_LEVELS; level++) {
        const FabTensor *found = &tensors[model->network.outputs[level]];
        for (int y = 0; y < found->height; y++)
            memcpy(fab_tensor_at(&outputs[level], 0, y), fab_tensor_at(found, 0, y),
                   sizeof(float) * found->width * found->channels);
    }
}
