/* A stream's frame logs: a file for each roll, with its start and totals lines. */
#pragma once

#include "frame-log.h"

G_BEGIN_DECLS

/* One caller at a time. */
typedef struct FabRollLog FabRollLog;

/* The first roll is appended to `path`. */
FAB_API FabRollLog *fab_roll_log_open(const char *path, GError **error);
FAB_API void fab_roll_log_free(FabRollLog *log);

/* The roll's file, with its start line written. */
FAB_API FabFrameLog *fab_roll_log_use(FabRollLog *log, GError **error);
FAB_API const char *fab_roll_log_path(const FabRollLog *log);

/* Writes the totals, if anything was logged since the last ones. */
FAB_API gboolean fab_roll_log_end(FabRollLog *log, GError **error);

/* Ends the roll and moves on to a new file, STEM-ROLL.EXTENSION, which is numbered if that name is
 * taken; a pipe or device takes every roll. Before anything is logged, it only names the first
 * roll. `roll` may be NULL. */
FAB_API gboolean fab_roll_log_next(FabRollLog *log, const char *roll, GError **error);

G_END_DECLS
