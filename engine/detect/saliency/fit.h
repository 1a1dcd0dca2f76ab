/* Fits the background to one frame's sample, with its defects held out. */
#pragma once

#include "engine/lowrank/fast.h"
#include "reference.h"

typedef struct {
    FabProjection projection; /* whitens a block, and turns it into the background's basis */
    FabBackground background; /* the next frame's fit starts from it */
    float reach;              /* its mean */
    FabScratch white, work;
    GError *error;
} FabLevelFit;

typedef struct {
    FabSpread spreads[FAB_LEVELS]; /* of this frame alone */
    FabLevelFit levels[FAB_LEVELS];
    float weights[FAB_SAMPLE_CELLS * FAB_SAMPLE_GROUP];
    float distances[FAB_LEVELS][FAB_SAMPLE_CELLS];
    double lambda;   /* of the backgrounds */
    int cells_since; /* sampled since they were fitted */
} FabFit;

/* How far the more ordinary part of the frame is from a reference: about 1 for its own cloth. */
float fab_fit_distance(FabFit *fit, const FabSample *sample, const FabReference *reference,
                       FabWorkers *workers);

/* With a `reference`, this must follow fab_fit_distance() for it. */
gboolean fab_fit_run(FabFit *fit, const FabSample *sample, const FabReference *reference,
                     double lambda, FabWorkers *workers, GError **error);

/* For a frame known to be clean, after fab_fit_run(): fits `spreads` again with its slubs and neps
 * weighted up. Marks of their kinds then score low, and other kinds as high as before. */
void fab_fit_widen(FabFit *fit, const FabSample *sample);

/* Makes the next fit independent of earlier ones. */
void fab_fit_forget(FabFit *fit);
void fab_fit_clear(FabFit *fit);
