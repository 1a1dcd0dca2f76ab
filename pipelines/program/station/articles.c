#include "articles.h"

#include "learning.h"
#include "request.h"
#include "review.h"
#include "rolls.h"

#define DEFAULT_FRAMES 40
#define MOST_FRAMES 1000

/* But for the first, these are properties of the element, with "_" for "-". */
static const struct {
    const char *key;
    double least, most;
} numbers[] = {{"limit", 0, 10000},     {"sensitivity", 0.01, 100},  {"width_tolerance", 0, 100},
               {"least_width", 0, 1e6}, {"shade_tolerance", 0, 100}, {"alarm_score", 0, 1e6},
               {"alarm_length", 0, 1e6}};
static const char *const alarms[] = {"severe", "running",     "repeating",
                                     "narrow", "not-vouched", NULL};

#define ARTICLES                                                                                   \
    "SELECT articles.id, name, settings AS json_settings, folder, facts AS json_facts, note, "     \
    "time, recipes.id AS recipe, roll, camera, line,"                                              \
    " (SELECT count(*) FROM recipes WHERE article = articles.id) AS recipes"                       \
    " FROM articles JOIN recipes ON recipes.id = (SELECT max(id) FROM recipes WHERE article = "    \
    "articles.id)"

json_t *fab_article_find(FabStation *station, const char *name)
{
    g_autoptr(json_t) values = json_pack("{ss?}", "name", name);

    return fab_database_row(station->database, ARTICLES " WHERE name = :name", values, NULL);
}

json_t *fab_articles_list(FabStation *station, GError **error)
{
    return fab_database_query(station->database, ARTICLES " ORDER BY recipes.id DESC", NULL, error);
}

static json_t *article_of(FabStation *station, const FabRequest *request, GError **error)
{
    g_autoptr(json_t) values = json_pack("{sI}", "id", (json_int_t)request->numbers[0]);
    json_t *article =
        fab_database_row(station->database, ARTICLES " WHERE articles.id = :id", values, NULL);

    if (!article)
        fab_refuse(error, 404, "there is no such article");
    return article;
}

char *fab_article_file(const FabStation *station, const char *folder, int camera,
                       const char *extension)
{
    return g_strdup_printf("%s/articles/%s/camera%d%s", station->folder, folder, camera + 1,
                           extension);
}

gboolean fab_article_check(const FabStation *station, const json_t *article, GError **error)
{
    for (int i = 0; i < station->camera_count; i++) {
        g_autofree char *path =
            fab_article_file(station, fab_json_string(article, "folder"), i, ".recipe");
        g_autoptr(GError) cause = NULL;
        g_autoptr(FabRecipe) recipe = fab_recipe_load(path, &cause);
        if (!recipe)
            return fab_refuse(error, 409, "learn the article \"%s\" again: %s",
                              fab_json_string(article, "name"), cause->message);
    }
    return TRUE;
}

void fab_article_add_properties(const FabStation *station, const json_t *article, int camera,
                                GStrvBuilder *properties)
{
    const json_t *settings = json_object_get(article, "settings");
    g_autofree char *path =
        fab_article_file(station, fab_json_string(article, "folder"), camera, ".recipe");
    g_autofree char *recipe = g_strconcat("recipe=", path, NULL);

    g_strv_builder_add(properties, recipe);
    for (gsize i = 1; i < G_N_ELEMENTS(numbers); i++) {
        const double value = fab_json_number(settings, numbers[i].key);
        g_autofree char *assignment =
            g_strdelimit(g_strdup_printf("%s=%f", numbers[i].key, value), "_", '-');
        if (!isnan(value))
            g_strv_builder_add(properties, assignment);
    }
    g_strv_builder_add(properties, json_is_true(json_object_get(settings, "free_seams"))
                                       ? "free-seams=true"
                                       : "free-seams=false");
}

/* A new article begins with the command line's settings. */
static json_t *first_settings(const FabStation *station)
{
    g_autoptr(GstElement) inspector = fab_chain_configured(station->options);
    json_t *settings = json_pack("{sf s{}}", "limit", station->options->limit, "stops");
    gboolean free_seams = FALSE;

    for (gsize i = 1; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *name = g_strdelimit(g_strdup(numbers[i].key), "_", '-');
        double value = 0;
        g_object_get(inspector, name, &value, NULL);
        fab_json_set(settings, numbers[i].key, value, 3);
    }
    g_object_get(inspector, "free-seams", &free_seams, NULL);
    fab_json_set_flag(settings, "free_seams", free_seams);
    for (int i = 0; alarms[i]; i++)
        fab_json_set_flag(json_object_get(settings, "stops"), alarms[i], TRUE);
    return settings;
}

/* Takes a change to the running roll if it is of this article, and to the roll that `change` names.
 */
static gboolean follow(FabStation *station, const char *name, const json_t *change, GError **error)
{
    const gint64 roll = fab_json_integer(change, "roll");

    if (g_strcmp0(name, fab_json_string(station->running->row, "article")) == 0)
        fab_rolls_follow_article(station);
    FabOpenRoll *open = roll ? fab_rolls_get(station, roll, error) : NULL;
    return !roll || (open && fab_rolls_regrade(station, open, error));
}

