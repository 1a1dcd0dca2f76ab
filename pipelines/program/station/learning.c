#include "learning.h"

#include "articles.h"
#include "cli/command.h"
#include "media/frames.h"
#include "media/picture.h"
#include "recipe.h"
#include "request.h"
#include "stills/faults.h"

#define SPACING (150 * G_TIME_SPAN_MILLISECOND) /* between frames, so that they show more cloth */
#define PATIENCE (30 * G_TIME_SPAN_SECOND)      /* for a frame that can be learnt from */
#define MATCH_INTERVAL (5 * G_TIME_SPAN_SECOND)
#define MOST_MATCHED 50 /* articles */

typedef struct {
    FabInspectorSettings settings;
    FabInspector *inspector;
    FabLearner *learner;
    FabFindings *findings;
} Bench;

static void bench_clear(Bench *bench)
{
    g_clear_pointer(&bench->settings.recipe, fab_recipe_unref);
    g_clear_pointer(&bench->findings, fab_findings_unref);
    fab_inspector_free(bench->inspector);
    fab_learner_free(bench->learner);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

/* On one thread, so that the cameras keep their cores. `folder` is a recipe's, or NULL. */
static gboolean bench_open(Bench *bench, FabStation *station, const char *folder, int camera,
                           GError **error)
{
    g_autofree char *path = folder ? fab_article_file(station, folder, camera, ".recipe") : NULL;

    *bench = (Bench){station->options->settings->engine, fab_inspector_new()};
    bench->settings.threads = 1;
    bench->settings.recipe = path ? fab_recipe_load(path, error) : NULL;
    return !path || bench->settings.recipe;
}

static void tell(FabStation *station, const json_t *task, const char *state, double done,
                 const char *error)
{
    g_autofree char *text = error ? g_utf8_make_valid(error, -1) : NULL;

    fab_station_share(station, &station->learning,
                      json_pack("{ss ss sf ss?}", "article", fab_json_string(task, "name"), "state",
                                state, "done", done, "error", text));
}

gboolean fab_learning_is_busy(FabStation *station)
{
    FAB_STATION_LOCKED(station);
    return g_strcmp0(fab_json_string(station->learning, "state"), "learning") == 0;
}

static gboolean add_frame(const FabImage *image, const char *name, gpointer data, GError **error)
{
    Bench *bench = data;
    g_autoptr(FabFeatures) features =
        fab_inspector_extract(bench->inspector, image, &bench->settings, error);

    return features && fab_learner_add(bench->learner, features, error);
}

static gboolean watch_camera(FabCamera *camera, const json_t *task, Bench *bench, GError **error)
{
    FabStation *station = camera->station;
    const gint64 wanted = fab_json_integer(task, "frames");
    g_autoptr(GstSample) last = fab_camera_frame(camera);
    g_autoptr(GError) refusal = NULL;
    gint64 taken = 0, deadline = g_get_monotonic_time() + PATIENCE;

    while (taken < wanted) {
        g_usleep(SPACING);
        if (station->closing || g_get_monotonic_time() > deadline)
            return fab_refuse(error, 409, "%s",
                              refusal ? refusal->message : "the camera sends no frames");
        g_autoptr(GstSample) frame = fab_camera_frame(camera);
        if (frame == last)
            continue;
        gst_mini_object_replace((GstMiniObject **)&last, GST_MINI_OBJECT(frame));
        g_clear_error(&refusal);
        if (!fab_sample_read(frame, NULL, add_frame, bench, &refusal))
            continue;
        deadline = g_get_monotonic_time() + PATIENCE;
        tell(station, task, "learning",
             (camera->index + (double)++taken / (double)(wanted + 1)) / station->camera_count,
             NULL);
    }
    return TRUE;
}

static FabRecipe *learn_camera(FabCamera *camera, const json_t *task, Bench *bench, GError **error)
{
    FabRecipe *base = bench->settings.recipe;
    const char *frame = fab_json_string(task, "frame");

    bench->learner = base ? fab_learner_new_from(base, error) : fab_learner_new();
    if (!bench->learner)
        return NULL;
    if (!frame)
        return watch_camera(camera, task, bench, error) ? fab_learner_finish(bench->learner, error)
                                                        : NULL;
    if (camera->index != fab_json_integer(task, "camera"))
        return fab_recipe_ref(base);
    g_autoptr(FabPicture) picture = fab_picture_load(frame, error);
    fab_learner_trust(bench->learner);
    return picture && add_frame(&picture->image, NULL, bench, error)
               ? fab_learner_finish(bench->learner, error)
               : NULL;
}

/* Adds what the recipe knows to the task's `facts`. */
static gboolean make_recipe(FabCamera *camera, json_t *task, GError **error)
{
    const char *folder = fab_json_string(task, "folder");
    g_autofree char *path = fab_article_file(camera->station, folder, camera->index, ".recipe");
    g_autofree char *flaws = fab_article_file(camera->station, folder, camera->index, ".flaws.png");
    g_auto(Bench) bench = {0};
    int count = 0;

    if (!bench_open(&bench, camera->station, fab_json_string(task, "base"), camera->index, error))
        return FALSE;
    g_autoptr(FabRecipe) recipe = learn_camera(camera, task, &bench, error);
    if (!recipe)
        return FALSE;
    const FabFault *faults = fab_learner_faults(bench.learner, &count);
    json_t *facts = fab_recipe_describe(recipe);
    fab_json_set(facts, "left_out", count, 0);
    json_array_append_new(json_object_get(task, "facts"), facts);
    return fab_command_claim(path, FALSE, NULL, error) && fab_recipe_save(recipe, path, error) &&
           fab_faults_show(faults, count, flaws, error);
}

static void conclude(FabStation *station, json_t *task)
{
    g_autoptr(GError) error = NULL;

    fab_article_add_recipe(station, task, &error);
    tell(station, task, error ? "failed" : "done", 1, error ? error->message : NULL);
}

static void learn(FabStation *station, json_t *task)
{
    g_autoptr(GError) error = NULL;

    for (int i = 0; i < station->camera_count; i++)
        if (!make_recipe(&station->cameras[i], task, &error)) {
            tell(station, task, "failed", 0, error ? error->message : NULL);
            return;
        }
    fab_station_defer(station, station->worker, conclude, json_copy(task));
}

gboolean fab_learning_begin(FabStation *station, const json_t *task, const json_t *base,
                            GError **error)
{
    g_autofree char *folder = g_uuid_string_random();

    if (fab_learning_is_busy(station) || station->closing)
        return fab_refuse(error, 409, "wait until the learning that is under way is done");
    json_t *own = json_deep_copy(task);
    json_object_update_new(own, json_pack("{ss ss? s[]}", "folder", folder, "base",
                                          fab_json_string(base, "folder"), "facts"));
    tell(station, task, "learning", 0, NULL);
    fab_station_defer(station, station->learner, learn, own);
    return TRUE;
}

static gboolean inspect_frame(const FabImage *image, const char *name, gpointer data,
                              GError **error)
{
    Bench *bench = data;

    bench->findings = fab_inspector_run(bench->inspector, image, &bench->settings, NULL, error);
    return bench->findings != NULL;
}

/* Of the articles whose recipes take the cloth for their own, the one that finds it most ordinary.
 */
static void match(FabStation *station, json_t *articles)
{
    g_autoptr(GstSample) frame = fab_camera_frame(&station->cameras[0]);
    const char *best = NULL;
    float least = G_MAXFLOAT;

    for (size_t i = 0; i < MIN(json_array_size(articles), MOST_MATCHED) && !station->closing; i++) {
        const json_t *article = json_array_get(articles, i);
        g_auto(Bench) bench = {0};
        if (!bench_open(&bench, station, fab_json_string(article, "folder"), 0, NULL) ||
            !fab_sample_read(frame, NULL, inspect_frame, &bench, NULL))
            continue;
        const FabFindings *findings = bench.findings;
        if (findings->verdict == FAB_VERDICT_INSPECTED &&
            !(findings->notices & FAB_NOTICE_ARTICLE) && findings->score < least) {
            least = findings->score;
            best = fab_json_string(article, "name");
        }
    }
    FAB_STATION_LOCKED(station);
    g_free(station->match);
    station->match =
        g_strcmp0(best, fab_json_string(station->summary, "article")) != 0 ? g_strdup(best) : NULL;
}

void fab_learning_match(FabStation *station)
{
    g_autoptr(GstSample) frame = fab_camera_frame(&station->cameras[0]);

    if (!frame || g_get_monotonic_time() < station->match_due ||
        g_thread_pool_unprocessed(station->learner) > 0 ||
        !atomic_exchange(&station->wants_match, FALSE))
        return;
    station->match_due = g_get_monotonic_time() + MATCH_INTERVAL;
    fab_station_defer(station, station->learner, match, fab_articles_list(station, NULL));
}
