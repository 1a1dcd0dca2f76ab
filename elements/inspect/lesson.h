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
} FabLesson;

/* Refuses, before any time is spent, a `path` that exists or cannot be made. */
FabLesson *fab_lesson_new(const char *path, GError **error);
void fab_lesson_free(FabLesson *lesson);

/* Passes over a frame that could not be judged. */
gboolean fab_lesson_add(FabLesson *lesson, FabFeatures *features, GError **error);
gboolean fab_lesson_save(FabLesson *lesson, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabLesson, fab_lesson_free)
