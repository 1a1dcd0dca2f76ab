/* What is true now: the stops, and the answers that need no disk. */
#include "status.h"

#include "check.h"
#include "cli/command.h"
#include "media/frames.h"
#include "media/recorder.h"
#include "request.h"
#include "rolls.h"

#define MOST_STOPS 20
#define PICTURE_SIDE 1024 /* pixels */

static void keep_stops(FabStation *station, json_t *stops)
{
    g_autoptr(GError) error = NULL;

    if (!fab_database_keep(station->database, "stops", stops, &error))
        fab_command_warn("%s", error->message);
}

/* Under the lock. Takes `stops`, which outlast a restart. */
static void set_stops(FabStation *station, json_t *stops)
{
    json_decref(station->stops);
    station->stops = stops;
    fab_station_defer(station, station->worker, keep_stops, json_incref(stops));
}

void fab_station_stop_line(FabStation *station, const GstStructure *alarm)
{
    const char *kind = gst_structure_get_string(alarm, "alarm");
    g_autofree char *text = fab_alarm_describe(alarm);
    FAB_STATION_LOCKED(station);

    if (json_is_false(json_object_get(station->stop_rules, kind)) ||
        json_array_size(station->stops) >= MOST_STOPS)
        return;
    json_t *stops = station->stops ? json_copy(station->stops) : json_array();
    json_array_append_new(stops, json_pack("{ss ss ss}", "alarm", kind, "text", text, "roll",
                                           gst_structure_get_string(alarm, "roll")));
    set_stops(station, stops);
}

void fab_station_acknowledge(FabStation *station)
{
    FAB_STATION_LOCKED(station);
    if (json_array_size(station->stops) > 0)
        set_stops(station, json_array());
}

/* Under the lock. */
static FabLineState line_state(const FabStation *station)
{
    const json_t *summary = station->summary;
    const double position = fab_json_number(summary, "length_mm");
    FabLineState state = {!station->closing,
                          json_array_size(station->stops) > 0,
                          g_strcmp0(fab_json_string(summary, "grade"), "fail") == 0,
                          position,
                          position - fab_json_number(summary, "last_defect_mm"),
                          fab_json_number(summary, "width_mm"),
                          fab_json_integer(summary, "points"),
                          fab_json_integer(summary, "id")};

    for (int i = 0; i < station->camera_count; i++)
        state.inspecting &= g_get_monotonic_time() < station->cameras[i].trusted_until;
    return state;
}

static FabLineState read_line_state(gpointer data)
{
    FabStation *station = data;
    FAB_STATION_LOCKED(station);
    return line_state(station);
}

static void begin_unnamed_roll(FabStation *station, json_t *values)
{
    g_autoptr(GError) error = NULL;

    if (!fab_rolls_begin(station, values, &error))
        fab_command_warn("cannot start the next roll: %s", error->message);
}

static void want_next_roll(gpointer data)
{
    FabStation *station = data;
    fab_station_defer(station, station->worker, begin_unnamed_roll, json_object());
}

static void acknowledge(gpointer station)
{
    fab_station_acknowledge(station);
}

static void count(gpointer station, guint32 encoder)
{
    fab_encoder_write(&((FabStation *)station)->encoder, encoder);
}

FabLineHandlers fab_station_line_handlers(FabStation *station)
{
    return (FabLineHandlers){read_line_state, acknowledge, want_next_roll, count, station};
}

gboolean fab_get_status(FabStation *station, FabRequest *request, GError **error)
{
    FAB_STATION_LOCKED(station);
    const FabLineState state = line_state(station);
    json_t *status = json_deep_copy(station->summary), *cameras = json_array();

    for (const FabCamera *camera = station->cameras;
         camera < station->cameras + station->camera_count; camera++) {
        const gboolean inspecting = g_get_monotonic_time() < camera->trusted_until;
        json_array_append_new(cameras, json_pack("{sb ss?}", "inspecting", inspecting, "trouble",
                                                 inspecting        ? NULL
                                                 : camera->trouble ? camera->trouble
                                                                   : "the camera sends no frames"));
    }
    json_object_update_new(
        status, json_pack("{sb sb so so so? ss? ss?}", "inspecting", state.inspecting, "may_run",
                          state.inspecting && !state.stopped, "cameras", cameras, "stops",
                          station->stops ? json_deep_copy(station->stops) : json_array(),
                          "learning", json_deep_copy(station->learning), "notice", station->notice,
                          "matches", station->match));
    return fab_request_answer(request, status);
}

gboolean fab_post_acknowledge(FabStation *station, FabRequest *request, GError **error)
{
    fab_station_acknowledge(station);
    return fab_get_status(station, request, error);
}

gboolean fab_get_setup(FabStation *station, FabRequest *request, GError **error)
{
    FAB_STATION_LOCKED(station);
    json_t *cameras = json_array();

    for (int i = 0; i < station->camera_count; i++)
        json_array_append_new(cameras, fab_setup_describe(&station->cameras[i].setup));
    return fab_request_answer(request, cameras);
}

static GBytes *draw_frame(GstSample *frame, gboolean whole, GError **error)
{
    int width = 1, height = 1;

    gst_structure_get(gst_caps_get_structure(gst_sample_get_caps(frame), 0), "width", G_TYPE_INT,
                      &width, "height", G_TYPE_INT, &height, NULL);
    const int shrink = whole ? 1 : (MAX(width, height) + PICTURE_SIDE - 1) / PICTURE_SIDE;
    g_autofree char *elements = g_strdup_printf(
        "videoscale add-borders=false ! video/x-raw,width=%d,height=%d ! " FAB_ANNOTATE_AS_JPEG,
        MAX(width / shrink, 1), MAX(height / shrink, 1));
    return fab_sample_encode(frame, elements, error);
}

/* Browsers share each picture, so that more of them cost no more. It is drawn for a twentieth of
 * the time at most. Only the main thread comes here. */
gboolean fab_get_picture(FabStation *station, FabRequest *request, GError **error)
{
    const gint64 number = request->numbers[0], now = g_get_monotonic_time();
    const gboolean whole = g_str_has_prefix(request->file, "whole");

    if (number < 1 || number > station->camera_count)
        return fab_refuse(error, 404, "there is no such camera");
    FabCamera *camera = &station->cameras[number - 1];
    if (now >= camera->pictures[whole].due) {
        g_autoptr(GstSample) frame = fab_camera_frame(camera);
        GBytes *jpeg = frame ? draw_frame(frame, whole, error) : NULL;
        if (!jpeg)
            return !frame && fab_refuse(error, 404, "the camera has sent no frame yet");
        g_clear_pointer(&camera->pictures[whole].jpeg, g_bytes_unref);
        camera->pictures[whole].jpeg = jpeg;
        camera->pictures[whole].due = now + CLAMP(20 * (g_get_monotonic_time() - now),
                                                  G_TIME_SPAN_SECOND / 8, G_TIME_SPAN_SECOND);
    }
    request->content = g_bytes_ref(camera->pictures[whole].jpeg);
    return TRUE;
}
