#include "formats/recording_names.h"

#include <string.h>

enum { NONE = -1, SEVERAL = -2 };

struct NameIndex {
    GPtrArray *names;
    GHashTable *exact;
    GHashTable *plain;
    GHashTable *endings; /* of the plain names, after each slash */
    GHashTable *altered; /* the names as other tools store them */
};

static size_t stem_length(const char *name) {
    static const char *const extensions[] = {"3gp",  "asf", "avi",  "csv",  "dv",  "flv", "gif",
                                             "jpeg", "jpg", "m2ts", "m4v",  "mkv", "mov", "mp4",
                                             "mpeg", "mpg", "mts",  "mxf",  "npy", "ogv", "png",
                                             "ts",   "tsv", "txt",  "webm", "wmv", "y4m"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && dot != name && i < G_N_ELEMENTS(extensions); i++)
        if (g_ascii_strcasecmp(dot + 1, extensions[i]) == 0)
            return (size_t)(dot - name);
    return strlen(name);
}

char *recording_stem_new(const char *name) {
    return g_strndup(name, stem_length(name));
}

/* The name without what may differ between two spellings of it, but for its extension. */
static char *folded_new(const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *lower = g_utf8_casefold(g_strstrip(g_strdelimit(valid, "\\", '/')), -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_DEFAULT_COMPOSE);
}

static char *plain_new(const char *name) {
    g_autofree char *folded = folded_new(name);
    folded[stem_length(folded)] = '\0';
    bool number = folded[strspn(folded, "0123456789")] == '\0';
    return g_strdup(folded + (number ? strspn(folded, "0") : 0));
}

static GHashTable *table_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static int table_get(GHashTable *table, const char *key) {
    return GPOINTER_TO_INT(g_hash_table_lookup(table, key)) - 1;
}

static void table_put(GHashTable *table, const char *key, int position) {
    int value = table_get(table, key) == NONE ? position : SEVERAL;
    g_hash_table_insert(table, g_strdup(key), GINT_TO_POINTER(value + 1));
}

NameIndex *name_index_new(void) {
    NameIndex *index = g_new(NameIndex, 1);
    *index = (NameIndex){g_ptr_array_new(), table_new(), table_new(), table_new(), table_new()};
    return index;
}

void name_index_free(NameIndex *index) {
    if (!index)
        return;
    g_ptr_array_unref(index->names);
    g_hash_table_unref(index->exact);
    g_hash_table_unref(index->plain);
    g_hash_table_unref(index->endings);
    g_hash_table_unref(index->altered);
    g_free(index);
}

/* Where a path's last few folders begin. No more are compared, which bounds the work on one name.
 */
static const char *last_folders(const char *path) {
    enum { MOST_FOLDERS = 16 };
    const char *at = path + strlen(path);
    for (int slashes = 0; at > path && slashes < MOST_FOLDERS;)
        slashes += *--at == '/';
    return strchr(at, '/');
}

/* Django, and so Label Studio, stores "take (1)" as "take_1". */
static char *uploaded_new(const char *plain) {
    const char *slash = strrchr(plain, '/');
    GString *name = g_string_new(NULL);
    for (const char *at = slash ? slash + 1 : plain; *at; at = g_utf8_next_char(at)) {
        gunichar letter = *at == ' ' ? '_' : g_utf8_get_char(at);
        if (g_unichar_isalnum(letter) || letter == '_' || letter == '-' || letter == '.')
            g_string_append_unichar(name, letter);
    }
    return g_string_free(name, false);
}

/* The video in TASK_VIDEO, where that is a number and a YouTube id; or NULL. */
static const char *without_task(const char *name) {
    enum { ID_LENGTH = 11 };
    const char *gap = name + strspn(name, "0123456789");
    return gap != name && *gap == '_' && strlen(gap + 1) == ID_LENGTH ? gap + 1 : NULL;
}

