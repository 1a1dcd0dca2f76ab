/* The pads and states of an element that makes one grey stream from several in step. */
#pragma once

#include "output.h"

#define FAB_TYPE_GATHERER (fab_gatherer_get_type())
G_DECLARE_DERIVABLE_TYPE(FabGatherer, fab_gatherer, FAB, GATHERER, GstElement)

typedef struct {
    const FabFrameSet *set;
    const GstSegment *segment;
    GstVideoFrame frame; /* to be filled */
    int tiles;
} FabGathering;

struct _FabGathererClass {
    GstElementClass parent_class;

    /* How many times as wide as an input the output is, if there are `sources` streams or, from
     * one stream, channels. Called on any thread. */
    int (*count_tiles)(FabGatherer *self, int sources);
    /* Returning FALSE posts `error` on the bus and stops the stream. */
    gboolean (*process)(FabGatherer *self, const FabGathering *gathering, GError **error);
    void (*stop)(FabGatherer *self);
};
