/* GThreadPool sleeps between jobs, and a frame is some twenty loops of well under a millisecond
 * each. These threads stay awake for a moment after each loop instead. Each starts on the same part
 * of every loop, so that the rows it reads are mostly those that it wrote. */
#define _GNU_SOURCE /* affinity */
#include "workers.h"

#include "cores.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define AWAKE_MICROSECONDS 1000

typedef struct {
    alignas(8) int first;
    int end;
} Tasks;

typedef struct {
    alignas(64) _Atomic Tasks unclaimed;
    pthread_t thread;
} Worker;

struct FabWorkers {
    int count, wanted; /* it does with fewer, if no more can be had */
    Worker *members;
    atomic_int next_worker;
    atomic_bool quitting;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    FabTask run;
    gpointer data;
    atomic_int unfinished;
    int callers_core;

    /* Under teams_lock. */
    int users;
    pthread_t caller;
};

static pthread_mutex_t teams_lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *teams;

static gboolean has_work(FabWorkers *workers)
{
    for (int i = 0; i < workers->count; i++) {
        const Tasks tasks = workers->members[i].unclaimed;
        if (tasks.first < tasks.end)
            return TRUE;
    }
    return workers->quitting;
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

/* The first of one's own tasks, or the last of another's; -1 if there is none. */
static int claim(Worker *from, gboolean own)
{
    Tasks tasks = from->unclaimed;

    while (tasks.first < tasks.end) {
        const Tasks rest = {tasks.first + own, tasks.end - !own};
        if (atomic_compare_exchange_weak(&from->unclaimed, &tasks, rest))
            return own ? tasks.first : rest.end;
    }
    return -1;
}

/* A claimed task keeps the loop open, so its fields are read only after the claim. */
static void take_tasks(FabWorkers *workers, int worker)
{
    int done = 0;

    for (int i = 0; i < workers->count; i++) {
        Worker *from = &workers->members[(worker + i) % workers->count];
        for (int task = claim(from, i == 0); task >= 0; task = claim(from, i == 0), done++)
            workers->run(workers->data, task, worker);
    }
    if (done > 0 && atomic_fetch_sub(&workers->unfinished, done) == done && worker > 0)
        announce(workers);
}

static void *work(void *data)
{
    FabWorkers *workers = data;
    int worker = ++workers->next_worker;

    announce(workers); /* which waits for the lock, and so until the team's size is known */
    while (!workers->quitting) {
        wait_until(workers, has_work);
        take_tasks(workers, worker);
    }
    return NULL;
}

static FabWorkers *start_team(int count)
{
    FabWorkers *workers = g_new0(FabWorkers, 1);

    workers->count = 1;
    workers->wanted = count;
    workers->members = g_aligned_alloc0(count, sizeof(Worker), alignof(Worker));
    workers->caller = pthread_self();
    workers->callers_core = -1;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->changed, NULL);
    pthread_mutex_lock(&workers->lock);
    while (workers->count < count &&
           pthread_create(&workers->members[workers->count].thread, NULL, work, workers) == 0)
        workers->count++;
    pthread_mutex_unlock(&workers->lock);
    return workers;
}

static void end_team(FabWorkers *workers)
{
    workers->quitting = TRUE;
    announce(workers);
    for (int i = 1; i < workers->count; i++)
        pthread_join(workers->members[i].thread, NULL);
    pthread_cond_destroy(&workers->changed);
    pthread_mutex_destroy(&workers->lock);
    g_aligned_free(workers->members);
    g_free(workers);
}

static gboolean suits(const FabWorkers *workers, int count)
{
    return workers && workers->wanted == count && pthread_equal(workers->caller, pthread_self());
}

static void lock_teams(void)
{
    pthread_mutex_lock(&teams_lock);
}

static void unlock_teams(void)
{
    pthread_mutex_unlock(&teams_lock);
}

/* A forked process has none of the threads, and perhaps the locks that they held. */
static void disband_teams(void)
{
    for (GSList *team = teams; team; team = team->next) {
        FabWorkers *workers = team->data;
        workers->count = 1;
        workers->wanted = 0;
        pthread_mutex_init(&workers->lock, NULL);
        pthread_cond_init(&workers->changed, NULL);
    }
    unlock_teams();
}

[[gnu::constructor]] static void watch_for_forks(void)
{
    pthread_atfork(lock_teams, unlock_teams, disband_teams);
}

int fab_threads_resolve(int threads)
{
    return threads > 0 ? threads : fab_count_cores();
}

FabWorkers *fab_workers_get(int threads)
{
    const int count = fab_threads_resolve(threads);

    pthread_mutex_lock(&teams_lock);
    GSList *team = teams;
    while (team && !suits(team->data, count))
        team = team->next;
    if (!team)
        team = teams = g_slist_prepend(teams, start_team(count));
    FabWorkers *workers = team->data;
    workers->users++;
    pthread_mutex_unlock(&teams_lock);
    return workers;
}

void fab_workers_release(FabWorkers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&teams_lock);
    const gboolean last = --workers->users == 0;
    if (last)
        teams = g_slist_remove(teams, workers);
    pthread_mutex_unlock(&teams_lock);
    if (last)
        end_team(workers);
}

FabWorkers *fab_workers_ensure(FabWorkers **workers, int threads)
{
    if (!suits(*workers, fab_threads_resolve(threads))) {
        fab_workers_release(*workers);
        *workers = fab_workers_get(threads);
    }
    return *workers;
}

int fab_workers_count(const FabWorkers *workers)
{
    return workers ? workers->count : 1;
}

/* Linux often wakes a thread on its waker's core, and then takes seconds to part the two. So the
 * others may run wherever the caller may, but where it is. */
static void keep_apart(FabWorkers *workers)
{
    const int core = sched_getcpu();
    cpu_set_t cores;

    if (core == workers->callers_core || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return;
    workers->callers_core = core;
    if (CPU_COUNT(&cores) >= workers->count)
        CPU_CLR(core, &cores);
    for (int i = 1; i < workers->count; i++)
        pthread_setaffinity_np(workers->members[i].thread, sizeof cores, &cores);
}

void fab_workers_run(FabWorkers *workers, int tasks, FabTask run, gpointer data)
{
    if (fab_workers_count(workers) == 1 || tasks <= 1) {
        for (int task = 0; task < tasks; task++)
            run(data, task, 0);
        return;
    }
    keep_apart(workers);
    workers->run = run;
    workers->data = data;
    workers->unfinished = tasks;
    for (int i = 0; i < workers->count; i++)
        workers->members[i].unclaimed = (Tasks){(int)((gint64)tasks * i / workers->count),
                                                (int)((gint64)tasks * (i + 1) / workers->count)};
    announce(workers);
    take_tasks(workers, 0);
    wait_until(workers, is_done);
}
