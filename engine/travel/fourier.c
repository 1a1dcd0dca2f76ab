#include "fourier.h"

#include "../base/vector.h"

#include <math.h>

#define TILE 8

/* One radix-2 stage down every column: by decimation in frequency forwards, and in time back. */
FAB_INLINE void butterflies(FabPlane *plane, int half, const FabRoots *roots, gboolean forwards)
{
    int width = plane->width;
    for (int pair = 0; pair < plane->height / 2; pair++) {
        int k = pair & (half - 1);
        int root = k * (FAB_FOURIER_MAX_SIDE / 2 / half);
        float c = roots->re[root], s = roots->im[root];
        float *are = plane->re + (2 * pair - k) * width, *bre = are + half * width;
        float *aim = plane->im + (2 * pair - k) * width, *bim = aim + half * width;
#pragma omp simd
        for (int x = 0; x < width; x++) {
            float ar = are[x], ai = aim[x];
            float br = forwards ? bre[x] : bre[x] * c + bim[x] * s;
            float bi = forwards ? bim[x] : bim[x] * c - bre[x] * s;
            are[x] = ar + br;
            aim[x] = ai + bi;
            bre[x] = forwards ? (ar - br) * c - (ai - bi) * s : ar - br;
            bim[x] = forwards ? (ar - br) * s + (ai - bi) * c : ai - bi;
        }
    }
}

static void transpose_values(const float *restrict in, int width, int height, float *restrict out)
{
    for (int top = 0; top < height; top += TILE)
        for (int x = 0; x < width; x++)
            for (int y = top; y < top + TILE; y++)
                out[x * height + y] = in[y * width + x];
}

static void transpose(FabPlane *plane, FabPlane *spare)
{
    FabPlane turned = {plane->height, plane->width, spare->re, spare->im};
    transpose_values(plane->re, plane->width, plane->height, turned.re);
    transpose_values(plane->im, plane->width, plane->height, turned.im);
    *spare = *plane;
    *plane = turned;
}

static void forward_columns(FabPlane *plane, const FabRoots *roots)
{
    for (int half = plane->height / 2; half >= 1; half /= 2)
        butterflies(plane, half, roots, TRUE);
}

static void inverse_columns(FabPlane *plane, const FabRoots *roots)
{
    for (int half = 1; half < plane->height; half *= 2)
        butterflies(plane, half, roots, FALSE);
}

static void forward(FabPlane *plane, FabPlane *spare, const FabRoots *roots)
{
    forward_columns(plane, roots);
    transpose(plane, spare);
    forward_columns(plane, roots);
}

static void inverse(FabPlane *plane, FabPlane *spare, const FabRoots *roots)
{
    inverse_columns(plane, roots);
    transpose(plane, spare);
    inverse_columns(plane, roots);
}

static void cross_phase(FabPlane *a, const FabPlane *b, const float *row_weights,
                        const float *column_weights)
{
    int width = a->width;
    for (int y = 0; y < a->height; y++) {
        float *are = a->re + y * width, *aim = a->im + y * width;
        const float *bre = b->re + y * width, *bim = b->im + y * width;
#pragma omp simd
        for (int x = 0; x < width; x++) {
            float re = are[x] * bre[x] + aim[x] * bim[x];
            float im = aim[x] * bre[x] - are[x] * bim[x];
            float scale = row_weights[y] * column_weights[x] / sqrtf(re * re + im * im + 1e-20F);
            are[x] = re * scale;
            aim[x] = im * scale;
        }
    }
}

static int highest(const float *values, int count)
{
    FabVector tops = fab_load(values);
    for (int i = FAB_LANES; i < count; i += FAB_LANES)
        tops = fab_max(tops, fab_load(values + i));
    int lane = 0;
    for (int i = 1; i < FAB_LANES; i++)
        if (tops[i] > tops[lane])
            lane = i;
    int at = lane;
    while (values[at] < tops[lane])
        at += FAB_LANES;
    return at;
}

const FabFourier FAB_CPU_NAME(fab_fourier) = {forward, inverse, cross_phase, highest};
