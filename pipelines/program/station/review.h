/* What a person says of a defect. It goes in the database, and never in the log. For the worker. */
#pragma once

#include "station.h"

/* These take a defect's `roll`, `camera`, `line` and `size`; and the first its `rejected`, `kind`
 * and `points` too. */
#define FAB_SQL_REVIEW                                                                             \
    "REPLACE INTO reviews VALUES (:roll, :camera, :line, :rejected, :kind, :points, :size, "       \
    "datetime('now', 'localtime'))"
#define FAB_SQL_STALE "UPDATE rolls SET stale = 1 WHERE id = :roll"
