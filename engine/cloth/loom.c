/* Works out procedural cloth's pixels, a span at a time. */
#include "dyeing.h"
#include "weave.h"

FAB_INLINE int wrap(double whole, int count)
{
    return (int)(whole - count * fab_floor(whole / count));
}

FAB_INLINE float arch(float share)
{
    return 4 * share * (1 - share);
}

FAB_INLINE void find_yarns(const FabCloth *cloth, FabSpan *span)
{
    for (int way = 0; way < 2; way++)
        FAB_EACH_PIXEL (span) {
            double at = span->place[way][i] / cloth->pitch[way];
            at += cloth->spacing * fab_noise_along(cloth->seed + 1, way, at / 2);
            span->at[way][i] = at;
            span->yarn[way][i] = fab_floor(at);
            span->within[way][i] = (float)(at - fab_floor(at));
        }
}

FAB_INLINE void shade_woven(const FabCloth *cloth, FabSpan *span)
{
    int places[2][FAB_SPAN];

    for (int way = 0; way < 2; way++)
        FAB_EACH_PIXEL (span)
            places[way][i] = wrap(span->yarn[way][i], cloth->repeat[way]);
    for (int i = 0; i < span->count; i++) {
        const int top = span->top[i] = cloth->raised[places[0][i]][places[1][i]];
        span->shade[i] = cloth->dye[top][places[top][i]];
    }
    FAB_EACH_PIXEL (span) {
        const float end = span->within[0][i], pick = span->within[1][i];
        const float across = span->top[i] ? pick : end, along = span->top[i] ? end : pick;
        float body = arch(across) * (1 - cloth->crimp + cloth->crimp * arch(along));
        body *= fab_mix(1, body, cloth->sheen) * (1 + cloth->slant * (across - 0.5F));
        span->shade[i] *= 1 - cloth->gap + cloth->gap * body;
    }
}

/* Each wale is a column of Vs. */
FAB_INLINE void shade_knitted(const FabCloth *cloth, FabSpan *span)
{
    FAB_EACH_PIXEL (span) {
        const float leg = fabsf(2 * span->within[0][i] - 1);
        const float along = span->within[1][i] + (0.5F + cloth->crimp) * leg;
        const float body = arch(leg) * (0.3F + 0.7F * arch(along - (float)fab_floor(along)));
        span->shade[i] = (1 - cloth->gap + cloth->gap * body) *
                         cloth->dye[0][wrap(span->yarn[0][i], cloth->repeat[0])];
        span->top[i] = 1;
    }
}

FAB_INLINE void shade_felted(const FabCloth *cloth, FabSpan *span)
{
    const guint32 seed = cloth->seed;

    FAB_EACH_PIXEL (span) {
        span->shade[i] = 1 + 0.3F * fab_noise(seed + 2, span->at[0][i], span->at[1][i]);
        span->top[i] =
            fab_lattice(seed + 3, fab_node(span->yarn[0][i]), fab_node(span->yarn[1][i])) > 0;
    }
}

FAB_INLINE float motif_shade(const FabCloth *cloth, double u, double v)
{
    const double t = v / cloth->motif_pitch[1],
                 s = u / cloth->motif_pitch[0] + cloth->motif_skew * t;
    const float x = (float)(s - fab_floor(s)) * (FAB_MOTIF_SIZE - 0.001F);
    const float y = (float)(t - fab_floor(t)) * (FAB_MOTIF_SIZE - 0.001F);
    const float *above = &cloth->motif[(int)y][(int)x], *below = &cloth->motif[(int)y + 1][(int)x];
    const float right = x - (float)(int)x;

    return fab_mix(fab_mix(above[0], above[1], right), fab_mix(below[0], below[1], right),
                   y - (float)(int)y);
}

/* The regular part of the cloth, from the span's places. */
FAB_INLINE void shade_draft(const FabCloth *cloth, FabSpan *span)
{
    find_yarns(cloth, span);
    if (cloth->weave == FAB_WEAVE_FELT)
        shade_felted(cloth, span);
    else if (cloth->weave == FAB_WEAVE_KNIT)
        shade_knitted(cloth, span);
    else
        shade_woven(cloth, span);
    for (int i = 0; i < span->count && cloth->motif_strength > 0; i++)
        span->shade[i] *=
            1 + cloth->motif_strength * motif_shade(cloth, span->place[0][i], span->place[1][i]);
}

