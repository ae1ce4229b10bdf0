#include "guide/guide.h"

#include "base/files.h"

#include <string.h>

/* A backslash makes any punctuation plain. Some of it has meaning only at the start of a line. */
static void append_line(GString *markdown, const char *line) {
    const char *marker = line + strspn(line, "0123456789");
    for (const char *at = line; *at; at++) {
        bool starts_block = at == marker && strchr("+-=.)", *at) && !g_ascii_isalnum(at[1]);
        if (starts_block || strchr("\\`*_[]<>&#|~$", *at))
            g_string_append_c(markdown, '\\');
        g_string_append_c(markdown, g_ascii_iscntrl(*at) ? ' ' : *at);
    }
}

static void append_paragraphs(GString *markdown, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!*g_strstrip(*line))
            continue;
        append_line(markdown, *line);
        g_string_append(markdown, "\n\n");
    }
}

static void append_fact(GString *markdown, const char *label, const char *text) {
    if (!text)
        return;
    g_string_append_printf(markdown, "- **%s:** ", label);
    append_line(markdown, text);
    g_string_append_c(markdown, '\n');
}

static bool append_picture(GString *markdown, GBytes *jpeg, int number, const char *path,
                           GError **error) {
    int stem = (int)strlen(path) - (path_has_extension(path, ".md") ? 3 : 0);
    g_autofree char *folder = g_strdup_printf("%.*s-pictures", stem, path);
    g_autofree char *file = g_strdup_printf("%s/step-%02d.jpg", folder, number);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *link = g_uri_escape_string(name, NULL, false);
    g_string_append_printf(markdown, "![Step %d](%s/step-%02d.jpg)\n\n", number, link, number);
    return file_write(file, g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg), error);
}

bool guide_write_markdown(const Guide *guide, const char *path, GError **error) {
    g_autoptr(GString) markdown = g_string_new("# ");
    append_line(markdown, guide->title);
    g_string_append_printf(markdown, "\n\n%s\n", guide->summary);
    for (int i = 0; i < guide->count; i++) {
        const GuideStep *step = &guide->steps[i];
        g_string_append_printf(markdown, "\n## %d. ", i + 1);
        append_line(markdown, step->step->name);
        g_string_append(markdown, "\n\n");
        if (step->picture.jpeg && !append_picture(markdown, step->picture.jpeg, i + 1, path, error))
            return false;
        if (step->step->notes.description)
            append_paragraphs(markdown, step->step->notes.description);
        append_fact(markdown, GUIDE_TIME, step->time);
        append_fact(markdown, GUIDE_BEFORE, step->before);
        append_fact(markdown, GUIDE_REMARKS, step->remarks);
    }
    return file_write_text(path, markdown->str, error);
}
