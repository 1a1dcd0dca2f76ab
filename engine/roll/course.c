#include "course.h"

#include <math.h>
#include <string.h>

/* The direction is settled once the cloth has moved this share of the frame. */
#define SETTLING_TRAVEL 0.125
/* A frame with less than this share of the usual width has not inspected its stretch. */
#define FULL_WIDTH 0.8
/* Pixels between two frames' cloth that are put down to rounding to whole blocks. */
#define SLACK 8
#define CREEPING 4 /* pixels a frame, from which a line can stop at once */
#define STUCK 32   /* pixels of travel that no encoder is too coarse for */

typedef struct {
    double shift[2];
    gboolean exact;
    gboolean carried; /* it was estimated from the last speed */
} Step;

static FabRect rect_of(FabBox box, const double origin[2])
{
    return (FabRect){{origin[0] + box.x, origin[1] + box.y},
                     {origin[0] + box.x + box.width, origin[1] + box.y + box.height}};
}

FabRect fab_rect_union(FabRect a, FabRect b)
{
    return (FabRect){{MIN(a.low[0], b.low[0]), MIN(a.low[1], b.low[1])},
                     {MAX(a.high[0], b.high[0]), MAX(a.high[1], b.high[1])}};
}

void fab_course_init(FabCourse *course, int width, int height, const FabTrackerSettings *settings)
{
    FabDirection direction = settings->line_scan ? FAB_DIRECTION_UP : settings->direction;
    *course = (FabCourse){
        .settings = *settings,
        .size = {width, height},
        .along = direction != FAB_DIRECTION_LEFT && direction != FAB_DIRECTION_RIGHT,
        .sense = direction == FAB_DIRECTION_DOWN || direction == FAB_DIRECTION_RIGHT ? -1 : 1,
        .settled = direction != FAB_DIRECTION_AUTO,
        .encoder = NAN,
        .lost_since = NAN,
    };
}

void fab_course_clear(FabCourse *course)
{
    g_clear_pointer(&course->odometer, fab_odometer_free);
}

FabRect fab_course_place(const FabCourse *course, FabBox box)
{
    return rect_of(box, course->origin);
}

double *fab_course_front(const FabCourse *course, FabRect *rect)
{
    return course->sense > 0 ? &rect->high[course->along] : &rect->low[course->along];
}

FabPatch fab_course_patch(const FabCourse *course, FabRect rect, const double origin[2])
{
    int along = course->along, across = !along;
    double y = course->sense > 0 ? rect.low[along] - course->first.low[along]
                                 : course->first.high[along] - rect.high[along];
    return (FabPatch){rect.low[across] - origin[across], y, rect.high[across] - rect.low[across],
                      rect.high[along] - rect.low[along]};
}

double fab_course_stretch(const FabCourse *course)
{
    double along = fabs(course->reach[course->along]), across = course->reach[!course->along];
    return along > course->size[course->along] ? hypot(1, across / along) : 1;
}

FabPatch fab_course_scale(const FabCourse *course, FabPatch pixels)
{
    const FabTrackerSettings *settings = &course->settings;
    if (settings->mm_per_pixel == 0)
        return pixels;
    double across = settings->mm_per_pixel;
    double along = settings->line_scan && settings->mm_per_row > 0 ? settings->mm_per_row : across;
    return (FabPatch){pixels.x * across, pixels.y * along, pixels.width * across,
                      pixels.length * along};
}

static void note_shortfall(FabCourse *course, const char *reason)
{
    if (!course->reason)
        course->reason = reason;
}

static Step forwards(const FabCourse *course, double pixels, gboolean exact)
{
    Step step = {.exact = exact};
    step.shift[course->along] = course->sense * pixels;
    return step;
}

/* Pixels since the last frame placed; NAN without an encoder, or if it was reset. */
static double encoder_step(const FabCourse *course, const FabTrackerFrame *frame)
{
    double row = fab_course_scale(course, (FabPatch){.length = 1}).length;
    double pixels = (frame->encoder - course->encoder) / row;
    double length = course->size[course->along];
    if (course->encoder_travel < 0)
        pixels = -pixels;
    gboolean jumped_back = course->encoder_travel != 0 && pixels < -length * (course->skipped + 1);
    return jumped_back || fabs(pixels) > 1e6 * length ? NAN : pixels;
}

static Step line_scan_step(FabCourse *course, const FabTrackerFrame *frame)
{
    int rows = course->size[1];
    double by_encoder = encoder_step(course, frame);
    /* Lines come only as the cloth moves, so an encoder that stood has stuck or was not read. */
    if (isnan(by_encoder) || by_encoder == 0)
        return forwards(course, (course->skipped + 1.0) * rows, !course->broken);
    if (course->encoder_travel == 0)
        course->encoder_travel = by_encoder;
    /* Frames are lost whole, so an encoder that is read a little late does no harm. */
    double frames = MAX(1, round(fabs(by_encoder) / rows));
    if (frames > 1)
        note_shortfall(course, "dropped");
    return forwards(course, frames * rows, TRUE);
}

