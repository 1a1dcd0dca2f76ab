/* What the decomposer hands on, and the steps that make it. */
#pragma once

#include "engine/detect/decomposer.h"
#include "fit.h"

struct FabSaliency {
    int width, height; /* of the frame */
    FabVerdict verdict;
    FabNotice notices;

    /* The rest is set only if the frame is inspected. */
    FabBox cloth;
    FabMap map;  /* a value for each FAB_BLOCK pixels from the cloth's corner; 0 off the cloth */
    float scale; /* from values to scores */
    float peak;  /* the highest score */
    FabLoan loan;
};

/* With an unfilled map, if the frame is inspected. */
FabSaliency *fab_saliency_new(const FabFeatures *features, FabPool *pool);

/* Fills the map from the sparse part of each block (eq. 14 and 15). Sound cloth is near 1.
 * `rim_is_learnt` if a recipe's dust will excuse what is fixed in the picture. */
void fab_saliency_paint(FabSaliency *saliency, const FabFeatures *features, const FabFit *fit,
                        gboolean rim_is_learnt, FabScratch *scratch, FabWorkers *workers);

/* The same for the paper's own decomposition of one frame's raw features. */
gboolean fab_saliency_by_paper(FabSaliency *saliency, const FabFeatures *features,
                               const FabDecomposerSettings *settings, FabScratch *scratch,
                               GError **error);

/* Sets to 0 what is not cloth in row y of a map whose blocks are `scale` pixels wide. */
void fab_clear_off_cloth(const FabCells *cells, int scale, int y, int width, float *row);

/* Lowers the values along the cloth's edges by what is usual there. */
void fab_saliency_excuse_selvedges(FabSaliency *saliency, const FabCells *cells);
