/* Records annotated video as JPEG frames in Matroska, which stays readable up to its last frame
 * whatever ends the program. Each roll, and each change of frame size, starts a new file. */
#pragma once

#include <gst/gst.h>

#define FAB_RECORDING_STEM "annotated"
#define FAB_RECORDING_EXTENSION ".mkv"

/* JPEG has the full range. videoconvert does not stretch YUV to that, but by way of RGB it does. */
#define FAB_ANNOTATE_AS_JPEG                                                                       \
    "videoconvert ! capsfilter "                                                                   \
    "caps=\"video/x-raw,format={GRAY8,GRAY16_LE,GRAY16_BE,RGB,BGR,BGRx};"                          \
    "video/x-raw,format=I420,colorimetry=1:4:0:0\" ! defectoverlay ! jpegenc name=encoder "        \
    "quality=80"

/* A floating bin that takes inspected frames. `stem` is a path with no extension. It never replaces
 * a file. With a `cap` in bytes, it removes its own oldest files to stay under it. A `live` one
 * skips frames rather than hold up the inspection. */
GstElement *fab_recorder_new(const char *stem, guint64 cap, gboolean live, GError **error);
