#include "learning.h"

#include <errno.h>
#include <unistd.h>

#include "engine/base/error.h"

static gboolean check_path(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int cause = EEXIST;

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (access(folder, W_OK) == 0)
            return TRUE;
        cause = errno;
    }
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause),
                "cannot learn the recipe %s: %s", name, g_strerror(cause));
    return FALSE;
}

FabLearning *fab_learning_new(const char *path, GError **error)
{
    if (!check_path(path, error))
        return NULL;

    FabLearning *learning = g_new(FabLearning, 1);
    *learning = (FabLearning){g_strdup(path), fab_learner_new()};
    return learning;
}

void fab_learning_free(FabLearning *learning)
{
    fab_learner_free(learning->learner);
    g_free(learning->path);
    g_free(learning);
}

gboolean fab_learning_add(FabLearning *learning, FabFeatures *features, GError **error)
{
    g_autoptr(GError) refusal = NULL;

    if (fab_learner_add(learning->learner, features, &refusal)) {
        learning->frames++;
    } else if (!g_error_matches(refusal, FAB_ERROR, FAB_ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return FALSE;
    }
    return TRUE;
}

gboolean fab_learning_save(FabLearning *learning, GError **error)
{
    g_autoptr(FabRecipe) recipe = fab_learner_finish(learning->learner, error);
    int faults = 0;

    if (!recipe)
        return FALSE;
    fab_learner_faults(learning->learner, &faults);
    learning->left_out = faults;
    learning->facts = fab_recipe_facts(recipe);
    return check_path(learning->path, error) && fab_recipe_save(recipe, learning->path, error);
}
