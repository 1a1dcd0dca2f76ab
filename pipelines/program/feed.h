/* One connection to a video or a camera: a pipeline that decodes it into an appsink. */
#pragma once

#include "source.h"

typedef struct FabFeed FabFeed;

/* `earlier` are the caps of the last connection, or NULL. */
FabFeed *fab_feed_open(const FabStreamInput *input, const GstCaps *earlier, GError **error);
void fab_feed_free(FabFeed *feed);

/* Gives FRAME, IDLE, END or FAILED. A video's frame is stamped with its running time, and a
 * camera's with the system clock's time. */
FabSourceStatus fab_feed_next(FabFeed *feed, GstSample **sample, GError **error);

/* Whether a video has given all the frames that it should have. */
gboolean fab_feed_is_whole(FabFeed *feed);

gboolean fab_feed_is_live(const FabFeed *feed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabFeed, fab_feed_free)
