/* What the tests of numerical code share. */
#pragma once

#include "engine/base/cpu.h"
#include "engine/base/random.h"
#include "suite.h"

/* Runs `test` once for each level that this CPU has. It starts with fab_cpu_force(_i). */
#define add_test_at_each_level(tests, test) tcase_add_loop_test(tests, test, 0, fab_cpu_best() + 1)

/* Unlike Check's own assertions it costs nothing while it holds, so it suits inner loops. */
#define assert_near(found, expected, tolerance)                                                    \
    G_STMT_START                                                                                   \
    {                                                                                              \
        const double found_ = (found), expected_ = (expected);                                     \
        if (!(fabs(found_ - expected_) <= (tolerance)))                                            \
            ck_abort_msg("%s is %.9g, and should be %.9g", #found, found_, expected_);             \
    }                                                                                              \
    G_STMT_END

static inline int random_between(FabRandom *random, int least, int most)
{
    return least + fab_random_below(random, most - least + 1);
}

/* Exactly `count` of them, so that a sanitizer sees a step past the end. */
static inline float *random_floats(FabRandom *random, gsize count)
{
    float *values = g_new(float, count);
    for (gsize i = 0; i < count; i++)
        values[i] = fab_normal(random);
    return values;
}
