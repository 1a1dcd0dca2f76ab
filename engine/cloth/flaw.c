#include "flaw.h"

#include "noise.h"

FabBlemish fab_blemish_plain(const FabFlaw *flaw, const FabSurface *surface)
{
    gboolean hole = flaw->kind == FAB_FLAW_HOLE, stain = flaw->kind == FAB_FLAW_STAIN;
    return (FabBlemish){
        .x = flaw->x + (flaw->width - 1) / 2.0,
        .y = (double)flaw->y + (flaw->height - 1) / 2.0,
        .half_length = (float)flaw->width / 2,
        .half_width = (float)flaw->height / 2,
        .round = flaw->kind <= FAB_FLAW_HOLE,
        .bend_size = 1,
        .softness = stain ? 2 : 0.5F,
        .fault = stain ? FAB_FAULT_STAIN : FAB_FAULT_COVER,
        .tone = hole ? 1.3F : -0.5F - (stain ? 1.5F : 3) * surface->spread,
        .texture = stain ? 1 : 0,
    };
}

/* 1 inside the flaw, falling to 0 across its outline. */
static float coverage(const FabBlemish *b, float along, float across)
{
    float outside = 0;

    if (b->round)
        outside =
            (sqrtf(fab_square(along / b->half_length) + fab_square(across / b->half_width)) - 1) *
            MIN(b->half_width, b->half_length);
    else
        outside = MAX(fabsf(across) - b->half_width, fabsf(along) - b->half_length);
    if (outside > b->softness + 2.5F * b->ragged * b->half_width)
        return 0;
    float size = 1 + 0.7F * b->half_width;
    outside += b->ragged * b->half_width * fab_noise(b->seed, along / size, across / size);
    return fab_ease(CLAMP(0.5F - outside / (2 * b->softness), 0, 1));
}

/* The sound cloth's place that a fault of structure shows at (along, across). */
static void displace(const FabBlemish *b, float period, float *along, float *across)
{
    float *moved = b->across ? across : along;
    float s = *along / (1.3F * period + 1), t = *across / (1.3F * period + 1);

    if (b->fault == FAB_FAULT_SHIFT) {
        *along += b->amount;
    } else if (b->fault == FAB_FAULT_TANGLE) {
        *along += b->amount * fab_noise(b->seed + 2, s, t);
        *across += b->amount * fab_noise(b->seed + 3, s, t);
    } else {
        *moved *= b->fault == FAB_FAULT_DENSITY ? b->amount : 0.08F;
    }
}

static float faulty_shade(const FabBlemish *b, float sound, float along, float across)
{
    float shade = fab_mix(1, sound, b->texture);

    if (b->fault == FAB_FAULT_DYE)
        return (sound > 1) == (b->tone < 0) ? fab_mix(sound, 2 - sound, b->amount) : sound;
    if (b->fault == FAB_FAULT_CREASE)
        return shade * expf(b->tone * CLAMP(2 * across / b->half_width, -1, 1));
    if (b->fault == FAB_FAULT_CORD)
        return shade * (1 + b->tone * cosf((float)G_PI * across / b->half_width));
    if (b->fault == FAB_FAULT_STRANDS)
        return shade * (1 + b->tone * fab_noise(b->seed + 5, along / (b->across ? 25 : 6),
                                                across / b->amount));
    return shade * expf(b->tone);
}

void fab_blemish_draw(const FabBlemish *b, const FabSurface *surface, gint64 y, int width,
                      float *reflectance, float *cover)
{
    const float cosine = cosf(b->angle), sine = sinf(b->angle), dy = (float)((double)y - b->y);
    const float slack = b->softness + b->half_width * 2.5F * b->ragged + 2.5F * b->bend;

    for (int x = 0; x < width; x++) {
        float dx = (float)(x - b->x);
        float along = cosine * dx + sine * dy, across = cosine * dy - sine * dx;
        if (b->fault == FAB_FAULT_SLIP && across > -b->half_width) {
            float shift =
                b->amount * CLAMP(0.5F + across / (b->across ? 2 * b->half_width : 0.5F), 0, 1);
            surface->read(surface, x - sine * shift, (double)y + cosine * shift, 1,
                          reflectance + x);
        }
        if (fabsf(across) > b->half_width + slack || fabsf(along) > b->half_length + 3 * slack)
            continue;
        float bent = across + b->bend * fab_noise_along(b->seed + 1, 0, along / b->bend_size);
        float inside = coverage(b, along, bent), sound = reflectance[x];
        if (inside <= 0)
            continue;
        if (cover)
            cover[x] = MAX(cover[x], inside);
        float size = 2 + surface->period;
        inside *= MIN(1, 1 + b->patchy * fab_noise(b->seed + 4, along / size / 2, across / size));
        if (b->fault >= FAB_FAULT_SHIFT && b->fault != FAB_FAULT_SLIP) {
            displace(b, surface->period, &along, &across);
            surface->read(surface, b->x + cosine * along - sine * across,
                          b->y + sine * along + cosine * across, 1, &sound);
        }
        reflectance[x] =
            fab_mix(reflectance[x], MAX(faulty_shade(b, sound, along, bent), 0.02F), inside);
    }
}
