/* One connection to a video or a camera: a pipeline that decodes it into an appsink. */
#pragma once

#include "source.h"

typedef struct FabConnection FabConnection;

/* `earlier` are the caps of the last connection, or NULL. */
FabConnection *fab_connection_open(const FabStreamInput *input, const FabSourceOptions *options,
                                   const GstCaps *earlier, GError **error);
void fab_connection_free(FabConnection *connection);

/* Gives FRAME, IDLE, END or FAILED. A video's frame is stamped with its running time, and a
 * camera's with the system clock's time. */
FabSourceStatus fab_connection_next(FabConnection *connection, GstSample **sample, GError **error);

/* Whether a video has given all the frames that it should have. */
gboolean fab_connection_is_whole(FabConnection *connection);

/* Whether the frames that a camera had sent, when this was first called, have all been taken. */
gboolean fab_connection_is_drained(FabConnection *connection);

gboolean fab_connection_awaits_trigger(const FabConnection *connection);
gboolean fab_connection_is_live(const FabConnection *connection);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabConnection, fab_connection_free)
