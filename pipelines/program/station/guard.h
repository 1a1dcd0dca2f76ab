/* Decides who may speak to the station. */
#pragma once

#include <libsoup/soup.h>

#define FAB_MAX_BODY 16384 /* bytes */

typedef struct {
    char *host;  /* as the user named it */
    char *token; /* NULL on loopback */
} FabGuard;

/* Off loopback, reads the token from `folder`, or makes it there. */
gboolean fab_guard_init(FabGuard *guard, const char *folder, const char *host,
                        GSocketAddress *address, GError **error);
void fab_guard_clear(FabGuard *guard);

/* By the headers alone. The error is a FAB_REQUEST_ERROR. */
gboolean fab_guard_admit(const FabGuard *guard, SoupServerMessage *message, GError **error);

/* If the message has the token in its query, moves that to a cookie by a redirection. */
gboolean fab_guard_log_in(const FabGuard *guard, SoupServerMessage *message);
