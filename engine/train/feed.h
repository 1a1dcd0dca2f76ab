/* The supply of crops. Making one costs more than learning from it, so each stays in a pool for a
 * while, and is drawn a few times in different turns. */
#pragma once

#include "crop.h"
#include "trainer.h"

typedef struct FabFeed FabFeed;

FabFeed *fab_feed_new(const FabTrainSettings *settings, FabWorkers *workers, GError **error);
void fab_feed_free(FabFeed *feed);

/* Replaces the oldest pairs, in step with `drawn` more having been drawn. */
void fab_feed_renew(FabFeed *feed, int drawn, FabWorkers *workers);

/* Fills `count` crops with whole pairs. Any number of threads may draw at once. */
void fab_feed_draw(const FabFeed *feed, FabRandom *random, FabCrop *crops, int count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabFeed, fab_feed_free)
