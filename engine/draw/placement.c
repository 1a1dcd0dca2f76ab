#include "placement.h"

#include <math.h>

/* Keeps rounding errors from widening a box by a pixel. */
#define SLACK 1e-3

gboolean fab_placement_is_identity(const FabPlacement *placement)
{
    return placement->xx == 1 && placement->xy == 0 && placement->x0 == 0 && placement->yx == 0 &&
           placement->yy == 1 && placement->y0 == 0;
}

/* Where a box lies along the axis whose coordinate is a x + b y + c, within `from` and `to`. */
static void move_span(const FabBox *box, double a, double b, double c, int from, int to, int *start,
                      int *length)
{
    double middle = a * (box->x + box->width / 2.0) + b * (box->y + box->height / 2.0) + c;
    double half = (fabs(a) * box->width + fabs(b) * box->height) / 2;

    *start = (int)CLAMP(floor(middle - half + SLACK), from, to);
    *length = (int)CLAMP(ceil(middle + half - SLACK), from, to) - *start;
}

gboolean fab_placement_move_box(const FabPlacement *placement, FabBox *box)
{
    const FabBox *visible = &placement->visible;
    FabBox before = *box;

    move_span(&before, placement->xx, placement->xy, placement->x0, visible->x,
              visible->x + visible->width, &box->x, &box->width);
    move_span(&before, placement->yx, placement->yy, placement->y0, visible->y,
              visible->y + visible->height, &box->y, &box->height);
    return box->width > 0 && box->height > 0;
}

FabPlacement fab_placement_invert(const FabPlacement *placement)
{
    double determinant = placement->xx * placement->yy - placement->xy * placement->yx;
    FabPlacement back = {
        .xx = placement->yy / determinant,
        .xy = -placement->xy / determinant,
        .yx = -placement->yx / determinant,
        .yy = placement->xx / determinant,
        .visible = {0, 0, FAB_MAX_SIDE, FAB_MAX_SIDE},
    };
    FabBox visible = placement->visible;

    back.x0 = -(back.xx * placement->x0 + back.xy * placement->y0);
    back.y0 = -(back.yx * placement->x0 + back.yy * placement->y0);
    fab_placement_move_box(&back, &visible);
    back.visible = visible;
    return back;
}
