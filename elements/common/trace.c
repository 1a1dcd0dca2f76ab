#include "trace.h"

#define EVENT_NAME "fabricinspect-settings"

gboolean fab_property_is_traced(GObject *element, const GParamSpec *property)
{
    static const char *const passing[] = {"encoder-position", "roll", "location", "learn",
                                          "threads",          NULL};

    return property->owner_type == G_OBJECT_TYPE(element) && (property->flags & G_PARAM_WRITABLE) &&
           !g_strv_contains(passing, property->name);
}

static json_t *to_json(const GValue *value)
{
    if (G_VALUE_HOLDS_BOOLEAN(value))
        return json_boolean(g_value_get_boolean(value));
    if (G_VALUE_HOLDS_DOUBLE(value))
        return json_real(g_value_get_double(value));
    if (G_VALUE_HOLDS_INT(value))
        return json_integer(g_value_get_int(value));
    if (G_VALUE_HOLDS_UINT(value))
        return json_integer(g_value_get_uint(value));
    g_autofree char *text = G_VALUE_HOLDS_STRING(value)
                                ? g_filename_display_basename(g_value_get_string(value))
                                : gst_value_serialize(value);
    return json_string(text);
}

json_t *fab_trace_settings(GObject *element)
{
    json_t *settings = json_object();
    guint count = 0;
    g_autofree GParamSpec **properties =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);

    for (guint i = 0; i < count; i++) {
        g_auto(GValue) value = G_VALUE_INIT;
        if (!fab_property_is_traced(element, properties[i]))
            continue;
        g_object_get_property(element, properties[i]->name, &value);
        json_object_set_new(settings, properties[i]->name,
                            g_param_value_defaults(properties[i], &value) ? json_null()
                                                                          : to_json(&value));
    }
    return settings;
}

GstEvent *fab_event_new_settings(json_t *settings)
{
    g_autoptr(GString) json = g_string_new(NULL);

    fab_json_append(json, settings, 0);
    json_decref(settings);
    return gst_event_new_custom(
        GST_EVENT_CUSTOM_DOWNSTREAM,
        gst_structure_new(EVENT_NAME, "json", G_TYPE_STRING, json->str, NULL));
}

gboolean fab_event_update_settings(GstEvent *event, json_t *all)
{
    const char *json = gst_event_has_name(event, EVENT_NAME)
                           ? gst_structure_get_string(gst_event_get_structure(event), "json")
                           : NULL;
    g_autoptr(json_t) settings = json ? json_loads(json, 0, NULL) : NULL;
    gboolean changed = FALSE;

    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *name = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (json_is_null(value))
            changed |= json_object_del(all, name) == 0;
        else if (!json_equal(json_object_get(all, name), value))
            changed |= json_object_set(all, name, value) == 0;
    }
    return changed;
}
