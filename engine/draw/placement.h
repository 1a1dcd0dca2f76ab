/* Where the analysed frame lies in a frame that was scaled, cropped or flipped since. */
#pragma once

#include "../base/image.h"

G_BEGIN_DECLS

/* The analysed frame's point (x, y) is now at (xx x + xy y + x0, yx x + yy y + y0). Pixel
 * (0, 0) is the square from (0, 0) to (1, 1). */
typedef struct {
    double xx, xy, x0;
    double yx, yy, y0;
    FabBox visible; /* the part of the new frame that shows the analysed one */
} FabPlacement;

FAB_API gboolean fab_placement_is_identity(const FabPlacement *placement);

/* Moves `box`, and cuts it to what is visible. FALSE if nothing of it is. */
FAB_API gboolean fab_placement_move_box(const FabPlacement *placement, FabBox *box);

/* The way back, from the new frame to the analysed one. */
FAB_API FabPlacement fab_placement_invert(const FabPlacement *placement);

G_END_DECLS
