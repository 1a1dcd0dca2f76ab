/* Small numerical helpers. */
#pragma once

#include <glib.h>

/* The value that `share` of the values are below. Reorders them; count must be positive. */
float fab_quantile_in_place(float *values, int count, float share);

/* The same, leaving the values alone. Past 1,024 of them it looks at an even sample. */
float fab_quantile(const float *values, int count, float share);

/* The i-th of `taken` places spread over `count`, jittered so that they follow no grid. */
static inline int fab_sample_index(int i, int taken, int count)
{
    gint64 from = (gint64)i * count / taken, to = (gint64)(i + 1) * count / taken;
    return (int)(from + ((to - from) * (guint16)(i * 40503U) >> 16));
}

static inline int fab_divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int fab_round_up(int value, int multiple)
{
    return fab_divide_up(value, multiple) * multiple;
}

static inline float fab_square(float value)
{
    return value * value;
}

static inline float fab_mix(float from, float to, float share)
{
    return from + share * (to - from);
}
