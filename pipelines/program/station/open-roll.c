#include "open-roll.h"

#include "request.h"

#define MOST_GROWTH 1.5

char *fab_roll_folder(const FabStation *station, gint64 id)
{
    return g_strdup_printf("%s/rolls/%06" G_GINT64_FORMAT, station->folder, id);
}

gboolean fab_defect_stands(const FabRollDefect *defect)
{
    return !defect->review.rejected && !g_str_equal(defect->kind, "lint");
}

static FabReview review_of(const json_t *row)
{
    FabReview review = {fab_json_integer(row, "rejected") != 0, NULL,
                        json_is_integer(json_object_get(row, "points")),
                        (int)fab_json_integer(row, "points")};

    for (int i = 0; FAB_KINDS[i]; i++)
        if (g_strcmp0(FAB_KINDS[i], fab_json_string(row, "kind")) == 0)
            review.kind = FAB_KINDS[i];
    return review;
}

static void grade(FabOpenRoll *open)
{
    const json_t *row = open->row;

    FAB_EACH (FabRollDefect, defect, open->roll->defects) {
        const json_t *review = json_object_get(open->reviews, fab_defect_key(defect).text);
        defect->review = fab_defect_size(defect) <= MOST_GROWTH * fab_json_number(review, "size")
                             ? review_of(review)
                             : (FabReview){0};
    }
    fab_report_clear(&open->report);
    open->report = fab_report_of(open->roll, FAB_MM_PER_METRE,
                                 fab_json_number(row, "limit_per_100_yd2"), FAB_LEAST_PIECE);
    open->report.labels =
        json_pack("{sI ss? ss? ss?}", "id", (json_int_t)fab_json_integer(row, "id"), "article",
                  fab_json_string(row, "article"), "lot", fab_json_string(row, "lot"), "loom",
                  fab_json_string(row, "loom"));
}

static FabRoll *read_camera(FabOpenRoll *open, int camera, gboolean running, GError **error)
{
    g_autofree char *path = fab_camera_log_path(open->folder, camera);
    FabReadSettings settings = FAB_READ_DEFAULTS;
    FILE *log = fopen(path, "rbe");

    if (!log)
        return NULL;
    if (!open->readers[camera])
        open->readers[camera] = fab_roll_reader_new(strrchr(path, '/') + 1);
    settings.camera = camera;
    settings.running = running;
    FabRoll *roll = fab_roll_reader_read(open->readers[camera], log, &settings, error);
    fclose(log);
    return roll;
}

static gboolean has_unknown_gap(const FabRoll *roll)
{
    FAB_EACH (FabRollGap, gap, roll->gaps)
        if (!gap->exact)
            return TRUE;
    return FALSE;
}

/* A camera whose log cannot be read has vouched for nothing. */
void fab_open_roll_read(FabOpenRoll *open, gboolean running)
{
    const int count = (int)CLAMP(fab_json_integer(open->row, "cameras"), 1, FAB_MOST_CAMERAS);
    g_autoptr(GPtrArray) cameras = g_ptr_array_new_with_free_func((GDestroyNotify)fab_roll_free);
    g_autoptr(GError) error = NULL;

    for (int i = 0; i < count; i++) {
        FabRoll *camera = read_camera(open, i, running, error ? NULL : &error);
        if (camera)
            g_ptr_array_add(cameras, camera);
    }
    FabRoll *roll = cameras->len ? fab_roll_merge((FabRoll **)cameras->pdata, (int)cameras->len,
                                                  error ? NULL : &error)
                                 : NULL;
    if (!roll || (int)cameras->len < count) {
        if (!roll) {
            roll = fab_roll_new();
            roll->name = g_strdup(fab_json_string(open->row, "name"));
            roll->scaled = TRUE;
            g_array_append_val(roll->strips, roll->extent);
        }
        fab_roll_add_gap(roll, roll->extent, FALSE, "no-camera");
        if (error && !running)
            g_ptr_array_add(roll->notes, g_utf8_make_valid(error->message, -1));
    }
    if (open->interrupted && !has_unknown_gap(roll))
        fab_roll_add_gap(roll, (FabPatch){.y = roll->extent.y + roll->extent.length}, FALSE,
                         "cut-short");
    g_clear_pointer(&open->roll, fab_roll_free);
    open->roll = roll;
    grade(open);
}

static gboolean load(FabStation *station, FabOpenRoll *open, gint64 id, GError **error)
{
    g_autoptr(json_t) values = json_pack("{sI}", "id", (json_int_t)id);
    g_autoptr(json_t) reviews = fab_database_query(
        station->database, "SELECT camera || '-' || line AS key, * FROM reviews WHERE roll = :id",
        values, error);
    if (!reviews)
        return FALSE;
    json_t *row =
        fab_database_row(station->database, "SELECT * FROM rolls WHERE id = :id", values, NULL);
    if (!row)
        return fab_refuse(error, 404, "there is no roll %" G_GINT64_FORMAT, id);

    json_decref(open->row);
    open->row = row;
    json_object_clear(open->reviews);
    for (size_t i = 0; i < json_array_size(reviews); i++)
        json_object_set(open->reviews, fab_json_string(json_array_get(reviews, i), "key"),
                        json_array_get(reviews, i));
    return TRUE;
}

FabOpenRoll *fab_open_roll_new(FabStation *station, gint64 id, GError **error)
{
    FabOpenRoll *open = g_new(FabOpenRoll, 1);

    *open = (FabOpenRoll){.folder = fab_roll_folder(station, id), .reviews = json_object()};
    if (!load(station, open, id, error)) {
        fab_open_roll_free(open);
        return NULL;
    }
    fab_open_roll_read(open, !fab_json_string(open->row, "ended"));
    return open;
}

void fab_open_roll_free(FabOpenRoll *open)
{
    for (int i = 0; i < FAB_MOST_CAMERAS; i++)
        g_clear_pointer(&open->readers[i], fab_roll_reader_free);
    fab_report_clear(&open->report);
    g_clear_pointer(&open->roll, fab_roll_free);
    json_decref(open->row);
    json_decref(open->reviews);
    g_free(open->folder);
    g_free(open);
}

gboolean fab_open_roll_reload(FabStation *station, FabOpenRoll *open, GError **error)
{
    if (!load(station, open, fab_json_integer(open->row, "id"), error))
        return FALSE;
    grade(open);
    return TRUE;
}

gboolean fab_open_roll_save(FabStation *station, FabOpenRoll *open, gboolean files, GError **error)
{
    g_autoptr(json_t) totals = fab_report_totals(&open->report);
    g_autoptr(GError) unsaved = NULL;
    int count = 0;

    if (files) {
        open->changed = 0;
        fab_report_save(&open->report, open->folder, TRUE, NULL, &unsaved);
    }
    FAB_EACH (FabRollDefect, defect, open->roll->defects)
        count += fab_defect_stands(defect);
    fab_json_set(totals, "defects", count, 0);
    fab_json_set_flag(totals, "stale", !files || unsaved);
    if (!fab_database_change(station->database,
                             "UPDATE rolls SET grade = :grade, points = :points, "
                             "points_per_100_yd2 = :points_per_100_yd2,"
                             " length_mm = :length_mm, inspected_area_m2 = :inspected_area_m2, "
                             "defects = :defects, stale = :stale WHERE id = :id",
                             totals, error))
        return FALSE;
    if (unsaved)
        g_propagate_error(error, g_error_copy(unsaved));
    return !unsaved;
}
