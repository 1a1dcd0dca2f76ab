/* Works on several pictures at once, and hands the results on in order. Decoding and encoding a
 * picture use one core, so this keeps all of them busy where the engine's own threads cannot. */
#pragma once

#include <glib.h>

#define FAB_MAX_LANES 8 /* each holds a picture and its features */

typedef struct {
    int count;   /* of lanes */
    int threads; /* that each lane may give the engine */
} FabLanes;

/* Shares `threads` (0: one for each core) among as many lanes as `items` can fill. */
FabLanes fab_lanes_plan(int threads, guint items);

/* Runs on any thread, beside other lanes' work. */
typedef void (*FabLaneWork)(gpointer data, guint item, int lane);
/* Follows the item's work on the same lane, one at a time and in order. FALSE ends the run, and no
 * later item is delivered. */
typedef gboolean (*FabLaneDelivery)(gpointer data, guint item, int lane);

/* Returns FALSE if a delivery did. */
gboolean fab_lanes_run(FabLanes lanes, guint items, FabLaneWork work, FabLaneDelivery deliver,
                       gpointer data);
