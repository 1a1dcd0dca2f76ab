/* Seeded random numbers. Unlike GRand's, a stream is one word and costs nothing to start, so each
 * yarn, flaw and crop has its own, and nothing depends on the order of work. */
#pragma once

#include <glib.h>
#include <math.h>

typedef struct {
    guint64 state;
} FabRandom;

/* SplitMix64. */
static inline guint64 fab_random_bits(FabRandom *random)
{
    guint64 z = random->state += G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

static inline FabRandom fab_random_stream(guint64 seed, guint64 index)
{
    FabRandom random = {seed};
    random.state = fab_random_bits(&random) + index;
    return (FabRandom){fab_random_bits(&random)};
}

/* From 0 to count - 1. */
static inline int fab_random_below(FabRandom *random, int count)
{
    return (int)((fab_random_bits(random) >> 32) * (guint64)count >> 32);
}

static inline float fab_uniform(FabRandom *random, float low, float high)
{
    return low + (high - low) * (float)(fab_random_bits(random) >> 40) / (float)(1 << 24);
}

static inline float fab_log_uniform(FabRandom *random, float low, float high)
{
    return low * powf(high / low, fab_uniform(random, 0, 1));
}

static inline gboolean fab_chance(FabRandom *random, float probability)
{
    return fab_uniform(random, 0, 1) < probability;
}

static inline float fab_random_sign(FabRandom *random)
{
    return fab_chance(random, 0.5F) ? 1 : -1;
}

/* Unit variance, and close to normal: the sum of four uniform values. */
static inline float fab_normal(FabRandom *random)
{
    guint64 bits = fab_random_bits(random);
    int sum = (int)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
    return (float)(sum - 2 * 0xffff) * (1.7320508F / 0x10000);
}
