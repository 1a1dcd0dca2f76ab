#include "lanes.h"

#include "engine/base/workers.h"

typedef struct {
    guint items;
    FabLaneWork work;
    FabLaneDelivery deliver;
    gpointer data;

    GMutex lock;
    GCond turn;
    int lanes_started;
    guint taken, delivered;
    gboolean stopped;
} Run;

FabLanes fab_lanes_plan(int threads, guint items)
{
    threads = fab_threads_resolve(threads);
    int count = MIN(threads, (int)CLAMP(items, 1, FAB_MAX_LANES));
    return (FabLanes){count, threads / count};
}

static gpointer run_lane(gpointer data)
{
    Run *run = data;
    g_mutex_lock(&run->lock);
    int lane = run->lanes_started++;
    while (!run->stopped && run->taken < run->items) {
        guint item = run->taken++;
        g_mutex_unlock(&run->lock);
        run->work(run->data, item, lane);
        g_mutex_lock(&run->lock);

        while (run->delivered != item)
            g_cond_wait(&run->turn, &run->lock);
        run->stopped = run->stopped || !run->deliver(run->data, item, lane);
        run->delivered++;
        g_cond_broadcast(&run->turn);
    }
    g_mutex_unlock(&run->lock);
    return NULL;
}

gboolean fab_lanes_run(FabLanes lanes, guint items, FabLaneWork work, FabLaneDelivery deliver,
                       gpointer data)
{
    Run run = {items, work, deliver, data};
    g_mutex_init(&run.lock);
    g_cond_init(&run.turn);

    GThread *threads[FAB_MAX_LANES];
    for (int i = 1; i < lanes.count; i++)
        threads[i] = g_thread_new("lane", run_lane, &run);
    run_lane(&run);
    for (int i = 1; i < lanes.count; i++)
        g_thread_join(threads[i]);

    g_cond_clear(&run.turn);
    g_mutex_clear(&run.lock);
    return !run.stopped;
}
