/* The shade that a design gives each pixel of a span. For the loom. */
#pragma once

#include "design.h"
#include "span.h"

FAB_INLINE float off_centre(double share)
{
    return (float)(share - fab_floor(share + 0.5));
}

/* A printed edge is a pixel or two wide. */
FAB_INLINE float cover(float pixels_inside)
{
    return fab_clamp(0.5F + pixels_inside / 2, 0, 1);
}

/* A dyed yarn has the shade of its own middle all across. */
FAB_INLINE void dye_bands(const FabDyes *dyes, const FabSpan *span, int way, float pitch,
                          float *shade)
{
    const float repeat = dyes->repeat[way];
    double shares[FAB_SPAN];

    FAB_EACH_PIXEL (span) {
        const double middle = (span->yarn[way][i] + 0.5) * pitch, place = span->place[way][i];
        shares[i] = (dyes->yarn_dyed ? middle : place) / repeat;
        shade[i] = dyes->ground;
    }
    for (int k = 0; k < dyes->count; k++) {
        const FabFigure band = dyes->figures[k];
        FAB_EACH_PIXEL (span) {
            const float off = fabsf(off_centre(shares[i] - band.centre[0]));
            shade[i] = fab_mix(shade[i], band.ink, cover(repeat * (band.radius[0] - off)));
        }
    }
}

FAB_INLINE void print(const FabDyes *dyes, FabSpan *span)
{
    double shares[2][FAB_SPAN];

    FAB_EACH_PIXEL (span) {
        shares[0][i] = span->place[0][i] / dyes->repeat[0];
        shares[1][i] = span->place[1][i] / dyes->repeat[1];
        span->dye[i] = dyes->ground;
    }
    for (int k = 0; k < dyes->count; k++) {
        const FabFigure motif = dyes->figures[k];
        const float size = dyes->repeat[0] * MIN(motif.radius[0], motif.radius[1]);
        FAB_EACH_PIXEL (span) {
            const float x = off_centre(shares[0][i] - motif.centre[0]) / motif.radius[0];
            const float y = off_centre(shares[1][i] - motif.centre[1]) / motif.radius[1];
            span->dye[i] =
                fab_mix(span->dye[i], motif.ink, cover(size * (1 - sqrtf(x * x + y * y))));
        }
    }
}

/* `pitch` is the cloth's. */
FAB_INLINE void dye_span(const FabDyes *dyes, const float pitch[2], FabSpan *span)
{
    float bands[2][FAB_SPAN];

    if (dyes->kind == FAB_DESIGN_PRINT) {
        print(dyes, span);
    } else if (dyes->kind == FAB_DESIGN_STRIPES) {
        dye_bands(dyes, span, dyes->way, pitch[dyes->way], span->dye);
    } else if (dyes->kind == FAB_DESIGN_CHECKS) {
        for (int way = 0; way < 2; way++)
            dye_bands(dyes, span, way, pitch[way], bands[way]);
        for (int i = 0; i < span->count; i++)
            span->dye[i] =
                dyes->yarn_dyed ? bands[span->top[i]][i] : (bands[0][i] + bands[1][i]) / 2;
    } else {
        FAB_EACH_PIXEL (span)
            span->dye[i] = 1;
    }
}
