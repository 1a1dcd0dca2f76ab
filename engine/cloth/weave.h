/* Procedural cloth, as a function of place. */
#pragma once

#include "design.h"
#include "engine/base/cpu.h"
#include "surface.h"

#define FAB_MAX_REPEAT 12
#define FAB_MOTIF_SIZE 48

typedef struct {
    FabSurface surface;
    FabWeave weave;
    guint32 seed;
    float cosine, sine, skew;
    float pitch[2]; /* of the ends and of the picks */

    /* The draft: which yarn lies on top at each crossing, and each yarn's dye. */
    int repeat[2];
    guint8 raised[FAB_MAX_REPEAT][FAB_MAX_REPEAT];
    float dye[2][FAB_MAX_REPEAT];
    float gap, crimp, sheen, slant;

    /* A print or jacquard motif over the weave. */
    float motif_strength, motif_pitch[2], motif_skew;
    float motif[FAB_MOTIF_SIZE + 1][FAB_MOTIF_SIZE + 1];

    FabDyes dyes;

    /* How real cloth strays from its draft without being faulty. */
    float relief, bow, bow_size, jitter, spacing;
    float uneven[2], slub_length, slubby, fuzz;
    float grain, grain_size, mottle, mottle_size;
    float fold, fold_across[2]; /* soft shadows, and their frequency in x and y */

    float mean, gain; /* bring the draft's shades to the cloth's contrast */
} FabCloth;

/* `yarn_size` of 0 picks one. */
void fab_cloth_init(FabCloth *cloth, FabRandom *random, FabWeave weave, float yarn_size);

void fab_cloth_dye(FabCloth *cloth, FabDyes dyes);

typedef struct {
    /* As a surface's `read`. */
    void (*weave)(const FabCloth *cloth, double x, double y, int count, float *out);
    /* The regular part alone, at a place along the weft and the warp. */
    float (*draft)(const FabCloth *cloth, double u, double v);
} FabLoom;

FAB_CPU_DECLARE(FabLoom, fab_loom);
