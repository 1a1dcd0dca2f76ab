/* Joins sightings into tracks, one for each physical defect. */
#pragma once

#include "course.h"

typedef struct {
    gint64 id;
    gint64 joined; /* the id of the track that this one turned out to be part of, or 0 */
    FabRect rect;
    double origin[2]; /* of the frame that last saw it */
    float score;
    gboolean hole;
    gint64 sightings;
    gint64 views;          /* the frames that had a clear view of its place */
    double merit;          /* of the best sighting */
    const FabDefect *best; /* this frame's sighting, if it is much the best so far; or NULL */

    /* The tracker's notes. */
    FabPatch logged;
    float logged_score;
    guint alarms;

    /*< private >*/
    FabRect last; /* the latest sighting */
    gint64 last_frame;
    double width_sum, width_count;
    gboolean across_gap; /* it ran up to the gap that this frame ends */
} FabTrack;

#define FAB_VIEWS_REMEMBERED 16

typedef struct {
    GPtrArray *open; /* the FabTracks in view, oldest first */
    GPtrArray *left; /* those that the last call closed or joined to others; for reading only */
    GQueue past;     /* the latest that were closed, newest first */

    /*< private >*/
    GPtrArray *joined;
    gint64 frame, last_id;
    FabRect views[FAB_VIEWS_REMEMBERED]; /* by frame; empty for one that was in doubt */
} FabTracks;

void fab_tracks_init(FabTracks *tracks);
void fab_tracks_clear(FabTracks *tracks);

/* For the frame that `course` has just placed. */
void fab_tracks_add(FabTracks *tracks, const FabCourse *course, const FabFindings *findings,
                    double hole_brightness);
void fab_tracks_close_all(FabTracks *tracks);

/* Whether the last call saw it. */
gboolean fab_tracks_saw(const FabTracks *tracks, const FabTrack *track);

/* Its place on the roll, in pixels. */
FabPatch fab_track_patch(const FabTrack *track, const FabCourse *course);

FabNature fab_track_nature(const FabTrack *track, const FabCourse *course,
                           const FabTrackerSettings *settings);
