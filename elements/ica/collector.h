/* Gathers the frames that several inputs took at one moment into a set.
 *
 * GstAggregator would need a pad requested even for one stream, and waits for ever on an input
 * that stalls outside a live pipeline. Here each input's thread leaves its frame, and whichever
 * completes a set delivers it, so a single input runs straight through like any filter's. */
#pragma once

#include "engine/ica/ica.h"
#include "input.h"

/* The stream that the output follows: that of the first input present. */
typedef struct {
    int inputs;
    GstEvent *stream_start, *segment; /* either may be NULL */
    GstVideoInfo info;
} FabLead;

typedef struct {
    FabLead lead;
    GstBuffer *first;                      /* the lead's frame */
    GstBuffer *frames[FAB_ICA_MAX_INPUTS]; /* NULL for an input that has none for this moment */
    GstVideoInfo infos[FAB_ICA_MAX_INPUTS];
    FabInput *absent; /* one such input, or NULL */
} FabFrameSet;

typedef struct {
    /* Set by the element. Calls come one at a time and in order, with no lock held. */
    GstElement *element;
    GstPad *src;
    GstFlowReturn (*deliver)(GstElement *element, const FabFrameSet *set);
    gboolean (*forward)(GstElement *element, const FabLead *lead, GstEvent *event);

    GMutex lock;
    GCond changed;
    GPtrArray *inputs; /* by number */
    gboolean busy;     /* a thread is in deliver() or forward() */
    int seeks;         /* under way: until they end, inputs may be at different places */
    gboolean ended;
    GstClockTime time; /* of the last set */
    GstFlowReturn flow;
} FabCollector;

void fab_collector_init(FabCollector *collector);
void fab_collector_clear(FabCollector *collector);

/* Adding fails past FAB_ICA_MAX_INPUTS. */
gboolean fab_collector_add(FabCollector *collector, FabInput *input);
void fab_collector_remove(FabCollector *collector, FabInput *input);

/* Wakes every waiting thread, so that the pads can be deactivated; and then forgets everything. */
void fab_collector_interrupt(FabCollector *collector);
void fab_collector_reset(FabCollector *collector);

/* The pad functions. `timeout` is how long an input is waited for. */
GstFlowReturn fab_collector_chain(FabCollector *collector, FabInput *input, GstBuffer *buffer,
                                  GstClockTime timeout);
gboolean fab_collector_sink_event(FabCollector *collector, FabInput *input, GstEvent *event,
                                  GstClockTime timeout);
gboolean fab_collector_src_event(FabCollector *collector, GstEvent *event);
