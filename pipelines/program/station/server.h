/* The station's page and API over HTTP, in the default main context. */
#pragma once

#include "station.h"

typedef struct FabServer FabServer;

/* `address` gets the port that was chosen. `host` is its name. */
FabServer *fab_server_new(FabStation *station, const char *host, GSocketAddress **address,
                          GError **error);
/* Waits for the requests that the worker has. */
void fab_server_free(FabServer *server);

gboolean fab_server_needs_token(const FabServer *server);
