/* The station's database: its rolls, reviews, articles and settings. One caller at a time. */
#pragma once

#include "engine/base/json.h"

#define FAB_DATABASE_VERSION 1

typedef struct sqlite3 FabDatabase;

/* Makes it if it is not there. */
FabDatabase *fab_database_open(const char *path, GError **error);
void fab_database_close(FabDatabase *database);

/* Runs one statement, and returns its rows as objects. Each :name in it is bound to that member of
 * `values`, which may be NULL; a member that is missing is SQL's NULL. */
json_t *fab_database_query(FabDatabase *database, const char *sql, const json_t *values,
                           GError **error);

/* The first row; or NULL, with no error if there is none. */
json_t *fab_database_row(FabDatabase *database, const char *sql, const json_t *values,
                         GError **error);

/* Runs statements that are separated by semicolons: all of them, or none. */
gboolean fab_database_change(FabDatabase *database, const char *sql, const json_t *values,
                             GError **error);

/* What was last kept under `name`, or NULL. */
json_t *fab_database_recall(FabDatabase *database, const char *name);
gboolean fab_database_keep(FabDatabase *database, const char *name, const json_t *value,
                           GError **error);
