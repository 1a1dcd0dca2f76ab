/* Puts cameras side by side, and counts what two of them saw once. */
#include <math.h>

#include "../base/error.h"
#include "align.h"

/* Millimetres by which two cameras may disagree on a defect's place. */
#define ACROSS_TOLERANCE 5
static const double along_tolerance[] = {
    [FAB_KEY_ENCODER] = 15, [FAB_KEY_CLOCK] = 50, [FAB_KEY_NONE] = 15};
/* With nothing to align them, they also drift apart by this share of the travel. */
#define DRIFT 0.001
/* Cameras that end within this many millimetres of each other saw the same length. */
#define END_TOLERANCE 50
/* Bounds the work for each defect on cloth that is all defects. */
#define MOST_CANDIDATES 256

static double apart_across(FabPatch a, FabPatch b)
{
    return MAX(a.x, b.x) - MIN(a.x + a.width, b.x + b.width);
}

static double apart_along(FabPatch a, FabPatch b)
{
    return MAX(a.y, b.y) - MIN(a.y + a.length, b.y + b.length);
}

static void absorb(FabRollDefect *whole, FabRollDefect *piece, double tolerance)
{
    FabPatch a = whole->patch, b = piece->patch;
    whole->patch = fab_patch_union(a, b);
    /* The cameras' disagreement must not make a defect larger, and so worth more points. */
    if (whole->patch.length <= MAX(a.length, b.length) + tolerance) {
        whole->patch.y = a.length >= b.length ? a.y : b.y;
        whole->patch.length = MAX(a.length, b.length);
    }
    if (piece->picture && (!whole->picture || b.width > a.width + ACROSS_TOLERANCE)) {
        g_clear_pointer(&whole->picture, g_ref_string_release);
        whole->picture = g_steal_pointer(&piece->picture);
    }
    whole->score = MAX(whole->score, piece->score);
    if (whole->nature == FAB_NATURE_MARK || whole->nature == FAB_NATURE_LINT)
        whole->nature = piece->nature == FAB_NATURE_LINT ? FAB_NATURE_MARK : piece->nature;
    whole->alarms |= piece->alarms;
}

typedef struct {
    FabRollDefect *defect;
    gboolean paired;
} Candidate;

/* The nearest that may be the same defect. One that has its twin takes only what overlaps it. */
static Candidate *find_twin(GArray *candidates, FabPatch patch, double tolerance)
{
    Candidate *nearest = NULL;
    double least = INFINITY;
    for (guint i = 0; i < MIN(candidates->len, MOST_CANDIDATES); i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        FabPatch other = candidate->defect->patch;
        if (other.y + other.length + tolerance < patch.y) {
            g_array_remove_index_fast(candidates, i--);
            continue;
        }
        double along = apart_along(patch, other), across = apart_across(patch, other);
        if (across <= ACROSS_TOLERANCE && along <= (candidate->paired ? 0 : tolerance) &&
            along + across < least) {
            least = along + across;
            nearest = candidate;
        }
    }
    return nearest;
}

/* Removes the camera's defects that the roll has already, sweeping along both. */
static void remove_twins(FabRoll *roll, FabRoll *camera, FabKey key)
{
    g_array_sort(roll->defects, fab_patch_order);
    g_array_sort(camera->defects, fab_patch_order);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    guint next = 0;
    FAB_EACH (FabRollDefect, defect, camera->defects) {
        FabPatch patch = defect->patch;
        double tolerance = along_tolerance[key] + (key == FAB_KEY_NONE ? DRIFT * fabs(patch.y) : 0);
        for (; next < roll->defects->len; next++) {
            Candidate candidate = {&g_array_index(roll->defects, FabRollDefect, next)};
            if (candidate.defect->patch.y > patch.y + patch.length + tolerance)
                break;
            if (apart_across(candidate.defect->patch, camera->extent) <= ACROSS_TOLERANCE)
                g_array_append_val(candidates, candidate);
        }
        Candidate *twin = find_twin(candidates, patch, tolerance);
        if (twin) {
            twin->paired = TRUE;
            absorb(twin->defect, defect, tolerance);
            defect->score = NAN;
        }
    }
    fab_roll_sweep(camera);
}

