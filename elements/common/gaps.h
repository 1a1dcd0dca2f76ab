/* Notices frames that never arrived, from buffer offsets, timestamps and discontinuities. */
#pragma once

#include <gst/video/video.h>

#define FAB_FRAMES_UNKNOWN (-1)

/* Zero it to forget the stream's past. */
typedef struct {
    gboolean started;
    gboolean offsets_count_frames;
    gboolean told_of_loss; /* since the last frame */
    guint64 offset;
    GstClockTime timestamp;
} FabGapFinder;

/* Takes note of a gap event, which may say that data was lost. */
void fab_gap_finder_hear(FabGapFinder *finder, GstEvent *gap);

/* How many frames are missing just before `buffer`, or FAB_FRAMES_UNKNOWN if there is a break
 * whose length cannot be told. */
gint64 fab_gap_finder_next(FabGapFinder *finder, GstBuffer *buffer, const GstVideoInfo *info);
