/* What muster.c lends to muster-events.c. All need the lock, and some let go of it for a time. */
#pragma once

#include "muster.h"

/* Fills `inputs` with those that count, and returns how many. */
int fab_muster_list(const FabMuster *muster, FabInput **inputs);
gboolean fab_muster_is_flushing(const FabMuster *muster);

FabLead fab_lead_of(const FabInput *input, int inputs);
void fab_lead_clear(FabLead *lead);

/* Brackets a call downstream, which is made without the lock. */
void fab_muster_leave(FabMuster *muster);
void fab_muster_return(FabMuster *muster);

/* Waits until the input's frame has gone into a set. */
GstFlowReturn fab_muster_drain(FabMuster *muster, FabInput *input, GstClockTime timeout);
