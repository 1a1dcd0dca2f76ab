/* Crops from a user's own pictures. */
#pragma once

#include "crop.h"
#include "trainer.h"

typedef struct {
    const FabExample *example;
    FabBox cloth;
    FabCell typical;
} FabOriginal;

/* Finds the cloth in the picture. Fails with FAB_ERROR_INPUT if there is none to learn from. */
gboolean fab_original_init(FabOriginal *original, const FabExample *example, GError **error);

void fab_crop_cut(FabCrop pair[FAB_PAIR], const FabOriginal *original, FabRandom *random);
