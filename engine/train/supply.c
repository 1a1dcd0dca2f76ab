#include "supply.h"

#include "example.h"

#define MOST_PAIRS 384
#define DRAWS_A_PAIR 12
#define AT_ONCE 8 /* pairs, so that every thread has some to make */

struct FabSupply {
    guint64 seed;
    FabOriginal *originals;
    int original_count;
    float woven_share;
    FabCrop (*pairs)[FAB_PAIR];
    int count;
    gint64 made;
    int drawn; /* since the last was made */
};

static void make_pair(gpointer data, int task, int worker)
{
    const FabSupply *supply = data;
    FabRandom random = fab_random_stream(supply->seed, supply->made + task);
    FabCrop *pair = supply->pairs[(supply->made + task) % supply->count];

    if (fab_chance(&random, supply->woven_share))
        fab_crop_weave(pair, &random);
    else
        fab_crop_cut(pair, &supply->originals[fab_random_below(&random, supply->original_count)],
                     &random);
}

static void make_pairs(FabSupply *supply, int count, FabWorkers *workers)
{
    fab_workers_run(workers, count, make_pair, supply);
    supply->made += count;
}

FabSupply *fab_supply_new(const FabTrainSettings *settings, FabWorkers *workers, GError **error)
{
    g_autoptr(FabSupply) supply = g_new0(FabSupply, 1);

    supply->seed = settings->seed;
    supply->original_count = settings->examples ? settings->example_count : 0;
    supply->originals = g_new(FabOriginal, supply->original_count);
    for (int i = 0; i < supply->original_count; i++)
        if (!fab_original_init(&supply->originals[i], &settings->examples[i], error)) {
            g_prefix_error(error, "picture %d of %d: ", i + 1, supply->original_count);
            return NULL;
        }
    /* Fine-tuning keeps some procedural cloth, so that the network does not forget it. */
    supply->woven_share = supply->original_count == 0 ? 1 : settings->start ? 0.25F : 0;
    supply->count = (int)MIN((gint64)settings->steps * settings->batch_size, MOST_PAIRS);
    supply->pairs = g_malloc_n(supply->count, sizeof *supply->pairs);
    make_pairs(supply, supply->count, workers);
    return g_steal_pointer(&supply);
}

void fab_supply_free(FabSupply *supply)
{
    g_free(supply->originals);
    g_free(supply->pairs);
    g_free(supply);
}

void fab_supply_renew(FabSupply *supply, int drawn, FabWorkers *workers)
{
    const int due = (supply->drawn += drawn) / (DRAWS_A_PAIR * AT_ONCE) * AT_ONCE;

    supply->drawn -= due * DRAWS_A_PAIR;
    make_pairs(supply, MIN(due, supply->count), workers);
}

void fab_supply_draw(const FabSupply *supply, FabRandom *random, FabCrop *crops, int count)
{
    for (int first = 0; first < count; first += FAB_PAIR) {
        const FabCrop *drawn = supply->pairs[fab_random_below(random, supply->count)];
        const int turn = fab_random_below(random, 8);
        for (int i = 0; i < FAB_PAIR; i++)
            fab_crop_turn(&drawn[i], turn, &crops[first + i]);
    }
}
