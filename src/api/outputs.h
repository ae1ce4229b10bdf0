/* A command's options "output" and "format". */
#pragma once

#include "api/call.h"

typedef struct {
    const char *path;   /* NULL: the result's document takes it */
    const char *format; /* NULL when neither option is given */
} Output;

/* formats is a list such as "csv|json|mp4", and files_only those that need a path. */
bool output_choose(Output *output, const Call *call, const char *formats, const char *files_only,
                   GError **error);

static inline bool output_is(Output output, const char *format) {
    return g_strcmp0(output.format, format) == 0;
}

/* Takes the text. */
bool output_text(Output output, Call *call, char *text, GError **error);
bool output_json(Output output, Call *call, const json_t *value, GError **error);
