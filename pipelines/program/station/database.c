#include "database.h"

#include <sqlite3.h>

#include "engine/base/error.h"

#define BUSY_MILLISECONDS 2000 /* for which a backup may hold the file */

/* A roll's results are those of its logs and reviews; `stale` says that they, or its report's
 * files, have yet to be brought up to date. A review names its defect as FabRollDefect does. */
static const char schema[] =
    "CREATE TABLE rolls (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, article TEXT, "
    "lot TEXT, loom TEXT,"
    " started TEXT NOT NULL, ended TEXT, cameras INTEGER NOT NULL, limit_per_100_yd2 REAL NOT NULL,"
    " grade TEXT, points INTEGER, points_per_100_yd2 REAL, length_mm REAL, inspected_area_m2 REAL,"
    " defects INTEGER, stale INTEGER NOT NULL DEFAULT 1, picture_bytes INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE reviews (roll INTEGER NOT NULL, camera INTEGER NOT NULL, line INTEGER NOT NULL,"
    " rejected INTEGER NOT NULL, kind TEXT, points INTEGER, size REAL NOT NULL, time TEXT NOT NULL,"
    " PRIMARY KEY (roll, camera, line));"
    "CREATE TABLE articles (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, "
    "settings TEXT NOT NULL);"
    "CREATE TABLE recipes (id INTEGER PRIMARY KEY AUTOINCREMENT, article INTEGER NOT NULL, folder "
    "TEXT NOT NULL,"
    " time TEXT NOT NULL, note TEXT NOT NULL, facts TEXT NOT NULL, roll INTEGER, camera INTEGER, "
    "line INTEGER);"
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);"
    "PRAGMA user_version = " G_STRINGIFY(FAB_DATABASE_VERSION);

static gboolean fail(FabDatabase *database, GError **error)
{
    g_set_error(error, G_FILE_ERROR,
                sqlite3_errcode(database) == SQLITE_FULL ? G_FILE_ERROR_NOSPC : G_FILE_ERROR_FAILED,
                "the station's database: %s", sqlite3_errmsg(database));
    return FALSE;
}

static void bind_values(sqlite3_stmt *statement, const json_t *values)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const json_t *value =
            json_object_get(values, sqlite3_bind_parameter_name(statement, i) + 1);
        if (json_is_string(value))
            sqlite3_bind_text(statement, i, json_string_value(value), -1, SQLITE_STATIC);
        else if (json_is_real(value))
            sqlite3_bind_double(statement, i, json_real_value(value));
        else if (json_is_integer(value) || json_is_boolean(value))
            sqlite3_bind_int64(statement, i, json_integer_value(value) + json_is_true(value));
        else if (json_is_object(value) || json_is_array(value))
            sqlite3_bind_text(statement, i, fab_json_text(value), -1, g_free);
    }
}

/* Columns whose names begin with "json_" hold JSON, and lose that beginning. */
static json_t *row_of(sqlite3_stmt *statement)
{
    json_t *row = json_object();

    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        const int type = sqlite3_column_type(statement, i);
        const char *text =
            type == SQLITE_TEXT ? (const char *)sqlite3_column_text(statement, i) : NULL;
        if (g_str_has_prefix(name, "json_"))
            json_object_set_new(row, name + strlen("json_"),
                                text ? json_loads(text, JSON_DECODE_ANY, NULL) : json_null());
        else if (type == SQLITE_INTEGER)
            json_object_set_new_nocheck(row, name,
                                        json_integer(sqlite3_column_int64(statement, i)));
        else if (type == SQLITE_FLOAT)
            json_object_set_new_nocheck(row, name, json_real(sqlite3_column_double(statement, i)));
        else
            fab_json_set_text(row, name, text);
    }
    return row;
}

/* Moves `sql` on past the statement. */
static json_t *run_next(FabDatabase *database, const char **sql, const json_t *values,
                        GError **error)
{
    sqlite3_stmt *statement = NULL;
    json_t *rows = json_array();
    int status = sqlite3_prepare_v2(database, *sql, -1, &statement, sql);

    if (status == SQLITE_OK) {
        bind_values(statement, values);
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            json_array_append_new(rows, row_of(statement));
    }
    if (status != SQLITE_DONE) {
        fail(database, error);
        g_clear_pointer(&rows, json_decref);
    }
    sqlite3_finalize(statement);
    return rows;
}

json_t *fab_database_query(FabDatabase *database, const char *sql, const json_t *values,
                           GError **error)
{
    return run_next(database, &sql, values, error);
}

json_t *fab_database_row(FabDatabase *database, const char *sql, const json_t *values,
                         GError **error)
{
    g_autoptr(json_t) rows = fab_database_query(database, sql, values, error);

    return json_incref(json_array_get(rows, 0));
}

gboolean fab_database_change(FabDatabase *database, const char *sql, const json_t *values,
                             GError **error)
{
    g_autofree char *all = g_strconcat("BEGIN IMMEDIATE;", sql, ";COMMIT", NULL);

    for (const char *next = all; *next;) {
        g_autoptr(json_t) rows = run_next(database, &next, values, error);
        if (!rows) {
            sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean check_version(FabDatabase *database, GError **error)
{
    g_autoptr(json_t) row = fab_database_row(database, "PRAGMA user_version", NULL, error);
    const gint64 version = fab_json_integer(row, "user_version");

    if (version > FAB_DATABASE_VERSION) {
        g_set_error(error, FAB_ERROR, FAB_ERROR_VERSION,
                    "the station's database is of version %" G_GINT64_FORMAT
                    ", from a later release",
                    version);
        return FALSE;
    }
    return row && (version > 0 || fab_database_change(database, schema, NULL, error));
}

FabDatabase *fab_database_open(const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); /* and so not a "file:" URI */
    FabDatabase *database = NULL;

    if (sqlite3_open(absolute, &database) != SQLITE_OK ||
        sqlite3_busy_timeout(database, BUSY_MILLISECONDS) != SQLITE_OK)
        fail(database, error);
    else if (check_version(database, error))
        return database;
    sqlite3_close(database);
    return NULL;
}

void fab_database_close(FabDatabase *database)
{
    sqlite3_close(database);
}

json_t *fab_database_recall(FabDatabase *database, const char *name)
{
    g_autoptr(json_t) values = json_pack("{ss}", "name", name);
    g_autoptr(json_t) row = fab_database_row(
        database, "SELECT value AS json_value FROM settings WHERE name = :name", values, NULL);

    return json_incref(json_object_get(row, "value"));
}

gboolean fab_database_keep(FabDatabase *database, const char *name, const json_t *value,
                           GError **error)
{
    g_autoptr(json_t) values = json_pack("{ss sO}", "name", name, "value", value);

    return fab_database_change(database, "REPLACE INTO settings VALUES (:name, :value)", values,
                               error);
}
