#include "api/outputs.h"

#include "base/files.h"

static const char *format_of(const char *path, const char *formats) {
    g_auto(GStrv) names = g_strsplit(formats, "|", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *extension = g_strconcat(".", *name, NULL);
        if (path_has_extension(path, extension))
            return g_intern_string(*name);
    }
    return NULL;
}

bool output_choose(Output *output, const Call *call, const char *formats, const char *files_only,
                   GError **error) {
    const char *path = settings_text(call->settings, "output");
    const char *format = settings_text(call->settings, "format");
    *output = (Output){path, format || !path ? format : format_of(path, formats)};
    g_auto(GStrv) all = g_strsplit(formats, "|", -1), needy = g_strsplit(files_only, "|", -1);
    if ((path || format) &&
        !(output->format && g_strv_contains((const char *const *)all, output->format)))
        return fail(error, ERROR_USAGE,
                    "%s: that format cannot hold this result; choose among %s, by the extension or "
                    "with --format",
                    path ? path : format, formats);
    if (format && !path && g_strv_contains((const char *const *)needy, format))
        return fail(error, ERROR_USAGE, "the format %s needs a file; name one with -o", format);
    return true;
}

bool output_text(Output output, Call *call, char *text, GError **error) {
    g_autofree char *owned = text;
    if (output.path)
        return file_write_text(output.path, text, error);
    call->document = g_steal_pointer(&owned);
    return true;
}

bool output_json(Output output, Call *call, const json_t *value, GError **error) {
    if (output.path)
        return file_write_json(output.path, value, error);
    g_autofree char *text = json_dumps(value, JSON_DIGITS);
    call->document = text ? g_strconcat(text, "\n", NULL) : NULL;
    return text || fail(error, ERROR_MEMORY, "out of memory for the result; write it with -o");
}
