/* Works on several pictures at once, and hands the results on in order. Decoding and encoding a
 * picture use one core, so this keeps all of them busy where the engine's own threads cannot. */
#pragma once

#include <glib.h>

#define FAB_MAX_JOBS 8 /* each holds a picture and its features */

typedef struct {
    int count;   /* at once; each has a slot, from 0 */
    int threads; /* that each slot may give the engine */
} FabJobs;

/* Shares `threads` (0: one for each core) among as many slots as `items` can fill. */
FabJobs fab_jobs_plan(int threads, guint items);

/* Runs on any thread, beside other jobs. */
typedef void (*FabJobWork)(gpointer data, guint item, int slot);
/* Follows the item's work on the same slot, one at a time and in order. FALSE ends the run, and no
 * later item is delivered. */
typedef gboolean (*FabJobDelivery)(gpointer data, guint item, int slot);

/* Returns FALSE if a delivery did. */
gboolean fab_jobs_run(FabJobs plan, guint items, FabJobWork work, FabJobDelivery deliver,
                      gpointer data);
