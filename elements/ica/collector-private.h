/* What collector.c lends to collector-events.c. All need the lock, and some let go of it for a
 * time. */
#pragma once

#include "collector.h"

/* Fills `inputs` with those that count, and returns how many. */
int fab_collector_list(const FabCollector *collector, FabInput **inputs);
gboolean fab_collector_is_flushing(const FabCollector *collector);

FabLead fab_lead_of(const FabInput *input, int inputs);
void fab_lead_clear(FabLead *lead);

/* Brackets a call downstream, which is made without the lock. */
void fab_collector_leave(FabCollector *collector);
void fab_collector_return(FabCollector *collector);

/* Waits until the input's frame has gone into a set. */
GstFlowReturn fab_collector_drain(FabCollector *collector, FabInput *input, GstClockTime timeout);
