#include "alarms.h"

#include <math.h>

/* Repeats agree to this many pixels across the roll, and along it to that plus this share. */
#define LANE 12
#define PERIOD_TOLERANCE 0.01
/* The latest defects in the lane that are looked at, and those that may lie inside one period. */
#define LANE_MEMORY 128
#define MOST_BETWEEN 3

typedef struct {
    double behind[LANE_MEMORY]; /* how far each began before the new one did */
    int count;
} Lane;

static void add_to_lane(Lane *lane, FabPatch newest, FabPatch other)
{
    if (lane->count < LANE_MEMORY && newest.y - other.y > 2 * LANE &&
        fabs(newest.x + newest.width / 2 - other.x - other.width / 2) <= LANE)
        lane->behind[lane->count++] = newest.y - other.y;
}

static gboolean lane_has(const Lane *lane, double behind, double tolerance)
{
    for (int i = 0; i < lane->count; i++)
        if (fabs(lane->behind[i] - behind) <= tolerance)
            return TRUE;
    return FALSE;
}

/* A damaged roller or needle marks one lane at even spacing. Returns that, or 0. */
static double find_period(FabPatch newest, const FabTracks *tracks, const FabCourse *course,
                          int repeats)
{
    Lane lane = {0};
    for (guint i = tracks->open->len; i-- > 0;)
        add_to_lane(&lane, newest, fab_track_patch(tracks->open->pdata[i], course));
    for (GList *link = tracks->past.head; link; link = link->next)
        add_to_lane(&lane, newest, fab_track_patch(link->data, course));

    for (int i = 0; i < MIN(lane.count, MOST_BETWEEN + 1); i++) {
        double period = lane.behind[i];
        int found = 2;
        while (found < repeats && lane_has(&lane, found * period, LANE + PERIOD_TOLERANCE * period))
            found++;
        if (found == repeats)
            return period;
    }
    return 0;
}

gboolean fab_alarm_is_due(FabAlarm alarm, const FabTrack *track, const FabTracks *tracks,
                          const FabCourse *course, const FabTrackerSettings *settings,
                          double *period)
{
    FabPatch pixels = fab_track_patch(track, course);
    FabPatch patch = fab_course_scale(course, pixels);
    if (alarm == FAB_ALARM_RUNNING)
        return settings->alarm_length > 0 && patch.length >= settings->alarm_length;
    if (alarm == FAB_ALARM_SEVERE)
        return (settings->alarm_score > 0 && track->score >= settings->alarm_score) ||
               (settings->mm_per_pixel > 0 &&
                fab_points_of(patch, fab_track_nature(track, course, settings), FAB_MM_PER_METRE) >=
                    FAB_MOST_POINTS);

    /* A defect may come into view a corner at a time, so it is tried more than once. */
    if (settings->alarm_repeats < 3 || (track->sightings & (track->sightings - 1)) != 0)
        return FALSE;
    *period = find_period(pixels, tracks, course, settings->alarm_repeats);
    return *period > 0;
}
