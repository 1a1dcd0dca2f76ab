#include "gaps.h"

/* Frames stamped on arrival come late by up to this share of a period with none missing. */
#define JITTER 0.75

static gint64 missing_by_offset(FabGapFinder *finder, GstBuffer *buffer)
{
    guint64 offset = GST_BUFFER_OFFSET(buffer);

    if (offset == GST_BUFFER_OFFSET_NONE || finder->offset == GST_BUFFER_OFFSET_NONE ||
        offset <= finder->offset)
        return FAB_FRAMES_UNKNOWN;
    /* Other sources put a position in bytes there. */
    if (offset == finder->offset + 1 || GST_BUFFER_OFFSET_END(buffer) == offset + 1)
        finder->offsets_count_frames = TRUE;
    if (!finder->offsets_count_frames || offset - finder->offset > G_MAXINT32)
        return FAB_FRAMES_UNKNOWN;
    return (gint64)(offset - finder->offset - 1);
}

static gint64 missing_by_time(const FabGapFinder *finder, GstBuffer *buffer,
                              const GstVideoInfo *info)
{
    GstClockTime timestamp = GST_BUFFER_PTS(buffer);

    /* Without a frame rate, a pause is a line that has stopped, and no cloth is lost. */
    if (info->fps_n <= 0 || !GST_CLOCK_TIME_IS_VALID(timestamp) ||
        !GST_CLOCK_TIME_IS_VALID(finder->timestamp) || timestamp <= finder->timestamp)
        return FAB_FRAMES_UNKNOWN;

    double late =
        (double)(timestamp - finder->timestamp) / GST_SECOND * info->fps_n / info->fps_d - 1;
    if (late < JITTER && !GST_BUFFER_IS_DISCONT(buffer))
        return 0;
    return (gint64)CLAMP(late + 0.5, 0, G_MAXINT32);
}

void fab_gap_finder_hear(FabGapFinder *finder, GstEvent *gap)
{
    GstGapFlags flags = 0;

    gst_event_parse_gap_flags(gap, &flags);
    finder->told_of_loss |= (flags & GST_GAP_FLAG_MISSING_DATA) != 0;
}

gint64 fab_gap_finder_next(FabGapFinder *finder, GstBuffer *buffer, const GstVideoInfo *info)
{
    gint64 missing = 0;

    if (finder->started) {
        missing = missing_by_offset(finder, buffer);
        /* A source that reconnects goes on counting, and only flags the break. */
        if (missing == FAB_FRAMES_UNKNOWN || (missing == 0 && GST_BUFFER_IS_DISCONT(buffer)))
            missing = missing_by_time(finder, buffer, info);
        if (missing == FAB_FRAMES_UNKNOWN && !GST_BUFFER_IS_DISCONT(buffer))
            missing = 0;
    }
    if (missing == 0 && finder->told_of_loss)
        missing = FAB_FRAMES_UNKNOWN;
    finder->told_of_loss = FALSE;
    finder->started = TRUE;
    finder->offset = GST_BUFFER_OFFSET(buffer);
    finder->timestamp = GST_BUFFER_PTS(buffer);
    return missing;
}
