#include "scatter.h"

#include "flaw.h"
#include "noise.h"

typedef enum {
    SPECK,
    BLOT,
    LINE,
    THREAD,
    BAR,
    SPREAD, /* much of a training crop */
} Shape;

static void draw_shape(FabBlemish *b, FabRandom *random, const FabSurface *surface, Shape shape)
{
    float yarn = MAX(1, surface->period / 6);

    b->angle = surface->angle + (fab_chance(random, 0.5F) ? (float)G_PI_2 : 0);
    b->softness = fab_uniform(random, 0.5F, 1.2F);
    b->bend_size = fab_log_uniform(random, 25, 120);
    switch (shape) {
    case SPECK:
        b->half_width = fab_log_uniform(random, 1.4F, 3.5F) * yarn;
        b->half_length = b->half_width * fab_log_uniform(random, 1, 2.5F);
        break;
    case BLOT:
        b->half_width = fab_log_uniform(random, 4, 40) * sqrtf(yarn);
        b->half_length = b->half_width * fab_log_uniform(random, 1, 2.2F);
        b->softness = fab_log_uniform(random, 0.6F, 0.6F * b->half_width);
        break;
    case LINE:
        b->half_width = MAX(0.8F, surface->period * fab_uniform(random, 0.3F, 1));
        b->half_length = fab_log_uniform(random, 8 + 3 * b->half_width, 400);
        b->bend = fab_uniform(random, 0, 0.012F) * b->bend_size;
        break;
    case THREAD:
        b->half_width = fab_log_uniform(random, 0.7F, 3) * sqrtf(yarn);
        b->half_length = fab_log_uniform(random, 10, 140);
        b->bend = fab_uniform(random, 0, 0.25F) * b->bend_size;
        break;
    case BAR:
        b->half_width = fab_log_uniform(random, 4, 28) * sqrtf(yarn);
        b->half_length = fab_log_uniform(random, 1.5F * b->half_width, 300);
        break;
    case SPREAD:
        b->half_width = fab_uniform(random, 28, 48);
        b->half_length = fab_uniform(random, 50, 200);
        break;
    }
    b->round = shape == SPECK || shape == BLOT;
    b->ragged = fab_uniform(random, 0, b->round ? 0.35F : 0.15F);
    b->patchy = shape != SPECK && fab_chance(random, 0.3F) ? fab_uniform(random, 0.1F, 0.4F) : 0;
    if (shape == THREAD || (b->round && fab_chance(random, 0.6F)))
        b->angle = fab_uniform(random, 0, (float)G_PI);
}

/* The least change of shade that stands out from sound cloth, over a flaw of this shape. */
static float faintest_tone(const FabBlemish *b, const FabSurface *surface)
{
    float area = 3.5F * b->half_width * MIN(b->half_length, 40);
    float noise = fab_mix(surface->rough, surface->spread, 0.45F);
    float pixels = noise * (0.25F + 5 * sqrtf(MAX(1, surface->period / 4) / area));
    float tolerated = 0.035F + 0.55F / sqrtf(area); /* however smooth the cloth */
    float yarns = 4 * surface->streak * MIN(1, sqrtf(surface->period / b->half_width));
    return sqrtf(fab_square(pixels) + fab_square(yarns) + fab_square(4 * surface->mottle) +
                 fab_square(tolerated));
}

/* Faults of structure cannot be seen where the structure cannot. */
static gboolean is_regular(const FabSurface *surface)
{
    return surface->spread > 0.06F && surface->spread > 1.7F * surface->rough;
}

static FabFault draw_fault(FabRandom *random, const FabSurface *surface, Shape shape)
{
    gboolean regular = is_regular(surface);

    if (shape == THREAD && fab_chance(random, 0.3F))
        return FAB_FAULT_CORD;
    if (shape != SPECK && shape != THREAD && shape != LINE && surface->spread > 0.05F &&
        fab_chance(random, 0.25F))
        return FAB_FAULT_STRANDS;
    if (shape == SPECK || shape == THREAD)
        return fab_chance(random, 0.5F)                      ? FAB_FAULT_COVER
               : shape == THREAD && fab_chance(random, 0.3F) ? FAB_FAULT_CREASE
                                                             : FAB_FAULT_STAIN;
    if (regular && fab_chance(random, 0.55F))
        return FAB_FAULT_SHIFT + fab_random_below(random, 4);
    return fab_chance(random, 0.55F)             ? FAB_FAULT_STAIN
           : regular && fab_chance(random, 0.5F) ? FAB_FAULT_DYE
                                                 : FAB_FAULT_COVER;
}

