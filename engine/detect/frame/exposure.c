#include "exposure.h"

#include "engine/base/numbers.h"

#define MOST_SAMPLED 256
#define BEST_SHARE 0.94F
#define MOST_NOISE 0.055F /* of the level, in fair light */
#define DARK_NOISE 0.2F
#define DARK_LEVEL 128 /* an eighth of 10 bits, and over the black of most 12-bit cameras */
#define PATCHES 192
#define PATCH_WIDTH 256
#define REACH 3         /* pixels */
#define UNRELATED 0.03F /* how little the steps between pixels may depend on their distance */

/* Thresholds are in grey levels, which mean as much at 10 bits or more as at 8. */
FabVerdict fab_judge_exposure(const FabCapture *capture, const FabCells *cells)
{
    const int total = cells->columns * cells->rows, taken = MIN(total, MOST_SAMPLED);
    float levels[MOST_SAMPLED] = {0}, spreads[MOST_SAMPLED] = {0};

    for (int i = 0; i < taken; i++) {
        const FabCell *cell = &cells->cells[fab_sample_index(i, taken, total)];
        levels[i] = cell->cloth ? cell->level / capture->unit : 0;
        spreads[i] = cell->cloth ? cell->spread / capture->unit : 0;
    }
    const float level = fab_quantile_in_place(levels, taken, BEST_SHARE);
    const gboolean blank = fab_quantile_in_place(spreads, taken, BEST_SHARE) < 0.25F;
    const float white = (float)(234 << (capture->bits - 8));

    if (level < 5 || (blank && level < 20))
        return FAB_VERDICT_TOO_DARK;
    if (blank)
        return level > white ? FAB_VERDICT_SATURATED : FAB_VERDICT_NO_CLOTH;
    return FAB_VERDICT_INSPECTED;
}

/* In noise, a pixel differs from its neighbours by the same amount at every distance and in every
 * direction. In cloth, however fine, it does not. */
static gboolean is_white_noise(const FabImage *image, FabBox box)
{
    static const int offsets[][2] = {{1, 0}, {0, 1}, {1, 1}, {2, 0},
                                     {0, 2}, {2, 2}, {3, 0}, {0, 3}};
    const int width = MIN(box.width, PATCH_WIDTH);
    float steps[G_N_ELEMENTS(offsets)] = {0}, least = G_MAXFLOAT, most = 0;

    for (int patch = 0; patch < PATCHES; patch++) {
        const int x =
            box.x + fab_sample_index(patch * 37 % PATCHES, PATCHES, box.width - width + 1);
        const int y = box.y + fab_sample_index(patch, PATCHES, box.height - REACH);
        float rows[REACH + 1][PATCH_WIDTH];
        for (int i = 0; i <= REACH; i++)
            fab_image_read_luma(image, x, y + i, width, rows[i]);
        for (gsize k = 0; k < G_N_ELEMENTS(offsets); k++) {
            const float *other = rows[offsets[k][1]] + offsets[k][0];
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int i = 0; i < width - REACH; i++)
                sum += fab_square(rows[0][i] - other[i]);
            steps[k] += sum;
        }
    }
    for (gsize k = 0; k < G_N_ELEMENTS(offsets); k++) {
        least = MIN(least, steps[k]);
        most = MAX(most, steps[k]);
    }
    return most < (1 + UNRELATED) * least;
}

FabVerdict fab_judge_noise(const FabCapture *capture, FabBox box, FabCell typical)
{
    const float contrast = typical.grain / typical.level;
    /* With an unknown number of bits, it is mostly the noise that tells how dark it is. */
    const gboolean dark =
        capture->unit == 1 && (contrast > DARK_NOISE || typical.level < DARK_LEVEL);

    if ((!dark && contrast > MOST_NOISE) || !is_white_noise(&capture->luma, box))
        return FAB_VERDICT_INSPECTED;
    return dark ? FAB_VERDICT_TOO_DARK : FAB_VERDICT_NO_CLOTH;
}
