/* Small numerical helpers. */
#pragma once

#include <glib.h>

/* The value that `share` of the values are below. Reorders them; count must be positive. */
float fab_quantile_in_place(float *values, int count, float share);

/* The same, leaving the values alone. Past 1,024 of them it looks at an even sample. */
float fab_quantile(const float *values, int count, float share);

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
