#include "tracker.h"

#include <math.h>

#include "../base/json.h"
#include "alarms.h"
#include "snapshot.h"
#include "watch.h"

/* A defect in view is logged again when it has grown by this many pixels, or its score this much.
 */
#define LOGGED_SLACK 2
#define LOGGED_SCORE 1.1F
/* Less is left out of the log: a camera within a quarter of a degree of square. */
#define LOGGED_STRETCH 1.00001
/* A frame full of defects must not flood the log with pictures. */
#define MOST_PICTURES 32
#define GAUGE_STEP 250 /* millimetres, or pixels without a scale */
/* Frames in a row that cannot be judged before the alarm; and without a cause before its next. */
#define FAULTY_FRAMES 3
#define QUIET_FRAMES 16

/* A roll is logged in parts. Another begins when the frame's size or the scale changes. */
struct FabTracker {
    char *roll;
    FabRecordFunc record;
    gpointer data;
    json_t *line; /* the record being made */
    GString *text;
    gint64 lines; /* in this part, or 0 between parts */
    gboolean continues;

    FabCourse course;
    FabTracks tracks;
    FabTrackerSettings settings; /* the last frame's */
    FabWatch watch;
    GHashTable *causes; /* the frame in which each was last seen */
    guint frames;
    double logged_position, gauged_position;
    int pictures_left;
};

FabTracker *fab_tracker_new(const char *roll, FabRecordFunc record, gpointer data)
{
    FabTracker *tracker = g_new(FabTracker, 1);
    *tracker = (FabTracker){.record = record,
                            .data = data,
                            .text = g_string_new(NULL),
                            .causes = g_hash_table_new(g_str_hash, g_str_equal)};
    if (roll && *roll) {
        g_autofree char *valid = g_utf8_make_valid(roll, -1);
        tracker->roll =
            g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), FAB_MAX_ROLL_NAME));
    }
    return tracker;
}

static void clear_part(FabTracker *tracker)
{
    if (tracker->lines == 0)
        return;
    fab_course_clear(&tracker->course);
    fab_tracks_clear(&tracker->tracks);
    tracker->lines = 0;
}

void fab_tracker_free(FabTracker *tracker)
{
    clear_part(tracker);
    g_string_free(tracker->text, TRUE);
    g_hash_table_unref(tracker->causes);
    g_free(tracker->roll);
    g_free(tracker);
}

/* Lines are numbered, so that a reader can tell if one is missing. */
static json_t *begin_line(FabTracker *tracker, const char *type)
{
    tracker->line = json_pack("{ss sI}", "record", type, "n", (json_int_t)tracker->lines++);
    return tracker->line;
}

static void send_line(FabTracker *tracker, FabRecordKind kind)
{
    fab_json_append(g_string_truncate(tracker->text, 0), tracker->line, 0);
    json_decref(tracker->line);
    tracker->record(kind, tracker->text->str, tracker->data);
}

/* Returns it in millimetres, if there is a scale. */
static FabPatch add_box(FabTracker *tracker, FabPatch pixels)
{
    json_t *line = tracker->line;
    FabPatch patch = fab_course_scale(
        &tracker->course, fab_patch_stretch(pixels, fab_course_stretch(&tracker->course)));
    fab_json_set(line, "x", pixels.x, 0);
    fab_json_set(line, "y", pixels.y, 0);
    fab_json_set(line, "width", pixels.width, 0);
    fab_json_set(line, "length", pixels.length, 0);
    if (tracker->course.settings.mm_per_pixel > 0) {
        fab_json_set(line, "x_mm", patch.x + patch.width / 2, 1);
        fab_json_set(line, "y_mm", patch.y + patch.length / 2, 1);
        fab_json_set(line, "width_mm", patch.width, 1);
        fab_json_set(line, "length_mm", patch.length, 1);
    }
    return patch;
}

