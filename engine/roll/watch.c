#include "watch.h"

#include "engine/detect/expected/gauge.h"
#include "engine/detect/regions.h"
#include "tone.h"

#include <math.h>

#define LEAST_NARROWING 6 /* pixels */
#define NARROW_VIEWS 2    /* before the last */
#define SMOOTHED_VIEWS 4
#define LEAST_VIEW 0.1 /* that a frame counts for, since lamps change while the line stands */
/* Grey levels of background: enough to show a change of the lamp, and so much that the camera's
 * black cannot hide one. */
#define DIM_BACKGROUND 6
#define BRIGHT_BACKGROUND 40
#define LAMP_OUT 0.5F
#define LAMP_RATE 0.1

#define DOUBT_REACH 24 /* pixels */
#define MOSTLY 0.7

static void add_place(FabWatch *watch, FabPatch patch, const char *cause)
{
    watch->places[watch->count++] = (FabPlace){patch, cause};
}

/* With no recipe, the roll's article is the one of which there has been most. */
static gboolean is_other_article(FabWatch *watch, int article, double moved)
{
    if (article != watch->article) {
        watch->longest_article = MAX(watch->longest_article, watch->article_length);
        watch->article = article;
        watch->article_length = watch->views = watch->lamp = watch->frames = 0;
        watch->smoothed = (FabGauge){0};
    }
    const gboolean shorter = watch->article_length < watch->longest_article;
    watch->article_length += moved;
    return shorter;
}

/* With no recipe, the roll's first frames stand in for it. FALSE until they are all in. */
static gboolean know_article(FabWatch *watch, const FabCondition *condition)
{
    if (condition->known.thirds[0][1].level > 0) {
        watch->known = condition->known;
        return TRUE;
    }
    if (watch->frames < FAB_FIRST_GAUGES && condition->doubt_count == 0) {
        watch->first[watch->frames++] = condition->gauge;
        watch->known = fab_gauge_median(watch->first, watch->frames);
    }
    return watch->frames == FAB_FIRST_GAUGES;
}

/* A dark motif at the edge looks like the table, so one narrow view is not believed. */
static void judge_width(FabWatch *watch, const FabCourse *course, const FabCondition *condition,
                        FabPatch view, const FabTrackerSettings *settings)
{
    const FabGauge *gauge = &condition->gauge;
    const int axis = !course->along, first_side = 2 * axis;
    const float *edges = gauge->edges + first_side, *known = watch->known.edges + first_side;
    const double usual = fab_gauge_span(&watch->known, axis);
    const double share = MAX(settings->width_tolerance / 100, condition->span_slacks[axis]);
    const gboolean was_narrow = watch->width < watch->least_width;

    watch->width = fab_gauge_span(gauge, axis);
    watch->least_width =
        settings->least_width > 0
            ? settings->least_width / fab_course_scale(course, (FabPatch){.width = 1}).width
            : usual - MAX(usual * share, LEAST_NARROWING);
    const double from = watch->narrow_from = was_narrow ? MIN(watch->narrow_from, view.y) : view.y;
    if (!(watch->width < watch->least_width) || view.y - from < NARROW_VIEWS * view.length)
        return;

    const int side = edges[0] - known[0] < known[1] - edges[1];
    const double lack = fmax(usual, watch->least_width) - watch->width;
    const gboolean unlit = gauge->backgrounds[first_side + side] <
                           LAMP_OUT * watch->known.backgrounds[first_side + side];
    add_place(watch,
              (FabPatch){edges[side] - (side ? 0 : lack), from, lack, view.y + view.length - from},
              unlit ? fab_doubt_name(FAB_DOUBT_DARK) : FAB_NARROW);
}

/* As much of a change of the cloth's level as the background shares, in logarithms. */
static double share_of_lamp(FabWatch *watch, const FabGauge *gauge, double change)
{
    double now = 0, then = 0;
    int sides = 0;

    for (int side = 0; side < 4; side++)
        if (gauge->backgrounds[side] > 0 && watch->known.backgrounds[side] >= DIM_BACKGROUND) {
            now += gauge->backgrounds[side];
            then += watch->known.backgrounds[side];
            sides++;
        }
    watch->lamp_known = sides > 0 && then >= BRIGHT_BACKGROUND * sides;
    return sides ? CLAMP(log(now / then), MIN(change, 0), MAX(change, 0)) : 0;
}

static double change_of(const FabWatch *watch, const FabGauge *gauge, int axis)
{
    return log((double)gauge->thirds[axis][1].level / watch->known.thirds[axis][1].level);
}

/* `tone`, as it would be if the article's were `to` and not `from`. */
static FabTone carry(FabTone tone, FabTone from, FabTone to)
{
    return (FabTone){
        tone.level / from.level * to.level,
        {tone.tint[0] - from.tint[0] + to.tint[0], tone.tint[1] - from.tint[1] + to.tint[1]}};
}

