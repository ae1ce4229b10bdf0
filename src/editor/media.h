/* The routes that give pictures, video and documents. A request names a recording or a step, and
 * never a path. */
#pragma once

#include "editor/editor.h"
#include "editor/http.h"

typedef struct {
    /* "file" when a browser may be able to play `path`, else "proxy" or "moved"; NULL for a table
     */
    const char *kind;
    char *path;
    double offset; /* the recording's time at which that file starts */
} Playable;

Playable playable_of(const Procedure *procedure, const Recording *recording);
void playable_clear(Playable *playable);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Playable, playable_clear)

/* Each fails with an error, or fills the reply. */
bool serve_video(Editor *editor, const Request *request, Reply *reply, GError **error);
bool serve_proxy(Editor *editor, const Request *request, Reply *reply, GError **error);
bool serve_thumbnail(Editor *editor, const Request *request, Reply *reply, GError **error);
bool serve_picture(Editor *editor, const Request *request, Reply *reply, GError **error);
bool serve_guide(Editor *editor, const Request *request, Reply *reply, GError **error);
bool serve_time_study(Editor *editor, const Request *request, Reply *reply, GError **error);
