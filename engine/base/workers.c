/* GThreadPool sleeps between jobs, and a frame is some twenty loops of well under a millisecond
 * each. These threads stay awake for a moment after each loop instead. */
#include "workers.h"

#include <pthread.h>
#include <stdatomic.h>

#define AWAKE_MICROSECONDS 200

struct FabWorkers {
    int count;
    pthread_t *threads;
    atomic_int next_worker;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    FabTask run;
    gpointer data;
    int tasks;
    atomic_int unclaimed;  /* tasks that nobody has started; -1 to quit */
    atomic_int unfinished; /* tasks that nobody has completed */
};

static gboolean has_work(FabWorkers *workers)
{
    return workers->unclaimed != 0;
}

static gboolean is_done(FabWorkers *workers)
{
    return workers->unfinished == 0;
}

static void wait_until(FabWorkers *workers, gboolean (*ready)(FabWorkers *))
{
    gint64 bedtime = g_get_monotonic_time() + AWAKE_MICROSECONDS;
    while (g_get_monotonic_time() < bedtime) {
        if (ready(workers))
            return;
        g_thread_yield();
    }
    pthread_mutex_lock(&workers->lock);
    while (!ready(workers))
        pthread_cond_wait(&workers->changed, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

static void announce(FabWorkers *workers)
{
    pthread_mutex_lock(&workers->lock);
    pthread_cond_broadcast(&workers->changed);
    pthread_mutex_unlock(&workers->lock);
}

/* A claimed task keeps the loop open, so its fields are read only after the claim. */
static void take_tasks(FabWorkers *workers, int worker)
{
    int left = workers->unclaimed;
    while (left > 0) {
        if (!atomic_compare_exchange_weak(&workers->unclaimed, &left, left - 1))
            continue;
        workers->run(workers->data, workers->tasks - left, worker);
        if (atomic_fetch_sub(&workers->unfinished, 1) == 1)
            announce(workers);
        left = workers->unclaimed;
    }
}

static void *work(void *data)
{
    FabWorkers *workers = data;
    int worker = ++workers->next_worker;
    while (workers->unclaimed >= 0) {
        wait_until(workers, has_work);
        take_tasks(workers, worker);
    }
    return NULL;
}

static int resolve(int threads)
{
    return threads > 0 ? threads : (int)g_get_num_processors();
}

FabWorkers *fab_workers_new(int threads)
{
    FabWorkers *workers = g_new0(FabWorkers, 1);
    workers->count = resolve(threads);
    workers->threads = g_new0(pthread_t, workers->count);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->changed, NULL);
    for (int i = 1; i < workers->count; i++)
        if (pthread_create(&workers->threads[i], NULL, work, workers) != 0)
            g_error("cannot start %d threads", workers->count);
    return workers;
}

void fab_workers_free(FabWorkers *workers)
{
    if (!workers)
        return;
    workers->unclaimed = -1;
    announce(workers);
    for (int i = 1; i < workers->count; i++)
        pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->changed);
    pthread_mutex_destroy(&workers->lock);
    g_free(workers->threads);
    g_free(workers);
}

FabWorkers *fab_workers_ensure(FabWorkers **workers, int threads)
{
    if (!*workers || (*workers)->count != resolve(threads)) {
        fab_workers_free(*workers);
        *workers = fab_workers_new(threads);
    }
    return *workers;
}

int fab_workers_count(const FabWorkers *workers)
{
    return workers ? workers->count : 1;
}

void fab_workers_run(FabWorkers *workers, int tasks, FabTask run, gpointer data)
{
    if (fab_workers_count(workers) == 1 || tasks <= 1) {
        for (int task = 0; task < tasks; task++)
            run(data, task, 0);
        return;
    }
    workers->run = run;
    workers->data = data;
    workers->tasks = tasks;
    workers->unfinished = tasks;
    workers->unclaimed = tasks;
    announce(workers);
    take_tasks(workers, 0);
    wait_until(workers, is_done);
}
