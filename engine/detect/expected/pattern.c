#include "pattern.h"

#include "engine/base/numbers.h"
#include "memory.h"

#include <math.h>

#define SAMPLED 48        /* patches */
#define SQUARE 4          /* blocks, over which a weave averages out */
#define LEFT_OUT 0.1F     /* of a patch's values, at each end */
#define LEAST_RANGE 0.08F /* of the rest */
#define PLAIN_SHARE 0.45F /* of the patches, at most */
#define WEAVE_SHARE 0.45F /* the same, once a weave is averaged out */

/* Shifts count the fine map's values, and their misfits are shares of the median one. */
#define REACH 11
#define SHORTEST 3
#define SHIFTS (2 * REACH + 1)
#define PROBES 256
#define REPEATING 0.5F
#define CHANGED 0.7F

/* Of the medians of its squares of `side` blocks, which a thin line does not move. */
static float range_at(const FabMap *plane, int left, int top, int side)
{
    const int across = FAB_PATCH / side, count = across * across;
    float medians[FAB_PATCH_AREA] = {0}, values[FAB_PATCH_AREA] = {0};

    for (int i = 0; i < count; i++) {
        const float *corner =
            fab_map_row(plane, top + i / across * side) + left + i % across * side;
        for (int k = 0; k < side * side; k++)
            values[k] = corner[k / side * plane->width + k % side];
        medians[i] = fab_quantile_in_place(values, side * side, 0.5F);
    }
    const float high = fab_quantile_in_place(medians, count, 1 - LEFT_OUT);
    return high - fab_quantile_in_place(medians, count, LEFT_OUT);
}

static gboolean is_bold(const FabSheet *sheet, int side, float plain_share)
{
    float squares[SAMPLED] = {0};

    for (int i = 0; i < SAMPLED; i++) {
        const int x = fab_sample_index(i, SAMPLED, sheet->width - FAB_PATCH + 1);
        const int y = fab_sample_index(i * 29 % SAMPLED, SAMPLED, sheet->height - FAB_PATCH + 1);
        for (int k = 0; k < sheet->plane_count; k++)
            if (k != FAB_PLANE_TEXTURE)
                squares[i] +=
                    fab_square(fab_plane_weight(k) * range_at(&sheet->planes[k], x, y, side));
    }
    return fab_quantile_in_place(squares, SAMPLED, plain_share) > fab_square(LEAST_RANGE);
}

static void measure_misfits(const FabMap *fine, float misfits[REACH + 1][SHIFTS])
{
    for (int i = 0; i < PROBES; i++) {
        const float *probe = fab_map_row(fine, fab_sample_index(i, PROBES, fine->height - REACH)) +
                             REACH +
                             fab_sample_index(i * 97 % PROBES, PROBES, fine->width - 2 * REACH);
        for (int y = 0; y <= REACH; y++)
            for (int x = 0; x < SHIFTS; x++)
                misfits[y][x] += fabsf(probe[y * fine->width + x - REACH] - *probe);
    }
}

/* It is the same after two shifts, and has changed half way along one. */
static gboolean repeats_within_reach(const FabMap *fine)
{
    float misfits[REACH + 1][SHIFTS] = {0}, first[2] = {0};

    measure_misfits(fine, misfits);
    const float median = fab_quantile(*misfits, (REACH + 1) * SHIFTS, 0.5F);
    gboolean changes = FALSE, found = FALSE;
    for (int i = 0; i < (REACH + 1) * SHIFTS; i++) {
        const int row = i / SHIFTS;
        const float x = (float)(i % SHIFTS - REACH), y = (float)row, length = hypotf(x, y);
        const float misfit = misfits[row][i % SHIFTS] / median;
        if (length <= SHORTEST || misfit > REPEATING)
            continue;
        changes |= misfits[row / 2][REACH + (int)x / 2] > CHANGED * median;
        if (first[0] == 0 && first[1] == 0)
            memcpy(first, (float[]){x / length, y / length}, sizeof first);
        found |= fabsf(first[0] * y - first[1] * x) > length / 2;
    }
    return changes && found;
}

FabPattern fab_pattern_of(const FabSheet *sheet)
{
    if (!fab_sheet_holds_a_patch(sheet) || !is_bold(sheet, 2, PLAIN_SHARE))
        return FAB_PATTERN_NONE;
    return !is_bold(sheet, SQUARE, WEAVE_SHARE) || repeats_within_reach(&sheet->fine)
               ? FAB_PATTERN_FINE
               : FAB_PATTERN_LARGE;
}
