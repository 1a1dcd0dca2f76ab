/* The running roll, and the change from one to the next. For the worker. */
#pragma once

#include "open-roll.h"

/* Before the threads start, and after they end. */
gboolean fab_rolls_open(FabStation *station, GError **error);
void fab_rolls_close(FabStation *station);

/* Ends the running roll, and begins one with this `name`, `article`, `lot` and `loom`. What is left
 * out is as it was, but for the name, which is then the time. */
gboolean fab_rolls_begin(FabStation *station, json_t *values, GError **error);

/* Brings the running roll's summary, and files that have gone stale, up to date. */
void fab_rolls_refresh(FabStation *station);

/* Gives the cameras the running roll's article as it is now. */
void fab_rolls_follow_article(FabStation *station);

/* It lasts until the next call. */
FabOpenRoll *fab_rolls_get(FabStation *station, gint64 id, GError **error);

/* Call once the database has a new review of the roll. */
gboolean fab_rolls_regrade(FabStation *station, FabOpenRoll *open, GError **error);
