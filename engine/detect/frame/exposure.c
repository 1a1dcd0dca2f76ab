#include "exposure.h"

#include "engine/base/numbers.h"

#define MOST_NOISE 0.055F /* of the level, in fair light */
#define DARK_NOISE 0.2F
#define PATCHES 192
#define PATCH_WIDTH 256
#define REACH 3         /* pixels */
#define UNRELATED 0.03F /* how little the steps between pixels may depend on their distance */

/* Thresholds are in grey levels, which mean as much at 10 bits or more as at 8. */
FabVerdict fab_judge_exposure(const FabImage *image, FabCell typical)
{
    gboolean video_range = image->colour == FAB_COLOUR_YUV && image->depth == FAB_DEPTH_8;
    gboolean blank = typical.spread < 0.25F;
    float white = image->depth == FAB_DEPTH_8 ? 234 : 1000;

    if (typical.level < (video_range ? 19.0F : 5.0F) || (blank && typical.level < 20))
        return FAB_VERDICT_TOO_DARK;
    if (blank)
        return typical.level > white ? FAB_VERDICT_SATURATED : FAB_VERDICT_NO_CLOTH;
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

FabVerdict fab_judge_noise(const FabImage *image, FabBox box, FabCell typical)
{
    const float contrast = typical.grain / typical.level;
    /* With an unknown number of bits, only the noise tells how dark the picture is. */
    const gboolean dark = image->depth != FAB_DEPTH_8 && contrast > DARK_NOISE;

    if ((!dark && contrast > MOST_NOISE) || !is_white_noise(image, box))
        return FAB_VERDICT_INSPECTED;
    return dark ? FAB_VERDICT_TOO_DARK : FAB_VERDICT_NO_CLOTH;
}
