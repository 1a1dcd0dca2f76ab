/* Learns a recipe from a stream's frames, and saves it. */
#pragma once

#include "engine/detect/learner.h"

typedef struct {
    char *path;
    FabLearner *learner;
    guint frames; /* learnt from so far */

    /* Once it is saved. */
    guint left_out; /* flaws and frames */
    FabRecipeFacts facts;
} FabLearning;

/* Refuses, before any time is spent, a `path` that exists or cannot be made. */
FabLearning *fab_learning_new(const char *path, GError **error);
void fab_learning_free(FabLearning *learning);

/* Passes over a frame that could not be judged. */
gboolean fab_learning_add(FabLearning *learning, FabFeatures *features, GError **error);
gboolean fab_learning_save(FabLearning *learning, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabLearning, fab_learning_free)
