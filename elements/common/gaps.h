/* Notices frames that never arrived. A counter, or a flag or event from upstream, tells of a loss.
 * A timestamp alone gives only a suspicion, since cameras run slow and frames come in bursts. */
#pragma once

#include <gst/video/video.h>

#include "engine/roll/tracker.h"

/* Zero it to forget the stream's past. */
typedef struct {
    gboolean started;
    gboolean offsets_count_frames;
    guint64 offset;
    GstClockTime timestamp;
    gint64 told; /* frames, by gap events since the last one; or FAB_FRAMES_UNKNOWN */

    double period; /* nanoseconds, as the stream has kept it; 0 until the second frame */
    int unsteady;  /* frames that must come on time before a late one means anything */
    double debt;   /* periods by which the stream has fallen behind, */
    int waited;    /* and frames since it did; 0 unless it has */
} FabGapFinder;

/* Takes note of a gap event, which may say that data was lost, and in `frames` how many. */
void fab_gap_finder_hear(FabGapFinder *finder, GstEvent *gap);

/* How many frames are missing just before `buffer`; FAB_FRAMES_UNKNOWN for a loss whose length
 * cannot be told; or FAB_FRAMES_SUSPECTED if one of the last few frames was late, and the stream
 * has gone on without making that up. `late` is set to the periods by which this one is. */
gint64 fab_gap_finder_next(FabGapFinder *finder, GstBuffer *buffer, const GstVideoInfo *info,
                           int *late);
