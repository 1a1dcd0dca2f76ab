/* Pages ask for what they show, each when it is ready for more. So nothing piles up for a browser
 * that has stalled. */
#include "server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "guard.h"
#include "line/listener.h"
#include "request.h"

#define MOST_WAITING 64 /* requests, for the worker */
#define NUMBER "([0-9]{1,15})"
#define ROLL "/api/rolls/" NUMBER
#define DEFECT ROLL "/defects/" NUMBER
#define ARTICLE "/api/articles/" NUMBER

static FabHandler get_page;

static const struct {
    const char *method, *path;
    FabHandler *handle;
    gboolean quick; /* it needs neither the database nor a roll */
} routes[] = {
    {"GET", "/([a-z-]+\\.(?:js|css))?", get_page, TRUE},
    {"GET", "/api/status", fab_get_status, TRUE},
    {"GET", "/api/setup", fab_get_setup, TRUE},
    {"GET", "/api/cameras/" NUMBER "/(?:small|whole)\\.jpg", fab_get_picture, TRUE},
    {"POST", "/api/acknowledge", fab_post_acknowledge, TRUE},
    {"POST", "/api/scale", fab_post_scale},
    {"GET", "/api/rolls", fab_get_rolls},
    {"GET", "/api/rolls\\.csv", fab_get_rolls_csv},
    {"GET", "/api/trends", fab_get_trends},
    {"POST", "/api/rolls", fab_post_roll},
    {"GET", ROLL "(?:/[a-z]+\\.[a-z]+)?", fab_get_roll_file},
    {"GET", DEFECT "/picture\\.jpg", fab_get_defect_picture},
    {"POST", DEFECT, fab_post_review},
    {"POST", DEFECT "/normal", fab_post_normal},
    {"GET", "/api/articles", fab_get_articles},
    {"POST", "/api/articles", fab_post_article},
    {"POST", ARTICLE, fab_post_article_settings},
    {"POST", ARTICLE "/undo", fab_post_undo},
    {"GET", ARTICLE "/cameras/" NUMBER "/flaws\\.png", fab_get_flaws},
};

struct FabServer {
    FabStation *station;
    SoupServer *soup;
    GSocketService *service; /* libsoup 3.2's own listener leaks each socket that it accepts */
    FabGuard guard;
    GRegex *paths[G_N_ELEMENTS(routes)];
    int waiting;
};

typedef struct {
    FabServer *server;
    SoupServerMessage *message;
    FabHandler *handle;
    FabRequest request;
    GError *error;
    gboolean abandoned;
} Call;

static gboolean get_page(FabStation *station, FabRequest *request, GError **error)
{
    if (!*request->file) {
        g_free(request->file);
        request->file = g_strdup("station.html");
    }
    g_autofree char *path = g_strconcat("/fabricinspect/page/", request->file, NULL);
    request->content = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    return request->content || fab_refuse(error, 404, "there is no such file");
}

static const char *type_of(const char *file)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".csv", "text/csv; charset=utf-8"},
                                           {".jpg", "image/jpeg"},
                                           {".png", "image/png"}};

    for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(file, types[i][0]))
            return types[i][1];
    return "application/json";
}

/* Takes `json`. */
static GBytes *bytes_of(json_t *json)
{
    char *text = fab_json_text(json);

    json_decref(json);
    return g_bytes_new_take(text, strlen(text));
}

static GBytes *describe(const GError *error)
{
    g_autofree char *text = g_utf8_make_valid(error->message, -1);

    return bytes_of(json_pack("{ss}", "error", text));
}

static void respond(SoupServerMessage *message, guint status, const char *type, GBytes *content)
{
    static const char *const always[][2] = {{"Cache-Control", "no-store"},
                                            {"X-Content-Type-Options", "nosniff"},
                                            {"Cross-Origin-Resource-Policy", "same-origin"},
                                            {"Referrer-Policy", "same-origin"},
                                            {"X-Frame-Options", "DENY"}};
    SoupMessageHeaders *headers = soup_server_message_get_response_headers(message);

    for (gsize i = 0; i < G_N_ELEMENTS(always); i++)
        soup_message_headers_replace(headers, always[i][0], always[i][1]);
    soup_message_headers_replace(headers, "Content-Type", type);
    soup_message_body_append_bytes(soup_server_message_get_response_body(message), content);
    soup_server_message_set_status(message, status, NULL);
}

