/* The defects for which a mill stops the line. */
#pragma once

#include "tracks.h"

/* In the order of FAB_ALARM_NAMES. */
typedef enum {
    FAB_ALARM_SEVERE,
    FAB_ALARM_RUNNING,
    FAB_ALARM_REPEATING,
    FAB_ALARM_COUNT,
} FabAlarm;

/* Whether a track that has just been seen calls for the alarm. For a repeating defect, `period`
 * is set to its spacing in pixels. */
gboolean fab_alarm_is_due(FabAlarm alarm, const FabTrack *track, const FabTracks *tracks,
                          const FabCourse *course, const FabTrackerSettings *settings,
                          double *period);
