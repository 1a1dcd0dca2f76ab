#include "file-property.h"

#include "messages.h"

void fab_file_property_init(FabFileProperty *property, gpointer element, const FabLoader *loader)
{
    *property = (FabFileProperty){.element = element, .loader = loader};
    g_mutex_init(&property->loading);
}

void fab_file_property_clear(FabFileProperty *property)
{
    g_clear_pointer(&property->value, property->loader->unref);
    g_free(property->path);
    g_mutex_clear(&property->loading);
}

static gboolean replace(FabFileProperty *property, const char *path, gboolean running,
                        GError **error)
{
    gpointer value = NULL;

    if (running && path && *path) {
        value = property->loader->load(path, error);
        if (!value)
            return FALSE;
    }
    char *copy = g_strdup(path);

    GST_OBJECT_LOCK(property->element);
    gpointer earlier = property->value;
    g_free(property->path);
    property->path = copy;
    property->value = value;
    GST_OBJECT_UNLOCK(property->element);

    property->running = running;
    if (earlier)
        property->loader->unref(earlier);
    return TRUE;
}

/* The lock is released first, because a bus handler may set the property. */
static gboolean unlock_and_report(FabFileProperty *property, const GError *error)
{
    g_mutex_unlock(&property->loading);
    if (error)
        fab_element_post_error(property->element, error);
    return !error;
}

void fab_file_property_set(FabFileProperty *property, const char *path)
{
    g_autoptr(GError) error = NULL;

    g_mutex_lock(&property->loading);
    replace(property, path, property->running, &error);
    unlock_and_report(property, error);
}

gboolean fab_file_property_start(FabFileProperty *property)
{
    g_autoptr(GError) error = NULL;

    g_mutex_lock(&property->loading);
    replace(property, property->path, TRUE, &error);
    return unlock_and_report(property, error);
}

void fab_file_property_stop(FabFileProperty *property)
{
    g_mutex_lock(&property->loading);
    replace(property, property->path, FALSE, NULL);
    g_mutex_unlock(&property->loading);
}

gpointer fab_file_property_get(FabFileProperty *property)
{
    GST_OBJECT_LOCK(property->element);
    gpointer value = property->value ? property->loader->ref(property->value) : NULL;
    GST_OBJECT_UNLOCK(property->element);
    return value;
}
