/* Phase correlation: how far one picture is shifted against another.
 *
 * Every frequency gets the same say. A weave fills only a few, so the yarns' irregularities, which
 * never repeat, outvote it. */
#pragma once

#include "fourier.h"

typedef struct {
    double x, y;
} FabShift;

typedef struct {
    FabShift shift;  /* what lies at p in the second picture lies at p + shift in the first */
    double strength; /* 1 for equal pictures; near 0 for unrelated ones */
} FabPeak;

typedef struct FabCorrelator FabCorrelator;

/* For pictures of up to `capacity` pixels. */
FabCorrelator *fab_correlator_new(int capacity);
void fab_correlator_free(FabCorrelator *correlator);

/* Picture 0 or 1, for the caller to fill. Its two parts may hold two patches, which share their
 * evidence at the price of one. */
FabPlane *fab_correlator_picture(FabCorrelator *correlator, int which, int width, int height);

/* Uses up the pictures. */
void fab_correlator_run(FabCorrelator *correlator);

/* The strongest peak not yet taken. Its shift is known only modulo the pictures' size. */
FabPeak fab_correlator_take_peak(FabCorrelator *correlator);

/* No later peak will lie this near. */
void fab_correlator_clear(FabCorrelator *correlator, FabShift around, int radius);
