/* Saving the sheets, and the copies that later tell what the user changed in them. */
#include "procedure/stored.h"

#include "base/files.h"
#include "base/limits.h"
#include "procedure/saying.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* How many updates a spreadsheet that stays open can be behind: fewer for a long one, since all
 * are read to find it. The other sheets seldom show that they are, and keep the fewest. */
enum { MOST_VERSIONS = 128, FEWEST_VERSIONS = 8, ROWS_OF_ALL_VERSIONS = 100000 };

char *sheet_path_new(const Procedure *procedure, WordKind kind) {
    g_autofree char *name = g_strconcat(WORD_NAMES[kind], ".csv", NULL);
    return procedure_path_new(procedure, name);
}

char *sheet_part_name_new(const Procedure *procedure, WordKind kind) {
    g_autofree char *path = sheet_path_new(procedure, kind);
    size_t size = 0;
    g_autofree char *bytes = file_read(path, LIMIT_TEXT, &size, NULL);
    return bytes ? part_name_new(WORD_NAMES[kind], "csv", bytes, size) : NULL;
}

void sheet_remember(Procedure *procedure, WordKind kind, const char *name, const json_t *ids) {
    json_t *versions = procedure->stored->sheets[kind].versions;
    json_t *version = json_pack("{ss? so?}", "file", name, "steps", json_deep_copy(ids));
    int affordable = ROWS_OF_ALL_VERSIONS / (procedure->segments->count + 1);
    size_t most =
        kind == WORD_SEGMENTS ? CLAMP(affordable, FEWEST_VERSIONS, MOST_VERSIONS) : FEWEST_VERSIONS;
    for (size_t i = json_array_size(versions); i-- > 0;)
        if (g_strcmp0(json_get_text(json_array_get(versions, i), "file"), name) == 0)
            json_array_remove(versions, i);
    json_array_insert_new(versions, 0, version);
    while (json_array_size(versions) > most)
        json_array_remove(versions, most);
}

static const char *found_name(const Procedure *procedure, WordKind kind) {
    return json_get_text(json_array_get(procedure->stored->sheets[kind].versions, 0), "file");
}

static bool keep_found(Procedure *procedure, WordKind kind, GError **error) {
    g_autofree char *path = sheet_path_new(procedure, kind);
    size_t size = 0;
    g_autofree char *bytes = file_read(path, LIMIT_TEXT, &size, NULL);
    g_autofree char *name = bytes ? part_name_new(WORD_NAMES[kind], "csv", bytes, size) : NULL;
    if (g_strcmp0(name, found_name(procedure, kind)) != 0)
        sheet_remember(procedure, kind, name, NULL);
    return !name || history_write(procedure, name, bytes, size, error);
}

/* A step's description is kept with the step, and shown in the outline. */
static void show_descriptions(Procedure *procedure) {
    for (int i = 0; i < procedure->outline->count; i++) {
        Segment *row = &procedure->outline->rows[i];
        int step = task_graph_find(procedure->graph, row->step);
        if (step >= 0)
            row_set_note(procedure->outline, row, OUTLINE_DESCRIPTION,
                         task_graph_step(procedure->graph, step)->notes.description);
    }
}

static bool sheet_write(Procedure *procedure, WordKind kind, json_t *files, GError **error) {
    const Segments *rows = *procedure_sheet(procedure, kind);
    const Sheet *sheet = &procedure->stored->sheets[kind];
    g_autofree char *path = sheet_path_new(procedure, kind);
    if (sheet->foreign)
        return rows->count == 0 ||
               fail(error, ERROR_USAGE, "%s would be replaced by the procedure's %s; move it away",
                    path, WORD_NAMES[kind]);
    if (!keep_found(procedure, kind, error))
        return false;
    if (kind != WORD_SEGMENTS && rows->count == 0 && !found_name(procedure, kind))
        return true;
    g_autofree char *text = sheet_text_new(rows, kind, sheet->headings);
    g_autofree char *name = part_name_new(WORD_NAMES[kind], "csv", text, strlen(text));
    g_autofree char *pending = procedure_path_new(procedure, name);
    json_object_set_new(files, WORD_NAMES[kind], json_string(name));
    /* Under the name that the saved manifest gives, it would count as pending before its time. */
    bool waits = g_strcmp0(name, found_name(procedure, kind)) != 0 &&
                 g_strcmp0(name, stored_file(procedure, WORD_NAMES[kind])) != 0;
    return history_write(procedure, name, text, strlen(text), error) &&
           (!waits || file_write_text(pending, text, error));
}

bool sheets_write(Procedure *procedure, json_t *files, GError **error) {
    show_descriptions(procedure);
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        if (!sheet_write(procedure, kind, files, error))
            return false;
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach(procedure->stored->unsaved, name, text) {
        if (!history_write(procedure, name, json_string_value(text), json_string_length(text),
                           error))
            return false;
    }
    return true;
}

static bool sheet_replace(const Procedure *procedure, WordKind kind, const char *name,
                          GError **error) {
    g_autofree char *pending = procedure_path_new(procedure, name);
    g_autofree char *path = sheet_path_new(procedure, kind);
    if (g_file_test(pending, G_FILE_TEST_EXISTS))
        return rename(pending, path) == 0 ||
               fail(error, ERROR_IO, "cannot replace %s: %s; its new rows are in %s", path,
                    g_strerror(errno), pending);
    if (g_strcmp0(name, found_name(procedure, kind)) == 0)
        return true;
    g_autofree char *copy = g_build_filename(procedure->folder, HISTORY_FOLDER, name, NULL);
    g_autofree char *text = file_read_text(copy, error);
    return text && file_write_text(path, text, error);
}

bool sheets_commit(Procedure *procedure, GError **error) {
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        const char *name = stored_file(procedure, WORD_NAMES[kind]);
        g_autofree char *now = name ? sheet_part_name_new(procedure, kind) : NULL;
        if (!name)
            continue;
        /* It stays pending, and the next opening joins the two. */
        if (g_strcmp0(now, found_name(procedure, kind)) != 0)
            return fail(error, ERROR_IO,
                        "%s/%s.csv was edited while stepwise was saving, and is left as it is; run "
                        "`stepwise relearn` to take the edit in",
                        procedure->folder, WORD_NAMES[kind]);
        if (!sheet_replace(procedure, kind, name, error))
            return false;
        sheet_remember(procedure, kind, name, stored_written(procedure, "steps"));
    }
    return true;
}
