/* Small numerical helpers. */
#pragma once

#include <glib.h>
#include <string.h>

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

static inline float fab_clamp(float value, float low, float high)
{
    value = MAX(value, low);
    return MIN(value, high);
}

/* Or the nearest that 16 bits hold. Compilers vectorise this. */
static inline gint16 fab_nearest_short(float value)
{
    return (gint16)((int)(fab_clamp(value, -G_MAXINT16, G_MAXINT16) + 32768.5F) - 32768);
}

/* logf() of a positive number and expf() of a modest one, to 5 digits, in a form that compilers
 * vectorise. */
static inline float fab_log(float value)
{
    gint32 bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const gint32 exponent = (bits - 0x3f3504f3) >> 23; /* leaves a value near 1 */
    bits -= exponent * (1 << 23);
    memcpy(&value, &bits, sizeof bits);
    const float t = (value - 1) / (value + 1), square = t * t;
    return (float)exponent * (float)G_LN2 + t * (2 + square * (2 / 3.0F + square * 0.4F));
}

static inline float fab_exp(float value)
{
    const gint32 exponent = (gint32)(value * (float)(1 / G_LN2) + 127.5F),
                 bits = exponent * (1 << 23);
    const float t = value - (float)(exponent - 127) * (float)G_LN2;
    memcpy(&value, &bits, sizeof bits);
    return value * (1 + t * (1 + t * (0.5F + t * (1 / 6.0F + t * (1 / 24.0F + t * (1 / 120.0F))))));
}