void name_index_add(NameIndex *index, const char *name) {
    int position = (int)index->names->len;
    g_ptr_array_add(index->names, (char *)name);
    g_autofree char *plain = plain_new(name);
    table_put(index->exact, name, position);
    table_put(index->plain, plain, position);
    for (const char *slash = last_folders(plain); slash; slash = strchr(slash + 1, '/'))
        table_put(index->endings, slash + 1, position);
    g_autofree char *uploaded = uploaded_new(plain);
    if (!g_str_has_suffix(plain, uploaded))
        table_put(index->altered, uploaded, position);
    if (without_task(plain))
        table_put(index->altered, without_task(plain), position);
}

static bool extensions_differ(const char *a, const char *b) {
    a += stem_length(a);
    b += stem_length(b);
    return *a && *b && g_ascii_strcasecmp(a, b) != 0;
}

static int find_whole(const NameIndex *index, const char *spelling) {
    g_autofree char *stem = recording_stem_new(spelling), *plain = plain_new(spelling);
    int position = table_get(index->exact, spelling);
    position = position == NONE ? table_get(index->exact, stem) : position;
    return position == NONE ? table_get(index->plain, plain) : position;
}

int name_index_find(const NameIndex *index, const char *spelling) {
    int position = table_get(index->exact, spelling);
    if (position != NONE)
        return MAX(position, NONE);
    g_autofree char *path = g_strdelimit(g_strdup(spelling), "\\", '/'), *plain = plain_new(path);
    position = find_whole(index, path);
    if (position == NONE)
        position = table_get(index->endings, plain);
    for (const char *slash = last_folders(path); slash && position == NONE;
         slash = strchr(slash + 1, '/'))
        position = find_whole(index, slash + 1);
    if (position == NONE)
        position = table_get(index->altered, plain);
    if (position == NONE && without_task(plain))
        position = table_get(index->plain, without_task(plain));
    return position < 0 || extensions_differ(spelling, index->names->pdata[position]) ? NONE
                                                                                      : position;
}

char *name_index_suggestion_new(const NameIndex *index, const char *spelling) {
    return suggestion_new(spelling, (const char *const *)index->names->pdata, index->names->len);
}

static bool same_file(const char *a, const char *b) {
    g_autofree char *plain_a = plain_new(a), *plain_b = plain_new(b);
    return g_str_equal(plain_a, plain_b) && !extensions_differ(a, b);
}

bool segments_adopt_names(Segments *segments, const NameIndex *index, Segments *unknown,
                          GError **error) {
    segments_sort(segments);
    g_autofree const char **spelled = alloc_new(const char *, index->names->len, error);
    if (!spelled)
        return false;
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        int position = table_get(index->exact, run.rows->recording);
        if (position >= 0)
            spelled[position] = run.rows->recording;
    }
    int kept = 0;
    const char *spelling = NULL, *name = NULL;
    for (int i = 0; i < segments->count; i++) {
        Segment row = segments->rows[i];
        if (i == 0 || row.recording != spelling) {
            spelling = row.recording;
            int position = name_index_find(index, spelling);
            if (position >= 0 && !spelled[position])
                spelled[position] = spelling;
            bool known = position >= 0 && same_file(spelled[position], spelling);
            name = known ? segments_name(segments, index->names->pdata[position]) : NULL;
        }
        if (name) {
            row.recording = name;
            segments->rows[kept++] = row;
        } else if (!segments_add(unknown, row, error)) {
            return false;
        }
    }
    segments->count = kept;
    segments_sort(segments);
    return true;
}

void segments_drop_extensions(Segments *segments, ExtensionRule rule) {
    segments_sort(segments);
    g_autoptr(GHashTable) bare = table_new(), extended = table_new();
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        g_autofree char *stem = recording_stem_new(run.rows->recording);
        table_put(g_str_equal(stem, run.rows->recording) ? bare : extended, stem, 0);
    }
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        g_autofree char *stem = recording_stem_new(run.rows->recording);
        if (table_get(extended, stem) != 0 ||
            (rule == WHERE_BOTH_OCCUR && table_get(bare, stem) == NONE))
            continue;
        Segment *rows = segments->rows + (run.rows - segments->rows);
        for (int i = 0; i < run.count; i++)
            rows[i].recording = segments_name(segments, stem);
    }
    segments_sort(segments);
}
