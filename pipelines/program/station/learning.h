/* Slow work on recipes, which has a thread of its own. These are for the worker. */
#pragma once

#include "station.h"

/* Learns the article `name` from so many `frames` of the cameras; or, from the file `frame` of one
 * `camera`, that its marks are normal. `base` is the article to extend, or NULL. The status tells
 * how it goes, and fab_article_add_recipe() gets the task at the end. Fails if another is under
 * way. */
gboolean fab_learning_begin(FabStation *station, const json_t *task, const json_t *base,
                            GError **error);
gboolean fab_learning_is_busy(FabStation *station);

/* If the cloth may be another stored article's, finds out which for the status. */
void fab_learning_match(FabStation *station);
