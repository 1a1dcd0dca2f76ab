/* A pipeline's errors, in words that name the cause. */
#pragma once

#include <gst/gst.h>

/* Sets `error` to what an error message says, in one line with no password in it. */
void fab_error_from_message(GError **error, GstMessage *message);

/* Reads the bus up to its first error, and drops what came before. */
gboolean fab_pipeline_has_failed(GstElement *pipeline, GError **error);
