/* One frame's inputs, whichever images and channels they come from. */
#pragma once

#include "../base/image.h"
#include "../base/scratch.h"
#include "ica.h"

#define FAB_MIXTURE_RUN 1024 /* the most pixels read at once */
#define FAB_TILES_ACROSS 4
#define FAB_TILES (FAB_TILES_ACROSS * FAB_TILES_ACROSS)

typedef struct {
    FabImage image;
    int channel; /* or -1 for the brightness */
} FabMixtureInput;

typedef struct {
    int width, height, count;
    FabMixtureInput inputs[FAB_ICA_MAX_INPUTS];
} FabMixture;

/* What an input's values mean. */
typedef struct {
    double black, white;
    gboolean chroma; /* U or V, which says nothing of brightness */
} FabLevels;

gboolean fab_mixture_init(FabMixture *mixture, const FabImage *images, int count, GError **error);

/* Whether a solution for the one can serve the other. */
gboolean fab_mixture_is_like(const FabMixture *a, const FabMixture *b);

float fab_mixture_at(const FabMixture *mixture, int input, int x, int y);

/* `x` is a multiple of FAB_MIXTURE_RUN. */
void fab_mixture_read(const FabMixture *mixture, int input, int x, int y, int count, float *out);

/* About `most` pixels at random, tile after tile, and as many from each. `memory` holds them. */
FabIcaSignals fab_mixture_sample_tiles(const FabMixture *mixture, int most, guint32 seed,
                                       FabScratch *memory);

/* Every pixel; or the same as above, if there are more than `most`. */
FabIcaSignals fab_mixture_sample(const FabMixture *mixture, int most, guint32 seed,
                                 FabScratch *memory);

/* Caps do not say how many of 16 bits are filled, so this goes by the samples. */
void fab_mixture_levels(const FabMixture *mixture, FabLevels *levels);
