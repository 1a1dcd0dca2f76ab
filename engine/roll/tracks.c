#include "tracks.h"

#include "watch.h"

#include <math.h>

/* Pixels. Sightings this close are one defect; a faint line has longer breaks. */
#define REACH 8
#define LINE_REACH 48
#define LINE_ASPECT 3
/* A line may fade for so many times its own length, up to so many pixels. */
#define FADED 3
#define LONGEST_FADE 400
#define HOLE_SCORE 2  /* a fainter mark is bright or dark by its pattern */
#define DARK_HOLE 0.2 /* of the cloth's brightness: darker than a stain, it shows the table */

#define RIM 24 /* pixels of a view, in which a faint defect may be missed */
#define LINT_VIEWS 4
#define LINT_SHARE 0.1 /* of the views, on a slow line */
#define LARGEST_LINT 128

#define SEAM_SPAN 0.9 /* of the cloth's width */
#define SEAM_SCORE 5
#define THINNEST_SEAM 8 /* millimetres; a pick is thinner, and a band of shade wider */
#define WIDEST_SEAM 100
/* Closed tracks that are remembered, for when the line backs up and for repeating defects. */
#define MOST_PAST 1024

void fab_tracks_init(FabTracks *tracks)
{
    *tracks = (FabTracks){.open = g_ptr_array_new_with_free_func(g_free),
                          .left = g_ptr_array_new(),
                          .joined = g_ptr_array_new_with_free_func(g_free)};
}

void fab_tracks_clear(FabTracks *tracks)
{
    g_ptr_array_unref(tracks->open);
    g_ptr_array_unref(tracks->left);
    g_ptr_array_unref(tracks->joined);
    g_queue_clear_full(&tracks->past, g_free);
}

gboolean fab_tracks_saw(const FabTracks *tracks, const FabTrack *track)
{
    return track->last_frame == tracks->frame;
}

FabPatch fab_track_patch(const FabTrack *track, const FabCourse *course)
{
    FabPatch patch = fab_course_patch(course, track->rect, track->origin);
    if (track->width_count > 0) {
        double width = track->width_sum / track->width_count;
        patch.x += (patch.width - width) / 2;
        patch.width = width;
    }
    return patch;
}

static double side(FabRect rect, int axis)
{
    return rect.high[axis] - rect.low[axis];
}

/* Negative where they overlap. */
static double distance(FabRect a, FabRect b, int axis)
{
    return MAX(a.low[axis], b.low[axis]) - MIN(a.high[axis], b.high[axis]);
}

static gboolean is_line(FabRect rect, int axis)
{
    return side(rect, axis) >= LINE_ASPECT * side(rect, !axis);
}

static gboolean within(FabRect a, FabRect b, double reach)
{
    return distance(a, b, 0) <= reach && distance(a, b, 1) <= reach;
}

static double fade_of(FabRect line, int axis)
{
    return is_line(line, axis) ? MIN(FADED * side(line, axis), LONGEST_FADE) : 0;
}

/* Whether the piece is of the same yarn as the line. A round spot in its lane is not. */
static gboolean carries_on(FabRect line, FabRect piece, int axis)
{
    return distance(line, piece, !axis) <= 0 &&
           distance(line, piece, axis) <= fade_of(line, axis) && is_line(line, axis) &&
           2 * side(piece, axis) >= LINE_ASPECT * side(piece, !axis);
}

static gboolean touch(FabRect a, FabRect b)
{
    for (int axis = 0; axis < 2; axis++)
        if (carries_on(a, b, axis) || carries_on(b, a, axis))
            return TRUE;
    if (!within(a, b, LINE_REACH))
        return FALSE;
    for (int axis = 0; axis < 2; axis++)
        if (distance(a, b, !axis) <= REACH && is_line(fab_rect_union(a, b), axis) &&
            distance(a, b, axis) <= MAX(side(a, axis), side(b, axis)) / 2)
            return TRUE;
    return within(a, b, REACH);
}

static gboolean belongs(const FabTrack *track, FabRect sighting, const FabCourse *course)
{
    if (touch(track->rect, sighting))
        return TRUE;
    return track->across_gap && distance(track->rect, sighting, !course->along) <= REACH &&
           fab_course_patch(course, sighting, course->origin).y <= course->gap.to + REACH;
}

/* Dirt on the lens would otherwise be a new defect in every frame. It stays at its place in the
 * picture, and is gone from its place on the cloth though that is still in view. */
