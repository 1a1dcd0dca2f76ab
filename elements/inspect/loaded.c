#include "loaded.h"

#include "messages.h"

void fab_loaded_init(FabLoaded *loaded, gpointer element, const FabLoader *loader)
{
    *loaded = (FabLoaded){.element = element, .loader = loader};
    g_mutex_init(&loaded->loading);
}

void fab_loaded_clear(FabLoaded *loaded)
{
    g_clear_pointer(&loaded->value, loaded->loader->unref);
    g_free(loaded->path);
    g_mutex_clear(&loaded->loading);
}

static gboolean replace(FabLoaded *loaded, const char *path, gboolean running, GError **error)
{
    gpointer value = NULL;

    if (running && path && *path) {
        value = loaded->loader->load(path, error);
        if (!value)
            return FALSE;
    }
    char *copy = g_strdup(path);

    GST_OBJECT_LOCK(loaded->element);
    gpointer earlier = loaded->value;
    g_free(loaded->path);
    loaded->path = copy;
    loaded->value = value;
    GST_OBJECT_UNLOCK(loaded->element);

    loaded->running = running;
    if (earlier)
        loaded->loader->unref(earlier);
    return TRUE;
}

/* The lock is released first, because a bus handler may set the property. */
static gboolean unlock_and_report(FabLoaded *loaded, const GError *error)
{
    g_mutex_unlock(&loaded->loading);
    if (error)
        fab_element_post_error(loaded->element, error);
    return !error;
}

void fab_loaded_set(FabLoaded *loaded, const char *path)
{
    g_autoptr(GError) error = NULL;

    g_mutex_lock(&loaded->loading);
    replace(loaded, path, loaded->running, &error);
    unlock_and_report(loaded, error);
}

gboolean fab_loaded_start(FabLoaded *loaded)
{
    g_autoptr(GError) error = NULL;

    g_mutex_lock(&loaded->loading);
    replace(loaded, loaded->path, TRUE, &error);
    return unlock_and_report(loaded, error);
}

void fab_loaded_stop(FabLoaded *loaded)
{
    g_mutex_lock(&loaded->loading);
    replace(loaded, loaded->path, FALSE, NULL);
    g_mutex_unlock(&loaded->loading);
}

gpointer fab_loaded_get(FabLoaded *loaded)
{
    GST_OBJECT_LOCK(loaded->element);
    gpointer value = loaded->value ? loaded->loader->ref(loaded->value) : NULL;
    GST_OBJECT_UNLOCK(loaded->element);
    return value;
}