static gboolean check_pair(const FabRoll *a, const FabRoll *b, GError **error)
{
    if (!a->scaled || !b->scaled)
        g_set_error(error, FAB_ERROR, FAB_ERROR_INPUT,
                    "cameras can be merged only in millimetres: give each its mm-per-pixel");
    else if (a->name && b->name && !g_str_equal(a->name, b->name))
        g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                    "the logs are of two rolls, \"%s\" and \"%s\": report each by itself", a->name,
                    b->name);
    else if (a->offset == b->offset && a->lead == b->lead)
        g_set_error(error, FAB_ERROR, FAB_ERROR_MISMATCH,
                    "two logs put their cameras at one place across the web: give each its offset");
    else
        return TRUE;
    return FALSE;
}

static int count_guesses(const FabRoll *camera)
{
    int count = 0;
    FAB_EACH (FabRollGap, gap, camera->gaps)
        count += !gap->exact;
    return count;
}

static int by_left_edge(gconstpointer a, gconstpointer b)
{
    return FAB_ORDER(((const FabPatch *)a)->x, ((const FabPatch *)b)->x);
}

static void add_unseen(FabRoll *roll, FabPatch patch)
{
    FabRollGap gap = {patch, TRUE, g_strdup("no-camera")};
    g_array_append_val(roll->gaps, gap);
}

/* Marks the cloth between two strips, and before or after a strip that is short. */
static void mark_unseen(FabRoll *roll)
{
    FabPatch all = roll->extent;
    double covered = all.x;
    g_array_sort(roll->strips, by_left_edge);
    FAB_EACH (FabPatch, strip, roll->strips) {
        double end = strip->y + strip->length;
        if (strip->x > covered + ACROSS_TOLERANCE)
            add_unseen(roll, (FabPatch){covered, all.y, strip->x - covered, all.length});
        if (strip->y > all.y + END_TOLERANCE)
            add_unseen(roll, (FabPatch){strip->x, all.y, strip->width, strip->y - all.y});
        if (end < all.y + all.length - END_TOLERANCE)
            add_unseen(roll, (FabPatch){strip->x, end, strip->width, all.y + all.length - end});
        covered = MAX(covered, strip->x + strip->width);
    }
}

static FabPatch start_from(FabPatch patch, gconstpointer start)
{
    patch.y -= *(const double *)start;
    return patch;
}

FabRoll *fab_roll_merge(FabRoll *const *cameras, int count, GError **error)
{
    int reference = 0;
    for (int i = 1; i < count; i++) {
        for (int j = 0; j < i; j++)
            if (!check_pair(cameras[j], cameras[i], error))
                return NULL;
        if (count_guesses(cameras[i]) < count_guesses(cameras[reference]))
            reference = i;
    }
    FabKey worst = FAB_KEY_ENCODER;
    for (int i = 0; i < count; i++) {
        FabKey key = i == reference ? worst : fab_roll_align(cameras[i], cameras[reference]);
        worst = MAX(worst, key);
    }

    FabRoll *roll = fab_roll_new();
    roll->time = g_strdup(cameras[reference]->time);
    roll->scaled = cameras[reference]->scaled;
    roll->extent = cameras[reference]->extent;
    roll->finished = TRUE;
    for (int i = 0; i < count; i++) {
        remove_twins(roll, cameras[i], worst);
        fab_roll_take(roll, cameras[i]);
        g_array_append_val(roll->strips, cameras[i]->extent);
        roll->extent = fab_patch_union(roll->extent, cameras[i]->extent);
        roll->finished &= cameras[i]->finished;
        if (!roll->name)
            roll->name = g_strdup(cameras[i]->name);
    }
    if (count == 1)
        return roll;
    if (worst == FAB_KEY_NONE)
        fab_roll_note(roll, "The cameras share no encoder or clock, and are taken to have started "
                            "together.");
    mark_unseen(roll);
    double start = roll->extent.y;
    fab_roll_move(roll, start_from, &start);
    return roll;
}