gboolean fab_article_add_recipe(FabStation *station, json_t *task, GError **error)
{
#define ADD                                                                                        \
    "INSERT OR IGNORE INTO articles (name, settings) VALUES (:name, :settings);"                   \
    "INSERT INTO recipes (article, folder, time, note, facts, roll, camera, line)"                 \
    " SELECT id, :folder, datetime('now', 'localtime'), :note, :facts, :roll, :camera, :line "     \
    "FROM articles WHERE name = :name"
    json_object_set_new(task, "settings", first_settings(station));
    return fab_database_change(
               station->database,
               json_object_get(task, "roll") ? ADD ";" FAB_SQL_REVIEW ";" FAB_SQL_STALE : ADD, task,
               error) &&
           follow(station, fab_json_string(task, "name"), task, error);
#undef ADD
}

gboolean fab_get_articles(FabStation *station, FabRequest *request, GError **error)
{
    return fab_request_answer(request, fab_articles_list(station, error));
}

gboolean fab_post_article(FabStation *station, FabRequest *request, GError **error)
{
    if (!fab_request_check_name(request, "name", error) ||
        !fab_request_check_number(request, "frames", FAB_LEARNER_MIN_FRAMES, MOST_FRAMES, error))
        return FALSE;
    const char *name = fab_json_string(request->values, "name"),
               *how = fab_json_string(request->values, "how");
    const double frames = fab_json_number(request->values, "frames");
    const gboolean more = g_strcmp0(how, "more") == 0, anew = g_strcmp0(how, "anew") == 0;
    g_autoptr(json_t) article = fab_article_find(station, name);

    if (!name)
        return fab_refuse(error, 400, "give the article a name");
    if (article ? !more && !anew : more)
        return fab_refuse(
            error, 409,
            article ? "there is an article of that name: learn more of it, or learn it anew"
                    : "there is no article of that name");
    g_autoptr(json_t) task = json_pack("{ss si ss}", "name", name, "frames",
                                       isnan(frames) ? DEFAULT_FRAMES : (int)frames, "note",
                                       more ? "More clean cloth" : "Learnt from the camera");
    return fab_learning_begin(station, task, more ? article : NULL, error) &&
           fab_get_status(station, request, error);
}

static gboolean take_setting(json_t *settings, const FabRequest *request, const char *key,
                             json_t *value, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (g_str_equal(key, numbers[i].key) && !json_is_null(value))
            return fab_request_check_number(request, key, numbers[i].least, numbers[i].most,
                                            error) &&
                   json_object_set(settings, key, value) == 0;
    if (g_str_equal(key, "free_seams") && json_is_boolean(value))
        return json_object_set(settings, key, value) == 0;
    if (!g_str_equal(key, "stops") || !json_is_object(value))
        return fab_refuse(error, 400, "%.40s is no setting, or cannot have that value", key);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!g_strv_contains(alarms, json_object_iter_key(at)) ||
            !json_is_boolean(json_object_iter_value(at)))
            return fab_refuse(error, 400, "stops must have true or false for the names of alarms");
    return json_object_update(json_object_get(settings, key), value) == 0;
}

gboolean fab_post_article_settings(FabStation *station, FabRequest *request, GError **error)
{
    g_autoptr(json_t) article = article_of(station, request, error);
    json_t *changes = request->values;

    if (!article)
        return FALSE;
    for (void *at = json_object_iter(changes); at; at = json_object_iter_next(changes, at))
        if (!take_setting(json_object_get(article, "settings"), request, json_object_iter_key(at),
                          json_object_iter_value(at), error))
            return FALSE;
    return fab_database_change(station->database,
                               "UPDATE articles SET settings = :settings WHERE id = :id", article,
                               error) &&
           follow(station, fab_json_string(article, "name"), NULL, error) &&
           fab_request_answer(request, json_incref(article));
}

/* The recipe's files stay, since logs name them by their digest. */
gboolean fab_post_undo(FabStation *station, FabRequest *request, GError **error)
{
    g_autoptr(json_t) article = article_of(station, request, error);

    if (!article)
        return FALSE;
    if (fab_json_integer(article, "recipes") < 2 || fab_learning_is_busy(station))
        return fab_refuse(error, 409,
                          fab_learning_is_busy(station) ? "wait until the learning is done"
                                                        : "there is nothing to undo");
    return fab_database_change(station->database,
                               "DELETE FROM recipes WHERE id = :recipe;"
                               "UPDATE reviews SET rejected = 0 WHERE roll = :roll AND camera = "
                               ":camera AND line = :line;" FAB_SQL_STALE,
                               article, error) &&
           follow(station, fab_json_string(article, "name"), article, error) &&
           fab_request_answer(request, article_of(station, request, error));
}

gboolean fab_get_flaws(FabStation *station, FabRequest *request, GError **error)
{
    g_autoptr(json_t) article = article_of(station, request, error);
    if (!article)
        return FALSE;
    g_autofree char *path =
        fab_article_file(station, fab_json_string(article, "folder"),
                         (int)CLAMP(request->numbers[1], 1, FAB_MOST_CAMERAS) - 1, ".flaws.png");
    g_autoptr(GFile) file = g_file_new_for_path(path);

    request->content = g_file_load_bytes(file, NULL, NULL, NULL);
    return request->content || fab_refuse(error, 404, "nothing was left out");
}
