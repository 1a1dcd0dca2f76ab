#include "fields.h"

/* The types that are stored as they are. */
#define PLAIN_TYPES(CASE)                                                                          \
    CASE(G_TYPE_BOOLEAN, gboolean, boolean)                                                        \
    CASE(G_TYPE_INT, int, int)                                                                     \
    CASE(G_TYPE_UINT, guint, uint)                                                                 \
    CASE(G_TYPE_INT64, gint64, int64)                                                              \
    CASE(G_TYPE_UINT64, guint64, uint64)                                                           \
    CASE(G_TYPE_DOUBLE, double, double)                                                            \
    CASE(G_TYPE_ENUM, int, enum)

#define SET(id, Type, name)                                                                        \
    case id:                                                                                       \
        G_STRUCT_MEMBER(Type, object, field) = g_value_get_##name(value);                          \
        break;

#define GET(id, Type, name)                                                                        \
    case id:                                                                                       \
        g_value_set_##name(value, G_STRUCT_MEMBER(Type, object, field));                           \
        break;

void fab_install_field(gpointer klass, guint field, GParamSpec *pspec)
{
    GObjectClass *object = klass;

    if (!object->set_property)
        object->set_property = fab_set_field;
    if (!object->get_property)
        object->get_property = fab_get_field;
    g_object_class_install_property(object, field, pspec);
}

void fab_set_field(GObject *object, guint field, const GValue *value, GParamSpec *pspec)
{
    GST_OBJECT_LOCK(object);
    switch (G_TYPE_FUNDAMENTAL(pspec->value_type)) {
        PLAIN_TYPES(SET)
    case G_TYPE_STRING:
        g_free(G_STRUCT_MEMBER(char *, object, field));
        G_STRUCT_MEMBER(char *, object, field) = g_value_dup_string(value);
        break;
    default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, field, pspec);
    }
    GST_OBJECT_UNLOCK(object);
}

void fab_get_field(GObject *object, guint field, GValue *value, GParamSpec *pspec)
{
    GST_OBJECT_LOCK(object);
    switch (G_TYPE_FUNDAMENTAL(pspec->value_type)) {
        PLAIN_TYPES(GET)
        GET(G_TYPE_STRING, char *, string)
    default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, field, pspec);
    }
    GST_OBJECT_UNLOCK(object);
}

char *fab_dup_field(gpointer object, char *const *field)
{
    GST_OBJECT_LOCK(object);
    char *copy = *field && **field ? g_strdup(*field) : NULL;
    GST_OBJECT_UNLOCK(object);
    return copy;
}

gboolean fab_parse_box(const char *text, FabBox *box)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    gint64 numbers[4];

    if (g_strv_length(parts) != G_N_ELEMENTS(numbers))
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!g_ascii_string_to_signed(g_strstrip(parts[i]), 10, 0, G_MAXINT / 2, &numbers[i], NULL))
            return FALSE;
    *box = (FabBox){(int)numbers[0], (int)numbers[1], (int)numbers[2], (int)numbers[3]};
    return TRUE;
}

GParamSpec *fab_param_spec_threads(void)
{
    return g_param_spec_int("threads", "Threads",
                            "Threads that work on a frame (0 = one for each core); the results do "
                            "not depend on it",
                            0, 256, 0, FAB_PARAM_LIVE);
}
