/* How far a frame is from the expected picture. This sees what the network cannot: faults wider
 * than its view, colour, and texture that is missing. */
#pragma once

#include "expectation.h"

#define FAB_DIFFERENCE_BLOCK (2 * FAB_BLOCK)

typedef enum {
    FAB_DIFFERENCE_SHADE,
    FAB_DIFFERENCE_TEXTURE,
    FAB_DIFFERENCE_COLOUR,
    FAB_DIFFERENCE_SPECK, /* of plain cloth only: on a pattern, its edges would drown it */
    FAB_DIFFERENCES
} FabDifference;

typedef struct {
    /* Squares, in multiples of the usual one, on the cloth's padded grid; 0 off the cloth. */
    FabMap maps[FAB_DIFFERENCES];
    float usual[FAB_DIFFERENCES]; /* 0 if there is no such map */
} FabDifferences;

/* Fills maps that the caller has placed. A frame that is mostly faulty does not show what is usual,
 * so that is held near what is `known`, unless NULL. */
void fab_differences_measure(FabDifferences *differences, const FabExpectation *expectation,
                             const float *known, FabScratch *work, FabWorkers *workers);

typedef struct {
    /* Row y of the signed difference in one plane. */
    void (*subtract)(const FabExpectation *expectation, int plane, int y, float *out);
    /* Row y of the largest squared difference between a few pixels and those around them. */
    void (*find_specks)(const FabExpectation *expectation, int y, float *out);
} FabDifferenceRows;

FAB_CPU_DECLARE(FabDifferenceRows, fab_difference_rows);
