#include "listener.h"

#define MOST_WAITING 128 /* clients that are not yet accepted */

GSocketService *fab_listener_open(GSocketAddress **address, GCallback accept, gpointer data,
                                  GError **error)
{
    g_autoptr(GSocketAddress) wanted = g_steal_pointer(address);
    g_autoptr(GSocketService) service = g_socket_service_new();

    g_socket_listener_set_backlog(G_SOCKET_LISTENER(service), MOST_WAITING);
    if (!g_socket_listener_add_address(G_SOCKET_LISTENER(service), wanted, G_SOCKET_TYPE_STREAM,
                                       G_SOCKET_PROTOCOL_TCP, NULL, address, error))
        return NULL;
    g_signal_connect(service, "incoming", accept, data);
    return g_steal_pointer(&service);
}

void fab_listener_close(GSocketService *service)
{
    g_socket_service_stop(service);
    g_socket_listener_close(G_SOCKET_LISTENER(service));
    g_object_unref(service);
}
