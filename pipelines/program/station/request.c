#include "request.h"

gboolean fab_refuse(GError **error, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FAB_REQUEST_ERROR, status, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean fab_request_check_name(FabRequest *request, const char *key, GError **error)
{
    const json_t *value = json_object_get(request->values, key);

    if (!value || json_is_null(value))
        return TRUE;
    if (!json_is_string(value))
        return fab_refuse(error, 400, "%s must be text", key);
    g_autofree char *name = g_strstrip(g_strdup(json_string_value(value)));
    if (g_utf8_strlen(name, -1) > FAB_MAX_NAME || strpbrk(name, "\r\n"))
        return fab_refuse(error, 400, "%s must be one line of up to %d characters", key,
                          FAB_MAX_NAME);
    fab_json_set_text(request->values, key, *name ? name : NULL);
    return TRUE;
}

gboolean fab_request_check_number(const FabRequest *request, const char *key, double least,
                                  double most, GError **error)
{
    const json_t *value = json_object_get(request->values, key);
    const double number = fab_json_number(request->values, key);

    return !value || json_is_null(value) || (number >= least && number <= most) ||
           fab_refuse(error, 400, "%s must be a number from %g to %g", key, least, most);
}
