#include "trainer.h"

#include "engine/base/error.h"
#include "engine/base/numbers.h"
#include "optimiser.h"
#include "pretraining.h"

/* Batch normalisation gets training started. For the rest it is folded into the weights, so the
 * network learns as it will run. */
#define NORMALISED_SHARE 0.2
#define STATISTICS_MEMORY 32 /* steps */
#define MOST_BATCH_SIZE 1024

enum {
    STREAM_START = 1,
    STREAM_SHARDS
};

FabTrainSettings fab_train_defaults(void)
{
    return (FabTrainSettings){.seed = 1, .steps = 7000, .pretraining_steps = 400, .batch_size = 16};
}

FabTrainSettings fab_train_fine_tuning_defaults(FabModel *start)
{
    return (FabTrainSettings){.seed = 1, .steps = 1500, .batch_size = 16, .start = start};
}

typedef struct {
    const FabTrainSettings *settings;
    const FabSupply *supply;
    FabPass pass;
    int step, shard_count;
    GPtrArray *shards; /* one for each thread */
    /* One for each shard of the batch. */
    float *gradients;
    double *losses;
    FabStatistics *statistics; /* running means, taken from each batch's first shard */
} Training;

static void remember_statistics(Training *training, const FabStatistics *latest)
{
    const FabNetwork *network = training->pass.network;
    FabStatistics *kept = training->statistics;
    float share = 1.0F / MIN(training->step + 1, STATISTICS_MEMORY);

    for (int i = 1; i < network->count; i++)
        for (int c = 0; c < network->layers[i].channels; c++) {
            kept->mean[i][c] = fab_mix(kept->mean[i][c], latest->mean[i][c], share);
            kept->variance[i][c] = fab_mix(kept->variance[i][c], latest->variance[i][c], share);
        }
}

static void learn_shard(gpointer data, int task, int worker)
{
    Training *training = data;
    FabShard *shard = training->shards->pdata[worker];
    FabRandom random = fab_random_stream((guint64)STREAM_SHARDS << 32 | training->settings->seed,
                                         (guint64)training->step * training->shard_count + task);
    float *gradient = training->gradients + (gsize)task * training->pass.network->parameter_count;

    fab_supply_draw(training->supply, &random, shard->crops, FAB_SHARD_CROPS);
    training->losses[task] = fab_shard_learn(shard, &training->pass, &random, gradient);
    if (task == 0 && training->pass.normalise)
        remember_statistics(training, &shard->statistics);
}

/* Returns the batch's mean loss, and leaves its gradient in the first shard's place. */
static double learn_batch(Training *training, FabWorkers *workers)
{
    const gsize count = training->pass.network->parameter_count;
    double loss = 0;

    fab_workers_run(workers, training->shard_count, learn_shard, training);
    for (int shard = 0; shard < training->shard_count; shard++) {
        loss += training->losses[shard] / training->shard_count;
        for (gsize k = 0; k < count && shard > 0; k++)
            training->gradients[k] += training->gradients[shard * count + k];
    }
    for (gsize k = 0; k < count; k++)
        training->gradients[k] /= training->shard_count * FAB_SHARD_CROPS;
    return loss;
}

static gboolean check_settings(const FabTrainSettings *settings, GError **error)
{
    if (settings->runs > 1 && !settings->start) {
        g_set_error_literal(error, FAB_ERROR, FAB_ERROR_INPUT,
                            "only runs that start from one model can be averaged");
        return FALSE;
    }
    if (settings->steps >= 1 && settings->pretraining_steps >= 0 && settings->batch_size >= 1 &&
        settings->batch_size <= MOST_BATCH_SIZE && settings->learning_rate >= 0 &&
        settings->dropout >= 0 && settings->dropout < 1)
        return TRUE;
    g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                "training needs at least 1 step, a batch of 1 to %d, a dropout below 1, and no "
                "negative setting",
                MOST_BATCH_SIZE);
    return FALSE;
}

static FabModel *train_once(const FabTrainSettings *settings, GError **error)
{
    g_autoptr(FabWorkers) workers = fab_workers_get(settings->threads);
    g_autoptr(FabSupply) supply = fab_supply_new(settings, workers, error);
    if (!supply)
        return NULL;

    const FabNetwork network = settings->start ? settings->start->network : fab_network_default();
    const int count = network.parameter_count;
    const int shard_count = fab_divide_up(settings->batch_size, FAB_SHARD_CROPS);
    g_auto(FabScratch) memory = {0};
    float *parameters = fab_scratch_floats(&memory, (gsize)count * (1 + shard_count));
    g_autofree double *losses = g_new(double, shard_count);
    g_autofree FabStatistics *statistics = g_new0(FabStatistics, 1);
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)fab_shard_free);
    g_auto(FabDescent) descent = fab_descent_new(settings, count);
    Training training = {settings,
                         supply,
                         {&network, parameters, !settings->start, (float)settings->dropout},
                         0,
                         shard_count,
                         shards,
                         parameters + count,
                         losses,
                         statistics};

    for (int i = 0; i < fab_workers_count(workers); i++)
        g_ptr_array_add(shards, fab_shard_new(&network));
    if (settings->start) {
        memcpy(parameters, settings->start->parameters, sizeof(float) * count);
    } else {
        FabRandom random = fab_random_stream((guint64)STREAM_START << 32 | settings->seed, 0);
        fab_initialise(&network, &random, parameters);
        fab_pretrain(&network, settings, supply, shards->pdata[0], &random, parameters);
    }

    for (; training.step < settings->steps; training.step++) {
        double loss = learn_batch(&training, workers);
        if (!fab_descent_step(&descent, &network, training.gradients, parameters)) {
            g_set_error(error, FAB_ERROR, FAB_ERROR_NUMERIC,
                        "training diverged at step %d: lower the learning rate", training.step + 1);
            return NULL;
        }
        if (training.pass.normalise && training.step + 1 >= NORMALISED_SHARE * settings->steps) {
            fab_fold_normalisation(&network, statistics, parameters);
            fab_descent_forget(&descent, count);
            training.pass.normalise = FALSE;
        }
        fab_supply_renew(supply, shard_count * FAB_SHARD_CROPS / FAB_PAIR, workers);
        if (settings->progress)
            settings->progress(FAB_TRAIN_BACKPROPAGATION, training.step + 1, settings->steps, loss,
                               settings->progress_data);
    }
    return fab_model_new(&network, parameters);
}

FabModel *fab_train(const FabTrainSettings *settings, GError **error)
{
    if (!check_settings(settings, error))
        return NULL;
    if (settings->runs <= 1)
        return train_once(settings, error);

    const FabNetwork *network = &settings->start->network;
    g_autofree float *means = g_new0(float, network->parameter_count);
    FabTrainSettings one = *settings;
    for (int run = 0; run < settings->runs; run++, one.seed++) {
        g_autoptr(FabModel) model = train_once(&one, error);
        if (!model)
            return NULL;
        for (int k = 0; k < network->parameter_count; k++)
            means[k] += model->parameters[k] / (float)settings->runs;
    }
    return fab_model_new(network, means);
}
