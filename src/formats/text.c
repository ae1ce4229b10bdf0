#include "formats/text.h"

#include <stdlib.h>
#include <string.h>

void append_decimal(GString *out, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    /* Rounded as JSON is, so that the two agree; adding 0 turns -0 into 0. */
    g_string_append(out,
                    g_ascii_formatd(text, sizeof text, "%.3f", round(value * 1000) / 1000 + 0.0));
}

char *next_line(char **text) {
    char *line = *text;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return line;
}

bool append_json(GString *out, const json_t *value, GError **error) {
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_DIGITS);
    if (!text)
        return fail(error, ERROR_MEMORY, "out of memory for JSON; write CSV, or fewer recordings");
    g_string_append_c(g_string_append(out, text), '\n');
    free(text);
    return true;
}

void append_markup(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, text);
}
