#pragma once

#include "engine/detect/recipe.h"
#include "engine/detect/saliency/dust.h"
#include "engine/detect/saliency/standard.h"

/* Made with g_atomic_rc_box_new0(). */
struct FabRecipe {
    FabModel *model;
    int block_size;
    FabStandard standard;
    int width, height; /* of the frames that the specks belong to */
    GArray *specks;
};

FabRecipe *fab_recipe_from_bytes(GBytes *bytes, GError **error);

/* Fails with FAB_ERROR_MISMATCH unless the features come from this model and block size. */
gboolean fab_features_check_origin(const FabFeatures *features, const FabModel *model,
                                   int block_size, GError **error);
