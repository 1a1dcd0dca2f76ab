#include "forward.h"

#include "engine/base/numbers.h"
#include "resample.h"
#include "row-pairs.h"

/* Floats between the rows that threads keep, so that no core prefetches another's. */
#define APART 16400

FabProduct fab_convolution_row(const FabTensor *in, int y, const float *weights, int channels,
                               int kernel, int stride)
{
    int padding = (kernel - stride) / 2, depth = kernel * in->channels;
    return (FabProduct){
        .rows = in->width / stride,
        .columns = channels,
        .runs = kernel,
        .depth = depth,
        .a = fab_tensor_at(in, -padding, y * stride - padding),
        .a_run = in->stride,
        .a_row = (gssize)stride * in->channels,
        .a_step = 1,
        .b = weights,
        .b_run = (gssize)depth * channels,
    };
}

void fab_layer_run_row(const FabLayer *layer, const float *parameters, const float *rounded,
                       const FabTensor *tensors, int y, FabFinish finish, float *out)
{
    const FabResamplers *resample = FAB_CPU_PICK(fab_resamplers);
    const FabTensor *in = &tensors[layer->input];

    if (layer->kind == FAB_LAYER_SHRINK) {
        resample->shrink(in, y, out);
    } else if (layer->kind == FAB_LAYER_MAX_POOL) {
        resample->max_pool(in, y, out);
    } else if (layer->kind == FAB_LAYER_ENLARGE) {
        resample->enlarge(in, y, out);
    } else {
        FabProduct product = fab_convolution_row(in, y, parameters + layer->weights,
                                                 layer->channels, layer->kernel, layer->stride);
        product.bias = parameters + layer->biases;
        product.add = layer->add ? fab_tensor_at(&tensors[layer->add], 0, y) : NULL;
        product.c = out;
        product.rounded = rounded && layer->allows_rounding ? rounded + layer->weights : NULL;
        product.finish = finish;
        product.ahead = product.a + product.runs * product.a_run;
        product.ahead_row = in->stride ? layer->stride * product.a_row : 0;
        fab_multiply(&product);
    }
}

/* Layers run in stages. Within a stage, each two rows go through all layers while they are in
 * cache. */
typedef enum {
    KEPT_WHOLE,
    KEPT_ROW,     /* only its own stage reads it, so each thread keeps its two rows */
    KEPT_NOTHING, /* a convolution that is pooled as it leaves the registers */
    KEPT_BY_CALLER,
} Kept;

typedef struct {
    const FabModel *model;
    FabTensor tensors[FAB_MAX_LAYERS];
    Kept kept[FAB_MAX_LAYERS];
    int stage[FAB_MAX_LAYERS];       /* the first layer of its stage */
    int last_reader[FAB_MAX_LAYERS]; /* or itself */
    gsize offset[FAB_MAX_LAYERS], size[FAB_MAX_LAYERS];
    int first, end; /* the stage that is running */
} Plan;

static gboolean is_pooled_at_once(const Plan *plan, int i)
{
    const FabLayer *layers = plan->model->network.layers;
    return plan->kept[i] != KEPT_BY_CALLER && plan->last_reader[i] == i + 1 &&
           layers[i].kind == FAB_LAYER_RELU && layers[i + 1].kind == FAB_LAYER_MAX_POOL &&
           layers[i + 1].input == i;
}

/* A layer joins the running stage if it needs no other rows of it than its own. */
static gboolean joins_stage(const Plan *plan, int i)
{
    const FabLayer *layers = plan->model->network.layers;
    if (plan->kept[i - 1] == KEPT_NOTHING)
        return TRUE;
    const gboolean pooled = plan->kept[i] == KEPT_NOTHING;
    return i > 1 && layers[i + pooled].scale == layers[i - 1].scale &&
           (layers[i].kernel == 1 || layers[i].input < plan->stage[i - 1]);
}

static void plan_stages(Plan *plan)
{
    const FabNetwork *network = &plan->model->network;

    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        plan->last_reader[i] = plan->last_reader[layer->input] = plan->last_reader[layer->add] = i;
    }
    for (int i = 1; i < network->count; i++) {
        if (is_pooled_at_once(plan, i))
            plan->kept[i] = KEPT_NOTHING;
        plan->stage[i] = joins_stage(plan, i) ? plan->stage[i - 1] : i;
    }
    for (int i = 1; i < network->count; i++)
        if (plan->kept[i] == KEPT_WHOLE && plan->stage[plan->last_reader[i]] == plan->stage[i])
            plan->kept[i] = KEPT_ROW;
}

