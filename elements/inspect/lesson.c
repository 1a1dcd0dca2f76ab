#include "lesson.h"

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

FabLesson *fab_lesson_new(const char *path, GError **error)
{
    if (!check_path(path, error))
        return NULL;

    FabLesson *lesson = g_new(FabLesson, 1);
    *lesson = (FabLesson){g_strdup(path), fab_learner_new()};
    return lesson;
}

void fab_lesson_free(FabLesson *lesson)
{
    fab_learner_free(lesson->learner);
    g_free(lesson->path);
    g_free(lesson);
}

gboolean fab_lesson_add(FabLesson *lesson, FabFeatures *features, GError **error)
{
    g_autoptr(GError) refusal = NULL;

    if (fab_learner_add(lesson->learner, features, &refusal)) {
        lesson->frames++;
    } else if (!g_error_matches(refusal, FAB_ERROR, FAB_ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return FALSE;
    }
    return TRUE;
}

gboolean fab_lesson_save(FabLesson *lesson, GError **error)
{
    g_autoptr(FabRecipe) recipe = fab_learner_finish(lesson->learner, error);
    int faults = 0;

    if (!recipe)
        return FALSE;
    fab_learner_faults(lesson->learner, &faults);
    lesson->left_out = faults;
    lesson->facts = fab_recipe_facts(recipe);
    return check_path(lesson->path, error) && fab_recipe_save(recipe, lesson->path, error);
}
