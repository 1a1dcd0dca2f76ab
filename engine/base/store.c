#include "store.h"

#include "error.h"

#include <gio/gio.h>
#include <math.h>

#define HEADING_BYTES 32
#define DIGEST_BYTES 32

static void digest_of(const guint8 *data, gsize size, guint8 digest[DIGEST_BYTES])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    gsize length = DIGEST_BYTES;
    g_checksum_update(checksum, data, (gssize)size);
    g_checksum_get_digest(checksum, digest, &length);
}

static GVariant *little_endian(GVariant *value)
{
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref(value) : g_variant_byteswap(value);
}

static void write_heading(const char *kind, int version, char heading[HEADING_BYTES])
{
    memset(heading, 0, HEADING_BYTES);
    g_snprintf(heading, HEADING_BYTES, "fabricinspect %s %d\n", kind, version);
}

GBytes *fab_store_pack(const FabFormat *format, GVariant *content)
{
    g_autoptr(GVariant) native = g_variant_ref_sink(content);
    g_autoptr(GVariant) stored = little_endian(native);
    gsize size = g_variant_get_size(stored);
    guint8 *data = g_malloc0(HEADING_BYTES + DIGEST_BYTES + size);
    guint8 *body = data + HEADING_BYTES + DIGEST_BYTES;

    write_heading(format->kind, format->version, (char *)data);
    g_variant_store(stored, body);
    digest_of(body, size, data + HEADING_BYTES);
    return g_bytes_new_take(data, HEADING_BYTES + DIGEST_BYTES + size);
}

/* The digest does not cover the heading, so every byte of it is checked here. */
static const FabFormat *read_heading(const FabFormat *formats, int latest, const char *data,
                                     gsize size, GError **error)
{
    const FabFormat *format = formats;
    g_autofree char *text = g_strndup(size ? data : "", MIN(size, HEADING_BYTES));
    g_autofree char *prefix = g_strdup_printf("fabricinspect %s ", format->kind);
    char heading[HEADING_BYTES];

    if (!g_str_has_prefix(text, prefix)) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_CORRUPT, "not a fabricinspect %s", format->kind);
        return NULL;
    }
    int version = (int)g_ascii_strtoll(text + strlen(prefix), NULL, 10);
    write_heading(format->kind, version, heading);
    if (size < HEADING_BYTES || memcmp(heading, data, HEADING_BYTES) != 0) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_CORRUPT,
                    "the %s is damaged or cut short: its heading is wrong", format->kind);
        return NULL;
    }
    if (version < 1 || version > latest) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_VERSION,
                    "%s format %d is unknown to this release, which reads up to %d", format->kind,
                    version, latest);
        return NULL;
    }
    return &formats[version - 1];
}

GVariant *fab_store_unpack(const FabFormat *formats, int latest, GBytes *bytes, int *version,
                           GError **error)
{
    const gsize start = HEADING_BYTES + DIGEST_BYTES;
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    guint8 digest[DIGEST_BYTES];

    const FabFormat *format = read_heading(formats, latest, (const char *)data, size, error);
    if (!format)
        return NULL;
    if (version)
        *version = format->version;
    if (size > start)
        digest_of(data + start, size - start, digest);
    if (size <= start || memcmp(digest, data + HEADING_BYTES, DIGEST_BYTES) != 0) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_CORRUPT,
                    "the %s is damaged or cut short: its checksum is wrong", format->kind);
        return NULL;
    }
    g_autoptr(GBytes) body = g_bytes_new_from_bytes(bytes, start, size - start);
    g_autoptr(GVariant) stored =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(format->type), body, FALSE));
    return little_endian(stored);
}

GBytes *fab_store_read(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = NULL;

    /* Opening a pipe would wait for ever. */
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: not a regular file", path);
        return NULL;
    }
    file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;
    if (g_mapped_file_get_length(file) > FAB_STORE_MAX_BYTES) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_LIMIT,
                    "%s: too large: recipes and models are limited to %d MiB", path,
                    FAB_STORE_MAX_BYTES >> 20);
        return NULL;
    }
    return g_bytes_new(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

gboolean fab_store_write(const char *path, GBytes *bytes, GError **error)
{
    return g_file_set_contents_full(
        path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666, error);
}

GVariant *fab_store_floats(const float *values, gsize count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, values, count, sizeof(float));
}

gboolean fab_store_get_floats(GVariant *array, float *values, gsize count)
{
    gsize found = 0;
    const guint8 *bits = g_variant_get_fixed_array(array, &found, sizeof(float));

    if (found != count)
        return FALSE;
    for (gsize i = 0; i < count; i++) {
        memcpy(&values[i], bits + i * sizeof(float), sizeof(float));
        if (!isfinite(values[i]))
            return FALSE;
    }
    return TRUE;
}
