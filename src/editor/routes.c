#include "editor/routes.h"

#include "base/files.h"
#include "editor/media.h"

#include <string.h>

/* The files of page/, as names and texts in turn. */
extern const char *const editor_page[];

static bool give_state(Editor *editor, int64_t after, Reply *reply, GError **error) {
    reply->type = "application/json";
    reply->bytes = editor_state(editor, after);
    return reply->bytes || fail(error, ERROR_MEMORY, "out of memory; close some programs");
}

static bool serve_state(Editor *editor, const Request *request, Reply *reply, GError **error) {
    const char *after = request_value(request, "after");
    return give_state(editor, after ? g_ascii_strtoll(after, NULL, 10) : 0, reply, error);
}

static bool serve_change(Editor *editor, const Request *request, Reply *reply, GError **error) {
    static const int statuses[] = {[CHANGE_SAVED] = 200,
                                   [CHANGE_WRONG] = 400,
                                   [CHANGE_CONFLICTS] = 409,
                                   [CHANGE_NOT_SAVED] = 503};
    g_autoptr(json_t) change = json_loadb(request->body->str, request->body->len, 0, NULL);
    ChangeOutcome outcome = editor_change(editor, change, error);
    reply->status = statuses[outcome];
    return outcome == CHANGE_SAVED && give_state(editor, 0, reply, error);
}

static const struct {
    const char *route;
    bool (*serve)(Editor *editor, const Request *request, Reply *reply, GError **error);
    bool is_post;
} ROUTES[] = {
    {"state", serve_state},
    {"change", serve_change, true},
    {"video", serve_video},
    {"proxy", serve_proxy},
    {"thumbnail", serve_thumbnail},
    {"picture", serve_picture},
    {"guide.html", serve_guide},
    {"guide.docx", serve_guide},
    {"time-study.xlsx", serve_time_study},
};

Reply page_file(const char *name) {
    const char *type = path_has_extension(name, ".js")    ? "text/javascript; charset=utf-8"
                       : path_has_extension(name, ".css") ? "text/css; charset=utf-8"
                                                          : "text/html; charset=utf-8";
    for (const char *const *file = editor_page; *file; file += 2)
        if (g_str_equal(file[0], name))
            return (Reply){200, type, g_bytes_new_static(file[1], strlen(file[1]))};
    return reply_text(404, "There is no such page.");
}

Reply editor_respond(const Request *request, void *editor) {
    for (size_t i = 0; i < G_N_ELEMENTS(ROUTES); i++) {
        if (!g_str_equal(request->route, ROUTES[i].route) || request->is_post != ROUTES[i].is_post)
            continue;
        g_autoptr(GError) error = NULL;
        Reply reply = {200};
        if (ROUTES[i].serve(editor, request, &reply, &error))
            return reply;
        bool unknown = g_error_matches(error, STEPWISE_ERROR, ERROR_USAGE);
        return reply_text(reply.status != 200 ? reply.status : unknown ? 404 : 500, error->message);
    }
    return page_file(*request->route ? request->route : "index.html");
}
