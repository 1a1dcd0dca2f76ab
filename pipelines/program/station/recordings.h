/* Keeps the videos and frames of earlier rolls within their room. Logs and reports are never
 * removed. For the worker. */
#pragma once

#include "station.h"

#define FAB_STATION_RECORDING_CAP 20000 /* megabytes, unless the user says otherwise */

/* Notes how much a roll that has ended has of them. */
void fab_recordings_count(FabStation *station, gint64 roll);

/* Removes the oldest while they are over their share of the cap, or the disk is nearly full. Unless
 * it is to look `now`, it does so only every few seconds. */
void fab_recordings_make_room(FabStation *station, gboolean now);
