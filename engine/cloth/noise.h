/* Smooth random fields that can be read anywhere, in any order. */
#pragma once

#include "engine/base/numbers.h"

#include <math.h>

/* Adding this leaves a double's whole part in its low bits. */
#define FAB_TO_WHOLE 0x1.8p52

/* floor(), in a form that compilers vectorise for every CPU. */
static inline double fab_floor(double value)
{
    const double nearest = value + FAB_TO_WHOLE - FAB_TO_WHOLE;
    return nearest - (value < nearest ? 1 : 0);
}

/* A whole number's place on the lattice, which repeats after 2^32. */
static inline guint32 fab_node(double whole)
{
    guint64 bits = 0;

    whole += FAB_TO_WHOLE;
    memcpy(&bits, &whole, sizeof bits);
    return (guint32)bits;
}

/* Unit variance at each point of a lattice: the sum of two uniform values. */
static inline float fab_lattice(guint32 seed, guint32 i, guint32 j)
{
    guint32 hash = seed + i * 0x9e3779b1U + j * 0x7feb352dU;
    hash = (hash ^ hash >> 15) * 0x846ca68bU;
    hash = (hash ^ hash >> 14) * 0x2c1b3c6dU;
    return (float)((int)(hash >> 20) + (int)(hash >> 8 & 0xfff) - 0xfff) * (2.449F / 0x1000);
}

static inline float fab_ease(float share)
{
    return share * share * (3 - 2 * share);
}

/* Smooth along t, and unrelated from one `strand` to the next. */
[[gnu::always_inline]] static inline float fab_noise_along(guint32 seed, guint32 strand, double t)
{
    const double whole = fab_floor(t);
    const guint32 j = fab_node(whole);

    return fab_mix(fab_lattice(seed, strand, j), fab_lattice(seed, strand, j + 1),
                   fab_ease((float)(t - whole)));
}

/* Smooth both ways, with features one unit across. */
[[gnu::always_inline]] static inline float fab_noise(guint32 seed, double x, double y)
{
    const double whole = fab_floor(x);
    const guint32 i = fab_node(whole);

    return fab_mix(fab_noise_along(seed, i, y), fab_noise_along(seed, i + 1, y),
                   fab_ease((float)(x - whole)));
}
