/* A pipeline that the caller pushes frames into, on its own thread. A failure comes back from the
 * call that met it, in the words of the element that failed. */
#pragma once

#include <gst/gst.h>

typedef struct FabHarness FabHarness;

/* Hears each message on the bus that is not an error or the end. */
typedef void (*FabHarnessListener)(GstMessage *message, gpointer data);

/* Takes `pipeline`, and starts it. Frames go to `first`, which is in it. `listener` may be NULL. */
FabHarness *fab_harness_open(GstElement *pipeline, GstElement *first, FabHarnessListener listener,
                             gpointer data, GError **error);
void fab_harness_free(FabHarness *harness);

/* Pushing does this too. */
void fab_harness_set_caps(FabHarness *harness, GstCaps *caps);
gboolean fab_harness_push(FabHarness *harness, GstCaps *caps, GstBuffer *buffer, GError **error);

/* Takes `event`. */
void fab_harness_send(FabHarness *harness, GstEvent *event);

/* Ends the stream, and waits until every sink has all of it. */
gboolean fab_harness_finish(FabHarness *harness, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabHarness, fab_harness_free)
