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
} FabFileProperty;

void fab_file_property_init(FabFileProperty *property, gpointer element, const FabLoader *loader);
void fab_file_property_clear(FabFileProperty *property);

/* A file that cannot be loaded is an error on the bus, and changes nothing. */
void fab_file_property_set(FabFileProperty *property, const char *path);
gboolean fab_file_property_start(FabFileProperty *property);
void fab_file_property_stop(FabFileProperty *property);

/* A new reference, or NULL if no file is named. */
gpointer fab_file_property_get(FabFileProperty *property);
