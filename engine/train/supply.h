/* The supply of crops. Making one costs more than learning from it, so each stays in a pool for a
 * while, and is drawn a few times in different turns. */
#pragma once

#include "crop.h"
#include "trainer.h"

typedef struct FabSupply FabSupply;

FabSupply *fab_supply_new(const FabTrainSettings *settings, FabWorkers *workers, GError **error);
void fab_supply_free(FabSupply *supply);

/* Replaces the oldest pairs, in step with `drawn` more having been drawn. */
void fab_supply_renew(FabSupply *supply, int drawn, FabWorkers *workers);

/* Fills `count` crops with whole pairs. Any number of threads may draw at once. */
void fab_supply_draw(const FabSupply *supply, FabRandom *random, FabCrop *crops, int count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabSupply, fab_supply_free)
