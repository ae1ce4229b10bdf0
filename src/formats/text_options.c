#include "formats/text_options.h"

#include "base/limits.h"

#include <string.h>

static const char *const ROLES[] = {"recording", "start",      "end",         "duration",
                                    "step",      "confidence", "description", "status",
                                    "time",      "skip",       "keep",        NULL};

TextOptions text_options_from(const Settings *settings) {
    return (TextOptions){settings_text(settings, "encoding"), settings_text(settings, "columns")};
}

bool column_role_exists(const char *role) {
    return g_strv_contains(ROLES, role);
}

static void mapped_column_clear(void *column) {
    g_free(((MappedColumn *)column)->role);
    g_free(((MappedColumn *)column)->heading);
}

static MappedColumn entry_parse(char *entry) {
    char *heading = entry + strcspn(entry, "="), *colon = strrchr(heading, ':');
    if (*heading)
        *heading++ = '\0';
    MappedColumn column = {.unit = colon ? time_unit_parse(colon + 1) : UNIT_UNSTATED};
    if (column.unit == UNIT_OTHER)
        column.unit = UNIT_UNSTATED;
    else if (colon)
        *colon = '\0';
    column.role = g_ascii_strdown(g_strstrip(entry), -1);
    column.heading = g_strdup(g_strstrip(heading));
    gint64 number = 0;
    g_ascii_string_to_signed(column.heading, 10, 1, LIMIT_COLUMNS, &number, NULL);
    column.number = (int)number;
    return column;
}

/* A comma that no ROLE= follows is part of a heading. */
GStrv mapping_entries_new(const char *columns) {
    return columns ? g_regex_split_simple(",(?=[^,]*=)", columns, 0, 0) : g_new0(char *, 1);
}

GArray *mapped_columns_new(const char *columns) {
    GArray *mapped = g_array_new(false, false, sizeof(MappedColumn));
    g_array_set_clear_func(mapped, mapped_column_clear);
    g_auto(GStrv) entries = mapping_entries_new(columns);
    for (char **entry = entries; *entry; entry++) {
        MappedColumn column = entry_parse(*entry);
        g_array_append_val(mapped, column);
    }
    return mapped;
}

const MappedColumn *mapped_column(const GArray *mapped, const char *role) {
    for (guint i = 0; mapped && i < mapped->len; i++)
        if (g_str_equal(g_array_index(mapped, MappedColumn, i).role, role))
            return &g_array_index(mapped, MappedColumn, i);
    return NULL;
}

bool text_options_check(TextOptions options, GError **error) {
    g_autofree char *converted =
        options.encoding ? g_convert("", 0, "UTF-8", options.encoding, NULL, NULL, NULL) : NULL;
    if (options.encoding && !converted)
        return fail(error, ERROR_USAGE,
                    "--encoding is '%s'; give one that `iconv --list` has, such as windows-1252",
                    options.encoding);
    g_autoptr(GArray) mapped = mapped_columns_new(options.columns);
    for (guint i = 0; i < mapped->len; i++) {
        const MappedColumn *column = &g_array_index(mapped, MappedColumn, i);
        g_autofree char *roles = g_strjoinv(", ", (char **)ROLES);
        if (!column_role_exists(column->role) || !*column->heading)
            return fail(error, ERROR_USAGE,
                        "--columns has '%s'; write ROLE=HEADING, where ROLE is one of %s",
                        column->role, roles);
        bool repeats = g_str_equal(column->role, "skip") || g_str_equal(column->role, "keep");
        if (!repeats && mapped_column(mapped, column->role) != column)
            return fail(error, ERROR_USAGE, "--columns has %s twice; give it once", column->role);
    }
    return true;
}
