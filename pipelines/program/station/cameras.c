/* Each camera's thread. */
#include "cli/command.h"
#include "elements/meta/meta.h"
#include "marks.h"
#include "media/frames.h"
#include "station.h"

/* A camera is inspecting for this long after a good frame, or for three frames if that is longer.
 */
#define TRUST G_TIME_SPAN_SECOND
#define RETRY G_TIME_SPAN_SECOND

static char *path_in(const char *roll_folder, const char *stem, int camera, const char *extension)
{
    return camera == 0
               ? g_strdup_printf("%s/%s%s", roll_folder, stem, extension)
               : g_strdup_printf("%s/%s-camera%d%s", roll_folder, stem, camera + 1, extension);
}

char *fab_camera_log_path(const char *roll_folder, int camera)
{
    return path_in(roll_folder, "frames", camera, ".jsonl");
}

GstSample *fab_camera_frame(FabCamera *camera)
{
    FAB_STATION_LOCKED(camera->station);
    return camera->frame ? gst_sample_ref(camera->frame) : NULL;
}

static void hear_message(GstMessage *message, gpointer data)
{
    FabStation *station = ((FabCamera *)data)->station;
    const GstStructure *fields = gst_message_get_structure(message);

    if (gst_message_has_name(message, "fabricinspect-alarm"))
        fab_station_stop_line(station, fields);
    fab_mqtt_publish_message(station->mqtt, message);
    if (gst_message_has_name(message, "fabricinspect-notice")) {
        FAB_STATION_LOCKED(station);
        g_free(station->notice);
        station->notice = g_strdup(gst_structure_get_string(fields, "detail"));
        if (g_str_equal(gst_structure_get_string(fields, "notice"),
                        fab_notice_name(FAB_NOTICE_ARTICLE)))
            station->wants_match = TRUE;
    }
}

static void hear_record(const char *json, gpointer data)
{
    fab_marks_hear(((FabCamera *)data)->marks, json);
}

static FabChain *make_chain(gpointer data, GstSample *first, gboolean live, GError **error)
{
    FabCamera *camera = data;
    FabStation *station = camera->station;
    const FabRunOptions *options = station->options;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    int width = 0;

    gst_structure_get_int(gst_caps_get_structure(gst_sample_get_caps(first), 0), "width", &width);
    g_mutex_lock(&station->lock);
    g_autofree char *folder = g_strdup(station->roll_folder);
    const gboolean records = options->annotate && !camera->unrecorded;
    const double offset =
        isnan(camera->offset) ? camera->index * width * station->mm_per_pixel : camera->offset;
    g_strv_builder_addv(builder, (const char **)camera->properties);
    g_mutex_unlock(&station->lock);

    g_autofree char *place = g_strdup_printf("camera-offset=%f", offset);
    g_autofree char *lead = g_strdup_printf("camera-lead=%f", camera->lead);
    g_autofree char *log = fab_camera_log_path(folder, camera->index);
    g_autofree char *recording = path_in(folder, "annotated", camera->index, "");
    g_strv_builder_add_many(builder, place, lead, NULL);
    g_auto(GStrv) properties = g_strv_builder_end(builder);
    /* The running roll may have half of the room, and earlier rolls the rest. */
    const guint64 cap =
        options->recording_cap * G_GUINT64_CONSTANT(1000000) / 2 / station->camera_count;

    fab_marks_begin(camera->marks, folder);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        fab_command_file_error(error, "write in", folder);
        return NULL;
    }
    return fab_chain_new(&(FabChainPlan){options, log, properties, records ? recording : NULL, cap,
                                         live, hear_message, hear_record, camera},
                         error);
}

static gboolean measure_setup(const FabImage *image, const char *name, gpointer data,
                              GError **error)
{
    FabCamera *camera = data;

    fab_setup_add(&camera->setup, image,
                  fab_buffer_get_findings(gst_sample_get_buffer(camera->frame)), TRUE);
    return TRUE;
}

static void set_trouble(FabCamera *camera, const char *text)
{
    g_free(camera->trouble);
    camera->trouble = text ? g_utf8_make_valid(text, -1) : NULL;
}

static void take_frame(FabCamera *camera, GstSample *frame, const FabFindings *findings)
{
    const gboolean inspected = findings->verdict == FAB_VERDICT_INSPECTED;
    int frames = 0, seconds = 1;

    gst_structure_get_fraction(gst_caps_get_structure(gst_sample_get_caps(frame), 0), "framerate",
                               &frames, &seconds);
    if (inspected)
        camera->trusted_until =
            g_get_monotonic_time() +
            MAX(TRUST, frames > 0 ? 3 * G_TIME_SPAN_SECOND * seconds / frames : 0);
    set_trouble(camera, inspected ? NULL : fab_verdict_describe(findings->verdict));
    gst_mini_object_replace((GstMiniObject **)&camera->frame, GST_MINI_OBJECT(frame));
    fab_sample_read(frame, NULL, measure_setup, camera, NULL);
}

static void take_step(FabCamera *camera, const FabRunnerStep *step)
{
    const FabFindings *findings =
        step->frame ? fab_buffer_get_findings(gst_sample_get_buffer(step->frame)) : NULL;
    const GError *error = step->failure ? step->failure : step->trouble;
    const gboolean waits =
        step->status == FAB_SOURCE_IDLE && fab_source_awaits_trigger(camera->runner->source);
    FAB_STATION_LOCKED(camera->station);

    if (findings) {
        take_frame(camera, step->frame, findings);
    } else if (error || step->status == FAB_SOURCE_END) {
        camera->trusted_until = 0;
        camera->unrecorded |= step->failure != NULL;
        set_trouble(camera, error ? error->message : "the camera has no more frames");
    } else if (waits && !camera->unrecorded && camera->setup.verdict == FAB_VERDICT_INSPECTED) {
        /* A triggered camera sends nothing until the line runs. */
        camera->trusted_until = g_get_monotonic_time() + TRUST;
        set_trouble(camera, NULL);
    }
}

static gpointer take_frames(gpointer data)
{
    FabCamera *camera = data;
    FabStation *station = camera->station;
    g_autoptr(GError) error = NULL;
    gboolean seen = FALSE, complained = FALSE;

    while (!station->closing || fab_process_interrupted()) {
        g_auto(FabRunnerStep) step = fab_runner_step(camera->runner);
        take_step(camera, &step);
        if (step.frame)
            fab_marks_keep(camera->marks, step.frame);
        seen |= step.status == FAB_SOURCE_FRAME;
        if (step.failure && !complained)
            fab_command_warn("inspection has stopped, and will be tried again: %s",
                             step.failure->message);
        complained = step.failure || (complained && !step.frame);
        if (step.failure && !station->closing)
            g_usleep(RETRY);
        if (step.status == FAB_SOURCE_FAILED && !seen)
            station->failed = TRUE;
        if (step.status == FAB_SOURCE_END || step.status == FAB_SOURCE_FAILED)
            break;
    }
    fab_runner_lock(camera->runner);
    if (!fab_runner_end_chain(camera->runner, &error))
        fab_command_warn("%s", error->message);
    fab_runner_unlock(camera->runner);
    return NULL;
}

void fab_camera_start(FabCamera *camera, const FabStreamInput *input)
{
    camera->marks = fab_marks_new(camera->station, camera->index);
    camera->runner = fab_runner_new(input, camera->station->options->source, make_chain, camera);
    camera->thread = g_thread_new("camera", take_frames, camera);
}

void fab_camera_stop(FabCamera *camera)
{
    if (camera->thread)
        g_thread_join(g_steal_pointer(&camera->thread));
}
