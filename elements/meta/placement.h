/* Where the analysed frame lies in a buffer that was scaled, cropped or flipped since. */
#pragma once

#include "../../engine/draw/placement.h"
#include "meta.h"

G_BEGIN_DECLS

/* FALSE if an element moved the pixels without saying how, as videocrop and videoflip do before
 * GStreamer 1.28. */
FAB_API gboolean fab_video_frame_get_placement(const GstVideoFrame *frame, FabPlacement *placement);

G_END_DECLS
