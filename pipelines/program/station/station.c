#include "station.h"

#include "cli/command.h"
#include "learning.h"
#include "marks.h"
#include "rolls.h"

typedef struct {
    FabStationJob run;
    json_t *values;
} Job;

static void run_job(gpointer data, gpointer station)
{
    g_autofree Job *job = data;

    job->run(station, job->values);
    json_decref(job->values);
}

void fab_station_defer(FabStation *station, GThreadPool *thread, FabStationJob job, json_t *values)
{
    g_thread_pool_push(thread, g_memdup2(&(Job){job, values}, sizeof(Job)), NULL);
}

/* The scale that was set last holds, whether on the page or on the command line. */
static void recall_scale(FabStation *station)
{
    const FabRunOptions *options = station->options;
    g_autoptr(json_t) given = json_pack("[ff]", options->mm_per_pixel, options->mm_per_row);

    station->scale = fab_database_recall(station->database, "scale");
    if (station->scale &&
        (options->mm_per_pixel == 0 || json_equal(given, json_object_get(station->scale, "given"))))
        return;
    json_decref(station->scale);
    station->scale = json_pack("{sf sf sO}", "mm_per_pixel", options->mm_per_pixel, "mm_per_row",
                               options->mm_per_row, "given", given);
    fab_database_keep(station->database, "scale", station->scale, NULL);
}

gboolean fab_station_open(FabStation *station, const FabInputs *inputs, GError **error)
{
    g_autofree char *path = g_build_filename(station->folder, "station.db", NULL);

    station->database = fab_database_open(path, error);
    if (!station->database)
        return FALSE;
    recall_scale(station);
    if (station->camera_count > 1 && !(fab_json_number(station->scale, "mm_per_pixel") > 0)) {
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                            "several cameras make one web only with --mm-per-pixel");
        return FALSE;
    }
    station->stops = fab_database_recall(station->database, "stops");
    if (!fab_rolls_open(station, error))
        return FALSE;
    station->worker = g_thread_pool_new(run_job, station, 1, TRUE, NULL);
    station->learner = g_thread_pool_new(run_job, station, 1, TRUE, NULL);
    station->saver = g_thread_pool_new(run_job, station, 1, TRUE, NULL);
    for (int i = 0; i < station->camera_count; i++)
        fab_camera_start(&station->cameras[i], inputs->streams->pdata[i]);
    return TRUE;
}

static void refresh(FabStation *station, json_t *unused)
{
    if (!station->closing) {
        fab_rolls_refresh(station);
        fab_learning_match(station);
    }
    station->refreshing = FALSE;
}

void fab_station_tick(FabStation *station)
{
    if (g_get_monotonic_time() >= station->refresh_due &&
        !atomic_exchange(&station->refreshing, TRUE))
        fab_station_defer(station, station->worker, refresh, NULL);
}

static void end_thread(GThreadPool *thread)
{
    if (thread)
        g_thread_pool_free(thread, FALSE, TRUE);
}

/* The worker and the learner give each other jobs, and the worker gives none once it is closing. */
static void end_learner(FabStation *station, json_t *unused)
{
    end_thread(station->learner);
    station->learner = NULL;
}

void fab_station_close(FabStation *station)
{
    station->closing = TRUE;
    for (int i = 0; i < station->camera_count; i++)
        fab_camera_stop(&station->cameras[i]);
    if (station->worker)
        fab_station_defer(station, station->worker, end_learner, NULL);
    while (g_atomic_pointer_get(&station->learner))
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    end_thread(station->worker);
    end_thread(station->saver);
    fab_rolls_close(station);
    for (FabCamera *camera = station->cameras; camera < station->cameras + station->camera_count;
         camera++) {
        g_clear_pointer(&camera->runner, fab_runner_free);
        g_clear_pointer(&camera->marks, fab_marks_free);
        g_clear_pointer(&camera->frame, gst_sample_unref);
        for (gsize i = 0; i < G_N_ELEMENTS(camera->pictures); i++)
            g_clear_pointer(&camera->pictures[i].jpeg, g_bytes_unref);
        g_strfreev(camera->properties);
        g_free(camera->trouble);
    }
    g_clear_pointer(&station->database, fab_database_close);
    json_t *const shared[] = {station->scale, station->stop_rules, station->stops, station->summary,
                              station->learning};
    for (gsize i = 0; i < G_N_ELEMENTS(shared); i++)
        json_decref(shared[i]);
    g_free(station->roll_folder);
    g_free(station->notice);
    g_free(station->match);
}
