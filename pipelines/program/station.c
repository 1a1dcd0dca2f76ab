/* fabric-inspect station: `run` with a web page, a history and a line interface. */
#include "cli/command.h"
#include "station/recordings.h"
#include "station/server.h"
#include "station/status.h"

#define DEFAULT_ADDRESS "127.0.0.1:8600"
#define TICK 50 /* milliseconds */

typedef struct {
    FabRunOptions *run;
    GStrv operands, offsets, leads;
    char *listen, *modbus;
    FabStation station;
} Command;

static void command_clear(Command *command)
{
    g_clear_pointer(&command->station.mqtt, fab_mqtt_free);
    fab_run_options_free(command->run);
    g_strfreev(command->operands);
    g_strfreev(command->offsets);
    g_strfreev(command->leads);
    g_free(command->listen);
    g_free(command->modbus);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

static GStrv parse(Command *command, int argc, char **argv)
{
    const FabRunOptions *run = command->run;
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_FILENAME, &command->listen,
         "Where the page is served (" DEFAULT_ADDRESS "); off loopback, with a token", "HOST:PORT"},
        {"modbus", 0, 0, G_OPTION_ARG_FILENAME, &command->modbus,
         "Serve the line's PLC here, by Modbus TCP", "HOST:PORT"},
        {"mm-per-count", 0, 0, G_OPTION_ARG_DOUBLE, &command->station.mm_per_count,
         "Of the encoder that the PLC reads (1)", "MM"},
        {"camera-offset", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->offsets,
         "For each camera: from the web's left edge to its frame's (they abut)", "MM"},
        {"camera-lead", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->leads,
         "For each camera: how far it is upstream of the others (0)", "MM"},
        {NULL},
    };
    const FabSyntax syntax = {
        "DIR --camera ELEMENTS",
        "Inspects a line, with a web page for its operator. DIR keeps the rolls, their reviews and "
        "the\n"
        "articles from one start to the next. Several cameras, from left to right, make one web. "
        "The\n"
        "newest " G_STRINGIFY(FAB_STATION_RECORDING_CAP) " MB of video are kept, unless "
                                                         "--max-recording says otherwise.",
        "Example:\n  fabric-inspect station line1 --camera 'aravissrc ! video/x-raw,format=GRAY8' "
        "--modbus 0.0.0.0:502\n",
        entries,
        {run->options, run->settings->options, run->source->options}};
    return fab_command_parse(&syntax, argc, argv);
}

static gboolean read_place(GStrv texts, int count, int index, double *place)
{
    char *end = NULL;

    if (!texts)
        return TRUE;
    if ((int)g_strv_length(texts) != count)
        return FALSE;
    *place = g_ascii_strtod(texts[index], &end);
    return end != texts[index] && !*end && fabs(*place) <= 1e6;
}

static int check(Command *command)
{
    FabStation *station = &command->station;
    char **launches = command->run->source->launches;
    const int count = launches ? (int)g_strv_length(launches) : 0;

    if (g_strv_length(command->operands) != 1 || count == 0)
        return fab_command_misuse("name the station's folder, and its camera with --camera");
    if (count > FAB_MOST_CAMERAS)
        return fab_command_misuse("a station takes up to %d cameras", FAB_MOST_CAMERAS);
    if (!(fabs(station->mm_per_count) >= 1e-6 && fabs(station->mm_per_count) <= 1000))
        return fab_command_misuse("--mm-per-count must be from 0.000001 to 1000");
    for (int i = 0; i < count; i++) {
        FabCamera *camera = &station->cameras[i];
        *camera = (FabCamera){station, i, NAN};
        if (!read_place(command->offsets, count, i, &camera->offset) ||
            !read_place(command->leads, count, i, &camera->lead))
            return fab_command_misuse(
                "--camera-offset and --camera-lead take millimetres, once for each camera");
    }
    station->camera_count = count;
    station->folder = command->operands[0];
    return fab_run_options_load(command->run);
}

