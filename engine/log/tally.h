/* Accounts for every frame of a stream. */
#pragma once

#include "../detect/segmenter.h"

G_BEGIN_DECLS

typedef struct {
    guint64 inspected;
    guint64 with_defects;  /* of those inspected */
    guint64 not_inspected; /* seen but not judged, or lost on the way */
    guint64 unknown_gaps;  /* breaks whose length could not be told; each counts as one frame */
} FabTally;

/* `findings` is NULL for a frame that could not be read. */
FAB_API void fab_tally_add_frame(FabTally *tally, const FabFindings *findings);
/* `frames` is negative if unknown. */
FAB_API void fab_tally_add_gap(FabTally *tally, gint64 frames);

G_END_DECLS
