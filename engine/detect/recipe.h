/* What clean cloth of one article looks like on one camera. A recipe never changes, so any number
 * of threads may share it. */
#pragma once

#include "../network/model.h"

G_BEGIN_DECLS

typedef struct FabRecipe FabRecipe;

FAB_API FabRecipe *fab_recipe_load(const char *path, GError **error);
/* Replaces `path` atomically. */
FAB_API gboolean fab_recipe_save(const FabRecipe *recipe, const char *path, GError **error);

FAB_API FabRecipe *fab_recipe_ref(FabRecipe *recipe);
FAB_API void fab_recipe_unref(FabRecipe *recipe);

/* A recipe carries the model that it was learnt with. Features must come from that model, at
 * this block size. */
FAB_API FabModel *fab_recipe_model(const FabRecipe *recipe);
FAB_API int fab_recipe_block_size(const FabRecipe *recipe);

/* The SHA-256 digest of the file that it was loaded from, in hexadecimal; or NULL. */
FAB_API const char *fab_recipe_digest(const FabRecipe *recipe);

/* The marks that a recipe's sensitivity is measured by, in pixels: a square's side, and a line's
 * width and length. */
#define FAB_PLANTED_SPOT 8
#define FAB_PLANTED_LINE 2
#define FAB_PLANTED_LENGTH 128

/* What a recipe knows. One from format 1 has 0 for whatever that did not hold. */
typedef struct {
    int frames;
    double distinct_frames; /* the same, less the cloth that frames share with the one before */
    gboolean wants_more;    /* with so little cloth, the threshold is cautious and unsure */
    int width, height;      /* of the frames; 0 if they differed */
    gboolean patterned, colour;
    gboolean knows_margins;
    int margins[4]; /* pixels of background on the left, the right, the top and the bottom */
    int dusty_pixels;
    double threshold; /* in multiples of sound cloth's saliency */
    /* By what share of its brightness a mark must be darker than the cloth, to be found in most
     * places. Over 1 if not even a black one is. */
    double faintest_spot, faintest_line;
} FabRecipeFacts;

FAB_API FabRecipeFacts fab_recipe_facts(const FabRecipe *recipe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabRecipe, fab_recipe_unref)

G_END_DECLS
