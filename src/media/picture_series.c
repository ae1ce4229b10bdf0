#include "media/picture_series.h"

#include <string.h>

#define DIGITS "0123456789"
#define NOT_LETTERS DIGITS " _-.#()"
/* A series has at least this many pictures, and names that differ in more ways are no series. */
enum { SHORTEST_SERIES = 3, MOST_SERIES = 64 };

bool word_is_derivative(const char *word) {
    static const char *const words[] = {
        "flow",       "flows",    "optflow",   "tvl",     "depth",        "depths", "disparity",
        "normals",    "mask",     "masks",     "seg",     "segmentation", "label",  "labels",
        "labeled",    "labelled", "annotated", "overlay", "thumb",        "thumbs", "thumbnail",
        "thumbnails", "proxy",    "proxies",   "fps",     "timestamps",   "times",  "meta",
        "metadata",   "mean",     "std",       NULL};
    return g_strv_contains(words, word);
}

typedef struct {
    guint count;
    guint shared; /* of the last numbers in its names, those that the best series has too */
    bool numbered, derived;
} Series;

/* A name without its numbers, but for a short one that is part of a word, as in cam2_0001. */
static char *series_name_new(const char *path, int *number) {
    const char *name = strrchr(path, '/') + 1, *end = strrchr(name, '.');
    GString *key = g_string_new(NULL);
    *number = -1;
    for (const char *at = name; at < end;) {
        size_t digits = strspn(at, DIGITS);
        bool glued = digits <= 2 && at > name && g_ascii_isalpha(at[-1]) &&
                     strpbrk(at + digits, DIGITS) && at[digits] != '.';
        if (digits == 0)
            g_string_append_c(key, g_ascii_tolower(*at));
        else if (glued)
            g_string_append_len(key, at, (gssize)digits);
        else
            *number = (int)(g_ascii_strtoull(at, NULL, 10) % G_MAXINT);
        at += MAX(digits, 1);
    }
    return g_string_free(g_string_append(key, end), false);
}

static bool is_derived(const char *key) {
    g_auto(GStrv) words = g_strsplit_set(key, NOT_LETTERS, -1);
    for (char **word = words; *word; word++)
        if (word_is_derivative(*word))
            return true;
    return false;
}

static bool is_better(const Series *series, const Series *best) {
    return series->count >= SHORTEST_SERIES && series->numbered &&
           (!best || (best->derived && !series->derived) ||
            (best->derived == series->derived && series->count > best->count));
}

/* Numbers that go on under another name are the same series. So is "shot" before "shot (1)". */
static bool belongs(const Series *series, const char *key, const Series *best,
                    const char *best_key) {
    if (series == best)
        return true;
    if (!series->numbered)
        return !series->derived && strncmp(key, best_key, strrchr(key, '.') - key) == 0;
    return (2 * series->shared < series->count || series->count < SHORTEST_SERIES) &&
           (best->derived || !series->derived);
}

static void count_shared(GHashTable *by_key, const GPtrArray *keys, int *numbers,
                         const Series *best) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_int_hash, g_int_equal);
    for (guint i = 0; i < keys->len; i++)
        if (g_hash_table_lookup(by_key, keys->pdata[i]) == best)
            g_hash_table_add(taken, &numbers[i]);
    for (guint i = 0; i < keys->len; i++)
        ((Series *)g_hash_table_lookup(by_key, keys->pdata[i]))->shared +=
            g_hash_table_contains(taken, &numbers[i]);
}

guint pictures_keep_one_series(GPtrArray *paths, char **example) {
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autofree int *numbers = g_new(int, paths->len + 1);
    for (guint i = 0; i < paths->len; i++) {
        char *key = series_name_new(paths->pdata[i], &numbers[i]);
        Series *series = g_hash_table_lookup(by_key, key);
        g_ptr_array_add(keys, key);
        if (!series) {
            g_hash_table_insert(by_key, key, series = g_new(Series, 1));
            *series = (Series){.numbered = numbers[i] >= 0, .derived = is_derived(key)};
        }
        series->count++;
    }
    const char *best_key = NULL;
    const Series *best = NULL;
    for (guint i = 0; i < keys->len; i++)
        if (is_better(g_hash_table_lookup(by_key, keys->pdata[i]), best))
            best = g_hash_table_lookup(by_key, best_key = keys->pdata[i]);
    guint kinds = g_hash_table_size(by_key);
    if (!best || kinds == 1 || kinds > MOST_SERIES)
        return 0;
    count_shared(by_key, keys, numbers, best);
    guint kept = 0, count = paths->len;
    for (guint i = 0; i < count; i++) {
        void *path = paths->pdata[i];
        if (!belongs(g_hash_table_lookup(by_key, keys->pdata[i]), keys->pdata[i], best, best_key))
            continue;
        paths->pdata[i] = paths->pdata[kept];
        paths->pdata[kept++] = path;
    }
    if (example && kept < count)
        *example = g_strdup(paths->pdata[kept]);
    g_ptr_array_set_size(paths, (int)kept);
    return count - kept;
}