static void finish(Call *call)
{
    FabRequest *request = &call->request;
    const GError *error = call->error;
    g_autoptr(GBytes) content = error ? describe(error) : g_bytes_ref(request->content);
    const guint status = !error                               ? SOUP_STATUS_OK
                         : error->domain == FAB_REQUEST_ERROR ? (guint)error->code
                                                              : SOUP_STATUS_INTERNAL_SERVER_ERROR;

    respond(call->message, status, type_of(error ? "" : request->file), content);
    g_clear_pointer(&request->content, g_bytes_unref);
    json_decref(request->values);
    g_free(request->file);
    g_clear_error(&call->error);
}

static void handle(Call *call)
{
    FabRequest *request = &call->request;

    call->handle(call->server->station, request, &call->error);
    if (request->answer)
        request->content = bytes_of(g_steal_pointer(&request->answer));
    if (!request->content && !call->error)
        fab_refuse(&call->error, 500, "the station has no answer");
}

static gboolean resume(gpointer data)
{
    g_autofree Call *call = data;
    g_autoptr(SoupServerMessage) message = call->message;

    g_signal_handlers_disconnect_by_data(message, call);
    finish(call);
    if (!call->abandoned)
        soup_server_message_unpause(message);
    call->server->waiting--;
    return G_SOURCE_REMOVE;
}

static void handle_next(FabStation *station, json_t *unused)
{
    Call *call = g_async_queue_pop(station->calls);

    handle(call);
    g_idle_add_full(G_PRIORITY_DEFAULT, resume, call, NULL);
}

static void abandon(SoupServerMessage *message, Call *call)
{
    call->abandoned = TRUE;
}

static void hand_to_worker(Call *call)
{
    FabStation *station = call->server->station;

    call->server->waiting++;
    g_signal_connect(g_object_ref(call->message), "finished", G_CALLBACK(abandon), call);
    g_signal_connect(call->message, "disconnected", G_CALLBACK(abandon), call);
    soup_server_message_pause(call->message);
    g_async_queue_push(station->calls, call);
    fab_station_defer(station, station->worker, handle_next, NULL);
}

static json_t *read_values(SoupServerMessage *message, GHashTable *query, GError **error)
{
    if (soup_server_message_get_method(message) == SOUP_METHOD_POST) {
        g_autoptr(GBytes) body =
            soup_message_body_flatten(soup_server_message_get_request_body(message));
        json_error_t fault = {.text = "it is something else"};
        g_autoptr(json_t) values = json_loadb(g_bytes_get_data(body, NULL), g_bytes_get_size(body),
                                              JSON_REJECT_DUPLICATES, &fault);
        if (!json_is_object(values))
            fab_refuse(error, 400, "the body must be a JSON object: %s",
                       values ? "it is a list" : fault.text);
        return g_steal_pointer(&values);
    }
    json_t *values = json_object();
    g_autoptr(GList) keys = query ? g_hash_table_get_keys(query) : NULL;
    for (const GList *key = keys; key && !*error; key = key->next)
        if (json_object_set_new(values, key->data,
                                json_string(g_hash_table_lookup(query, key->data))) != 0)
            fab_refuse(error, 400, "the query must be UTF-8 text");
    return values;
}

/* Returns the route's place, or -1. */
static int route(Call *call, const char *path)
{
    int status = SOUP_STATUS_NOT_FOUND;

    for (gsize i = 0; i < G_N_ELEMENTS(routes); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(call->server->paths[i], path, 0, &match))
            continue;
        status = SOUP_STATUS_METHOD_NOT_ALLOWED;
        if (!g_str_equal(routes[i].method, soup_server_message_get_method(call->message)))
            continue;
        for (int k = 0; k < 2 && k + 1 < g_match_info_get_match_count(match); k++) {
            g_autofree char *number = g_match_info_fetch(match, k + 1);
            call->request.numbers[k] = g_ascii_strtoll(number, NULL, 10);
        }
        call->request.file = g_strdup(strrchr(path, '/') + 1);
        call->handle = routes[i].handle;
        return (int)i;
    }
    fab_refuse(&call->error, status,
               status == SOUP_STATUS_NOT_FOUND ? "there is nothing at this path"
                                               : "this path takes the other method");
    return -1;
}

