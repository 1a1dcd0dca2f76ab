/* What the elements say on the bus, and in the debug log. */
#pragma once

#include <gst/gst.h>

/* An element's type holds its debug category, so that base classes log under their subclass. */
#define FAB_CATEGORY_QUARK g_quark_from_static_string("fabricinspect-category")
#define FAB_CATEGORY(element)                                                                      \
    ((GstDebugCategory *)g_type_get_qdata(G_OBJECT_TYPE(element), FAB_CATEGORY_QUARK))
#define FAB_DEBUG(element, ...) GST_CAT_DEBUG_OBJECT(FAB_CATEGORY(element), element, __VA_ARGS__)

GstClockTime fab_stream_time(const GstSegment *segment, GstBuffer *buffer);

/* Adds the buffer's `timestamp`, `stream-time`, `running-time` and `duration` to `fields`, which
 * it takes, and posts them as an element message. */
void fab_element_post(gpointer element, const GstSegment *segment, GstBuffer *buffer,
                      GstStructure *fields);

/* Posts an error from the engine, from GLib or from GStreamer under the code that fits it. */
void fab_element_post_error(gpointer element, const GError *error);
