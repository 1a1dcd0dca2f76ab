/* The envelope of recipes and models: a line that names the kind and the format's version, a
 * SHA-256 digest, then one little-endian GVariant. */
#pragma once

#include <glib.h>

#define FAB_STORE_MAX_BYTES (64 << 20)

typedef struct {
    const char *kind;
    int version;
    const char *type; /* of the GVariant */
} FabFormat;

/* Takes a floating `content`. */
GBytes *fab_store_pack(const FabFormat *format, GVariant *content);
/* `formats` are those of one kind, from version 1 to `latest`. Sets `version`, unless NULL. */
GVariant *fab_store_unpack(const FabFormat *formats, int latest, GBytes *bytes, int *version,
                           GError **error);

GBytes *fab_store_read(const char *path, GError **error);
gboolean fab_store_write(const char *path, GBytes *bytes, GError **error);

/* Floats travel as their bits ("au"), which GVariant keeps in the same order on every CPU. */
GVariant *fab_store_floats(const float *values, gsize count);
/* FALSE unless `array` holds exactly `count` finite values. */
gboolean fab_store_get_floats(GVariant *array, float *values, gsize count);