/* Returns the centre's difference, or that of its colour alone where the lamp is not known. */
static double measure_shades(FabWatch *watch, int axis)
{
    const FabTone *known = watch->known.thirds[axis];
    const double lamp =
        share_of_lamp(watch, &watch->smoothed, change_of(watch, &watch->smoothed, axis));
    FabTone tones[3];

    watch->across = 0;
    for (int i = 0; i < 3; i++) {
        tones[i] = carry(watch->smoothed.thirds[axis][i], known[i], known[1]);
        tones[i].level /= (float)exp(lamp);
        watch->shades[i] = fab_tone_difference(tones[i], known[1]);
    }
    for (int i = 0; i < 3; i++)
        watch->across = MAX(watch->across, fabs(fab_tone_difference(tones[i], tones[(i + 1) % 3])));
    if (!watch->lamp_known)
        tones[1].level = known[1].level;
    return fabs(fab_tone_difference(tones[1], known[1]));
}

/* A lamp drifts, and a new lot of dye comes at once. */
static gboolean has_stepped(FabWatch *watch, const FabCondition *condition, int axis)
{
    const double change = change_of(watch, &condition->gauge, axis);
    const double step = change - share_of_lamp(watch, &condition->gauge, change) - watch->lamp;

    if (fabs(step) > condition->level_slack)
        return TRUE;
    watch->lamp += LAMP_RATE * step;
    return FALSE;
}

static void judge_shade(FabWatch *watch, const FabCondition *condition, int axis, double moved,
                        FabPatch view, double tolerance)
{
    const double share = CLAMP(moved / view.length, LEAST_VIEW, 1);

    watch->views = MIN(watch->views + share, SMOOTHED_VIEWS);
    fab_gauge_blend(&watch->smoothed, &condition->gauge, (float)(share / watch->views));
    const gboolean stepped = has_stepped(watch, condition, axis);
    const double along = measure_shades(watch, axis);
    /* A fold or a stain may tip the first few views. */
    const double allowed = tolerance * MIN(sqrt(SMOOTHED_VIEWS / watch->views), 2);

    if (tolerance == 0)
        return;
    if (along > allowed)
        add_place(watch, view, "shade");
    else if (stepped)
        add_place(watch, view, "shade-or-lamp");
    if (watch->across > allowed)
        add_place(watch, view, fab_doubt_name(FAB_DOUBT_SIDE_SHADE));
}

static void judge_bars(FabWatch *watch, const FabCourse *course, FabWave wave, FabPatch view,
                       double tolerance)
{
    if (fab_bars_add(&watch->bars, course, wave) && tolerance > 0 &&
        fab_tone_difference((FabTone){1 + wave.depth}, (FabTone){MAX(1 - wave.depth, 0.1F)}) >
            tolerance)
        add_place(watch, view, "bars-or-flicker");
}

void fab_watch_add(FabWatch *watch, const FabCourse *course, const FabFindings *findings,
                   const FabTrackerSettings *settings)
{
    const FabCondition *condition = &findings->condition;
    const FabPatch view = fab_course_patch(course, course->view, course->origin);
    const double moved = CLAMP(view.y + view.length - watch->front, 0, view.length);
    const int axis = !course->along;
    gboolean whole = FALSE, lit = TRUE;

    watch->front = MAX(watch->front, view.y + view.length);
    watch->count = 0;
    watch->measured = FALSE;
    for (int i = 0; i < condition->doubt_count; i++) {
        const FabDoubt *doubt = &condition->doubts[i];
        add_place(watch,
                  fab_course_patch(course, fab_course_place(course, doubt->box), course->origin),
                  fab_doubt_name(doubt->cause));
        whole |= memcmp(&doubt->box, &findings->cloth, sizeof doubt->box) == 0;
        lit &= doubt->cause == FAB_DOUBT_SIDE_SHADE;
    }
    judge_bars(watch, course, condition->flicker, view, settings->shade_tolerance);
    if (whole || condition->gauge.thirds[axis][1].level <= 0)
        return;
    if (is_other_article(watch, condition->article, moved))
        add_place(watch, view, fab_doubt_name(FAB_DOUBT_ARTICLE));
    if (!know_article(watch, condition))
        return;
    judge_width(watch, course, condition, view, settings);
    watch->measured = TRUE;
    watch->shades[0] = watch->shades[1] = watch->shades[2] = watch->across = NAN;
    if (lit)
        judge_shade(watch, condition, axis, moved, view, settings->shade_tolerance);
}

gboolean fab_doubt_explains(const FabFindings *findings, const FabDefect *defect)
{
    const FabBox box = defect->box, frame = {0, 0, findings->width, findings->height};

    for (int i = 0; i < findings->condition.doubt_count; i++) {
        const FabBox doubt = findings->condition.doubts[i].box;
        const FabBox near = fab_box_grow(box, 0, fab_box_grow(doubt, DOUBT_REACH, frame));
        /* On poorly seen cloth, a small mark that still shows is a defect. */
        const gboolean small = 4 * box.width < doubt.width && 4 * box.height < doubt.height &&
                               findings->condition.doubts[i].cause != FAB_DOUBT_LOST_ROWS;
        if (!small && near.width > 0 &&
            (double)near.width * near.height >= MOSTLY * box.width * box.height)
            return TRUE;
    }
    return FALSE;
}