static void serve(SoupServer *soup, SoupServerMessage *message, const char *path, GHashTable *query,
                  gpointer data)
{
    FabServer *server = data;
    Call call = {server, message};

    if (fab_guard_log_in(&server->guard, message))
        return;
    const int found = route(&call, path);
    if (found >= 0)
        call.request.values = read_values(message, query, &call.error);
    if (!call.error && !routes[found].quick && server->waiting >= MOST_WAITING)
        fab_refuse(&call.error, 503, "the station is busy");
    if (!call.error && !routes[found].quick) {
        hand_to_worker(g_memdup2(&call, sizeof call));
        return;
    }
    if (!call.error)
        handle(&call);
    finish(&call);
}

/* libsoup answers only at a request's end, however far off that is. */
static void cut_short(SoupServerMessage *message, guint status, GBytes *content)
{
    GSocket *socket =
        g_object_get_data(G_OBJECT(soup_server_message_get_remote_address(message)), "socket");
    g_autofree char *answer =
        g_strdup_printf("HTTP/1.1 %u %s\r\nContent-Type: application/json\r\nContent-Length: "
                        "%zu\r\nConnection: close\r\n\r\n%s",
                        status, soup_status_get_phrase(status), g_bytes_get_size(content),
                        (const char *)g_bytes_get_data(content, NULL));

    g_socket_send_with_blocking(socket, answer, strlen(answer), FALSE, NULL, NULL);
    g_socket_shutdown(socket, FALSE, TRUE, NULL);
}

static void guard(SoupServer *soup, SoupServerMessage *message, const char *path, GHashTable *query,
                  gpointer data)
{
    const FabServer *server = data;
    g_autoptr(GError) error = NULL;

    if (fab_guard_admit(&server->guard, message, &error))
        return;
    g_autoptr(GBytes) content = describe(error);
    SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
    if (soup_message_headers_get_encoding(headers) != SOUP_ENCODING_NONE)
        cut_short(message, (guint)error->code, content);
    soup_message_body_set_accumulate(soup_server_message_get_request_body(message), FALSE);
    respond(message, (guint)error->code, type_of(""), content);
}

static gboolean accept_client(GSocketService *service, GSocketConnection *connection,
                              GObject *source, SoupServer *soup)
{
    GSocket *socket = g_socket_connection_get_socket(connection);
    g_autoptr(GSocketAddress) local = g_socket_get_local_address(socket, NULL);
    g_autoptr(GSocketAddress) remote = g_socket_get_remote_address(socket, NULL);

    if (local && remote) {
        g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
        g_object_set_data(G_OBJECT(remote), "socket", socket);
        soup_server_accept_iostream(soup, G_IO_STREAM(connection), local, remote, NULL);
    }
    return TRUE;
}

FabServer *fab_server_new(FabStation *station, const char *host, GSocketAddress **address,
                          GError **error)
{
    FabServer *server = g_new(FabServer, 1);

    *server = (FabServer){station, soup_server_new("server-header", "fabricinspect", NULL)};
    station->calls = g_async_queue_new();
    for (gsize i = 0; i < G_N_ELEMENTS(routes); i++) {
        g_autofree char *whole = g_strconcat("^", routes[i].path, "\\z", NULL);
        server->paths[i] = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    }
    soup_server_add_early_handler(server->soup, NULL, guard, server, NULL);
    soup_server_add_handler(server->soup, NULL, serve, server, NULL);
    if (fab_guard_init(&server->guard, station->folder, host, *address, error))
        server->service =
            fab_listener_open(address, G_CALLBACK(accept_client), server->soup, error);
    if (!server->service) {
        g_prefix_error(error, "cannot serve the page: ");
        fab_server_free(server);
        return NULL;
    }
    return server;
}

gboolean fab_server_needs_token(const FabServer *server)
{
    return server->guard.token != NULL;
}

void fab_server_free(FabServer *server)
{
    g_clear_pointer(&server->service, fab_listener_close);
    soup_server_disconnect(server->soup);
    while (server->waiting > 0)
        g_main_context_iteration(NULL, TRUE);
    g_object_unref(server->soup);
    for (gsize i = 0; i < G_N_ELEMENTS(routes); i++)
        g_regex_unref(server->paths[i]);
    g_clear_pointer(&server->station->calls, g_async_queue_unref);
    fab_guard_clear(&server->guard);
    g_free(server);
}