static void add_defect_fields(FabTracker *tracker, const FabTrack *track)
{
    json_t *line = tracker->line;
    gboolean scaled = tracker->course.settings.mm_per_pixel > 0;
    FabNature nature = fab_track_nature(track, &tracker->course, &tracker->settings);
    fab_json_set(line, "id", track->id, 0);
    FabPatch patch = add_box(tracker, fab_track_patch(track, &tracker->course));
    fab_json_set_text(line, "kind", fab_kind_of(patch, nature, scaled));
    fab_json_set(line, "score", track->score, 2);
    fab_json_set(line, "sightings", track->sightings, 0);
    if (nature == FAB_NATURE_FREE_SEAM)
        fab_json_set_flag(line, "free", TRUE);
    if (scaled)
        fab_json_set(line, "points", fab_points_of(patch, nature, FAB_MM_PER_METRE), 0);
}

static void log_track(FabTracker *tracker, FabTrack *track, const FabImage *image)
{
    json_t *line = begin_line(tracker, "defect");
    add_defect_fields(tracker, track);
    fab_json_set_flag(line, "final", !image);
    if (image && track->best && tracker->pictures_left-- > 0) {
        g_autofree char *picture = fab_snapshot_take(image, track->best->box);
        fab_json_set_text(line, "picture", picture);
    } else if (track->best) {
        track->merit = 0; /* the next sighting gets one */
    }
    send_line(tracker, image ? FAB_RECORD_PLAIN : FAB_RECORD_DEFECT);
    track->logged = fab_track_patch(track, &tracker->course);
    track->logged_score = track->score;
}

static gboolean has_changed(const FabTrack *track, const FabCourse *course)
{
    FabPatch now = fab_track_patch(track, course), was = track->logged;
    return track->best || track->score > LOGGED_SCORE * track->logged_score ||
           MAX(fabs(now.y - was.y), fabs(now.length - was.length)) > LOGGED_SLACK ||
           fabs(now.width - was.width) > LOGGED_SLACK;
}

static void log_tracks_that_left(FabTracker *tracker)
{
    for (guint i = 0; i < tracker->tracks.left->len; i++) {
        FabTrack *track = tracker->tracks.left->pdata[i];
        if (!track->joined) {
            log_track(tracker, track, NULL);
            continue;
        }
        json_t *line = begin_line(tracker, "joined");
        fab_json_set(line, "id", track->id, 0);
        fab_json_set(line, "into", track->joined, 0);
        send_line(tracker, FAB_RECORD_PLAIN);
    }
}

static void raise_alarms(FabTracker *tracker, FabTrack *track, const FabTrackerSettings *settings)
{
    for (FabAlarm alarm = 0; alarm < FAB_ALARM_COUNT; alarm++) {
        double period = 0;
        if ((track->alarms & 1U << alarm) ||
            !fab_alarm_is_due(alarm, track, &tracker->tracks, &tracker->course, settings, &period))
            continue;
        track->alarms |= 1U << alarm;
        json_t *line = begin_line(tracker, "alarm");
        fab_json_set_text(line, "alarm", FAB_ALARM_NAMES[alarm]);
        add_defect_fields(tracker, track);
        if (period > 0)
            fab_json_set(line, "period", period, 0);
        if (period > 0 && settings->mm_per_pixel > 0)
            fab_json_set(line, "period_mm",
                         fab_course_scale(&tracker->course, (FabPatch){.y = period}).y, 1);
        send_line(tracker, FAB_RECORD_ALARM);
    }
}

static void log_gap(FabTracker *tracker, const FabStretch *gap)
{
    if (!gap->reason)
        return;
    json_t *line = begin_line(tracker, "uninspected");
    fab_json_set(line, "from", gap->from, 0);
    fab_json_set(line, "to", gap->to, 0);
    fab_json_set_text(line, "reason", gap->reason);
    fab_json_set_flag(line, "exact", gap->exact);
    send_line(tracker, FAB_RECORD_PLAIN);
}

/* Once for as long as the cause lasts, and again in the next roll. */
static void raise_place_alarm(FabTracker *tracker, FabPlace place)
{
    const guint last = GPOINTER_TO_UINT(g_hash_table_lookup(tracker->causes, place.cause));

    g_hash_table_insert(tracker->causes, (char *)place.cause, GUINT_TO_POINTER(tracker->frames));
    if (last > 0 && tracker->frames - last <= QUIET_FRAMES)
        return;
    json_t *line = begin_line(tracker, "place-alarm");
    fab_json_set_text(line, "alarm",
                      g_str_equal(place.cause, FAB_NARROW) ? FAB_NARROW : "not-vouched");
    fab_json_set_text(line, "reason", place.cause);
    add_box(tracker, place.patch);
    send_line(tracker, FAB_RECORD_ALARM);
}

