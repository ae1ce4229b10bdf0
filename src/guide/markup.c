#include "guide/markup.h"

void markup_append(GString *markup, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    /* GLib writes control characters as references, which XML 1.0 does not allow either. */
    g_autoptr(GRegex) forbidden = g_regex_new("&#x1?[0-9a-f];|[\\x{fffe}\\x{ffff}]", 0, 0, NULL);
    g_autofree char *allowed = g_regex_replace_literal(forbidden, escaped, -1, 0, " ", 0, NULL);
    g_string_append(markup, allowed);
}

char *data_url_new(const char *type, GBytes *bytes) {
    g_autofree char *text = g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_strconcat("data:", type, ";base64,", text, NULL);
}
