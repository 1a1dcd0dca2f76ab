/* The pads and states of an element that makes one grey stream from several in step. */
#pragma once

#include "output.h"

#define FAB_TYPE_AGGREGATOR (fab_aggregator_get_type())
G_DECLARE_DERIVABLE_TYPE(FabAggregator, fab_aggregator, FAB, AGGREGATOR, GstElement)

typedef struct {
    const FabFrameSet *set;
    const GstSegment *segment;
    GstVideoFrame frame; /* to be filled */
    int tiles;
} FabAggregate;

struct _FabAggregatorClass {
    GstElementClass parent_class;

    /* How many times as wide as an input the output is, if there are `sources` streams or, from
     * one stream, channels. Called on any thread. */
    int (*count_tiles)(FabAggregator *self, int sources);
    /* Returning FALSE posts `error` on the bus and stops the stream. */
    gboolean (*process)(FabAggregator *self, const FabAggregate *aggregate, GError **error);
    void (*stop)(FabAggregator *self);
};
