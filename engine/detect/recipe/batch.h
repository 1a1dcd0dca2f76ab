/* The frames that are learnt together, and the steps that learn them. */
#pragma once

#include "engine/detect/learner.h"
#include "engine/detect/saliency/score.h"

#define FAB_MOST_SPECIMENS FAB_MOST_SHEETS

/* One frame. */
typedef struct {
    int number;
    FabCapture *capture;
    FabExtractorSettings settings;
    float news; /* the share of its cloth that the frame before did not show */

    gboolean left_out;
    int sheet; /* its number in the recipe, or -1 */
    FabBox cloth;
    FabShade shade;
    FabHistogram histogram;

    /* From its last trial. */
    FabMap views[FAB_MEASURES]; /* as for dust; with no values for one that was not taken */
    FabGauge gauge;
    float distance, usual[FAB_DIFFERENCES];
} FabSpecimen;

typedef struct {
    int count;
    FabSpecimen specimens[FAB_MOST_SPECIMENS];
    gboolean trusted; /* no mark in them is a flaw */
    GArray *faults;   /* of FabFault, from every batch */

    FabExtractor *extractor;
    FabScorer scorer;
    FabPool *pool;
} FabBatch;

/* The next specimen that is not left out, or with NULL the first. */
FabSpecimen *fab_batch_next(FabBatch *batch, FabSpecimen *after);

// NOLINTBEGIN(bugprone-macro-parentheses): a declared name can have none
#define FAB_EACH_SPECIMEN(one, batch)                                                              \
    for (FabSpecimen *one = fab_batch_next(batch, NULL); (one); (one) = fab_batch_next(batch, one))
// NOLINTEND(bugprone-macro-parentheses)

/* Sets the recipe's view, if it has none, and adds to its sheets. Leaves out the frames that are of
 * another article. */
void fab_batch_survey(FabBatch *batch, FabRecipe *recipe);

/* Judges each frame by the others. Leaves out its flaws, and takes the rest as evidence. */
gboolean fab_batch_calibrate(FabBatch *batch, FabRecipe *recipe, GError **error);

/* Sets the recipe's faintest marks, by planting some. */
gboolean fab_batch_plant(FabBatch *batch, FabRecipe *recipe, GError **error);

/* A specimen as the recipe would judge new cloth. The saliency is NULL if it finds no cloth there.
 */
typedef struct {
    FabFeatures *features;
    FabSaliency *saliency;
    float distance;
} FabTrial;

/* With `marked`, that is judged in its place, and by every measure. Otherwise the saliency is the
 * network's alone. */
gboolean fab_batch_try(FabBatch *batch, FabRecipe *recipe, const FabSpecimen *specimen,
                       FabCapture *marked, FabTrial *trial, GError **error);
void fab_trial_clear(FabTrial *trial);

void fab_batch_add_fault(FabBatch *batch, const FabSpecimen *specimen, FabBox box);

/* Lets go of the specimens. */
void fab_batch_empty(FabBatch *batch);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FabTrial, fab_trial_clear)
