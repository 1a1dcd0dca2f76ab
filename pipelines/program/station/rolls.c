#include "rolls.h"

#include "articles.h"
#include "cli/command.h"
#include "recordings.h"
#include "request.h"

#define REFRESH (G_TIME_SPAN_SECOND / 5)
#define REFRESH_SHARE 20 /* a long roll is read for a twentieth of the time at most */
#define SETTLING                                                                                   \
    (3 * G_TIME_SPAN_SECOND) /* after a review, before the report's files are written */
#define SPEED_TIME (G_TIME_SPAN_SECOND * 3 / 2)
#define LATEST 6 /* defects */

static gint64 id_of(const FabOpenRoll *open)
{
    return fab_json_integer(open->row, "id");
}

static void save(FabStation *station, FabOpenRoll *open)
{
    g_autoptr(GError) error = NULL;

    if (!fab_open_roll_save(station, open, TRUE, &error))
        fab_command_warn("%s", error->message);
}

static void put_away_viewed(FabStation *station)
{
    if (station->viewed && station->viewed->changed)
        save(station, station->viewed);
    g_clear_pointer(&station->viewed, fab_open_roll_free);
}

FabOpenRoll *fab_rolls_get(FabStation *station, gint64 id, GError **error)
{
    if (id == id_of(station->running))
        return station->running;
    if (!station->viewed || id != id_of(station->viewed)) {
        put_away_viewed(station);
        station->viewed = fab_open_roll_new(station, id, error);
    }
    return station->viewed;
}

/* By the length since a mark that is a second or so old. */
static void measure_speed(const json_t *last, json_t *summary)
{
    const double now = (double)g_get_monotonic_time(),
                 since = now - fab_json_number(last, "marked_at");
    const gboolean same = fab_json_integer(last, "id") == fab_json_integer(summary, "id");
    const double length = fab_json_number(summary, "length_mm");
    const gboolean waits = same && since < SPEED_TIME;

    fab_json_set(summary, "marked_at", waits ? now - since : now, 0);
    fab_json_set(summary, "marked_mm", waits ? fab_json_number(last, "marked_mm") : length, 1);
    fab_json_set(summary, "metres_per_minute",
                 same && !waits ? MAX(length - fab_json_number(last, "marked_mm"), 0) / 1000 *
                                      G_TIME_SPAN_MINUTE / since
                                : fab_json_number(last, "metres_per_minute"),
                 1);
}

static void summarise(FabStation *station)
{
    const FabReport *report = &station->running->report;
    const FabRoll *roll = report->roll;
    json_t *summary = fab_report_totals(report), *latest = json_array();
    int count = 0;

    for (guint i = roll->defects->len; i-- > 0;) {
        const FabRollDefect *defect = &g_array_index(roll->defects, FabRollDefect, i);
        if (fab_defect_stands(defect) && count++ < LATEST)
            json_array_append_new(latest, fab_defect_row(report, i));
    }
    json_object_del(summary, "pieces");
    fab_json_set(summary, "last_defect_mm", fab_json_number(json_array_get(latest, 0), "y_mm"), 1);
    fab_json_set(summary, "defects", count, 0);
    json_object_set_new(summary, "latest", latest);
    json_object_update_new(summary,
                           json_pack("{sf sf sb}", "mm_per_pixel",
                                     fab_json_number(station->scale, "mm_per_pixel"), "mm_per_row",
                                     fab_json_number(station->scale, "mm_per_row"), "line_scan",
                                     station->options->line_scan));
    measure_speed(station->summary, summary);
    fab_station_share(station, &station->summary, summary);
}

void fab_rolls_refresh(FabStation *station)
{
    const gint64 began = g_get_monotonic_time();

    fab_open_roll_read(station->running, TRUE);
    summarise(station);
    station->refresh_due =
        began + CLAMP(REFRESH_SHARE * (g_get_monotonic_time() - began), REFRESH, 10 * REFRESH);
    if (station->viewed && station->viewed->changed && began > station->viewed->changed + SETTLING)
        save(station, station->viewed);
    fab_recordings_make_room(station, FALSE);
}

gboolean fab_rolls_regrade(FabStation *station, FabOpenRoll *open, GError **error)
{
    if (!fab_open_roll_reload(station, open, error))
        return FALSE;
    if (open == station->running) {
        summarise(station);
        return TRUE;
    }
    open->changed = g_get_monotonic_time();
    return fab_open_roll_save(station, open, FALSE, error);
}

