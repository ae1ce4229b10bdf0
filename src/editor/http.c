#include "editor/http.h"

#include "editor/guard.h"

#include <string.h>

Reply reply_text(int status, const char *text) {
    return (Reply){status, "text/plain; charset=utf-8", g_bytes_new(text, strlen(text))};
}

#ifdef STEPWISE_HAVE_HTTPD

#include "base/locale.h"
#include "editor/ranges.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CONNECTIONS = 128, IDLE_SECONDS = 120 };

struct Server {
    Guard guard;
    struct MHD_Daemon *daemon;
    Responder respond;
    void *user;
};

/* The page loads nothing from elsewhere, runs no inline script, and tells nobody its address. */
static const char *const HEADERS[][2] = {
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; "
                                "base-uri 'none'; frame-ancestors 'none'"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
};

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

const char *request_value(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static struct MHD_Response *bytes_response(GBytes *bytes) {
    return MHD_create_response_from_buffer(
        g_bytes_get_size(bytes), (void *)g_bytes_get_data(bytes, NULL), MHD_RESPMEM_MUST_COPY);
}

/* Sets the reply's status. */
static struct MHD_Response *file_response(Reply *reply, const char *asked) {
    int file = open(reply->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        if (file >= 0)
            close(file);
        reply->status = MHD_HTTP_NOT_FOUND;
        return MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
    }
    ByteRange range = byte_range_of(asked, status.st_size);
    struct MHD_Response *response =
        MHD_create_response_from_fd_at_offset64(range.count, file, range.first);
    if (!response) {
        close(file);
        return NULL;
    }
    reply->status = range.status;
    MHD_add_response_header(response, "Accept-Ranges", "bytes");
    if (*range.content_range)
        MHD_add_response_header(response, "Content-Range", range.content_range);
    return response;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply) {
    struct MHD_Response *response = reply.file ? file_response(&reply, header(connection, "Range"))
                                               : bytes_response(reply.bytes);
    g_bytes_unref(reply.bytes);
    g_free(reply.file);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < G_N_ELEMENTS(HEADERS); i++)
        MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
    MHD_add_response_header(response, "Content-Type", reply.type);
    MHD_add_response_header(response, "Cache-Control",
                            reply.lasting ? "private, max-age=3600" : "no-store");
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

/* It is called for a request's head, for each part of its body, and then once more. */
static enum MHD_Result handle(void *user, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version G_GNUC_UNUSED,
                              const char *part, size_t *part_size, void **kept) {
    const Server *server = user;
    Request *request = *kept;
    if (!request) {
        RequestHead head = {path, header(connection, "Host"), header(connection, "Origin"),
                            header(connection, "Content-Length"),
                            header(connection, "Transfer-Encoding")};
        Verdict verdict = guard_judge(&server->guard, head);
        bool is_post = g_str_equal(method, "POST");
        if (verdict.status)
            return send_reply(connection, reply_text(verdict.status, verdict.reason));
        if (!is_post && !g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
            return send_reply(connection, reply_text(405, "Only GET and POST are served."));
        *kept = request = g_new(Request, 1);
        *request = (Request){verdict.route, is_post, header(connection, "Range"), g_string_new(""),
                             connection};
        return MHD_YES;
    }
    if (*part_size) {
        g_string_append_len(request->body, part, (gssize)*part_size);
        *part_size = 0;
        return MHD_YES;
    }
    g_auto(PlainLocale) locale = plain_locale_enter();
    return send_reply(connection, server->respond(request, server->user));
}

static void forget(void *user G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED,
                   void **kept, enum MHD_RequestTerminationCode why G_GNUC_UNUSED) {
    Request *request = *kept;
    if (request)
        g_string_free(request->body, true);
    g_clear_pointer(kept, g_free);
}

Server *server_start(int port, Responder respond, void *user, GError **error) {
    g_autofree Server *server = g_new(Server, 1);
    *server = (Server){.respond = respond, .user = user};
    int listener = guard_listen(&server->guard, port, error);
    if (listener < 0)
        return NULL;
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        handle, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, forget,
        NULL, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (server->daemon)
        return g_steal_pointer(&server);
    g_set_error(error, STEPWISE_ERROR, ERROR_NETWORK,
                "cannot start the server; close some programs, and try again");
    return NULL;
}

char *server_address_new(const Server *server) {
    return guard_address_new(&server->guard);
}

void server_stop(Server *server) {
    MHD_stop_daemon(server->daemon);
    g_free(server);
}

#else

Server *server_start(int port G_GNUC_UNUSED, Responder respond G_GNUC_UNUSED,
                     void *user G_GNUC_UNUSED, GError **error) {
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                "this stepwise was built without libmicrohttpd, so it serves no page; install "
                "libmicrohttpd-dev and build it again");
    return NULL;
}

/* Without a server nothing reaches these. */

const char *request_value(const Request *request G_GNUC_UNUSED, const char *name G_GNUC_UNUSED) {
    return NULL;
}

char *server_address_new(const Server *server G_GNUC_UNUSED) {
    return NULL;
}

void server_stop(Server *server G_GNUC_UNUSED) {
}

#endif
