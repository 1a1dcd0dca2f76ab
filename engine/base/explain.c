#include "explain.h"

static thread_local struct {
    FabListener listener;
    gpointer data;
    gint64 since;
} audience;

void fab_explain_to(FabListener listener, gpointer data)
{
    audience = (typeof(audience)){listener, data, g_get_monotonic_time()};
}

gboolean fab_is_explaining(void)
{
    return audience.listener != NULL;
}

void fab_explain_step(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    audience.listener(text, (double)(g_get_monotonic_time() - audience.since) / 1000,
                      audience.data);
    audience.since = g_get_monotonic_time();
}
