/* Lays patches' matches over each other. */
#pragma once

#include "match.h"

/* A patch's share in each of its rows or columns. */
typedef struct {
    float fine[2 * FAB_PATCH], blocks[FAB_PATCH];
} FabShares;

typedef struct {
    /* Adds a row of `count` patches to `expected`: their rows from `rows[0]` up to `rows[1]`. */
    void (*add)(const FabMemory *memory, const FabMatches *patches, int count,
                const FabShares *across, const FabShares *down, const int rows[2],
                const FabSheet *expected);
} FabBlendKernel;

FAB_CPU_DECLARE(FabBlendKernel, fab_blend_kernel);
