/* Describes a recipe to people. */
#pragma once

#include "engine/base/json.h"
#include "engine/detect/recipe.h"

/* On standard output. */
void fab_recipe_print(const FabRecipe *recipe);

json_t *fab_recipe_describe(const FabRecipe *recipe);