static Step picture_step(FabCourse *course, const FabTrackerFrame *frame)
{
    if (!course->odometer)
        course->odometer = fab_odometer_new(course->size[0], course->size[1]);
    FabShift shift;
    FabTravelKind kind = fab_odometer_step(course->odometer, frame->image, frame->findings->cloth,
                                           course->skipped + 1.0, &shift);
    if (kind == FAB_TRAVEL_MEASURED || (kind == FAB_TRAVEL_ESTIMATED && !course->broken))
        return (Step){
            {shift.x, shift.y}, kind == FAB_TRAVEL_MEASURED, kind == FAB_TRAVEL_ESTIMATED};
    return forwards(course, fab_course_patch(course, course->view, course->origin).length, FALSE);
}

/* Returns FALSE if that changes the meaning of steps that were not measured. */
static gboolean find_direction(FabCourse *course, Step step)
{
    double *net = course->measured;
    net[0] += step.shift[0];
    net[1] += step.shift[1];
    if (hypot(net[0], net[1]) < SLACK)
        return TRUE;
    int along = fabs(net[1]) >= fabs(net[0]);
    int sense = net[along] > 0 ? 1 : -1;
    if (course->guessed && (along != course->along || sense != course->sense))
        return FALSE;
    course->along = along;
    course->sense = sense;
    course->settled = fabs(net[along]) >= SETTLING_TRAVEL * course->size[along];
    return TRUE;
}

/* While the encoder stands, the pictures must show that the cloth does too. */
static Step standing_step(FabCourse *course, const FabTrackerFrame *frame)
{
    const gboolean watched = course->odometer != NULL;
    const Step seen = picture_step(course, frame);

    if (watched)
        course->unrecorded += course->sense * seen.shift[course->along];
    if (fabs(course->unrecorded) < STUCK)
        return forwards(course, 0, TRUE);
    const Step step = forwards(course, course->unrecorded, FALSE);
    note_shortfall(course, FAB_ENCODER_STUCK);
    course->unrecorded = 0;
    return step;
}

/* With an encoder, the pictures still tell which way the cloth moves, unless that was set. */
static Step area_step(FabCourse *course, const FabTrackerFrame *frame)
{
    double by_encoder = encoder_step(course, frame);
    if (course->settled && by_encoder == 0)
        return standing_step(course, frame);
    if (course->settled && !isnan(by_encoder)) {
        course->unrecorded = 0;
        fab_course_clear(course);
        return forwards(course, by_encoder, TRUE);
    }
    Step step = picture_step(course, frame);
    if (isnan(by_encoder))
        return step;
    course->encoder_travel += frame->encoder - course->encoder;
    return step.exact ? step : forwards(course, fabs(by_encoder), TRUE);
}

static void note_missed(FabCourse *course, gint64 missed)
{
    /* Under an area camera, the cloth itself shows whether any of it went by unseen. */
    if (missed == FAB_FRAMES_SUSPECTED && !course->settings.line_scan)
        return;
    if (missed != 0)
        note_shortfall(course, missed == FAB_FRAMES_SUSPECTED ? "suspected" : "dropped");
    course->skipped += MAX(missed, 0);
    course->broken |= missed < 0;
}

/* Returns whether the frame has the roll's usual width. */
static gboolean weigh_width(FabCourse *course, const FabFindings *findings, Step step)
{
    const float *edges = findings->condition.gauge.edges;
    FabRect box = rect_of(findings->cloth, (double[]){0, 0});
    FabRect *mean = &course->mean_box;
    int along = course->along, across = !along;
    gboolean full =
        box.high[across] - box.low[across] >= FULL_WIDTH * (mean->high[across] - mean->low[across]);

    double weight =
        course->placed ? MIN(fabs(step.shift[along]), course->size[along]) : course->size[along];
    if (course->placed && findings->condition.doubt_count > 0)
        return full;
    course->weight += weight;
    for (gsize axis = 0; axis < 2; axis++) {
        /* The box is around a wavy edge, and in whole blocks. */
        box.low[axis] = edges[2 * axis] > 0 ? edges[2 * axis] : box.low[axis];
        box.high[axis] = edges[2 * axis + 1] > 0 ? edges[2 * axis + 1] : box.high[axis];
        mean->low[axis] += (box.low[axis] - mean->low[axis]) * weight / course->weight;
        mean->high[axis] += (box.high[axis] - mean->high[axis]) * weight / course->weight;
    }
    return full;
}

/* Takes the view as inspected, and whatever lies between it and the earlier views as a gap. */
static void account(FabCourse *course, gboolean exact)
{
    FabPatch known = fab_course_patch(course, course->accounted, course->origin);
    FabPatch view = fab_course_patch(course, course->view, course->origin);
    double front = known.y + known.length, view_front = view.y + view.length;
    FabStretch gap = {front, MAX(front, view.y), course->reason, exact};
    if (view_front < known.y)
        gap = (FabStretch){view_front, known.y, course->reason, exact};

    if (!gap.reason)
        gap.reason = !exact ? "lost" : course->settings.line_scan ? "partial" : "too-fast";
    if (!exact && !course->reason && course->lost_since < gap.from)
        gap.from = course->lost_since;
    course->lost_since = exact || course->reason ? NAN : gap.to;
    if (!exact || gap.to - gap.from > SLACK)
        course->gap = gap;
    course->accounted = fab_rect_union(course->accounted, course->view);
    course->guessed |= course->gap.reason != NULL;
    course->reason = NULL;
}

