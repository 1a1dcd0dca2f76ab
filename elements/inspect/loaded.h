/* A property that names a model or a recipe, and what was loaded from that file.
 *
 * The file is read when the element starts, or by the thread that sets the property while it
 * runs, so the stream never waits for the disk. */
#pragma once

#include <gst/gst.h>

typedef struct {
    gpointer (*load)(const char *path, GError **error);
    gpointer (*ref)(gpointer value);
    void (*unref)(gpointer value);
} FabLoader;

typedef struct {
    char *path;     /* the property's field; under the element's lock, */
    gpointer value; /* as this is */
    GstElement *element;
    const FabLoader *loader;
    GMutex loading;
    gboolean running; /* under `loading` */
} FabLoaded;

void fab_loaded_init(FabLoaded *loaded, gpointer element, const FabLoader *loader);
void fab_loaded_clear(FabLoaded *loaded);

/* A file that cannot be loaded is an error on the bus, and changes nothing. */
void fab_loaded_set(FabLoaded *loaded, const char *path);
gboolean fab_loaded_start(FabLoaded *loaded);
void fab_loaded_stop(FabLoaded *loaded);

/* A new reference, or NULL if no file is named. */
gpointer fab_loaded_get(FabLoaded *loaded);
