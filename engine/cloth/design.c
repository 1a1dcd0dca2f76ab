#include "design.h"

#include <math.h>

#define SHORTEST_REPEAT 24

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
