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
} FabMuster;

void fab_muster_init(FabMuster *muster);
void fab_muster_clear(FabMuster *muster);

/* Adding fails past FAB_ICA_MAX_INPUTS. */
gboolean fab_muster_add(FabMuster *muster, FabInput *input);
void fab_muster_remove(FabMuster *muster, FabInput *input);

/* Wakes every waiting thread, so that the pads can be deactivated; and then forgets everything. */
void fab_muster_interrupt(FabMuster *muster);
void fab_muster_reset(FabMuster *muster);

/* The pad functions. `timeout` is how long an input is waited for. */
GstFlowReturn fab_muster_chain(FabMuster *muster, FabInput *input, GstBuffer *buffer,
                               GstClockTime timeout);
gboolean fab_muster_sink_event(FabMuster *muster, FabInput *input, GstEvent *event,
                               GstClockTime timeout);
gboolean fab_muster_src_event(FabMuster *muster, GstEvent *event);