static FabBlemish random_blemish(FabRandom *random, const FabSurface *surface, Shape shape,
                                 int size)
{
    FabBlemish b = {.seed = (guint32)fab_random_bits(random), .texture = 1};

    b.x = fab_uniform(random, 0, (float)size);
    b.y = fab_uniform(random, 0, (float)size);
    draw_shape(&b, random, surface, shape);
    b.fault = draw_fault(random, surface, shape);
    b.across = fab_chance(random, 0.5F);
    b.tone = faintest_tone(&b, surface) * (fab_chance(random, 0.6F) ? -1.0F : 0.8F);
    b.tone *= fab_log_uniform(random, 1, fab_chance(random, 0.2F) ? 10 : 2.5F);
    b.tone = CLAMP(b.tone, -3, 1.3F);

    if (b.fault == FAB_FAULT_COVER)
        b.texture = fab_uniform(random, 0, 0.4F);
    if (b.fault == FAB_FAULT_CORD) {
        b.half_width = fab_uniform(random, 2, 5);
        b.texture = fab_uniform(random, 0, 0.6F);
        b.tone = CLAMP(b.tone, -0.7F, 0.7F);
    }
    if (b.fault == FAB_FAULT_STRANDS) {
        b.amount = fab_log_uniform(random, 1, 3);
        b.texture = fab_uniform(random, 0, 0.4F);
        b.tone = MIN(surface->spread * fab_uniform(random, 0.6F, 1.6F), 0.6F);
    }
    if (b.fault == FAB_FAULT_DYE)
        b.amount = fab_uniform(random, 0.5F, 1);
    if (b.fault == FAB_FAULT_SHIFT || b.fault == FAB_FAULT_TANGLE)
        b.amount = surface->period * fab_uniform(random, 0.55F, 1.4F);
    if (b.fault == FAB_FAULT_DENSITY)
        b.amount = powf(fab_log_uniform(random, 1.35F, 2.2F), fab_random_sign(random));
    if (b.fault == FAB_FAULT_SHIFT) /* the middle of a wide one would be sound cloth */
        b.half_width = MIN(b.half_width, 3 + surface->period);
    if (b.fault >= FAB_FAULT_DYE)
        b.softness = MIN(b.softness, 2);
    if (b.fault >= FAB_FAULT_SHIFT) {
        b.tone = 0.35F * surface->spread * fab_normal(random);
        b.texture = fab_log_uniform(random, 0.7F, 1.4F);
    }
    return b;
}

static FabBlemish random_slip(FabRandom *random, const FabSurface *surface, int size)
{
    FabBlemish b = random_blemish(random, surface, LINE, size);

    b.fault = FAB_FAULT_SLIP;
    b.half_width = MAX(2, surface->period * fab_uniform(random, 0.6F, 1.2F));
    b.half_length = 2.0F * size;
    b.bend = b.ragged = 0;
    b.amount = surface->slip * fab_uniform(random, 0.45F, 1.1F) * fab_random_sign(random);
    b.tone = 0.14F * surface->spread * fab_normal(random);
    b.texture = fab_log_uniform(random, 0.8F, 1.2F);
    return b;
}

/* A nep, a slub or a shadow of up to `strength` times the faintest flaw. */
static FabBlemish random_mark(FabRandom *random, const FabSurface *surface, Shape shape, int size,
                              float strength)
{
    FabBlemish b = random_blemish(random, surface, shape, size);

    b.fault = FAB_FAULT_STAIN;
    b.texture = 1;
    b.tone = faintest_tone(&b, surface) * strength * fab_uniform(random, 0.4F, 1);
    return b;
}

static void draw_square(FabBlemish blemish, const FabSurface *surface, int size, float *reflectance,
                        float *cover)
{
    for (int y = 0; y < size; y++)
        fab_blemish_draw(&blemish, surface, y, size, reflectance + y * size,
                         cover ? cover + y * size : NULL);
}

static Shape random_shape(FabRandom *random)
{
    static const Shape shapes[] = {SPECK,  SPECK,  SPECK,  SPECK, SPECK, SPECK, BLOT,
                                   BLOT,   BLOT,   BLOT,   LINE,  LINE,  LINE,  LINE,
                                   THREAD, THREAD, THREAD, BAR,   BAR,   SPREAD};
    return shapes[fab_random_below(random, G_N_ELEMENTS(shapes))];
}

FabSlubs fab_slubs_random(FabRandom *random, const FabSurface *surface)
{
    FabSlubs slubs = {0};

    if (surface->period < 9 && fab_chance(random, is_regular(surface) ? 0.1F : 0.5F))
        slubs.count = 4 + fab_random_below(random, 14);
    slubs.strength = fab_uniform(random, 0.6F, 1.2F);
    slubs.strength *= fab_chance(random, 0.7F) ? -1 : 1;
    slubs.angle = surface->angle + (fab_chance(random, 0.5F) ? (float)G_PI_2 : 0);
    return slubs;
}

static void scatter_marks(FabRandom *random, const FabSurface *surface, const FabSlubs *slubs,
                          int size, float *reflectance)
{
    for (int i = fab_random_below(random, 4); i > 0; i--)
        draw_square(random_mark(random, surface, random_shape(random), size,
                                0.35F * fab_random_sign(random)),
                    surface, size, reflectance, NULL);
    for (int i = 0; i < slubs->count; i++) {
        FabBlemish slub = random_mark(random, surface, i % 2 ? SPECK : LINE, size, slubs->strength);
        slub.angle = slubs->angle;
        slub.round = TRUE;
        slub.half_length = MIN(slub.half_length, fab_log_uniform(random, 5, 40));
        draw_square(slub, surface, size, reflectance, NULL);
    }
}

void fab_blemishes_scatter(FabRandom *random, const FabSurface *surface, const FabSlubs *slubs,
                           int size, float *reflectance, float *cover)
{
    int flaws = cover ? 1 + fab_random_below(random, 4) : 0;

    if (flaws > 0 && is_regular(surface) && fab_chance(random, 0.35F)) {
        draw_square(random_slip(random, surface, size), surface, size, reflectance, cover);
        flaws--;
    }
    scatter_marks(random, surface, slubs, size, reflectance);
    for (; flaws > 0; flaws--) {
        FabBlemish flaw = random_blemish(random, surface, random_shape(random), size);
        /* Among slubs, only a flaw that is like them must be stronger to count. */
        if (slubs->count > 0 && flaw.fault <= FAB_FAULT_COVER && flaw.tone * slubs->strength > 0 &&
            flaw.half_width < 4 && (flaw.round || fabsf(sinf(flaw.angle - slubs->angle)) < 0.3F))
            flaw.tone *= 1.9F * fabsf(slubs->strength);
        draw_square(flaw, surface, size, reflectance, cover);
    }
}
