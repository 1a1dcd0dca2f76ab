/* How mcnnfeatures finds out which recipe its features are for.
 *
 * It asks downstream before each frame, and the answer travels with that frame. So a change of
 * recipe takes effect in both elements at the same frame, whatever queues lie between them. */
#pragma once

#include <gst/gst.h>

#include "engine/detect/recipe.h"

/* A new reference to the recipe of the lrdsaliency after `pad`, or NULL. `owner` is set to that
 * element, or to NULL if none answered, and `history` to its property. */
FabRecipe *fab_pad_ask_recipe(GstPad *pad, gconstpointer *owner, gboolean *history);

gboolean fab_query_asks_recipe(GstQuery *query);
/* Takes `recipe`, which may be NULL. */
void fab_query_answer_recipe(GstQuery *query, FabRecipe *recipe, gconstpointer owner,
                             gboolean history);
