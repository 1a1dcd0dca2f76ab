/* Makes a recipe from frames of clean cloth. */
#pragma once

#include "extractor.h"
#include "recipe.h"

G_BEGIN_DECLS

#define FAB_LEARNER_MIN_FRAMES 4

/* Its memory is bounded however many frames it is given. One caller at a time. */
typedef struct FabLearner FabLearner;
FAB_API FabLearner *fab_learner_new(void);
FAB_API void fab_learner_free(FabLearner *learner);

/* Fails with FAB_ERROR_INPUT for a frame that could not be judged, and with FAB_ERROR_MISMATCH
 * for another model or block size than the first frame's. Either way, learning can go on. */
FAB_API gboolean fab_learner_add(FabLearner *learner, FabFeatures *features, GError **error);

/* Fails with FAB_ERROR_INPUT below FAB_LEARNER_MIN_FRAMES. */
FAB_API FabRecipe *fab_learner_finish(FabLearner *learner, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabLearner, fab_learner_free)

G_END_DECLS