/* Of a fault that leaves nothing to place: it lies just past the last view. */
static void raise_fault_alarm(FabTracker *tracker, const char *cause)
{
    const FabCourse *course = &tracker->course;
    FabPatch view = fab_course_patch(course, course->view, course->origin);

    raise_place_alarm(tracker, (FabPlace){{view.x, view.y + view.length, view.width}, cause});
}

static void log_places(FabTracker *tracker)
{
    for (int i = 0; i < tracker->watch.count; i++) {
        const FabPlace place = tracker->watch.places[i];
        const gboolean narrow = g_str_equal(place.cause, FAB_NARROW);
        raise_place_alarm(tracker, place);
        json_t *line = begin_line(tracker, narrow ? FAB_NARROW : "uninspected");
        fab_json_set(line, "from", place.patch.y, 0);
        fab_json_set(line, "to", place.patch.y + place.patch.length, 0);
        fab_json_set(line, "left", place.patch.x, 0);
        fab_json_set(line, "right", place.patch.x + place.patch.width, 0);
        if (!narrow) {
            fab_json_set_text(line, "reason", place.cause);
            fab_json_set_flag(line, "exact", TRUE);
        }
        send_line(tracker, FAB_RECORD_PLAIN);
    }
}

static void log_gauge(FabTracker *tracker)
{
    static const char *const thirds[] = {"left", "centre", "right"};
    const FabWatch *watch = &tracker->watch;
    const FabCourse *course = &tracker->course;
    const FabPatch view = fab_course_patch(course, course->view, course->origin);
    const double at = view.y + view.length / 2;

    if (!watch->measured ||
        fab_course_scale(course, (FabPatch){.y = at - tracker->gauged_position}).y < GAUGE_STEP)
        return;
    tracker->gauged_position = at;
    json_t *line = begin_line(tracker, "gauge");
    fab_json_set(line, "at", at, 0);
    fab_json_set(line, "width", watch->width, 1);
    fab_json_set(line, "least_width", watch->least_width, 1);
    for (int i = 0; i < 3; i++)
        fab_json_set(line, thirds[i], watch->shades[i], 1);
    fab_json_set(line, "across", watch->across, 1);
    fab_json_set(line, "tolerance", tracker->settings.shade_tolerance, 1);
    fab_json_set_flag(line, "lamp_known", watch->lamp_known);
    send_line(tracker, FAB_RECORD_PLAIN);
}

static double position_of(const FabCourse *course)
{
    return course->sense * course->origin[course->along];
}

/* This line vouches for the cloth, so it follows those about the cloth's defects and gaps. */
static void log_travel(FabTracker *tracker, const char *type, const FabTrackerFrame *frame)
{
    const FabCourse *course = &tracker->course;
    FabPatch all = fab_course_patch(course, course->accounted, course->origin);
    FabPatch cloth = fab_course_patch(course, course->mean_box, (double[]){0, 0});
    tracker->logged_position = position_of(course);

    json_t *line = begin_line(tracker, type);
    fab_json_set(line, "position", tracker->logged_position, 1);
    fab_json_set(line, "from", all.y, 0);
    fab_json_set(line, "to", all.y + all.length, 0);
    fab_json_set(line, "left", cloth.x, 0);
    fab_json_set(line, "right", cloth.x + cloth.width, 0);
    if (fab_course_stretch(course) >= LOGGED_STRETCH)
        fab_json_set(line, "stretch", fab_course_stretch(course), 6);
    if (frame && !isnan(frame->encoder))
        fab_json_set(line, "encoder", frame->encoder, 1);
    if (frame && !isnan(frame->time))
        fab_json_set(line, "clock", frame->time, 3);
    send_line(tracker, FAB_RECORD_PLAIN);
}

