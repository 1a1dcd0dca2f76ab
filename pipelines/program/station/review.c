#include "review.h"

#include "articles.h"
#include "engine/roll/grade.h"
#include "learning.h"
#include "marks.h"
#include "request.h"
#include "rolls.h"

/* Numbers shift while a roll grows, so a page also says which defect it means by its `key`. */
static FabRollDefect *find_defect(FabStation *station, const FabRequest *request,
                                  FabOpenRoll **open, GError **error)
{
    const char *wanted = fab_json_string(request->values, "key");

    *open = fab_rolls_get(station, request->numbers[0], error);
    if (!*open)
        return NULL;
    GArray *defects = (*open)->roll->defects;
    for (guint i = 0; i < defects->len; i++) {
        FabRollDefect *defect = &g_array_index(defects, FabRollDefect, i);
        if (wanted ? g_str_equal(wanted, fab_defect_key(defect).text)
                   : i + 1 == request->numbers[1])
            return defect;
    }
    fab_refuse(error, 404, "the roll has no such defect");
    return NULL;
}

gboolean fab_get_defect_picture(FabStation *station, FabRequest *request, GError **error)
{
    FabOpenRoll *open = NULL;
    const FabRollDefect *defect = find_defect(station, request, &open, error);
    gsize size = 0;

    if (!defect || !defect->picture)
        return defect && fab_refuse(error, 404, "no picture was kept");
    guchar *jpeg = g_base64_decode(defect->picture, &size);
    request->content = g_bytes_new_take(jpeg, size);
    return TRUE;
}

static json_t *review_as_it_is(const FabOpenRoll *open, const FabRollDefect *defect)
{
    const FabReview *review = &defect->review;

    return json_pack("{sI si sI sf sb ss? so}", "roll",
                     (json_int_t)fab_json_integer(open->row, "id"), "camera", defect->camera,
                     "line", (json_int_t)defect->line, "size", fab_defect_size(defect), "rejected",
                     review->rejected, "kind", review->kind, "points",
                     review->has_points ? json_integer(review->points) : json_null());
}

static gboolean check_review(const FabRequest *request, GError **error)
{
    const json_t *rejected = json_object_get(request->values, "rejected");
    const json_t *kind = json_object_get(request->values, "kind");
    const json_t *points = json_object_get(request->values, "points");

    if (!rejected && !kind && !points)
        return fab_refuse(error, 400, "give rejected, kind or points");
    if (rejected && !json_is_boolean(rejected))
        return fab_refuse(error, 400, "rejected must be true or false");
    if (kind && !json_is_null(kind) &&
        !(json_is_string(kind) && g_strv_contains(FAB_KINDS, json_string_value(kind))))
        return fab_refuse(error, 400, "that is no kind of defect");
    if (json_is_real(points))
        return fab_refuse(error, 400, "points must be a whole number");
    return fab_request_check_number(request, "points", 0, FAB_MOST_POINTS, error);
}

gboolean fab_post_review(FabStation *station, FabRequest *request, GError **error)
{
    FabOpenRoll *open = NULL;
    const FabRollDefect *defect =
        check_review(request, error) ? find_defect(station, request, &open, error) : NULL;
    if (!defect)
        return FALSE;

    const guint index = (guint)(defect - (const FabRollDefect *)(void *)open->roll->defects->data);
    g_autoptr(json_t) review = review_as_it_is(open, defect);
    for (const char *const *key = (const char *const[]){"rejected", "kind", "points", NULL}; *key;
         key++)
        json_object_set(review, *key, json_object_get(request->values, *key));
    if (g_strcmp0(fab_json_string(review, "kind"), defect->found_kind) == 0)
        fab_json_set_text(review, "kind", NULL);
    if (!fab_database_change(station->database, FAB_SQL_REVIEW ";" FAB_SQL_STALE, review, error) ||
        !fab_rolls_regrade(station, open, error))
        return FALSE;
    json_t *totals = fab_report_totals(&open->report);
    json_object_set_new(totals, "defect", fab_defect_row(&open->report, index));
    return fab_request_answer(request, totals);
}

gboolean fab_post_normal(FabStation *station, FabRequest *request, GError **error)
{
    FabOpenRoll *open = NULL;
    const FabRollDefect *defect = find_defect(station, request, &open, error);
    if (!defect)
        return FALSE;

    g_autoptr(json_t) article = fab_article_find(station, fab_json_string(open->row, "article"));
    g_autofree char *frame = defect->picture ? fab_mark_path(open->folder, defect->picture) : NULL;
    if (!article)
        return fab_refuse(error, 409, "the roll has no article, so there is no recipe to extend");
    if (defect->score > FAB_FAINT_SCORE)
        return fab_refuse(
            error, 409,
            "this mark is so strong that learning it would hide real defects: reject it instead");
    if (!frame || !g_file_test(frame, G_FILE_TEST_EXISTS))
        return fab_refuse(error, 409, "this defect's frame was not kept: reject it instead");

    g_autoptr(json_t) task = review_as_it_is(open, defect);
    g_autofree char *note = g_strdup_printf("Normal cloth: a %s on the roll %s", defect->kind,
                                            fab_json_string(open->row, "name"));
    json_object_update_new(task, json_pack("{sb ss ss so}", "rejected", TRUE, "name",
                                           fab_json_string(article, "name"), "note", note, "frame",
                                           json_string_nocheck(frame)));
    return fab_learning_begin(station, task, article, error) &&
           fab_get_status(station, request, error);
}
