/* Finds rolls, and sums them up. */
#include "request.h"
#include "rolls.h"

#define COLUMNS                                                                                    \
    "id,name,article,lot,loom,started,ended,grade,points,points_per_100_yd2,length_mm,defects"
#define WANTED                                                                                     \
    " FROM rolls WHERE (:name IS NULL OR instr(lower(name), lower(:name)))"                        \
    " AND (:article IS NULL OR article = :article COLLATE NOCASE) AND (:lot IS NULL OR lot = "     \
    ":lot COLLATE NOCASE)"                                                                         \
    " AND (:loom IS NULL OR loom = :loom COLLATE NOCASE)"                                          \
    " AND (:from IS NULL OR started >= :from) AND (:to IS NULL OR started < date(:to, '+1 day'))"

static gboolean check_filters(FabStation *station, FabRequest *request, GError **error)
{
    static const struct {
        const char *key, *pattern, *form;
    } filters[] = {{"name"},
                   {"article"},
                   {"lot"},
                   {"loom"},
                   {"from", "^[0-9]{4}-[01][0-9]-[0-3][0-9]$", "a date such as 2027-01-31"},
                   {"to", "^[0-9]{4}-[01][0-9]-[0-3][0-9]$", "a date such as 2027-01-31"},
                   {"most", "^[0-9]{1,9}$", "a whole number"}};

    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++) {
        if (!fab_request_check_name(request, filters[i].key, error))
            return FALSE;
        const char *value = fab_json_string(request->values, filters[i].key);
        if (value && filters[i].pattern && !g_regex_match_simple(filters[i].pattern, value, 0, 0))
            return fab_refuse(error, 400, "%s must be %s", filters[i].key, filters[i].form);
    }
    /* On a full disk, the running roll's row is merely old. */
    fab_open_roll_save(station, station->running, FALSE, NULL);
    return TRUE;
}

gboolean fab_get_rolls(FabStation *station, FabRequest *request, GError **error)
{
    return check_filters(station, request, error) &&
           fab_request_answer(request,
                              fab_database_query(station->database,
                                                 "SELECT " COLUMNS WANTED
                                                 " ORDER BY id DESC LIMIT coalesce(:most + 0, -1)",
                                                 request->values, error));
}

gboolean fab_get_rolls_csv(FabStation *station, FabRequest *request, GError **error)
{
    if (!fab_get_rolls(station, request, error))
        return FALSE;
    g_autoptr(json_t) rows = g_steal_pointer(&request->answer);
    GString *text = g_string_new(NULL);
    fab_csv_append(text, COLUMNS, rows);
    request->content = g_string_free_to_bytes(text);
    return TRUE;
}

#define TREND(group)                                                                               \
    "SELECT " group                                                                                \
    " AS name, count(*) AS rolls, sum(grade = 'fail') AS failed, sum(points) AS points,"           \
    " round(sum(points) * 100 * 0.9144 * 0.9144 / sum(inspected_area_m2), 2) AS "                  \
    "points_per_100_yd2" WANTED " AND inspected_area_m2 > 0 GROUP BY 1 ORDER BY 1"

gboolean fab_get_trends(FabStation *station, FabRequest *request, GError **error)
{
    static const char *const trends[][2] = {
        {"loom", TREND("loom")},
        {"article", TREND("article")},
        {"week", TREND("date(started, 'weekday 0', '-6 days')")}};
    g_autoptr(json_t) all = json_object();

    if (!check_filters(station, request, error))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(trends); i++)
        if (json_object_set_new(
                all, trends[i][0],
                fab_database_query(station->database, trends[i][1], request->values, error)) != 0)
            return FALSE;
    return fab_request_answer(request, g_steal_pointer(&all));
}
