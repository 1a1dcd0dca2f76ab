/* Pixels of cloth that are woven side by side. For the loom, which is compiled for each CPU level.
 */
#pragma once

#include "engine/base/vector.h"
#include "noise.h"

#define FAB_SPAN 64
#define FAB_EACH_PIXEL(span) _Pragma("omp simd") for (int i = 0; i < (span)->count; i++)

/* The first index is the way: across the ends, then across the picks. */
typedef struct {
    int count;
    double place[2][FAB_SPAN]; /* pixels */
    double at[2][FAB_SPAN];    /* the same in yarns */
    double yarn[2][FAB_SPAN];  /* its whole part */
    float within[2][FAB_SPAN]; /* and the rest */
    int top[FAB_SPAN];         /* the way whose yarn lies on top */
    float shade[FAB_SPAN], dye[FAB_SPAN];
} FabSpan;