/* Gives each layer the lowest place that no layer still needed has. Returns the floats in all. */
static gsize plan_memory(Plan *plan, int threads)
{
    gsize total = 0;
    for (int i = 1; i < plan->model->network.count; i++) {
        if (plan->kept[i] == KEPT_WHOLE)
            plan->size[i] = fab_tensor_floats(&plan->tensors[i]);
        else if (plan->kept[i] == KEPT_ROW)
            plan->size[i] = (gsize)(2 * plan->tensors[i].stride + APART) * threads;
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

static FabFinish finish_of(const FabLayer *layer)
{
    return layer->kind == FAB_LAYER_RELU ? FAB_FINISH_RELU : FAB_FINISH_STORE;
}

/* Row y of layer i, or of the pooling that follows it at once. */
static void run_row(const Plan *plan, int i, const FabTensor *tensors, int y)
{
    const FabLayer *layer = &plan->model->network.layers[i];
    const float *parameters = plan->model->parameters, *rounded = plan->model->rounded;

    if (plan->kept[i] != KEPT_NOTHING) {
        fab_layer_run_row(layer, parameters, rounded, tensors, y, finish_of(layer),
                          fab_tensor_at(&tensors[i], 0, y));
        return;
    }
    for (int k = 0; k < 2; k++)
        fab_layer_run_row(layer, parameters, rounded, tensors, 2 * y + k, FAB_FINISH_POOL_FIRST + k,
                          fab_tensor_at(&tensors[i + 1], 0, y));
}

/* `tensors` are as each of the two rows sees them. */
static void run_pair(const Plan *plan, int i, FabTensor tensors[2][FAB_MAX_LAYERS], int y)
{
    const FabModel *model = plan->model;
    const FabLayer *layer = &model->network.layers[i];
    FabRowPair pair = {layer,
                       model->paired[i],
                       model->parameters + layer->biases,
                       &tensors[0][layer->input],
                       y,
                       .finish = finish_of(layer)};

    for (int k = 0; k < 2; k++) {
        pair.add[k] = layer->add ? fab_tensor_at(&tensors[k][layer->add], 0, y + k) : NULL;
        pair.out[k] = fab_tensor_at(&tensors[k][i], 0, y + k);
    }
    FAB_CPU_PICK(fab_pair_kernel)->run(&pair);
}

static void run_stage_rows(gpointer data, int task, int worker)
{
    const Plan *plan = data;
    const int y = 2 * task, rows = MIN(2, plan->tensors[plan->end - 1].height - y);
    /* Sums of rows would lose too much in bfloat16. */
    const gboolean may_pair = rows == 2 && fab_cpu_level() != FAB_CPU_BF16;
    FabTensor tensors[2][FAB_MAX_LAYERS];

    for (int k = 0; k < 2; k++) {
        memcpy(tensors[k], plan->tensors, plan->end * sizeof **tensors);
        for (int i = plan->first; i < plan->end; i++)
            if (plan->kept[i] == KEPT_ROW) {
                FabTensor *tensor = &tensors[k][i];
                tensor->data += worker * (2 * tensor->stride + APART) + k * tensor->stride;
                tensor->stride = 0;
            }
    }
    for (int i = plan->first; i < plan->end; i++) {
        if (may_pair && plan->model->paired[i] && plan->kept[i] != KEPT_NOTHING)
            run_pair(plan, i, tensors, y);
        else
            for (int k = 0; k < rows; k++)
                run_row(plan, i, tensors[k], y + k);
        i += plan->kept[i] == KEPT_NOTHING;
        for (int k = 0; k < rows && plan->kept[i] != KEPT_ROW; k++)
            fab_tensor_pad_row(&tensors[k][i], y + k);
    }
}

void fab_model_run(const FabModel *model, const FabTensor *image,
                   const FabTensor outputs[FAB_LEVELS], FabScratch *scratch, FabWorkers *workers)
{
    const FabNetwork *network = &model->network;
    Plan plan = {.model = model, .tensors = {*image}, .kept = {KEPT_BY_CALLER}};
    int threads = fab_workers_count(workers);

    for (int i = 1; i < network->count; i++) {
        const FabLayer *layer = &network->layers[i];
        plan.tensors[i] = fab_tensor_shape(image->width / layer->scale,
                                           image->height / layer->scale, layer->channels);
    }
    for (int level = 0; level < FAB_LEVELS; level++) {
        plan.tensors[network->outputs[level]] = outputs[level];
        plan.kept[network->outputs[level]] = KEPT_BY_CALLER;
    }
    plan_stages(&plan);
    float *memory = fab_scratch_floats(scratch, plan_memory(&plan, threads));

    for (plan.first = plan.end = 1; plan.first < network->count; plan.first = plan.end) {
        for (; plan.end < network->count && plan.stage[plan.end] == plan.first; plan.end++) {
            FabTensor *tensor = &plan.tensors[plan.end];
            if (plan.kept[plan.end] == KEPT_ROW) {
                tensor->data = memory + plan.offset[plan.end];
            } else if (plan.kept[plan.end] == KEPT_WHOLE) {
                fab_tensor_place(tensor, memory + plan.offset[plan.end]);
            }
        }
        fab_workers_run(workers, fab_divide_up(plan.tensors[plan.end - 1].height, 2),
                        run_stage_rows, &plan);
    }
}
