/* Crops from a user's own pictures. */
#pragma once

#include "crop.h"
#include "trainer.h"

typedef struct {
    const FabExample *example;
    FabBox cloth;
    FabCell typical;
} FabSource;

/* Finds the cloth in the picture. Fails with FAB_ERROR_INPUT if there is none to learn from. */
gboolean fab_source_init(FabSource *source, const FabExample *example, GError **error);

void fab_crop_cut(FabCrop pair[FAB_PAIR], const FabSource *source, FabRandom *random);
