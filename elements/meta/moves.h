/* What the metas that follow the picture have in common. */
#pragma once

#include "placement.h"

/* An element that moves pixels must transform a meta with these tags, or drop it. */
#define FAB_MOVING_TAGS                                                                            \
    GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR

/* What one element did to the picture. */
typedef struct {
    FabPlacement placement;
    int width, height; /* of the new frame */
    /* Before GStreamer 1.28, a scaler that changes the picture's shape does not say whether it
     * stretched it, as `placement` has it, or put it here between borders. Otherwise empty. */
    FabBox between_borders;
} FabMove;

FabMove fab_move_none(int width, int height);

/* Reads the arguments of a meta's transform function, for a frame that had the given size. */
gboolean fab_move_parse(GQuark type, gconstpointer data, int width, int height, FabMove *move);

/* Marks the frame as the analysed one. */
void fab_buffer_reset_placement(GstBuffer *buffer, int width, int height);