/* Sets what each camera's next chain is to be made with. */
static void plan_chains(FabStation *station)
{
    const json_t *row = station->running->row;
    g_autoptr(json_t) article = fab_article_find(station, fab_json_string(row, "article"));
    g_autofree char *name = g_strconcat("roll=", fab_json_string(row, "name"), NULL);
    g_autofree char *across =
        g_strdup_printf("mm-per-pixel=%.9f", fab_json_number(station->scale, "mm_per_pixel"));
    g_autofree char *along =
        g_strdup_printf("mm-per-row=%.9f", fab_json_number(station->scale, "mm_per_row"));
    FAB_STATION_LOCKED(station);

    for (int i = 0; i < station->camera_count; i++) {
        g_autoptr(GStrvBuilder) properties = g_strv_builder_new();
        g_strv_builder_add_many(properties, name, across, along, NULL);
        if (article)
            fab_article_add_properties(station, article, i, properties);
        g_strfreev(station->cameras[i].properties);
        station->cameras[i].properties = g_strv_builder_end(properties);
        station->cameras[i].unrecorded = FALSE;
    }
    g_free(station->roll_folder);
    station->roll_folder = g_strdup(station->running->folder);
    station->mm_per_pixel = fab_json_number(station->scale, "mm_per_pixel");
    station->has_article = article != NULL;
    json_decref(station->stop_rules);
    station->stop_rules =
        json_deep_copy(json_object_get(json_object_get(article, "settings"), "stops"));
    g_clear_pointer(&station->notice, g_free);
    g_clear_pointer(&station->match, g_free);
    station->wants_match = !article;
}

/* With every camera held between two frames, so that none is lost. Each makes its next chain
 * itself. */
static void change_chains(FabStation *station, gboolean anew)
{
    FabCamera *const end = station->cameras + station->camera_count;

    for (FabCamera *camera = station->cameras; camera < end && camera->runner; camera++)
        fab_runner_lock(camera->runner);
    plan_chains(station);
    for (FabCamera *camera = station->cameras; camera < end && camera->runner; camera++) {
        g_autoptr(GError) error = NULL;
        if (anew && !fab_runner_end_chain(camera->runner, &error))
            fab_command_warn("%s", error->message);
        if (camera->runner->chain)
            fab_chain_set(camera->runner->chain, camera->properties);
        fab_runner_unlock(camera->runner);
    }
}

static double limit_of(const FabStation *station, const json_t *article)
{
    const double limit = fab_json_number(json_object_get(article, "settings"), "limit");

    return isnan(limit) ? station->options->limit : limit;
}

void fab_rolls_follow_article(FabStation *station)
{
    g_autoptr(json_t) article =
        fab_article_find(station, fab_json_string(station->running->row, "article"));
    g_autoptr(json_t) values = json_pack("{sI sf}", "id", (json_int_t)id_of(station->running),
                                         "limit", limit_of(station, article));

    change_chains(station, FALSE);
    if (fab_database_change(station->database,
                            "UPDATE rolls SET limit_per_100_yd2 = :limit WHERE id = :id", values,
                            NULL))
        fab_rolls_regrade(station, station->running, NULL);
}

static void conclude(FabStation *station, FabOpenRoll *open)
{
    fab_open_roll_read(open, FALSE);
    save(station, open);
    fab_mqtt_publish_roll(station->mqtt, &open->report);
    fab_recordings_count(station, id_of(open));
}

#define END_ROLL "UPDATE rolls SET ended = datetime('now', 'localtime') WHERE ended IS NULL"
#define LAST_ROLL "SELECT * FROM rolls ORDER BY id DESC LIMIT 1"

static FabOpenRoll *add_roll(FabStation *station, json_t *values, GError **error)
{
    g_autoptr(json_t) last = fab_database_row(station->database, LAST_ROLL, NULL, NULL);

    json_object_del(last, "name");
    json_object_update_missing(values, last);
    const char *name = fab_json_string(values, "article");
    g_autoptr(json_t) article = fab_article_find(station, name);
    if (name && !article) {
        fab_refuse(error, 400, "there is no article \"%s\"", name);
        return NULL;
    }
    if (article && !fab_article_check(station, article, error))
        return NULL;
    fab_json_set(values, "cameras", station->camera_count, 0);
    fab_json_set(values, "limit", limit_of(station, article), 3);
    if (!fab_database_change(
            station->database,
            END_ROLL
            "; INSERT INTO rolls (name, article, lot, loom, started, cameras, limit_per_100_yd2)"
            " VALUES (coalesce(:name, strftime('%Y%m%d-%H%M%S', 'now', 'localtime')), :article, "
            ":lot, :loom, datetime('now', 'localtime'), :cameras, :limit)",
            values, error))
        return NULL;
    g_autoptr(json_t) row = fab_database_row(station->database, LAST_ROLL, NULL, error);
    return row ? fab_open_roll_new(station, fab_json_integer(row, "id"), error) : NULL;
}

