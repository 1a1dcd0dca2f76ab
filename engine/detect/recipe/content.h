/* What a recipe holds. */
#pragma once

#include "engine/detect/recipe.h"
#include "engine/detect/saliency/dust.h"
#include "engine/detect/saliency/reference.h"
#include "engine/detect/saliency/selvedge.h"

/* Only the learner changes one, and only before anybody else has it. */
struct FabRecipe {
    FabModel *model;
    char *digest; /* of the file that it was read from, or NULL */
    int block_size;
    FabReference reference;

    /* What is fixed in the camera's view. */
    int width, height; /* of the frames, or 0 if they differed */
    FabBox region;     /* 0 wide if it is not known */
    FabMargins margins;
    FabSelvedges selvedges;
    GArray *specks;

    GPtrArray *sheets;      /* of patterned cloth */
    FabMemory *memories[2]; /* of them: in grey, and in colour if they have it */
    float faintest[2];      /* as in FabRecipeFacts */
};

/* How many frames' worth of distinct cloth it was learnt from; 0 if it comes from format 1. */
static inline float fab_recipe_evidence(const FabRecipe *recipe)
{
    return recipe->reference.distances.weight;
}

/* With nothing learnt. */
FabRecipe *fab_recipe_new(FabModel *model, int block_size);
FabRecipe *fab_recipe_from_bytes(GBytes *bytes, GError **error);

/* Makes the memories from the sheets. */
void fab_recipe_index(FabRecipe *recipe, FabWorkers *workers);

/* The one to match `seen` with, or NULL if it is to be taken as plain. */
const FabMemory *fab_recipe_memory(const FabRecipe *recipe, const FabSheet *seen);

/* In another view, the cloth may be anywhere. A line-scan frame's height is no part of it. */
static inline gboolean fab_recipe_knows_view(const FabRecipe *recipe, FabBox region)
{
    return recipe->region.x == region.x && recipe->region.width == region.width;
}

/* How much background a frame may show. The recipe may be NULL. */
FabMargins fab_recipe_allows(const FabRecipe *recipe, FabBox region);

/* Fails with FAB_ERROR_MISMATCH unless the features come from this model and block size. */
gboolean fab_features_check_origin(const FabFeatures *features, const FabModel *model,
                                   int block_size, GError **error);
