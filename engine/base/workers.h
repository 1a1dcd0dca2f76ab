/* A team of threads for parallel loops. Each owner has its own, so pipelines share no lock. */
#pragma once

#include <glib.h>

typedef struct FabWorkers FabWorkers;

/* `worker` is below fab_workers_count(), and picks scratch memory. Results must not depend on it.
 */
typedef void (*FabTask)(gpointer data, int task, int worker);

/* 0 threads means one for each core. The caller's thread is one of them. */
FabWorkers *fab_workers_new(int threads);
void fab_workers_free(FabWorkers *workers);

/* Makes `*workers`, or replaces it if it has another number of threads. */
FabWorkers *fab_workers_ensure(FabWorkers **workers, int threads);

/* These two take NULL for the caller's thread alone. */
int fab_workers_count(const FabWorkers *workers);
void fab_workers_run(FabWorkers *workers, int tasks, FabTask run, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabWorkers, fab_workers_free)
