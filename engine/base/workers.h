/* A team of threads for parallel loops. The stages that run on one thread share a team, and other
 * threads have their own, so pipelines never wait for each other. */
#pragma once

#include "api.h"

typedef struct FabWorkers FabWorkers;

/* `worker` is below fab_workers_count(), and picks scratch memory. Results must not depend on it.
 */
typedef void (*FabTask)(gpointer data, int task, int worker);

/* 0 threads means one for each core that the caller may use. */
FAB_API int fab_threads_resolve(int threads);

/* The calling thread's team, of which it is one. Only that thread may run loops on the team, and
 * any may release it. */
FabWorkers *fab_workers_get(int threads);
void fab_workers_release(FabWorkers *workers);

/* Gets `*workers`, or replaces it if it has another size or belongs to another thread. */
FabWorkers *fab_workers_ensure(FabWorkers **workers, int threads);

/* These two take NULL for the caller's thread alone. */
int fab_workers_count(const FabWorkers *workers);
void fab_workers_run(FabWorkers *workers, int tasks, FabTask run, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabWorkers, fab_workers_release)
