/* Finds a patch's matches in remembered cloth. */
#pragma once

#include "memory.h"

#define FAB_MATCHES 3

typedef struct {
    const FabMemory *memory;
    const FabSheet *seen;
    float shade;    /* of `seen`, against the memory */
    int own;        /* the number that `seen` has in the memory, or -1 */
    gboolean clean; /* whether the memory is known to be. If so, no patch of `own` is used. */
    /* A stream's first few frames may show a row of the pattern only once. So it may match itself.
     */
    gboolean young;
} FabSearch;

typedef struct {
    int sheet;
    float x, y;  /* blocks */
    float shade; /* to add to it */
    float cost;
    gboolean in_line; /* with the patch, in cloth that may be flawed */
} FabMatch;

typedef struct {
    int x, y; /* blocks */
    int count;
    FabMatch matches[FAB_MATCHES]; /* best first */
    float slopes; /* their squares, summed over the patch: how much of a pattern it shows */
    float facing; /* the angle at which it is steepest */
} FabMatches;

/* Whether a match shows the same cloth as the best, and differs by no more than a thin line. */
static inline gboolean fab_match_is_fair(const FabMatches *patch, int match)
{
    const float factor = 1.5F, line = 0.02F;

    return patch->matches[match].cost < factor * patch->matches->cost + line;
}

typedef struct {
    /* Gives the numbers of the leaves whose keys are likely to be nearest, best first. */
    void (*choose_leaves)(const FabMemory *memory, const float *key, int *leaves);
    /* Sets the patch's matches from those with the nearest keys in them. */
    void (*search)(const FabSearch *search, const float *key, const int *leaves, FabMatches *patch);
    /* Tries these places too. Returns how many lie within their sheets. */
    int (*try_also)(const FabSearch *search, const FabMatch *places, int count, FabMatches *patch);
} FabMatchKernel;

FAB_CPU_DECLARE(FabMatchKernel, fab_match_kernel);
