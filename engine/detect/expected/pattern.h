/* Whether cloth has a pattern to be matched, or is plain. */
#pragma once

#include "sheet.h"

typedef enum {
    FAB_PATTERN_NONE,
    FAB_PATTERN_FINE, /* it repeats within 22 pixels, or averages out over 16, so the network can
                         take it for a weave */
    FAB_PATTERN_LARGE,
} FabPattern;

/* A pattern is all over the cloth, and a fault has few edges. Thin lines and small marks count for
 * nothing, however many, or they would be matched with each other and pass. */
FabPattern fab_pattern_of(const FabSheet *sheet);