/* `host`, unless NULL, gets its name. */
static GSocketAddress *resolve(const char *text, char **host, GError **error)
{
    g_autoptr(GSocketConnectable) place =
        strchr(text, ':') ? g_network_address_parse(text, 0, NULL) : NULL;

    if (!place) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s is not HOST:PORT", text);
        return NULL;
    }
    g_autoptr(GSocketAddressEnumerator) addresses = g_socket_connectable_enumerate(place);
    if (host)
        *host = g_strdup(g_network_address_get_hostname(G_NETWORK_ADDRESS(place)));
    return g_socket_address_enumerator_next(addresses, NULL, error);
}

static double read_encoder(gpointer data)
{
    FabStation *station = data;
    FAB_STATION_LOCKED(station);
    return station->mm_per_pixel > 0 ? station->mm_per_count * fab_encoder_read(&station->encoder)
                                     : NAN;
}

static gboolean tick(gpointer data)
{
    FabStation *station = data;

    if (fab_process_wants_next_roll())
        fab_station_line_handlers(station).next_roll(station);
    fab_station_tick(station);
    return G_SOURCE_CONTINUE;
}

static void announce(const char *what, const char *scheme, GSocketAddress *address,
                     const char *rest)
{
    g_autofree char *place = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(address));

    fab_command_print("%s is at %s%s%s\n", what, scheme, place, rest);
}

static void serve(FabStation *station)
{
    const guint timer = g_timeout_add(TICK, tick, station);

    while (!fab_process_interrupted() && !station->failed)
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(timer);
}

/* The ports are taken first, so that a station which cannot serve changes nothing. */
static gboolean run(Command *command, const FabInputs *inputs, GError **error)
{
    FabStation *station = &command->station;
    const FabLineHandlers handlers = fab_station_line_handlers(station);
    g_autofree char *host = NULL;
    g_autoptr(GSocketAddress) page =
        resolve(command->listen ? command->listen : DEFAULT_ADDRESS, &host, error);
    g_autoptr(GSocketAddress) line =
        page && command->modbus ? resolve(command->modbus, NULL, error) : NULL;

    if (*error || !fab_process_own_folder(station->folder, error))
        return FALSE;
    FabServer *server = fab_server_new(station, host, &page, error);
    FabModbus *modbus = server && line ? fab_modbus_new(&line, &handlers, error) : NULL;
    if (!*error && fab_station_open(station, inputs, error)) {
        if (modbus)
            announce("Modbus", "", line, "");
        announce("The station", "http://", page,
                 fab_server_needs_token(server)
                     ? "/?token= and the text of the file \"token\" in its folder"
                     : "/");
        serve(station);
    }
    g_clear_pointer(&modbus, fab_modbus_free);
    g_clear_pointer(&server, fab_server_free);
    fab_station_close(station);
    return !*error;
}

int fab_command_station(int argc, char **argv)
{
    g_auto(Command) command = {fab_run_options_new(), .station.mm_per_count = 1};
    FabStation *station = &command.station;
    FabSourceOptions *source = command.run->source;

    station->options = command.run;
    command.run->recording_cap = FAB_STATION_RECORDING_CAP;
    command.operands = parse(&command, argc, argv);
    const int status = command.operands ? check(&command) : FAB_EXIT_MISUSE;
    if (status != 0)
        return status;

    g_autoptr(GError) error = NULL;
    g_autoptr(FabInputs) inputs = fab_inputs_new((char *[]){NULL}, source->launches, NULL);
    source->waits_for_camera = TRUE;
    source->read_encoder = read_encoder;
    source->encoder = station;
    fab_start_gstreamer();
    fab_process_interrupted();
    fab_process_wants_next_roll();
    station->mqtt = command.run->mqtt ? fab_mqtt_new(command.run->mqtt, &error) : NULL;
    if (error)
        return fab_command_misuse("%s", error->message);
    if (!run(&command, inputs, &error))
        return error->domain == G_OPTION_ERROR ? fab_command_misuse("%s", error->message)
                                               : fab_command_fail(error);
    return station->failed ? FAB_EXIT_FAILURE : 0;
}
