#include "mqtt.h"

#include <mosquitto.h>
#include <stdatomic.h>

#include "cli/command.h"
#include "engine/base/error.h"

#define MOST_WAITING 10000 /* messages; past that, the oldest go */
#define MOST_IN_FLIGHT 100
#define KEEP_ALIVE 5 /* seconds */
#define TICK 20      /* milliseconds */
#define RETRY G_TIME_SPAN_SECOND
#define FAREWELL (2 * G_TIME_SPAN_SECOND)

typedef struct {
    char *topic, *json;
} Message;

struct FabMqtt {
    struct mosquitto *client;
    char *host, *prefix, *status;
    int port;
    GAsyncQueue *waiting;
    GThread *thread;
    _Atomic gint64 deadline; /* by which the thread ends; 0 while it is to run */

    /* The thread's. */
    gboolean connected, complained;
    int in_flight;
};

static void free_message(gpointer data)
{
    Message *message = data;

    g_free(message->topic);
    g_free(message->json);
    g_free(message);
}

static void send_now(FabMqtt *mqtt, const char *topic, const char *text, gboolean retain)
{
    mqtt->in_flight += mosquitto_publish(mqtt->client, NULL, topic, (int)strlen(text), text, 1,
                                         retain) == MOSQ_ERR_SUCCESS;
}

static void complain(FabMqtt *mqtt, const char *cause)
{
    if (!mqtt->complained)
        fab_command_warn("no MQTT broker at %s, so messages wait: %s", mqtt->host, cause);
    mqtt->complained = TRUE;
}

static void on_connect(struct mosquitto *client, void *data, int refusal)
{
    FabMqtt *mqtt = data;

    if (refusal) {
        complain(mqtt, mosquitto_connack_string(refusal));
        return;
    }
    mqtt->connected = TRUE;
    mqtt->complained = FALSE;
    send_now(mqtt, mqtt->status, "online", TRUE);
}

static void on_publish(struct mosquitto *client, void *data, int id)
{
    FabMqtt *mqtt = data;

    mqtt->in_flight = MAX(mqtt->in_flight - 1, 0);
}

static gboolean is_over(const FabMqtt *mqtt)
{
    return mqtt->deadline > 0 && g_get_monotonic_time() > mqtt->deadline;
}

/* Until the connection breaks, or all is said. */
static int converse(FabMqtt *mqtt)
{
    int status = mosquitto_connect_async(mqtt->client, mqtt->host, mqtt->port, KEEP_ALIVE);
    gboolean leaving = FALSE;

    while (status == MOSQ_ERR_SUCCESS && !is_over(mqtt) && !(leaving && mqtt->in_flight == 0)) {
        const gboolean last = mqtt->deadline > 0;
        Message *message = mqtt->connected && mqtt->in_flight < MOST_IN_FLIGHT
                               ? g_async_queue_try_pop(mqtt->waiting)
                               : NULL;
        if (message) {
            send_now(mqtt, message->topic, message->json, FALSE);
            free_message(message);
        } else if (last && mqtt->connected && mqtt->in_flight == 0) {
            send_now(mqtt, mqtt->status, "offline", TRUE);
            leaving = TRUE;
        }
        status = mosquitto_loop(mqtt->client, message ? 0 : TICK, 1);
    }
    mqtt->connected = FALSE;
    return status == MOSQ_ERR_SUCCESS ? mosquitto_disconnect(mqtt->client) : status;
}

static gpointer keep_connected(gpointer data)
{
    FabMqtt *mqtt = data;

    do {
        const int status = converse(mqtt);
        if (status != MOSQ_ERR_SUCCESS)
            complain(mqtt, mosquitto_strerror(status));
        for (gint64 until = g_get_monotonic_time() + RETRY;
             !mqtt->deadline && g_get_monotonic_time() < until;)
            g_usleep(TICK * G_TIME_SPAN_MILLISECOND);
    } while (!mqtt->deadline);
    return NULL;
}

