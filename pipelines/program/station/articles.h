/* Articles: for each, its settings and a stack of recipes, of which the top one is in use. A recipe
 * is a folder with a file for each camera. For the worker. */
#pragma once

#include "station.h"

/* Its `id`, `name` and `settings`, and its recipe's `folder`, `facts` and `note`. NULL if there is
 * none of that name, or no name. */
json_t *fab_article_find(FabStation *station, const char *name);
/* The same for all, the last learnt first. */
json_t *fab_articles_list(FabStation *station, GError **error);

/* Whether each camera's recipe can be loaded. */
gboolean fab_article_check(const FabStation *station, const json_t *article, GError **error);

/* Adds the element's NAME=VALUE for its recipe and settings. */
void fab_article_add_properties(const FabStation *station, const json_t *article, int camera,
                                GStrvBuilder *properties);

/* The file for one camera in a recipe's `folder`. Any thread may call this. */
char *fab_article_file(const FabStation *station, const char *folder, int camera,
                       const char *extension);

/* Puts a recipe that has been learnt on top of its article's, and the article to use. */
gboolean fab_article_add_recipe(FabStation *station, json_t *task, GError **error);
