#include "print.h"

#include "engine/base/numbers.h"
#include "engine/base/random.h"

#define BLOT 24 /* pixels */
#define YARN 3

static float lattice(guint32 seed, int x, int y)
{
    FabRandom random = fab_random_stream(seed, (guint64)y << 20 | (guint64)x);
    return fab_uniform(&random, 0, 1);
}

static float ink_cover(guint32 seed, int x, int y)
{
    int i = x / BLOT, j = y / BLOT;
    float u = (float)(x % BLOT) / BLOT, v = (float)(y % BLOT) / BLOT;
    float field = fab_mix(fab_mix(lattice(seed, i, j), lattice(seed, i + 1, j), u),
                          fab_mix(lattice(seed, i, j + 1), lattice(seed, i + 1, j + 1), u), v);
    return CLAMP((field - 0.58F) * 25, 0, 1);
}

static float weave(guint32 seed, int x, int y)
{
    gboolean warp_up = (x / YARN + y / YARN) % 2;
    float yarn = warp_up ? lattice(seed, x / YARN, 0) : lattice(seed, 0, y / YARN);
    return (warp_up ? 0.95F : 0.85F) + 0.03F * yarn + 0.04F * lattice(seed + 1, x, y);
}

static float mark_cover(const Mark *mark, int x, int y)
{
    float inside = (float)mark->radius - hypotf((float)(x - mark->x), (float)(y - mark->y));
    return CLAMP(inside / 3, 0, 1);
}

guint8 *print_render(const Print *print, int top)
{
    static const float ground[3] = {215, 205, 185};
    static const float inks[2][3] = {{0.7F, 0.45F, 0.1F}, {0.1F, 0.6F, 0.45F}};
    const float lamp[3] = {1 - print->tint, 1, 1 + print->tint};
    guint8 *pixels = g_malloc_n((gsize)print->width * print->height, 3), *out = pixels;
    FabRandom noise = fab_random_stream(print->seed, top);

    for (int y = top; y < top + print->height; y++)
        for (int x = 0; x < print->width; x++) {
            float shade = print->light * weave(print->seed, x, y);
            float marked = mark_cover(&print->mark, x, y), covers[2] = {0};
            for (int ink = 0; ink < MIN(print->inks, 2); ink++)
                covers[ink] = ink_cover(print->seed + 2 + ink, x, y);
            for (int c = 0; c < 3; c++) {
                float value = ground[c] * lamp[c] * shade * (1 - covers[0] * inks[0][c]) *
                                  (1 - covers[1] * inks[1][c]) *
                                  (1 - marked * print->mark.absorbs[c]) +
                              fab_normal(&noise);
                *out++ = (guint8)lrintf(CLAMP(value, 0, 255));
            }
        }
    return pixels;
}

FabImage rgb_image(const guint8 *pixels, int width, int height)
{
    FabImage image = {width, height, FAB_COLOUR_RGB, FAB_DEPTH_8};
    for (int c = 0; c < 3; c++)
        image.channels[c] = (FabChannel){pixels + c, 3 * width, 3};
    return image;
}

double correlation(const guint8 *a, const guint8 *b, int count)
{
    double sa = 0, sb = 0, aa = 0, bb = 0, ab = 0;
    for (int i = 0; i < count; i++) {
        sa += a[i];
        sb += b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
        ab += a[i] * b[i];
    }
    return (count * ab - sa * sb) / sqrt((count * aa - sa * sa) * (count * bb - sb * sb));
}

double mean_difference(const guint8 *a, const guint8 *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += ABS(a[i] - b[i]);
    return sum / count;
}