FabMqtt *fab_mqtt_new(const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    const gboolean secure = uri && g_str_equal(g_uri_get_scheme(uri), "mqtts");
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    const char *path = uri ? g_uri_get_path(uri) + strspn(g_uri_get_path(uri), "/") : "";

    if (!host || !*host || !(secure || g_str_equal(g_uri_get_scheme(uri), "mqtt")) ||
        g_uri_get_fragment(uri) || mosquitto_pub_topic_check(path) != MOSQ_ERR_SUCCESS ||
        !g_utf8_validate(path, -1, NULL)) {
        g_set_error_literal(
            error, FAB_ERROR, FAB_ERROR_INPUT,
            "--mqtt takes mqtt://HOST[:PORT][/TOPIC] or mqtts://..., with no + or # in the topic");
        return NULL;
    }
    FabMqtt *mqtt = g_new0(FabMqtt, 1);
    mosquitto_lib_init();
    mqtt->client = mosquitto_new(NULL, TRUE, mqtt);
    mqtt->host = g_strdup(host);
    mqtt->port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : secure ? 8883 : 1883;
    mqtt->prefix = g_strdup(*path ? path : "fabricinspect");
    mqtt->status = g_build_path("/", mqtt->prefix, "status", NULL);
    mqtt->waiting = g_async_queue_new_full(free_message);
    mosquitto_username_pw_set(mqtt->client, g_uri_get_user(uri), g_uri_get_password(uri));
    if (secure)
        mosquitto_int_option(mqtt->client, MOSQ_OPT_TLS_USE_OS_CERTS, TRUE);
    mosquitto_will_set(mqtt->client, mqtt->status, strlen("offline"), "offline", 1, TRUE);
    mosquitto_connect_callback_set(mqtt->client, on_connect);
    mosquitto_publish_callback_set(mqtt->client, on_publish);
    mqtt->thread = g_thread_new("mqtt", keep_connected, mqtt);
    return mqtt;
}

void fab_mqtt_free(FabMqtt *mqtt)
{
    mqtt->deadline = g_get_monotonic_time() + FAREWELL;
    g_thread_join(mqtt->thread);
    mosquitto_destroy(mqtt->client);
    mosquitto_lib_cleanup();
    g_async_queue_unref(mqtt->waiting);
    g_free(mqtt->host);
    g_free(mqtt->prefix);
    g_free(mqtt->status);
    g_free(mqtt);
}

/* Takes `object`. Names go in the message and never in its topic. */
static void publish(FabMqtt *mqtt, const char *kind, json_t *object)
{
    const Message message = {g_build_path("/", mqtt->prefix, kind, NULL), fab_json_text(object)};
    Message *oldest = g_async_queue_length(mqtt->waiting) >= MOST_WAITING
                          ? g_async_queue_try_pop(mqtt->waiting)
                          : NULL;

    g_clear_pointer(&oldest, free_message);
    g_async_queue_push(mqtt->waiting, g_memdup2(&message, sizeof message));
    json_decref(object);
}

void fab_mqtt_publish_message(FabMqtt *mqtt, GstMessage *message)
{
    const gboolean alarm = gst_message_has_name(message, "fabricinspect-alarm");

    if (!mqtt || !(alarm || gst_message_has_name(message, "fabricinspect-defect")))
        return;
    const GstStructure *fields = gst_message_get_structure(message);
    json_t *record = json_loads(gst_structure_get_string(fields, "json"), 0, NULL);
    json_object_del(record, "n");
    fab_json_set_text(record, "roll", gst_structure_get_string(fields, "roll"));
    publish(mqtt, alarm ? "alarm" : "defect", record);
}

void fab_mqtt_publish_roll(FabMqtt *mqtt, const FabReport *report)
{
    if (mqtt)
        publish(mqtt, "roll", fab_report_totals(report));
}
