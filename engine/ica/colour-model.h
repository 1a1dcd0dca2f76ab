/* The colours that this cloth is known to have. A defect is in one part of the picture, and must
 * not move the solution however long it stays; a change of light or of cloth is everywhere. */
#pragma once

#include "mixture.h"

typedef struct {
    double means[FAB_ICA_MAX_INPUTS];
    FabIcaMatrix covariance;
    double centre[FAB_ICA_MAX_INPUTS]; /* the means when the covariance last moved */
    /* How many times the usual power a tile may have in each component, as a print is uneven. */
    double slack[FAB_ICA_MAX_INPUTS];
    FabScratch projected, kept;
} FabColourModel;

/* These take samples from fab_mixture_sample_tiles(). Set `means` and `covariance` first. */
void fab_colour_model_start(FabColourModel *colours, const FabIcaSignals *samples,
                            const FabIcaMatrix *unmixing);

/* Fails if the whole picture is strange. Otherwise `kept` has the samples of the ordinary tiles,
 * which may be none, until the next call. */
gboolean fab_colour_model_sift(FabColourModel *colours, const FabIcaSignals *samples,
                               const FabIcaMatrix *unmixing, FabIcaSignals *kept);

/* Whether a component lived on something that has gone, and that was too large for a defect: the
 * black half of a camera's first frame, or the machine before the cloth came in. What leaves
 * the component `best` as it was does not count, such as a gap in a print. */
gboolean fab_colour_model_has_lost(const FabColourModel *colours, const FabIcaSignals *samples,
                                   const FabIcaMatrix *unmixing, int best);

/* Moves by the share `rate` towards the samples. If a component has faded from them, they say
 * nothing of its source: then the means move, that row of `unmixing` is rid of the components
 * that remain, and this returns FALSE. */
gboolean fab_colour_model_follow(FabColourModel *colours, const FabIcaSignals *samples,
                                 FabIcaMatrix *unmixing, double rate);
