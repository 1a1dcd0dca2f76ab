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

static inline int fab_json_take_piece(const char *piece, size_t size, void *text)
{
    g_string_append_len(text, piece, (gssize)size);
    return 0;
}

static inline void fab_json_append(GString *text, const json_t *value, size_t flags)
{
    json_dump_callback(value, fab_json_take_piece, text, FAB_JSON_FLAGS | JSON_ENCODE_ANY | flags);
}
