#include "jobs.h"

#include "engine/base/workers.h"

typedef struct {
    guint items;
    FabJobWork work;
    FabJobDelivery deliver;
    gpointer data;

    GMutex lock;
    GCond turn;
    int slots_started;
    guint taken, delivered;
    gboolean stopped;
} Run;

FabJobs fab_jobs_plan(int threads, guint items)
{
    threads = fab_threads_resolve(threads);
    int count = MIN(threads, (int)CLAMP(items, 1, FAB_MAX_JOBS));
    return (FabJobs){count, threads / count};
}

static gpointer run_slot(gpointer data)
{
    Run *run = data;
    g_mutex_lock(&run->lock);
    int slot = run->slots_started++;
    while (!run->stopped && run->taken < run->items) {
        guint item = run->taken++;
        g_mutex_unlock(&run->lock);
        run->work(run->data, item, slot);
        g_mutex_lock(&run->lock);

        while (run->delivered != item)
            g_cond_wait(&run->turn, &run->lock);
        run->stopped = run->stopped || !run->deliver(run->data, item, slot);
        run->delivered++;
        g_cond_broadcast(&run->turn);
    }
    g_mutex_unlock(&run->lock);
    return NULL;
}

gboolean fab_jobs_run(FabJobs plan, guint items, FabJobWork work, FabJobDelivery deliver,
                      gpointer data)
{
    Run run = {items, work, deliver, data};
    g_mutex_init(&run.lock);
    g_cond_init(&run.turn);

    GThread *threads[FAB_MAX_JOBS];
    for (int i = 1; i < plan.count; i++)
        threads[i] = g_thread_try_new("job", run_slot, &run, NULL); /* or the rest do its work */
    ;
    run_slot(&run);
    for (int i = 1; i < plan.count; i++)
        if (threads[i])
            g_thread_join(threads[i]);

    g_cond_clear(&run.turn);
    g_mutex_clear(&run.lock);
    return !run.stopped;
}
