/* Smooth random fields that can be read anywhere, in any order. */
#pragma once

#include "engine/base/numbers.h"

#include <math.h>

/* floor() without the library call that plain x86-64 makes for it. */
static inline gint64 fab_floor(double value)
{
    gint64 whole = (gint64)value;
    return whole - (value < (double)whole);
}

/* Unit variance at each point of a lattice: the sum of two uniform values. */
static inline float fab_lattice(guint32 seed, gint64 i, gint64 j)
{
    guint32 hash = seed + (guint32)i * 0x9e3779b1U + (guint32)j * 0x7feb352dU;
    hash = (hash ^ hash >> 15) * 0x846ca68bU;
    hash = (hash ^ hash >> 14) * 0x2c1b3c6dU;
    return (float)((int)(hash >> 20) + (int)(hash >> 8 & 0xfff) - 0xfff) * (2.449F / 0x1000);
}

static inline float fab_ease(float share)
{
    return share * share * (3 - 2 * share);
}

/* Smooth along t, and unrelated from one `strand` to the next. */
static inline float fab_noise_along(guint32 seed, gint64 strand, double t)
{
    gint64 j = fab_floor(t);
    return fab_mix(fab_lattice(seed, strand, j), fab_lattice(seed, strand, j + 1),
                   fab_ease((float)(t - (double)j)));
}

/* Smooth both ways, with features one unit across. */
static inline float fab_noise(guint32 seed, double x, double y)
{
    gint64 i = fab_floor(x);
    return fab_mix(fab_noise_along(seed, i, y), fab_noise_along(seed, i + 1, y),
                   fab_ease((float)(x - (double)i)));
}