static gboolean is_fixed(const FabTracks *tracks, const FabTrack *track, FabRect sighting,
                         const FabCourse *course)
{
    if (track->last_frame != tracks->frame - 1 || !within(track->last, course->view, -1))
        return FALSE;
    for (int axis = 0; axis < 2; axis++) {
        double moved = course->origin[axis] - track->origin[axis];
        if (fabs(track->last.low[axis] + moved - sighting.low[axis]) > REACH ||
            fabs(track->last.high[axis] + moved - sighting.high[axis]) > REACH)
            return FALSE;
    }
    return TRUE;
}

static gboolean looks_like_hole(const FabDefect *defect, double brightness)
{
    const FabBox *box = &defect->box;
    if (brightness == 0 || defect->score < HOLE_SCORE ||
        MAX(box->width, box->height) >= LINE_ASPECT * MIN(box->width, box->height))
        return FALSE;
    return brightness >= 1 ? defect->brightness >= brightness || defect->brightness <= DARK_HOLE
                           : defect->brightness <= brightness;
}

/* A very long defect is followed by its latest place across the roll. Its box would grow without
 * end if the cloth wandered, or if the camera were slightly askew. */
static void follow_across(FabTrack *track, FabRect sighting, const FabCourse *course)
{
    int across = !course->along;
    if (side(track->rect, course->along) < 2.0 * MAX(course->size[0], course->size[1]))
        return;
    track->rect.low[across] = sighting.low[across];
    track->rect.high[across] = sighting.high[across];
    track->width_sum += side(sighting, across);
    track->width_count++;
}

static void add_sighting(FabTracks *tracks, FabTrack *track, const FabDefect *defect,
                         const FabCourse *course, double hole_brightness)
{
    FabRect sighting = fab_course_place(course, defect->box);
    if (!fab_tracks_saw(tracks, track)) {
        follow_across(track, sighting, course);
        track->sightings++;
    }
    track->rect = fab_rect_union(track->rect, sighting);
    track->last = sighting;
    track->last_frame = tracks->frame;
    memcpy(track->origin, course->origin, sizeof track->origin);
    track->score = MAX(track->score, defect->score);

    /* A sighting that the frame's edge does not cut beats one that it does. */
    FabBox box = defect->box;
    gboolean whole = box.x > 0 && box.y > 0 && box.x + box.width < course->size[0] &&
                     box.y + box.height < course->size[1];
    double merit = (whole ? 2.0 : 1.0) * defect->score * MAX(defect->area, 1);
    if (merit > 1.5 * track->merit) {
        track->merit = merit;
        track->best = defect;
        track->hole = looks_like_hole(defect, hole_brightness);
    }
}

static void absorb(FabTracks *tracks, FabTrack *track, guint index)
{
    FabTrack *other = g_ptr_array_steal_index(tracks->open, index);
    track->rect = fab_rect_union(track->rect, other->rect);
    track->score = MAX(track->score, other->score);
    track->sightings = MAX(track->sightings, other->sightings);
    track->alarms |= other->alarms;
    other->joined = track->id;
    g_ptr_array_add(tracks->joined, other);
    g_ptr_array_add(tracks->left, other);
}

/* The oldest track that the sighting belongs to, which takes in any others; or NULL. */
static FabTrack *find_owner(FabTracks *tracks, FabRect sighting, const FabCourse *course)
{
    FabTrack *owner = NULL;
    for (guint i = 0; i < tracks->open->len; i++) {
        if (!belongs(tracks->open->pdata[i], sighting, course))
            continue;
        if (owner)
            absorb(tracks, owner, i--);
        else
            owner = tracks->open->pdata[i];
    }
    return owner;
}

static gboolean is_in_clear_view(FabRect rect, FabRect view, int along)
{
    return rect.low[along] >= view.low[along] + RIM && rect.high[along] <= view.high[along] - RIM &&
           side(view, along) > 0;
}

static FabTrack *find_fixed_or_start(FabTracks *tracks, FabRect sighting, const FabCourse *course)
{
    for (guint i = 0; i < tracks->open->len; i++)
        if (is_fixed(tracks, tracks->open->pdata[i], sighting, course))
            return tracks->open->pdata[i];
    FabTrack *track = g_new(FabTrack, 1);
    *track = (FabTrack){.id = ++tracks->last_id, .rect = sighting};
    for (int i = 0; i < FAB_VIEWS_REMEMBERED; i++)
        track->views += is_in_clear_view(sighting, tracks->views[i], course->along);
    g_ptr_array_add(tracks->open, track);
    return track;
}

static void begin_call(FabTracks *tracks)
{
    tracks->frame++;
    g_ptr_array_set_size(tracks->left, 0);
    g_ptr_array_set_size(tracks->joined, 0);
    while (tracks->past.length > MOST_PAST)
        g_free(g_queue_pop_tail(&tracks->past));
}

