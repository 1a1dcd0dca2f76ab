/* Stripes, checks and prints: dye that is laid over a weave, and repeats over many yarns. */
#pragma once

#include "engine/base/random.h"
#include "simulator.h"

#define FAB_MOST_FIGURES 10

/* A band of dyed yarns, or a printed ellipse. Places and sizes are shares of the repeat. */
typedef struct {
    float centre[2], radius[2], ink;
} FabFigure;

typedef struct {
    FabDesign kind;
    float repeat[2]; /* pixels across and along */
    gboolean yarn_dyed;
    int way; /* that stripes change along */
    float ground;
    int count;
    FabFigure figures[FAB_MOST_FIGURES];
    float contrast; /* that yarns of two dyes add where they cross */
} FabDyes;

FabDyes fab_dyes_random(FabRandom *random, FabDesign kind, float longest_repeat);
