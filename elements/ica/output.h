/* The source pad's side of icaseparate: grey frames that follow the lead input's stream. */
#pragma once

#include "collector.h"

#define FAB_OUTPUT_CAPS GST_VIDEO_CAPS_MAKE("{ GRAY8, GRAY16_LE }")

/* Set `pad` and zero the rest. */
typedef struct {
    GstPad *pad;
    GstVideoInfo info;
    GstCaps *offer; /* what `info` was chosen from */
    GstBufferPool *pool;
    GstSegment segment; /* its format is undefined until one has been sent */
} FabOutput;

void fab_output_reset(FabOutput *output);

/* Sends whichever of stream-start, caps and segment is missing or out of date. The frames are to
 * be `tiles` inputs wide. */
GstFlowReturn fab_output_follow(FabOutput *output, const FabLead *lead, int tiles);

/* Takes one of the lead's events. */
gboolean fab_output_forward(FabOutput *output, const FabLead *lead, int tiles, GstEvent *event);

/* A buffer with the times and flags of `like`, and its metas that say nothing of the picture. */
GstFlowReturn fab_output_acquire(FabOutput *output, GstBuffer *like, GstBuffer **buffer);

/* What a sink pad can take, given the sizes and rates that are wanted downstream. */
GstCaps *fab_output_input_caps(FabOutput *output, GstPad *sink, gboolean tiled, GstCaps *filter);