static void begin_part(FabTracker *tracker, const FabImage *image,
                       const FabTrackerSettings *settings)
{
    fab_course_init(&tracker->course, image->width, image->height, settings);
    fab_tracks_init(&tracker->tracks);
    tracker->watch = (FabWatch){0};
    tracker->logged_position = tracker->gauged_position = -INFINITY;

    FabPatch pixel = fab_course_scale(&tracker->course, (FabPatch){.width = 1, .length = 1});
    gboolean scaled = settings->mm_per_pixel > 0;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S%:z");
    json_t *line = begin_line(tracker, "roll");
    fab_json_set(line, "version", FAB_ROLL_VERSION, 0);
    fab_json_set_text(line, "name", tracker->roll);
    fab_json_set_text(line, "time", time);
    fab_json_set_flag(line, "continues", tracker->continues);
    fab_json_set_flag(line, "line_scan", settings->line_scan);
    fab_json_set(line, "mm_across", scaled ? pixel.width : NAN, 9);
    fab_json_set(line, "mm_along", scaled ? pixel.length : NAN, 9);
    fab_json_set(line, "camera_offset", settings->camera_offset, 1);
    fab_json_set(line, "camera_lead", settings->camera_lead, 1);
    send_line(tracker, FAB_RECORD_PLAIN);
    tracker->continues = TRUE;
}

void fab_tracker_end(FabTracker *tracker, gint64 missed)
{
    if (tracker->lines == 0)
        return;
    fab_tracks_close_all(&tracker->tracks);
    log_tracks_that_left(tracker);
    fab_course_end(&tracker->course, missed);
    log_gap(tracker, &tracker->course.gap);
    log_travel(tracker, "roll-end", NULL);
    clear_part(tracker);
}

static gboolean fits(const FabCourse *course, const FabImage *image, const FabTrackerSettings *now)
{
    const FabTrackerSettings *was = &course->settings;
    return course->size[0] == image->width && course->size[1] == image->height &&
           was->line_scan == now->line_scan && was->direction == now->direction &&
           was->mm_per_pixel == now->mm_per_pixel && was->mm_per_row == now->mm_per_row;
}

static FabCourseResult place_frame(FabTracker *tracker, const FabTrackerFrame *frame,
                                   const FabTrackerSettings *settings)
{
    if (tracker->lines > 0 && fits(&tracker->course, frame->image, settings)) {
        FabCourseResult result = fab_course_advance(&tracker->course, frame);
        if (result != FAB_COURSE_TURNED)
            return result;
    }
    fab_tracker_end(tracker, 0);
    begin_part(tracker, frame->image, settings);
    return fab_course_advance(&tracker->course, frame);
}

void fab_tracker_add(FabTracker *tracker, const FabTrackerFrame *frame,
                     const FabTrackerSettings *settings)
{
    const FabCourse *course = &tracker->course;
    tracker->settings = *settings;
    tracker->frames++;
    if (place_frame(tracker, frame, settings) == FAB_COURSE_SKIPPED) {
        if (course->faults >= FAULTY_FRAMES)
            raise_fault_alarm(tracker, course->fault);
        return;
    }
    FabTracks *tracks = &tracker->tracks;
    fab_tracks_add(tracks, course, frame->findings, settings->hole_brightness);
    tracker->pictures_left = MOST_PICTURES;
    for (guint i = 0; i < tracks->open->len; i++) {
        FabTrack *track = tracks->open->pdata[i];
        if (has_changed(track, course))
            log_track(tracker, track, frame->image);
        if (fab_tracks_saw(tracks, track))
            raise_alarms(tracker, track, settings);
    }
    log_tracks_that_left(tracker);
    log_gap(tracker, &course->revised);
    log_gap(tracker, &course->gap);
    if (g_strcmp0(course->gap.reason, FAB_ENCODER_STUCK) == 0)
        raise_fault_alarm(tracker, FAB_ENCODER_STUCK);
    fab_watch_add(&tracker->watch, course, frame->findings, settings);
    log_places(tracker);
    log_gauge(tracker);
    if (course->gap.reason || course->revised.reason ||
        fabs(position_of(course) - tracker->logged_position) >= 1)
        log_travel(tracker, "travel", frame);
}
