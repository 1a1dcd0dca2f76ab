/* Records annotated video as JPEG frames in Matroska, which stays readable up to its last frame
 * whatever ends the program. Each roll, and each change of frame size, starts a new file. */
#pragma once

#include <gst/gst.h>

#define FAB_RECORDING_STEM "annotated"
#define FAB_RECORDING_EXTENSION ".mkv"

/* A floating bin that takes inspected frames. It never replaces a file. With a `cap` in bytes, it
 * removes its own oldest files to stay under it. A `live` one skips frames rather than hold up the
 * inspection. */
GstElement *fab_recorder_new(const char *folder, guint64 cap, gboolean live, GError **error);