gboolean fab_rolls_begin(FabStation *station, json_t *values, GError **error)
{
    FabOpenRoll *next = add_roll(station, values, error), *ended = station->running;

    if (!next)
        return FALSE;
    station->running = next;
    change_chains(station, TRUE);
    summarise(station);
    if (ended) {
        put_away_viewed(station);
        conclude(station, station->viewed = ended);
        fab_recordings_make_room(station, TRUE);
    }
    return TRUE;
}

gboolean fab_rolls_open(FabStation *station, GError **error)
{
    g_autoptr(json_t) last = fab_database_row(station->database, LAST_ROLL, NULL, NULL);
    g_autoptr(json_t) stale = fab_database_query(
        station->database, "SELECT id FROM rolls WHERE stale AND ended IS NOT NULL", NULL, NULL);
    g_autoptr(json_t) values = json_pack("{ss*}", "name", station->options->roll);

    fab_recordings_make_room(station, TRUE);
    for (size_t i = 0; i < json_array_size(stale); i++) {
        FabOpenRoll *open =
            fab_open_roll_new(station, fab_json_integer(json_array_get(stale, i), "id"), NULL);
        if (open)
            conclude(station, open);
        g_clear_pointer(&open, fab_open_roll_free);
    }
    /* The log of a roll that was interrupted goes on, and shows the break as a gap. */
    if (last && !fab_json_string(last, "ended")) {
        station->running = fab_open_roll_new(station, fab_json_integer(last, "id"), error);
        if (!station->running)
            return FALSE;
        if (fab_json_integer(last, "cameras") == station->camera_count) {
            station->running->interrupted = station->running->roll->extent.length > 0;
            plan_chains(station);
            fab_rolls_refresh(station);
            return TRUE;
        }
    }
    g_autoptr(GError) refusal = NULL;
    if (fab_rolls_begin(station, values, &refusal))
        return TRUE;
    fab_command_warn("going on with no article: %s", refusal->message);
    fab_json_set_text(values, "article", NULL);
    return fab_rolls_begin(station, values, error);
}

void fab_rolls_close(FabStation *station)
{
    if (station->running && fab_database_change(station->database, END_ROLL, NULL, NULL))
        conclude(station, station->running);
    put_away_viewed(station);
    g_clear_pointer(&station->running, fab_open_roll_free);
}

gboolean fab_post_roll(FabStation *station, FabRequest *request, GError **error)
{
    static const char *const names[] = {"name", "article", "lot", "loom"};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (!fab_request_check_name(request, names[i], error))
            return FALSE;
    return fab_rolls_begin(station, request->values, error) &&
           fab_request_answer(request, json_deep_copy(station->running->row));
}

gboolean fab_post_scale(FabStation *station, FabRequest *request, GError **error)
{
    if (!fab_request_check_number(request, "mm_per_pixel", 0.0001, 1000, error) ||
        !fab_request_check_number(request, "mm_per_row", 0.0001, 1000, error))
        return FALSE;
    g_autoptr(json_t) scale = json_deep_copy(station->scale);
    for (const char *const *key = (const char *const[]){"mm_per_pixel", "mm_per_row", NULL}; *key;
         key++)
        if (fab_json_number(request->values, *key) > 0)
            fab_json_set(scale, *key, fab_json_number(request->values, *key), 9);
    if (!(fab_json_number(scale, "mm_per_pixel") > 0))
        return fab_refuse(error, 400, "set the scale across the cloth, mm_per_pixel, first");
    if (!fab_database_keep(station->database, "scale", scale, error))
        return FALSE;
    json_decref(station->scale);
    station->scale = g_steal_pointer(&scale);
    change_chains(station, TRUE);
    summarise(station);
    return fab_get_status(station, request, error);
}

gboolean fab_get_roll_file(FabStation *station, FabRequest *request, GError **error)
{
    const char *least = fab_json_string(request->values, "least_piece");
    char *end = NULL;
    const double piece = least ? g_ascii_strtod(least, &end) : FAB_LEAST_PIECE;

    if (least && (end == least || *end || !(piece >= 0)))
        return fab_refuse(error, 400, "least_piece must be a number of metres");
    if (g_ascii_isdigit(*request->file)) {
        g_free(request->file);
        request->file = g_strdup("roll.json");
    }
    if (!fab_report_has_file(request->file))
        return fab_refuse(error, 404, "a roll has no such file");
    FabOpenRoll *open = fab_rolls_get(station, request->numbers[0], error);
    if (!open)
        return FALSE;

    g_autoptr(GArray) cuts = fab_roll_plan_cuts(open->roll, &open->report.assessment, piece);
    FabReport report = open->report;
    report.least_piece = piece;
    report.cuts = cuts;
    request->content = g_string_free_to_bytes(fab_report_render(&report, request->file));
    return TRUE;
}
