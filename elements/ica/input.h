/* A sink pad that holds one frame until the other inputs have theirs. */
#pragma once

#include <gst/video/video.h>

#define FAB_TYPE_INPUT (fab_input_get_type())
G_DECLARE_FINAL_TYPE(FabInput, fab_input, FAB, INPUT, GstPad)

/* All of it is under the lock of the element's FabCollector. */
struct _FabInput {
    GstPad parent;
    gint64 number; /* the N of sink_N, or -1 for the pad that is always there */

    GstEvent *stream_start, *segment;
    GstVideoInfo info; /* its width is 0 until there are caps */

    GstBuffer *frame;
    GstClockTime time, period; /* the last frame's running time, and how long a frame lasts */
    gboolean flushing, ended;
    gboolean absent;  /* the last set went without it */
    gboolean stalled; /* it is no longer waited for */
};

/* Notes a stream-start, caps or segment event. Fails for caps that describe no frame. */
gboolean fab_input_note_event(FabInput *input, GstEvent *event);

/* Takes the buffer. */
void fab_input_hold(FabInput *input, GstBuffer *buffer);

/* Forgets the stream's past, and keeps what was negotiated. */
void fab_input_flush(FabInput *input);
void fab_input_reset(FabInput *input);