static void close_track(FabTracks *tracks, guint index)
{
    FabTrack *track = g_ptr_array_steal_index(tracks->open, index);
    track->best = NULL;
    g_queue_push_head(&tracks->past, track);
    g_ptr_array_add(tracks->left, track);
}

static void reopen_if_backed_up(FabTracks *tracks, const FabCourse *course)
{
    FabPatch all = fab_course_patch(course, course->accounted, course->origin);
    FabPatch view = fab_course_patch(course, course->view, course->origin);
    if (view.y + view.length > all.y + all.length - REACH)
        return;
    for (GList *link = tracks->past.head, *next; link; link = next) {
        next = link->next;
        if (within(((FabTrack *)link->data)->rect, course->view, REACH)) {
            g_ptr_array_add(tracks->open, link->data);
            g_queue_delete_link(&tracks->past, link);
        }
    }
}

/* A track that was also seen before the revised gap keeps its start. */
static void slip(FabTrack *track, const FabCourse *course)
{
    int along = course->along;
    if (track->sightings > 1) {
        *fab_course_front(course, &track->rect) += course->slip;
    } else {
        track->rect.low[along] += course->slip;
        track->rect.high[along] += course->slip;
    }
    track->last.low[along] += course->slip;
    track->last.high[along] += course->slip;
    track->origin[along] += course->slip;
}

/* A line along the roll stays open for as long as it may return. */
static void end_frame(FabTracks *tracks, const FabCourse *course, FabRect clear_view)
{
    tracks->views[tracks->frame % FAB_VIEWS_REMEMBERED] = clear_view;
    for (guint i = 0; i < tracks->open->len; i++) {
        FabTrack *track = tracks->open->pdata[i];
        track->views += is_in_clear_view(track->rect, clear_view, course->along);
        if (!within(track->rect, course->view, MAX(2 * REACH, fade_of(track->rect, course->along))))
            close_track(tracks, i--);
    }
}

void fab_tracks_add(FabTracks *tracks, const FabCourse *course, const FabFindings *findings,
                    double hole_brightness)
{
    begin_call(tracks);
    reopen_if_backed_up(tracks, course);
    for (guint i = 0; i < tracks->open->len; i++) {
        FabTrack *track = tracks->open->pdata[i];
        if (course->revised.reason && track->last_frame == tracks->frame - 1)
            slip(track, course);
        FabPatch patch = fab_track_patch(track, course);
        track->best = NULL;
        track->across_gap = course->gap.reason && is_line(track->rect, course->along) &&
                            patch.y + patch.length >= course->gap.from - REACH;
    }

    /* Known defects first: only then is it clear which of them have gone from the cloth. */
    gboolean known[FAB_MAX_DEFECTS] = {0};
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < MIN(findings->defect_count, FAB_MAX_DEFECTS); i++) {
            if (known[i] || fab_doubt_explains(findings, &findings->defects[i]))
                continue;
            FabRect sighting = fab_course_place(course, findings->defects[i].box);
            FabTrack *track = find_owner(tracks, sighting, course);
            if (!track && pass == 1)
                track = find_fixed_or_start(tracks, sighting, course);
            if (track)
                add_sighting(tracks, track, &findings->defects[i], course, hole_brightness);
            /* A line that has grown reaches pieces that it did not before. */
            if (track && is_line(track->rect, !course->along))
                find_owner(tracks, track->rect, course);
            known[i] = track != NULL;
        }

    end_frame(tracks, course, findings->condition.doubt_count ? (FabRect){0} : course->view);
}

FabNature fab_track_nature(const FabTrack *track, const FabCourse *course,
                           const FabTrackerSettings *settings)
{
    const FabPatch pixels = fab_track_patch(track, course);
    const double length = fab_course_scale(course, pixels).length;

    if (track->views >= LINT_VIEWS && MAX(pixels.width, pixels.length) <= LARGEST_LINT &&
        (double)track->sightings <= MAX(1, LINT_SHARE * (double)track->views) &&
        track->sightings < LINT_VIEWS)
        return FAB_NATURE_LINT;
    if (pixels.width >= SEAM_SPAN * side(course->mean_box, !course->along) &&
        track->score >= SEAM_SCORE && length >= THINNEST_SEAM && length <= WIDEST_SEAM)
        return settings->free_seams ? FAB_NATURE_FREE_SEAM : FAB_NATURE_SEAM;
    return track->hole ? FAB_NATURE_HOLE : FAB_NATURE_MARK;
}

void fab_tracks_close_all(FabTracks *tracks)
{
    begin_call(tracks);
    while (tracks->open->len > 0)
        close_track(tracks, 0);
}
