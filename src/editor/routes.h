/* What the editor's server answers. */
#pragma once

#include "editor/http.h"

/* A Responder, whose user is the Editor. */
Reply editor_respond(const Request *request, void *editor);

/* One of the files in page/. */
Reply page_file(const char *name);
