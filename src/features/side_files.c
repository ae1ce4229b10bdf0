/* What tools leave beside recordings: take_flow.npy, take_fps.npy, depth/, participants.csv. */
#include "features/found.h"

#include "media/picture_series.h"

#include <string.h>

#define SEPARATORS " _-."

/* The part of its path below the input, in lower case and without a file's extension. */
static char *stem_new(const Found *found) {
    const char *from = found->place + strlen(found->place);
    for (int parts = found->depth; parts > 0 && from > found->place; parts--)
        from = g_strrstr_len(found->place, from - found->place, "/");
    char *stem = g_ascii_strdown(from + 1, -1), *dot = strrchr(stem, '.');
    if (dot && !strchr(dot, '/') && !g_file_test(found->place, G_FILE_TEST_IS_DIR))
        *dot = '\0';
    return stem;
}

/* Where the word begins that ends a name and says it is derived, as in take_flow_x; or -1. */
static int derivative_at(const char *name) {
    static const char *const parts[] = {"x", "y", "u", "v", "ms", "s", NULL};
    g_autofree char *copy = g_strdup(name);
    for (;;) {
        char *word = copy + strlen(copy);
        while (word > copy && !strchr(SEPARATORS, word[-1]))
            word--;
        if (word_is_derivative(word))
            return (int)(word - copy);
        if (word == copy || !g_strv_contains(parts, word))
            return -1;
        word[-1] = '\0';
    }
}

/* What a stem is derived from: "take" for take_flow, "take/" for take/flow, and "*take" for
 * flow/take. NULL where it is no derivative. */
static char *origin_new(const char *stem) {
    g_auto(GStrv) parts = g_strsplit(stem, "/", -1);
    const char *name = parts[0] ? parts[g_strv_length(parts) - 1] : stem;
    int at = derivative_at(name);
    if (at >= 0)
        return g_strndup(stem, strlen(stem) - strlen(name) + MAX(at - 1, 0));
    for (char **part = parts; *part; part++)
        if (derivative_at(*part) == 0)
            return g_strconcat("*", name, NULL);
    return NULL;
}

/* All that origin_new may give for what is derived from this recording. */
static void add_as_origin(GHashTable *origins, const char *stem, bool is_table) {
    const char *slash = strrchr(stem, '/'), *name = slash ? slash + 1 : stem,
               *word = strchr(name, '\0');
    while (word > name && !strchr(SEPARATORS, word[-1]))
        word--;
    g_hash_table_add(origins, g_strdup(stem));
    g_hash_table_add(origins, g_strndup(stem, name - stem));
    g_hash_table_add(origins, g_strconcat("*", name, NULL));
    /* An extractor adds its own name, as in take_resnet. */
    if (word > name && (is_table || g_str_equal(word, "rgb") || g_str_equal(word, "color")))
        g_hash_table_add(origins, g_strndup(stem, word - stem - 1));
}

static void mark_derivatives(const GArray *found, guint first, bool *aside) {
    g_autoptr(GHashTable) starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) origins = g_ptr_array_new_with_free_func(g_free);
    for (guint i = first; i < found->len; i++) {
        g_autofree char *stem = stem_new(found_at(found, i));
        g_ptr_array_add(origins, origin_new(stem));
        if (!origins->pdata[i - first])
            add_as_origin(starts, stem, found_at(found, i)->recording->kind == RECORDING_TABLE);
    }
    for (guint i = first; i < found->len; i++)
        aside[i] =
            origins->pdata[i - first] && g_hash_table_contains(starts, origins->pdata[i - first]);
}

/* The headings that most tables have, or NULL. */
static GStrv usual_headings(const GArray *found, guint first) {
    GStrv leader = NULL;
    guint lead = 0, votes = 0;
    for (guint i = first; i < found->len; i++) {
        GStrv own = found_at(found, i)->headings;
        if (!own)
            return NULL;
        leader = lead == 0 ? own : leader;
        lead += g_strv_equal((const char *const *)own, (const char *const *)leader) ? 1 : -1;
    }
    for (guint i = first; i < found->len; i++)
        votes += g_strv_equal((const char *const *)found_at(found, i)->headings,
                              (const char *const *)leader);
    return 2 * votes > found->len - first ? leader : NULL;
}

/* A table of another width that shares at most one heading, such as the time, is about something
 * else. One that lacks only some columns is an error later. */
static void mark_other_tables(const GArray *found, guint first, bool *aside) {
    GStrv usual = usual_headings(found, first);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = usual; name && *name; name++)
        if (**name)
            g_hash_table_add(names, *name);
    for (guint i = first; g_hash_table_size(names) > 0 && i < found->len; i++) {
        GStrv own = found_at(found, i)->headings;
        guint shared = 0, named = 0;
        for (char **name = own; *name; name++) {
            shared += g_hash_table_contains(names, *name);
            named += **name != '\0';
        }
        aside[i] |= named > shared && shared <= 1 && g_strv_length(own) != g_strv_length(usual);
    }
}

void found_drop_side_files(GArray *found, guint first, const char *folder, Job *job) {
    g_autofree bool *aside = g_new0(bool, found->len + 1);
    g_autofree char *example = NULL;
    mark_derivatives(found, first, aside);
    mark_other_tables(found, first, aside);
    guint before = found->len;
    for (guint i = before; i-- > first;) {
        if (!aside[i])
            continue;
        g_free(example);
        example = g_strdup(found_at(found, i)->recording->path);
        g_array_remove_index(found, i);
    }
    if (example)
        job_warn(job,
                 "passing over %u in %s that seem to accompany its recordings, such as %s; name "
                 "any that is a recording itself",
                 before - found->len, folder, example);
}
