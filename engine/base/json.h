/* Logs and reports use Jansson: JSON-GLib 1.6 prints 0.1 with 17 digits, and aborts on some damaged
 * text. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <math.h>

#define FAB_JSON_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(15))

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* NAN gives null. */
static inline json_t *fab_json_rounded(double number, int decimals)
{
    double unit = pow(10, decimals);
    if (!isfinite(number))
        return json_null();
    return decimals == 0 ? json_integer(llround(number))
                         : json_real(round(number * unit) / unit + 0.0); /* never -0 */
}

static inline void fab_json_set(json_t *object, const char *key, double number, int decimals)
{
    json_object_set_new_nocheck(object, key, fab_json_rounded(number, decimals));
}

/* NULL gives null. */
static inline void fab_json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new_nocheck(object, key, text ? json_string(text) : json_null());
}

static inline void fab_json_set_flag(json_t *object, const char *key, gboolean flag)
{
    json_object_set_new_nocheck(object, key, json_boolean(flag));
}

/* A member that is missing, or of another type, gives NULL, 0 and NAN. */
static inline const char *fab_json_string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline gint64 fab_json_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline double fab_json_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline int fab_json_take_piece(const char *piece, size_t size, void *text)
{
    g_string_append_len(text, piece, (gssize)size);
    return 0;
}

static inline void fab_json_append(GString *text, const json_t *value, size_t flags)
{
    json_dump_callback(value, fab_json_take_piece, text, FAB_JSON_FLAGS | JSON_ENCODE_ANY | flags);
}

static inline char *fab_json_text(const json_t *value)
{
    GString *text = g_string_new(NULL);
    fab_json_append(text, value, 0);
    return g_string_free(text, FALSE);
}
