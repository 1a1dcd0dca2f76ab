#include "gaps.h"

#include <math.h>

/* In periods. Frames stamped on arrival come this early or this late with none missing. */
#define EARLIEST 0.4
#define JITTER 0.75
#define STEADY_FRAMES 4
#define NEW_PACE_FRAMES 8 /* that are late in a row, if the stream has merely slowed */
#define FOLLOWING 8       /* frames, over which the period follows the stream */
#define MOST_BY_TIME 100  /* frames; over a longer time, a camera's pace proves nothing */

/* GigE Vision 1 counts its blocks from 1 to this, and then from 1 again. */
#define LAST_BLOCK_ID 65535
#define MOST_OVER_WRAP 4096

static gint64 missing_by_counter(FabGapFinder *finder, GstBuffer *buffer)
{
    const guint64 offset = GST_BUFFER_OFFSET(buffer), last = finder->offset;

    if (offset == GST_BUFFER_OFFSET_NONE || last == GST_BUFFER_OFFSET_NONE || offset == last)
        return FAB_FRAMES_UNKNOWN;
    /* Other sources put a position in bytes there. */
    if (offset == last + 1 || GST_BUFFER_OFFSET_END(buffer) == offset + 1)
        finder->offsets_count_frames = TRUE;
    if (!finder->offsets_count_frames)
        return FAB_FRAMES_UNKNOWN;
    if (offset > last)
        return offset - last <= G_MAXINT32 ? (gint64)(offset - last - 1) : FAB_FRAMES_UNKNOWN;
    const guint64 over_wrap = LAST_BLOCK_ID - last + MAX(offset, 1) - 1;
    return last <= LAST_BLOCK_ID && over_wrap <= MOST_OVER_WRAP ? (gint64)over_wrap
                                                                : FAB_FRAMES_UNKNOWN;
}

/* Periods since the last frame, less one. NAN without a frame rate, where a pause is a line that
 * has stopped. */
static double lateness_of(FabGapFinder *finder, GstBuffer *buffer, const GstVideoInfo *info)
{
    const GstClockTime timestamp = GST_BUFFER_PTS(buffer);

    if (info->fps_n <= 0 || !GST_CLOCK_TIME_IS_VALID(timestamp) ||
        !GST_CLOCK_TIME_IS_VALID(finder->timestamp) || timestamp < finder->timestamp)
        return NAN;
    /* A camera may be slower than its caps, but not faster. */
    finder->period = MAX(finder->period, (double)GST_SECOND * info->fps_d / info->fps_n);
    return (double)(timestamp - finder->timestamp) / finder->period - 1;
}

/* Returns whether a suspicion now stands. */
static gboolean follow_pace(FabGapFinder *finder, double late)
{
    const gboolean on_time = late >= EARLIEST - 1 && late < JITTER;

    if (finder->waited == 0 && (late < JITTER || finder->unsteady > 0)) {
        finder->unsteady = on_time ? MAX(finder->unsteady - 1, 0) : STEADY_FRAMES;
        finder->period *= 1 + MIN(late, 1) / FOLLOWING;
        return FALSE;
    }
    finder->debt += late;
    finder->waited++;
    const gboolean made_up = finder->debt < JITTER,
                   stands = !made_up && on_time && late > JITTER - 1;
    const gboolean slowed =
        !made_up && !stands && finder->waited >= NEW_PACE_FRAMES && late >= JITTER;
    if (slowed)
        finder->period *= 1 + late;
    if (made_up || stands || slowed)
        finder->debt = finder->waited = 0;
    return stands;
}

void fab_gap_finder_hear(FabGapFinder *finder, GstEvent *gap)
{
    GstGapFlags flags = 0;
    gint64 frames = FAB_FRAMES_UNKNOWN;

    gst_event_parse_gap_flags(gap, &flags);
    gst_structure_get_int64(gst_event_get_structure(gap), "frames", &frames);
    if (flags & GST_GAP_FLAG_MISSING_DATA)
        finder->told = finder->told < 0 || frames < 0 ? FAB_FRAMES_UNKNOWN : finder->told + frames;
}

static gint64 missing_before(FabGapFinder *finder, GstBuffer *buffer, double late)
{
    const gint64 counted = missing_by_counter(finder, buffer);

    /* A camera that was away may have begun to count anew. */
    if (finder->told < 0)
        return counted > 0 && fabs((double)counted - late) <= 2 + late / 4 ? counted
                                                                           : FAB_FRAMES_UNKNOWN;
    if (counted > 0)
        return counted;
    /* As behind a leaky queue. */
    if (GST_BUFFER_IS_DISCONT(buffer))
        return late < 0.5                                      ? finder->told
               : late <= MOST_BY_TIME && finder->unsteady == 0 ? llround(late)
                                                               : FAB_FRAMES_UNKNOWN;
    if (finder->told > 0 || counted == 0 || isnan(late))
        return finder->told;
    return follow_pace(finder, late) ? FAB_FRAMES_SUSPECTED : 0;
}

gint64 fab_gap_finder_next(FabGapFinder *finder, GstBuffer *buffer, const GstVideoInfo *info,
                           int *late)
{
    const double lateness = finder->started ? lateness_of(finder, buffer, info) : NAN;
    const gint64 missing =
        finder->started ? missing_before(finder, buffer, lateness) : finder->told;

    *late = missing == 0 && finder->waited > 0 && lateness > 0 && lateness <= MOST_BY_TIME
                ? (int)lround(lateness)
                : 0;
    finder->told = 0;
    finder->started = TRUE;
    finder->offset = GST_BUFFER_OFFSET(buffer);
    finder->timestamp = GST_BUFFER_PTS(buffer);
    return missing;
}