/* The speed may have changed while frames were lost. The mean of the speeds before and after gives
 * the better estimate, which moves the one frame that has been placed since. */
static void revise_gap(FabCourse *course, FabStretch gap, Step step)
{
    int along = course->along;
    double after = step.shift[along] / (course->skipped + 1.0) * course->carried_frames;
    /* That frame shared no cloth with the one before, so it lies no further back than the gap. */
    double start = fab_course_patch(course, course->view, course->origin).y;
    double change = MAX(course->sense * (after - course->carried) / 2, gap.from - start);
    if (fabs(change) <= SLACK || course->sense * (after + course->carried) <= SLACK)
        return;
    gap.to = start + change;
    course->revised = gap;
    course->slip = course->sense * change;
    course->origin[along] += course->slip;
    *fab_course_front(course, &course->accounted) =
        *fab_course_front(course, &course->view) + course->slip;
}

static void move_by(FabCourse *course, Step step)
{
    int along = course->along;
    course->origin[0] += step.shift[0];
    course->origin[1] += step.shift[1];
    if (fabs(course->origin[along]) > fabs(course->reach[along]))
        memcpy(course->reach, course->origin, sizeof course->reach);
    course->carried = step.shift[along];
    course->carried_frames = step.carried && course->skipped > 0 ? course->skipped + 1.0 : 0;
}

/* A line-scan roll begins with its first frame, judged or not. An area camera's has no position
 * until cloth has been seen. */
static Step first_step(FabCourse *course, const FabTrackerFrame *frame)
{
    if (course->settings.line_scan)
        return forwards(course, (double)course->skipped * course->size[1], !course->broken);
    picture_step(course, frame);
    FabRect *first = &course->first;
    *first = course->accounted = rect_of(frame->findings->cloth, course->origin);
    course->accounted.high[course->along] = course->accounted.low[course->along] =
        course->sense > 0 ? first->low[course->along] : first->high[course->along];
    return (Step){.exact = !course->reason};
}

/* A compressed picture of a line that has stopped may come again, too. */
static gboolean is_frozen(FabCourse *course, const FabTrackerFrame *frame)
{
    const int ago = fab_frame_prints_add(&course->prints, frame->image, frame->findings->cloth);
    const double by_encoder = encoder_step(course, frame);

    if (ago == 0 || course->settings.line_scan)
        return ago > 0;
    return fabs(isnan(by_encoder) ? course->carried : by_encoder) > CREEPING;
}

FabCourseResult fab_course_advance(FabCourse *course, const FabTrackerFrame *frame)
{
    const FabFindings *findings = frame->findings;
    FabStretch last_gap = course->gap;
    course->gap = course->revised = (FabStretch){0};
    note_missed(course, frame->missed);
    course->skipped += course->settings.line_scan ? 0 : frame->late;
    course->fault = findings->verdict != FAB_VERDICT_INSPECTED ? fab_verdict_name(findings->verdict)
                    : is_frozen(course, frame)                 ? "frozen"
                                                               : NULL;
    course->faults = course->fault ? course->faults + 1 : 0;
    if (course->fault) {
        note_shortfall(course, course->fault);
        course->skipped++;
        return FAB_COURSE_SKIPPED;
    }

    Step step = !course->placed              ? first_step(course, frame)
                : course->settings.line_scan ? line_scan_step(course, frame)
                                             : area_step(course, frame);
    if (!course->settled && step.exact && !find_direction(course, step))
        return FAB_COURSE_TURNED;
    if (course->settled && step.exact && last_gap.reason && course->carried_frames > 0)
        revise_gap(course, last_gap, step);
    move_by(course, step);
    course->view = fab_course_place(course, findings->cloth);

    if (weigh_width(course, findings, step) || !step.exact)
        account(course, step.exact);
    else
        note_shortfall(course, "partial");
    course->placed = TRUE;
    course->encoder = frame->encoder;
    course->skipped = 0;
    course->broken = FALSE;
    return FAB_COURSE_PLACED;
}

void fab_course_end(FabCourse *course, gint64 missed)
{
    course->gap = (FabStretch){0};
    note_missed(course, missed);
    gboolean exact = !course->broken && (course->settings.line_scan || course->skipped == 0);
    FabRect last = course->view;
    if (course->settings.line_scan)
        last.high[1] = course->origin[1] + (course->skipped + course->placed) * course->size[1];

    FabPatch known = fab_course_patch(course, course->accounted, course->origin);
    course->accounted = fab_rect_union(course->accounted, last);
    FabPatch all = fab_course_patch(course, course->accounted, course->origin);
    FabStretch gap = {known.y + known.length, all.y + all.length,
                      course->reason ? course->reason : "partial", exact};
    if (!exact || gap.to - gap.from > SLACK)
        course->gap = gap;
}
