/* A pipeline that the caller pushes frames into, on its own thread. A failure comes back from the
 * call that met it, in the words of the element that failed. */
#pragma once

#include <gst/gst.h>

typedef struct FabInlet FabInlet;

/* Hears each message on the bus that is not an error or the end. */
typedef void (*FabInletListener)(GstMessage *message);

/* Takes `pipeline`, and starts it. Frames go to `first`, which is in it. `listener` may be NULL. */
FabInlet *fab_inlet_open(GstElement *pipeline, GstElement *first, FabInletListener listener,
                         GError **error);
void fab_inlet_free(FabInlet *inlet);

gboolean fab_inlet_push(FabInlet *inlet, GstCaps *caps, GstBuffer *buffer, GError **error);

/* Takes `event`. */
void fab_inlet_send(FabInlet *inlet, GstEvent *event);

/* Ends the stream, and waits until every sink has all of it. */
gboolean fab_inlet_finish(FabInlet *inlet, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabInlet, fab_inlet_free)
