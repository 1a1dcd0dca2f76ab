#include "guard.h"

#include <sys/random.h>

#include "cli/command.h"
#include "request.h"

#define TOKEN_BYTES 16
#define COOKIE "fabricinspect-token"

static char *make_token(const char *path, GError **error)
{
    guint8 bytes[TOKEN_BYTES];
    g_autoptr(GString) token = g_string_new(NULL);

    if (getentropy(bytes, sizeof bytes) != 0) {
        fab_command_file_error(error, "make", path);
        return NULL;
    }
    for (gsize i = 0; i < sizeof bytes; i++)
        g_string_append_printf(token, "%02x", bytes[i]);
    return g_file_set_contents_full(path, token->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                    error)
               ? g_strdup(token->str)
               : NULL;
}

gboolean fab_guard_init(FabGuard *guard, const char *folder, const char *host,
                        GSocketAddress *address, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "token", NULL);

    guard->host = g_strdup(host);
    if (g_inet_address_get_is_loopback(
            g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address))))
        return TRUE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return (guard->token = make_token(path, error)) != NULL;
    if (!g_file_get_contents(path, &guard->token, NULL, error))
        return FALSE;
    return g_regex_match_simple("^[A-Za-z0-9_-]{16,200}$", g_strstrip(guard->token), G_REGEX_RAW,
                                0) ||
           fab_refuse(error, 500,
                      "%s must hold 16 or more letters and digits: remove it for a new one", path);
}

void fab_guard_clear(FabGuard *guard)
{
    g_free(guard->host);
    g_free(guard->token);
}

/* Another site can have its own name lead here, and then read what it likes, but only by that name.
 */
static gboolean is_own_host(const FabGuard *guard, const char *header)
{
    g_autoptr(GSocketConnectable) parsed = header ? g_network_address_parse(header, 0, NULL) : NULL;
    if (!parsed)
        return FALSE;
    const char *host = g_network_address_get_hostname(G_NETWORK_ADDRESS(parsed));
    g_autoptr(GInetAddress) number = g_inet_address_new_from_string(host);
    g_autofree char *local = g_strconcat(g_get_host_name(), ".local", NULL);

    if (number)
        return guard->token || g_inet_address_get_is_loopback(number);
    return !g_ascii_strcasecmp(host, "localhost") || !g_ascii_strcasecmp(host, guard->host) ||
           (guard->token &&
            (!g_ascii_strcasecmp(host, g_get_host_name()) || !g_ascii_strcasecmp(host, local)));
}

/* A link from elsewhere may open the page, which then asks for all else itself. */
static gboolean is_own_site(SoupServerMessage *message, SoupMessageHeaders *headers)
{
    const char *origin = soup_message_headers_get_one(headers, "Origin");
    const char *site = soup_message_headers_get_one(headers, "Sec-Fetch-Site");
    g_autofree char *own =
        g_strconcat("http://", soup_message_headers_get_one(headers, "Host"), NULL);

    if (origin && g_ascii_strcasecmp(origin, own) != 0)
        return FALSE;
    return !site || g_str_equal(site, "same-origin") || g_str_equal(site, "none") ||
           g_str_equal(g_uri_get_path(soup_server_message_get_uri(message)), "/");
}

/* By digests, so that the time that it takes tells nothing. */
static gboolean is_token(const FabGuard *guard, const char *text)
{
    if (!text)
        return FALSE;
    g_autofree char *given = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *own = g_compute_checksum_for_string(G_CHECKSUM_SHA256, guard->token, -1);
    return g_str_equal(given, own);
}

static gboolean has_token_in_query(const FabGuard *guard, SoupServerMessage *message)
{
    GUri *uri = soup_server_message_get_uri(message);
    const char *query = g_uri_get_query(uri);

    return guard->token && query && g_str_equal(g_uri_get_path(uri), "/") &&
           g_str_has_prefix(query, "token=") && is_token(guard, query + strlen("token="));
}

static gboolean has_token(const FabGuard *guard, SoupServerMessage *message,
                          SoupMessageHeaders *headers)
{
    const char *authorization = soup_message_headers_get_one(headers, "Authorization");
    const char *cookies = soup_message_headers_get_one(headers, "Cookie");
    g_autoptr(GHashTable) jar = cookies ? soup_header_parse_semi_param_list(cookies) : NULL;

    return (authorization && g_str_has_prefix(authorization, "Bearer ") &&
            is_token(guard, authorization + strlen("Bearer "))) ||
           (jar && is_token(guard, g_hash_table_lookup(jar, COOKIE))) ||
           has_token_in_query(guard, message);
}

gboolean fab_guard_admit(const FabGuard *guard, SoupServerMessage *message, GError **error)
{
    SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
    const char *method = soup_server_message_get_method(message);
    const char *type = soup_message_headers_get_content_type(headers, NULL);
    const SoupEncoding encoding = soup_message_headers_get_encoding(headers);

    if (!is_own_host(guard, soup_message_headers_get_one(headers, "Host")))
        return fab_refuse(error, 403, "that is not this station's address");
    if (!is_own_site(message, headers))
        return fab_refuse(error, 403, "pages of other sites may not use the station");
    if (guard->token && !has_token(guard, message, headers))
        return fab_refuse(error, 401,
                          "open /?token= with the token from the station's folder, or send that as "
                          "a bearer token");
    if (encoding != SOUP_ENCODING_NONE && encoding != SOUP_ENCODING_CONTENT_LENGTH)
        return fab_refuse(error, 411, "a request must state its length");
    if (soup_message_headers_get_content_length(headers) > FAB_MAX_BODY)
        return fab_refuse(error, 413, "a request may have up to %d bytes", FAB_MAX_BODY);
    if (method != SOUP_METHOD_GET && method != SOUP_METHOD_POST)
        return fab_refuse(error, 405, "use GET or POST");
    return method == SOUP_METHOD_GET || (type && !g_ascii_strcasecmp(type, "application/json")) ||
           fab_refuse(error, 415, "a POST must be of application/json");
}

gboolean fab_guard_log_in(const FabGuard *guard, SoupServerMessage *message)
{
    if (!has_token_in_query(guard, message))
        return FALSE;
    g_autofree char *cookie = g_strdup_printf(
        COOKIE "=%s; Path=/; Max-Age=31536000; HttpOnly; SameSite=Lax", guard->token);
    soup_message_headers_replace(soup_server_message_get_response_headers(message), "Set-Cookie",
                                 cookie);
    soup_server_message_set_redirect(message, SOUP_STATUS_SEE_OTHER, "/");
    return TRUE;
}
