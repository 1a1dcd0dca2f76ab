#pragma once
#include <stdlib.h>
#define K(name, fallback)                                                                          \
    ({                                                                                             \
        static float v = -1e30F;                                                                   \
        if (v == -1e30F)                                                                           \
            v = getenv(name) ? (float)strtod(getenv(name), NULL) : (fallback);                     \
        v;                                                                                         \
    })
