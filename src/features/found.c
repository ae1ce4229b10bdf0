#include "features/found.h"

#include "base/files.h"
#include "formats/csv.h"
#include "formats/segment_files.h"
#include "formats/text_table.h"
#include "media/listing.h"

#include <string.h>

static void found_clear(void *found) {
    recording_free(((Found *)found)->recording);
    g_free(((Found *)found)->place);
    g_strfreev(((Found *)found)->headings);
}

GArray *found_new(void) {
    GArray *found = g_array_new(false, false, sizeof(Found));
    g_array_set_clear_func(found, found_clear);
    return found;
}

void found_add(GArray *found, Recording *recording, int depth) {
    Found one = {recording, g_canonicalize_filename(recording->path, NULL), depth};
    g_array_append_val(found, one);
}

RecordingKind found_kind(const char *path) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || path_is_picture(path))
        return RECORDING_PICTURES;
    bool table = path_has_extension(path, ".npy") || path_is_text(path) ||
                 (!path_is_video(path) && file_is_text(path));
    return table ? RECORDING_TABLE : RECORDING_VIDEO;
}

static bool is_labels(const char *path, TextOptions options) {
    static const CsvColumn spans[] = {{"start"}, {"end"}, {0}};
    static const CsvColumn steps[] = {{"recording"}, {"step"}, {0}};
    TextOptions plain = {options.encoding};
    return csv_file_has_columns_as(path, spans, plain) ||
           csv_file_has_columns_as(path, steps, plain) || list_recognise(path, options) ||
           segment_table_recognise(path, options);
}

GStrv table_headings_new(const char *path, TextOptions options, GError **why) {
    g_autofree char *name = g_path_get_basename(path);
    g_auto(GStrv) headings = text_table_headings_new(path, options, why);
    bool readme = g_ascii_strncasecmp(name, "readme", strlen("readme")) == 0;
    if (!headings || !(readme || is_labels(path, options)))
        return g_steal_pointer(&headings);
    g_set_error(why, STEPWISE_ERROR, ERROR_INPUT, "%s %s", path,
                readme ? "is a README" : "has the columns of labels or of a list");
    return NULL;
}

/* At length 0 a name lacks its extension, at 1 it has it, and from there it gains folders. */
static char *name_new(const Found *found, int length) {
    if (found->recording->name)
        return g_strdup(found->recording->name);
    const char *place = found->place, *from = place + strlen(place);
    for (int parts = found->depth + MAX(0, length - 1); parts > 0 && from > place; parts--)
        from = g_strrstr_len(place, from - place, "/");
    char *name = g_utf8_make_valid(from + 1, -1), *dot = strrchr(name, '.');
    if (length == 0 && dot && dot != name && dot[-1] != '/' && !strchr(dot, '/') &&
        !g_file_test(found->recording->path, G_FILE_TEST_IS_DIR))
        *dot = '\0';
    return name;
}

/* Lengthens each name that two recordings share. With no length left to add, that is an error. */
static bool lengthen_shared(const GArray *found, char **names, int *lengths, bool *changed,
                            GError **error) {
    g_autoptr(GHashTable) first_with = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *shared = g_new0(bool, found->len);
    guint a = 0, b = 0;
    for (guint i = 0; i < found->len; i++) {
        void *other = NULL;
        if (g_hash_table_lookup_extended(first_with, names[i], NULL, &other))
            shared[a = GPOINTER_TO_UINT(other)] = shared[b = i] = true;
        else
            g_hash_table_insert(first_with, names[i], GUINT_TO_POINTER(i));
    }
    *changed = false;
    for (guint i = 0; i < found->len; i++) {
        if (!shared[i])
            continue;
        g_autofree char *shorter = names[i];
        names[i] = name_new(found_at(found, i), ++lengths[i]);
        *changed |= !g_str_equal(shorter, names[i]) ||
                    (lengths[i] == 1 && !found_at(found, i)->recording->name);
    }
    return *changed || a == b ||
           fail(error, ERROR_INPUT, "%s and %s are both named '%s'; give one another name",
                found_at(found, a)->recording->path, found_at(found, b)->recording->path, names[a]);
}

bool found_name_all(GArray *found, GError **error) {
    g_auto(GStrv) names = g_new0(char *, found->len + 1);
    g_autofree int *lengths = g_new0(int, found->len);
    for (guint i = 0; i < found->len; i++)
        names[i] = name_new(found_at(found, i), 0);
    for (bool changed = true; changed;)
        if (!lengthen_shared(found, names, lengths, &changed, error))
            return false;
    for (guint i = 0; i < found->len; i++) {
        Recording *recording = found_at(found, i)->recording;
        g_free(recording->name);
        recording->name = g_strdup(names[i]);
    }
    return true;
}
