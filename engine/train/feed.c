#include "feed.h"

#include "example.h"

#define MOST_PAIRS 384
#define DRAWS_A_PAIR 12
#define AT_ONCE 8 /* pairs, so that every thread has some to make */

struct FabFeed {
    guint64 seed;
    FabSource *sources;
    int source_count;
    float woven_share;
    FabCrop (*pairs)[FAB_PAIR];
    int count;
    gint64 made;
    int drawn; /* since the last was made */
};

static void make_pair(gpointer data, int task, int worker)
{
    const FabFeed *feed = data;
    FabRandom random = fab_random_stream(feed->seed, feed->made + task);
    FabCrop *pair = feed->pairs[(feed->made + task) % feed->count];

    if (fab_chance(&random, feed->woven_share))
        fab_crop_weave(pair, &random);
    else
        fab_crop_cut(pair, &feed->sources[fab_random_below(&random, feed->source_count)], &random);
}

static void make_pairs(FabFeed *feed, int count, FabWorkers *workers)
{
    fab_workers_run(workers, count, make_pair, feed);
    feed->made += count;
}

FabFeed *fab_feed_new(const FabTrainSettings *settings, FabWorkers *workers, GError **error)
{
    g_autoptr(FabFeed) feed = g_new0(FabFeed, 1);

    feed->seed = settings->seed;
    feed->source_count = settings->examples ? settings->example_count : 0;
    feed->sources = g_new(FabSource, feed->source_count);
    for (int i = 0; i < feed->source_count; i++)
        if (!fab_source_init(&feed->sources[i], &settings->examples[i], error)) {
            g_prefix_error(error, "picture %d of %d: ", i + 1, feed->source_count);
            return NULL;
        }
    /* Fine-tuning keeps some procedural cloth, so that the network does not forget it. */
    feed->woven_share = feed->source_count == 0 ? 1 : settings->start ? 0.25F : 0;
    feed->count = (int)MIN((gint64)settings->steps * settings->batch_size, MOST_PAIRS);
    feed->pairs = g_malloc_n(feed->count, sizeof *feed->pairs);
    make_pairs(feed, feed->count, workers);
    return g_steal_pointer(&feed);
}

void fab_feed_free(FabFeed *feed)
{
    g_free(feed->sources);
    g_free(feed->pairs);
    g_free(feed);
}

void fab_feed_renew(FabFeed *feed, int drawn, FabWorkers *workers)
{
    const int due = (feed->drawn += drawn) / (DRAWS_A_PAIR * AT_ONCE) * AT_ONCE;

    feed->drawn -= due * DRAWS_A_PAIR;
    make_pairs(feed, MIN(due, feed->count), workers);
}

void fab_feed_draw(const FabFeed *feed, FabRandom *random, FabCrop *crops, int count)
{
    for (int first = 0; first < count; first += FAB_PAIR) {
        const FabCrop *drawn = feed->pairs[fab_random_below(random, feed->count)];
        const int turn = fab_random_below(random, 8);
        for (int i = 0; i < FAB_PAIR; i++)
            fab_crop_turn(&drawn[i], turn, &crops[first + i]);
    }
}
