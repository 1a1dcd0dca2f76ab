/* What the elements say on the bus. */
#pragma once

#include <gst/gst.h>

GstClockTime fab_stream_time(const GstSegment *segment, GstBuffer *buffer);

/* Adds the buffer's `timestamp`, `stream-time`, `running-time` and `duration` to `fields`, which
 * it takes, and posts them as an element message. */
void fab_element_post(gpointer element, const GstSegment *segment, GstBuffer *buffer,
                      GstStructure *fields);

/* Posts an error from the engine, from GLib or from GStreamer under the code that fits it. */
void fab_element_post_error(gpointer element, const GError *error);
