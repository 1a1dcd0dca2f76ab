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

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FabRecipe, fab_recipe_unref)

G_END_DECLS
