/* A TCP port, for Modbus and for the page. */
#pragma once

#include <gio/gio.h>

/* Takes `*address`, and puts the one that it got in its place. `accept` handles the service's
 * signal "incoming". */
GSocketService *fab_listener_open(GSocketAddress **address, GCallback accept, gpointer data,
                                  GError **error);
void fab_listener_close(GSocketService *service);
