#include "spoilt.h"

#include "../base/numbers.h"

#include <math.h>

#define SAMPLED 256
#define BODY 0.1F /* of the values, at each end, lie outside the body of their range */
#define FAR 1.5F  /* times that range, beyond it */
#define ALONE 0.5F
#define MOST_CLIPPED 0.25F /* more is no accident, and leaves too little */

typedef struct {
    float low, high; /* a value outside these may be a faulty pixel */
    float middle;
    float black, white; /* at which the input clips; infinite if it does not */
} Bounds;

static Bounds bounds_of(const FabMixtureInput *input, const float *values, int length)
{
    const int taken = MIN(length, SAMPLED);
    float few[SAMPLED] = {0}, most = 0;
    int blacks = 0, whites = 0;

    for (int i = 0; i < taken; i++)
        few[i] = values[fab_sample_index(i, taken, length)];
    const float low = fab_quantile_in_place(few, taken, BODY);
    const float high = fab_quantile_in_place(few, taken, 1 - BODY), reach = FAR * (high - low) + 1;
#pragma omp simd reduction(max : most)
    for (int t = 0; t < length; t++)
        most = MAX(most, values[t]);
#pragma omp simd reduction(+ : blacks, whites)
    for (int t = 0; t < length; t++) {
        blacks += values[t] == 0;
        whites += values[t] == most;
    }
    /* The top of a range has all of its leading bits set, however many there are. */
    const guint top = (guint)most, bits = g_bit_storage(top);
    const gboolean full = bits >= 8 && top >> (bits - 8) == 0xFF;
    const int allowed =
        input->image.colour == FAB_COLOUR_YUV ? 0 : (int)(MOST_CLIPPED * (float)length);
    return (Bounds){low - reach, high + reach, (low + high) / 2, blacks <= allowed ? 0 : -INFINITY,
                    full && whites <= allowed ? most : INFINITY};
}

/* A defect covers several pixels, or shows in several inputs. */
static gboolean is_alone(const FabMixture *mixture, int input, int place, float middle)
{
    const int x = place % mixture->width, y = place / mixture->width;
    const float own = fab_mixture_at(mixture, input, x, y) - middle;

    for (int i = 0; i < 9; i++) {
        const int near_x = x + i % 3 - 1, near_y = y + i / 3 - 1;
        if (i != 4 && near_x >= 0 && near_y >= 0 && near_x < mixture->width &&
            near_y < mixture->height &&
            (fab_mixture_at(mixture, input, near_x, near_y) - middle) / own > ALONE)
            return FALSE;
    }
    return TRUE;
}

/* What is black or burnt out in every input is background, which the separator must see. */
static gboolean is_spoilt(const FabMixture *mixture, const Bounds *bounds, const float *sample,
                          int length, int place)
{
    int clipped = 0, far = 0, farthest = 0;

    for (int i = 0; i < mixture->count; i++) {
        const float value = sample[(gsize)i * length];
        clipped += value <= bounds[i].black || value >= bounds[i].white;
        if (value < bounds[i].low || value > bounds[i].high) {
            far++;
            farthest = i;
        }
    }
    if (far == 0 || (clipped > 0 && clipped < mixture->count))
        return clipped > 0 && clipped < mixture->count;
    return (far == 1 || clipped > 0) && is_alone(mixture, farthest, place, bounds[farthest].middle);
}

void fab_spoilt_replace(const FabMixture *mixture, float *values, int length, const gint32 *places)
{
    Bounds bounds[FAB_ICA_MAX_INPUTS];
    int sound = 0;

    for (int i = 0; i < mixture->count; i++)
        bounds[i] = bounds_of(&mixture->inputs[i], values + (gsize)i * length, length);
    while (sound < length &&
           is_spoilt(mixture, bounds, values + sound, length, places ? places[sound] : sound))
        sound++;
    for (int t = 0; t < length && sound < length; t++) {
        if (!is_spoilt(mixture, bounds, values + t, length, places ? places[t] : t)) {
            sound = t;
            continue;
        }
        for (gsize i = 0; i < (gsize)mixture->count; i++)
            values[i * length + t] = values[i * length + sound];
    }
}
