#include "feed.h"

#include "example.h"

#define MOST_CROPS 768
#define DRAWS_A_CROP 16

struct FabFeed {
    guint64 seed;
    FabSource *sources;
    int source_count;
    float woven_share;
    FabCrop *crops;
    int count;
    gint64 made;
};

static void make_crop(gpointer data, int task, int worker)
{
    const FabFeed *feed = data;
    FabRandom random = fab_random_stream(feed->seed, feed->made + task);
    FabCrop *crop = &feed->crops[(feed->made + task) % feed->count];

    if (fab_chance(&random, feed->woven_share))
        fab_crop_weave(crop, &random);
    else
        fab_crop_cut(crop, &feed->sources[fab_random_below(&random, feed->source_count)], &random);
}

static void make_crops(FabFeed *feed, int count, FabWorkers *workers)
{
    fab_workers_run(workers, count, make_crop, feed);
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
    feed->count = (int)MIN((gint64)settings->steps * settings->batch_size, MOST_CROPS);
    feed->crops = g_new(FabCrop, feed->count);
    make_crops(feed, feed->count, workers);
    return g_steal_pointer(&feed);
}

void fab_feed_free(FabFeed *feed)
{
    g_free(feed->sources);
    g_free(feed->crops);
    g_free(feed);
}

void fab_feed_renew(FabFeed *feed, int drawn, FabWorkers *workers)
{
    make_crops(feed, MIN(drawn / DRAWS_A_CROP, feed->count), workers);
}

void fab_feed_draw(const FabFeed *feed, FabRandom *random, FabCrop *crop)
{
    const FabCrop *drawn = &feed->crops[fab_random_below(random, feed->count)];
    fab_crop_turn(drawn, fab_random_below(random, 8), crop);
}
