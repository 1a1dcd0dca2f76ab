/* Describes a recipe to people. */
#pragma once

#include "engine/detect/recipe.h"

/* On standard output. */
void fab_recipe_print(const FabRecipe *recipe);