/* Turns, skews and bows the cloth. `swells` gets how far it bows. */
FAB_INLINE void lay_out(const FabCloth *cloth, double left, double y, FabSpan *span, float *swells)
{
    const double wide = 1 / cloth->bow_size, close = 1 / (2.5 * cloth->surface.period);
    const guint32 seed = cloth->seed;

    FAB_EACH_PIXEL (span) {
        const double x = left + i;
        double u = cloth->cosine * x + cloth->sine * y, v = cloth->cosine * y - cloth->sine * x;
        swells[i] = fab_noise(seed + 8, u * wide, v * wide);
        u += cloth->skew * v + cloth->bow * swells[i] +
             cloth->jitter * fab_noise(seed + 9, u * close, v * close);
        span->place[0][i] = u;
        span->place[1][i] = v;
    }
    FAB_EACH_PIXEL (span) {
        const double u = span->place[0][i], v = span->place[1][i];
        span->place[1][i] += cloth->bow * fab_noise(seed + 10, u * wide, v * wide) +
                             cloth->jitter * fab_noise(seed + 11, u * close, v * close);
    }
}

/* What the yarn on top adds to a pixel's shade. */
FAB_INLINE float unevenness(const FabCloth *cloth, const FabSpan *span, int i)
{
    const guint32 seed = cloth->seed, top = span->top[i];
    const guint32 end = fab_node(span->yarn[0][i]), pick = fab_node(span->yarn[1][i]);
    const guint32 yarn = top ? pick : end;
    const double u = span->at[0][i], v = span->at[1][i];
    const float warp = cloth->uneven[0], weft = cloth->uneven[1];
    const float thickness =
        fab_noise_along(seed + 4 + top, yarn,
                        (top ? u : v) / cloth->slub_length + fab_lattice(seed + 6, yarn, top));

    return (top ? weft : warp) * thickness * (1 + cloth->slubby * thickness) +
           cloth->fuzz * fab_lattice(seed + 7, end, pick);
}

FAB_INLINE void roughen(const FabCloth *cloth, FabSpan *span, const float *swells)
{
    const double fibre = 1 / cloth->grain_size, patch = 1 / cloth->mottle_size;
    const guint32 seed = cloth->seed;

    FAB_EACH_PIXEL (span) {
        const double u = span->place[0][i], v = span->place[1][i];
        const float gain = cloth->gain * (1 + cloth->relief * swells[i]);
        span->shade[i] = (1 + gain * (span->shade[i] - cloth->mean)) *
                         (1 + unevenness(cloth, span, i) +
                          cloth->grain * fab_noise(seed + 12, u * fibre, v * fibre) +
                          cloth->mottle * fab_noise(seed + 13, (u + v) * patch, (u - v) * patch));
    }
}

FAB_INLINE void fold(const FabCloth *cloth, double left, double y, FabSpan *span,
                     const float *swells)
{
    const float *across = cloth->fold_across;

    FAB_EACH_PIXEL (span) {
        const double x = left + i;
        const float slope =
            fab_noise(cloth->seed + 14, across[0] * x + across[1] * y + 0.3F * swells[i],
                      (across[0] * y - across[1] * x) / 7);
        span->shade[i] *= 1 + cloth->fold * slope * fabsf(slope);
    }
}

static void weave(const FabCloth *cloth, double x, double y, int count, float *out)
{
    float swells[FAB_SPAN];
    FabSpan span;

    for (int first = 0; first < count; first += FAB_SPAN) {
        span.count = MIN(FAB_SPAN, count - first);
        lay_out(cloth, x + first, y, &span, swells);
        shade_draft(cloth, &span);
        roughen(cloth, &span, swells);
        if (cloth->fold > 0)
            fold(cloth, x + first, y, &span, swells);
        dye_span(&cloth->dyes, cloth->pitch, &span);
        for (int i = 0; i < span.count; i++)
            out[first + i] = MAX(span.shade[i] * span.dye[i], 0.03F);
    }
}

static float draft(const FabCloth *cloth, double u, double v)
{
    FabSpan span;

    span.count = 1;
    span.place[0][0] = u;
    span.place[1][0] = v;
    shade_draft(cloth, &span);
    return span.shade[0];
}

const FabLoom FAB_CPU_NAME(fab_loom) = {weave, draft};
