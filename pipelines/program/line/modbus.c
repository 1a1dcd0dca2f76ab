#include "modbus.h"

#include "listener.h"

#include <math.h>
#include <modbus/modbus.h>

#define MOST_CLIENTS 16
#define IDLE                                                                                       \
    (60 * G_TIME_SPAN_SECOND) /* so that PLCs which were switched off do not use up the places */
#define HEARTBEAT (100 * G_TIME_SPAN_MILLISECOND)
#define UNIT 1

enum {
    MAY_RUN,
    INSPECTING,
    STOPPED,
    FAILING,
    DISCRETE_INPUTS
};
enum {
    BEAT,
    POSITION,
    POINTS = POSITION + 2,
    TO_DEFECT,
    ROLL = TO_DEFECT + 2,
    WIDTH,
    INPUT_REGISTERS
};
enum {
    ACKNOWLEDGE,
    NEXT_ROLL,
    COILS
};
enum {
    ENCODER,
    HOLDING_REGISTERS = ENCODER + 2
};
/* Places in a request. */
enum {
    AT_PROTOCOL = 2,
    AT_LENGTH = 4,
    AT_UNIT = 6,
    AT_FUNCTION,
    AT_ADDRESS,
    AT_COUNT = AT_ADDRESS + 2
};

struct FabModbus {
    FabLineHandlers handlers;
    GSocketService *service;
    GThreadPool *clients;
    GCancellable *closing;
};

/* The high word first, and all ones if it is not known. */
static void set_length(guint16 *words, double millimetres)
{
    const guint32 value =
        isnan(millimetres) ? G_MAXUINT32 : (guint32)CLAMP(millimetres + 0.5, 0, G_MAXUINT32 - 1);

    words[0] = (guint16)(value >> 16);
    words[1] = (guint16)value;
}

static void show_state(const FabLineState *state, modbus_mapping_t *map)
{
    guint8 *bits = map->tab_input_bits;
    guint16 *words = map->tab_input_registers;

    bits[MAY_RUN] = state->inspecting && !state->stopped;
    bits[INSPECTING] = state->inspecting != 0;
    bits[STOPPED] = state->stopped != 0;
    bits[FAILING] = state->failing != 0;
    words[BEAT] = (guint16)(g_get_monotonic_time() / HEARTBEAT);
    set_length(words + POSITION, state->position);
    words[POINTS] = (guint16)MIN(state->points, G_MAXUINT16);
    set_length(words + TO_DEFECT, state->to_defect);
    words[ROLL] = (guint16)state->roll;
    words[WIDTH] =
        isnan(state->width) ? G_MAXUINT16 : (guint16)MIN(state->width + 0.5, G_MAXUINT16);
}

static int word_at(const guint8 *request, int at)
{
    return request[at] << 8 | request[at + 1];
}

/* PLCs write their outputs on every cycle, so a coil acts only as it rises. */
static gboolean answer(const FabLineHandlers *handlers, modbus_t *link, modbus_mapping_t *map)
{
    guint8 request[MODBUS_TCP_MAX_ADU_LENGTH] = {0}, before[COILS];
    const int size = modbus_receive(link, request);

    /* libmodbus would pass over other bytes, such as those of a web page's request, until some
     * fitted. */
    if (size <= AT_FUNCTION || word_at(request, AT_PROTOCOL) != 0 ||
        word_at(request, AT_LENGTH) != size - AT_UNIT)
        return FALSE;
    if (request[AT_UNIT] != UNIT && request[AT_UNIT] != MODBUS_TCP_SLAVE)
        return modbus_reply_exception(link, request, MODBUS_EXCEPTION_GATEWAY_TARGET) >= 0;

    const FabLineState state = handlers->read(handlers->data);
    show_state(&state, map);
    memcpy(before, map->tab_bits, sizeof before);
    if (modbus_reply(link, request, size, map) < 0)
        return FALSE;
    if (map->tab_bits[ACKNOWLEDGE] && !before[ACKNOWLEDGE])
        handlers->acknowledge(handlers->data);
    if (map->tab_bits[NEXT_ROLL] && !before[NEXT_ROLL])
        handlers->next_roll(handlers->data);
    if (request[AT_FUNCTION] == MODBUS_FC_WRITE_MULTIPLE_REGISTERS &&
        word_at(request, AT_ADDRESS) == ENCODER && word_at(request, AT_COUNT) == 2)
        handlers->count(handlers->data, (guint32)map->tab_registers[ENCODER] << 16 |
                                            map->tab_registers[ENCODER + 1]);
    return TRUE;
}

static void serve(gpointer client, gpointer data)
{
    const FabModbus *server = data;
    g_autoptr(GSocketConnection) connection = client;
    GSocket *socket = g_socket_connection_get_socket(connection);
    modbus_t *link = modbus_new_tcp(NULL, 0);
    modbus_mapping_t *map =
        modbus_mapping_new(COILS, DISCRETE_INPUTS, HOLDING_REGISTERS, INPUT_REGISTERS);

    /* libmodbus waits with select(). */
    if (g_socket_get_fd(socket) < FD_SETSIZE &&
        modbus_set_socket(link, g_socket_get_fd(socket)) == 0)
        while (g_socket_condition_timed_wait(socket, G_IO_IN, IDLE, server->closing, NULL) &&
               answer(&server->handlers, link, map))
            continue;
    modbus_mapping_free(map);
    modbus_free(link);
}

static gboolean accept_client(GSocketService *service, GSocketConnection *connection,
                              GObject *source, FabModbus *server)
{
    if (g_thread_pool_unprocessed(server->clients) < MOST_CLIENTS)
        g_thread_pool_push(server->clients, g_object_ref(connection), NULL);
    return TRUE;
}

FabModbus *fab_modbus_new(GSocketAddress **address, const FabLineHandlers *handlers, GError **error)
{
    g_autofree FabModbus *server = g_new(FabModbus, 1);
    GSocketService *service = fab_listener_open(address, G_CALLBACK(accept_client), server, error);

    if (!service) {
        g_prefix_error(error, "cannot serve Modbus: ");
        return NULL;
    }
    *server =
        (FabModbus){*handlers, service, g_thread_pool_new(serve, server, MOST_CLIENTS, FALSE, NULL),
                    g_cancellable_new()};
    return g_steal_pointer(&server);
}

void fab_modbus_free(FabModbus *server)
{
    fab_listener_close(server->service);
    g_cancellable_cancel(server->closing);
    g_thread_pool_free(server->clients, FALSE, TRUE);
    g_object_unref(server->closing);
    g_free(server);
}
