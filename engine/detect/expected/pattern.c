#include "pattern.h"

#include "engine/base/numbers.h"
#include "memory.h"

#include <math.h>

#define SAMPLED 48 /* patches */
#define SIDE (FAB_PATCH / 2)
#define LEFT_OUT 0.1F     /* of some values, at each end */
#define LEAST_RANGE 0.08F /* of the rest, in a patch */
#define PLAIN_SHARE 0.45F /* of the patches, at most */
#define STRIPED 0.65F     /* how far the slopes agree in direction */
#define LARGE 0.35F       /* the range over 32 pixels, as a share of that over 8 */

static float range_of(float *values, int count)
{
    const float high = fab_quantile_in_place(values, count, 1 - LEFT_OUT);
    return high - fab_quantile_in_place(values, count, LEFT_OUT);
}

/* Over 8 pixels. Sets `broad` to the mean over the patch's middle 32, and adds to the products of
 * the slopes. */
static float range_at(const FabMap *plane, int left, int top, float *broad, float slopes[3])
{
    float means[SIDE * SIDE];

    *broad = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE;
        const float *above = fab_map_row(plane, top + 2 * y) + left + 2 * x;
        means[i] = (above[0] + above[1] + above[plane->width] + above[plane->width + 1]) / 4;
        if (MIN(x, y) >= SIDE / 4 && MAX(x, y) < 3 * SIDE / 4)
            *broad += means[i] * 4 / (SIDE * SIDE);
    }
    for (int i = 0; i < SIDE * (SIDE - 1); i++) {
        const float across = i % SIDE < SIDE - 1 ? means[i + 1] - means[i] : 0;
        const float down = i % SIDE < SIDE - 1 ? means[i + SIDE] - means[i] : 0;
        slopes[0] += across * across;
        slopes[1] += across * down;
        slopes[2] += down * down;
    }
    return range_of(means, SIDE * SIDE);
}

FabPattern fab_pattern_of(const FabSheet *sheet)
{
    float squares[SAMPLED] = {0}, broad[SAMPLED] = {0}, broad_square = 0, slopes[3] = {0};

    if (!fab_sheet_holds_a_patch(sheet))
        return FAB_PATTERN_NONE;
    for (int k = 0; k < sheet->plane_count; k++) {
        if (k == FAB_PLANE_TEXTURE)
            continue;
        for (int i = 0; i < SAMPLED; i++) {
            const int x = fab_sample_index(i, SAMPLED, sheet->width - FAB_PATCH + 1);
            const int y =
                fab_sample_index(i * 29 % SAMPLED, SAMPLED, sheet->height - FAB_PATCH + 1);
            squares[i] += fab_square(fab_plane_weight(k) *
                                     range_at(&sheet->planes[k], x, y, &broad[i], slopes));
        }
        broad_square += fab_square(fab_plane_weight(k) * range_of(broad, SAMPLED));
    }
    const float square = fab_quantile_in_place(squares, SAMPLED, PLAIN_SHARE);
    if (square < fab_square(LEAST_RANGE))
        return FAB_PATTERN_NONE;
    const gboolean striped =
        hypotf(slopes[0] - slopes[2], 2 * slopes[1]) > STRIPED * (slopes[0] + slopes[2]);
    return striped || broad_square > fab_square(LARGE) * square ? FAB_PATTERN_LARGE
                                                                : FAB_PATTERN_FINE;
}
