#include "design.h"

#include "noise.h"

#define SHORTEST_REPEAT 24

static float wrapped(double share)
{
    return (float)(share - (double)fab_floor(share + 0.5));
}

/* A printed edge is a pixel or two wide. */
static float cover(float pixels_inside)
{
    return fab_clamp(0.5F + pixels_inside / 2, 0, 1);
}

static float band_shade(const FabDyes *dyes, int way, double place)
{
    const float repeat = dyes->repeat[way];
    float shade = dyes->ground;

    for (const FabFigure *band = dyes->figures; band < dyes->figures + dyes->count; band++) {
        const float off = fabsf(wrapped(place / repeat - band->centre[0]));
        shade = fab_mix(shade, band->ink, cover(repeat * (band->radius[0] - off)));
    }
    return shade;
}

static float print_shade(const FabDyes *dyes, const double place[2])
{
    float shade = dyes->ground;

    for (const FabFigure *motif = dyes->figures; motif < dyes->figures + dyes->count; motif++) {
        float squares = 0;
        for (int way = 0; way < 2; way++)
            squares += fab_square(wrapped(place[way] / dyes->repeat[way] - motif->centre[way]) /
                                  motif->radius[way]);
        const float size = dyes->repeat[0] * MIN(motif->radius[0], motif->radius[1]);
        shade = fab_mix(shade, motif->ink, cover(size * (1 - sqrtf(squares))));
    }
    return shade;
}

float fab_dyes_shade(const FabDyes *dyes, const double place[2], const double yarn[2], int top)
{
    if (dyes->kind == FAB_DESIGN_PRINT)
        return print_shade(dyes, place);
    if (dyes->kind == FAB_DESIGN_STRIPES)
        return band_shade(dyes, dyes->way, (dyes->yarn_dyed ? yarn : place)[dyes->way]);
    if (dyes->yarn_dyed)
        return band_shade(dyes, top, yarn[top]);
    return (band_shade(dyes, 0, place[0]) + band_shade(dyes, 1, place[1])) / 2;
}

FabDyes fab_dyes_random(FabRandom *random, FabDesign kind, float longest_repeat)
{
    const gboolean print = kind == FAB_DESIGN_PRINT, dark_ground = fab_chance(random, 0.3F);
    const float repeat = fab_log_uniform(random, SHORTEST_REPEAT * (print ? 2 : 1), longest_repeat);
    const float darkest = fab_log_uniform(random, 0.2F, 0.7F), lightest = 1.25F;
    FabDyes dyes = {kind, {repeat, repeat * fab_uniform(random, 0.8F, 1.2F)}};

    dyes.yarn_dyed = !print && fab_chance(random, 0.7F);
    dyes.way = fab_chance(random, 0.3F);
    dyes.ground = lightest * (dark_ground ? darkest : 1);
    dyes.count = print ? 4 + fab_random_below(random, FAB_MOST_FIGURES - 3)
                       : 1 + fab_random_below(random, repeat < 60 ? 1 : 3);
    for (int i = 0; i < dyes.count; i++) {
        FabFigure *figure = &dyes.figures[i];
        const float strength = i == 0 ? 1 : fab_uniform(random, 0.4F, 1);
        for (int way = 0; way < 2; way++) {
            figure->centre[way] = fab_uniform(random, 0, 1);
            figure->radius[way] = print    ? fab_uniform(random, 0.04F, 0.2F)
                                  : i == 0 ? fab_uniform(random, 0.1F, 0.25F)
                                           : fab_uniform(random, 0.02F, 0.12F);
        }
        figure->ink = lightest * powf(darkest, dark_ground ? 1 - strength : strength);
    }
    dyes.contrast = kind == FAB_DESIGN_CHECKS && dyes.yarn_dyed ? -0.3F * logf(darkest) : 0;
    return dyes;
}
