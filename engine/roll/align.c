#include "align.h"

#include <math.h>

#include "../base/numbers.h"

/* The median of this many shifts is not thrown by a frame that was stamped late. */
#define SMOOTHING 9
/* Millimetres that tell the two sides of a gap of no length apart. */
#define HAIR 1e-3

/* A function given by its samples, which are sorted by `at`. */
typedef struct {
    double at, value;
} Sample;

static int by_place(gconstpointer a, gconstpointer b)
{
    return FAB_ORDER(((const Sample *)a)->at, ((const Sample *)b)->at);
}

/* The last sample that is not past `at`, or the first. */
static int find(const GArray *samples, double at)
{
    int low = 0, high = (int)samples->len;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(g_array_index(samples, Sample, middle).at <= at ? &low : &high) = middle;
    }
    return low;
}

/* NAN outside the samples. */
static double interpolate(const GArray *samples, double at)
{
    int i = find(samples, at);
    if (i + 1 >= (int)samples->len)
        return NAN;
    const Sample *before = &g_array_index(samples, Sample, i), *after = before + 1;
    if (!(at >= before->at))
        return NAN;
    return before->value +
           (after->value - before->value) * (at - before->at) / (after->at - before->at);
}

/* How far the reference was ahead, at each of the camera's marks. This follows them as they drift
 * apart, which two scales that are 0.1% off do by 100 mm in 100 m. */
static GArray *find_shifts(const FabRoll *camera, const FabRoll *reference, FabKey key)
{
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(Sample));
    FAB_EACH (FabMark, mark, reference->marks)
        if (!isnan(mark->keys[key]))
            g_array_append_vals(positions, &(Sample){mark->keys[key], mark->y}, 1);
    g_array_sort(positions, by_place);

    GArray *shifts = g_array_new(FALSE, FALSE, sizeof(Sample));
    FAB_EACH (FabMark, mark, camera->marks) {
        Sample shift = {mark->y, interpolate(positions, mark->keys[key]) - mark->y};
        if (!isnan(shift.value))
            g_array_append_val(shifts, shift);
    }
    g_array_sort(shifts, by_place);
    return shifts;
}

typedef struct {
    const GArray *shifts;
    double lead;
} Alignment;

static double align(const Alignment *alignment, double y)
{
    const GArray *shifts = alignment->shifts;
    if (shifts->len == 0)
        return y + alignment->lead;
    /* As many on each side, or the median would blur the step at a gap. */
    int middle = find(shifts, y),
        reach = MIN(SMOOTHING / 2, MIN(middle, (int)shifts->len - 1 - middle));
    const Sample *centre = &g_array_index(shifts, Sample, middle);
    float near[SMOOTHING];
    for (int i = -reach; i <= reach; i++)
        near[i + reach] = (float)(centre[i].value - centre->value);
    return y + alignment->lead + centre->value + fab_quantile_in_place(near, 2 * reach + 1, 0.5F);
}

/* A defect keeps the size that its own camera measured. */
static FabPatch align_patch(FabPatch patch, gconstpointer alignment)
{
    double start = align(alignment, patch.y);
    if (patch.length > FAB_MM_PER_METRE)
        patch.length = MAX(align(alignment, patch.y + patch.length) - start, 0);
    patch.y = start;
    return patch;
}

FabKey fab_roll_align(FabRoll *camera, const FabRoll *reference)
{
    FabKey key = FAB_KEY_ENCODER;
    g_autoptr(GArray) shifts = find_shifts(camera, reference, key);
    while (shifts->len == 0 && ++key < FAB_KEY_NONE) {
        g_array_unref(shifts);
        shifts = find_shifts(camera, reference, key);
    }
    Alignment alignment = {shifts, camera->lead - reference->lead};

    /* Unlike a defect, a gap is stretched: the reference knows how much cloth passed meanwhile. */
    guint count = camera->gaps->len;
    g_autofree double *ends = g_new(double, count);
    FabRollGap *gaps = (FabRollGap *)(void *)camera->gaps->data;
    for (guint i = 0; i < count; i++) {
        ends[i] = align(&alignment, gaps[i].patch.y + gaps[i].patch.length + HAIR);
        gaps[i].patch.y -= HAIR;
    }
    fab_roll_move(camera, align_patch, &alignment);
    for (guint i = 0; i < count; i++)
        gaps[i].patch.length = MAX(ends[i] - gaps[i].patch.y, 0);
    return key;
}
