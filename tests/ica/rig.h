/* What the tests of icaseparate share. */
#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include "print.h"
#include "tests/engine/suite.h"

#define PERIOD ((GstClockTime)40 * GST_MSECOND)

/* Around the elements of a launch line, which post on `rig_bus`. */
GstHarness *rig_new(const char *launch);
extern GstBus *rig_bus;

void rig_set_format(GstHarness *harness, const char *format, int width, int height);

/* The print from row `top` in a format, as frame `number`. */
GstBuffer *rig_frame(const Print *print, int top, const char *format, int number);

/* Pushes the frame, and gives the pixels that come out, as 8 bits with no padding. Free them. */
guint8 *rig_pass(GstHarness *harness, GstBuffer *frame);

/* Takes messages of the types from the bus until one has the text, and says whether one did. */
gboolean rig_was_told(GstBus *bus, GstMessageType types, const char *text);
