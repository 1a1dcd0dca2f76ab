/* Makes a recipe from frames of clean cloth, and checks that they are. */
#pragma once

#include "extractor.h"
#include "recipe.h"

G_BEGIN_DECLS

#define FAB_LEARNER_MIN_FRAMES 4
#define FAB_LEARNER_MAX_FAULTS 256 /* that it lists */

/* Its memory is bounded however many frames it is given: it learns them in batches, so a call now
 * and then takes as long as inspecting a hundred. One caller at a time. */
typedef struct FabLearner FabLearner;
FAB_API FabLearner *fab_learner_new(void);
FAB_API void fab_learner_free(FabLearner *learner);

/* A learner that adds to what a recipe knows, and needs only one frame. The recipe stays as it is.
 * Fails with FAB_ERROR_VERSION for one of format 1, which kept no evidence to add to. */
FAB_API FabLearner *fab_learner_new_from(FabRecipe *recipe, GError **error);

/* For a learner that adds to a recipe: a person has seen its frames, and says that their marks are
 * sound cloth. None is left out, and the thresholds rise over them. Finishing fails with
 * FAB_ERROR_INPUT if one would have to be more than doubled. */
FAB_API void fab_learner_trust(FabLearner *learner);

/* Fails with FAB_ERROR_INPUT for a frame that could not be judged or is burnt out, and with
 * FAB_ERROR_MISMATCH for another model or block size than the first frame's. Either way, learning
 * can go on. */
FAB_API gboolean fab_learner_add(FabLearner *learner, FabFeatures *features, GError **error);

/* Fails with FAB_ERROR_INPUT below FAB_LEARNER_MIN_FRAMES, and if the frames are not clean cloth of
 * one article. */
FAB_API FabRecipe *fab_learner_finish(FabLearner *learner, GError **error);

/* A part of the cloth that was left out, since it is not like the rest. */
typedef struct {
    int frame; /* counts those that fab_learner_add() took, from 0 */
    FabBox box;
    gboolean whole_frame; /* another article, or out of focus */
    /* Its surroundings in 8-bit grey, which last as long as the learner; and where they lie. */
    FabImage picture;
    FabBox pictured;
} FabFault;

/* Those found so far, in the order of their frames. They last until the learner's next call. */
FAB_API const FabFault *fab_learner_faults(const FabLearner *learner, int *count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabLearner, fab_learner_free)

G_END_DECLS
