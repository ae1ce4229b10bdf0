#include "features/cache_upkeep.h"

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { DAY = 24 * 3600 };
/* Above any survey of a video, and below any chunk with its thumbnail. */
enum { LARGEST_NOTE = 600 };

typedef enum { FEATURES, TABLES, NOTES, UNFINISHED, KINDS } Kind;
static const char *const KIND_NAMES[KINDS] = {"features", "tables", "notes", "unfinished"};

typedef struct {
    char *path; /* NULL once it is removed */
    Kind kind;
    int64_t bytes;
    double used;
} Entry;

static void entry_clear(void *entry) {
    g_free(((Entry *)entry)->path);
}

/* A running job holds a shared lock on the byte of this file whose offset is its time of starting.
 * *now is by the file system's clock, which also dates the entries. */
static int open_jobs(const char *cache, int64_t *now) {
    g_autofree char *path = g_build_filename(cache, "jobs", NULL);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct stat status;
    bool dated = file >= 0 && futimens(file, NULL) == 0 && fstat(file, &status) == 0;
    *now = dated ? status.st_mtime : g_get_real_time() / G_USEC_PER_SEC;
    return file;
}

Claim cache_enter(const char *cache) {
    int64_t now = 0;
    g_mkdir_with_parents(cache, 0777);
    int file = open_jobs(cache, &now);
    if (file >= 0)
        system_lock_byte(file, now, true);
    return (Claim){file >= 0, file};
}

/* When the oldest of the running jobs started. */
static int64_t first_start(int jobs) {
    int64_t first = INT32_MAX * (int64_t)DAY;
    for (int64_t found = 0; (found = system_find_lock(jobs, 0, first - 1)) >= 0;)
        first = found;
    return first;
}

static double last_use(const struct stat *status) {
    struct timespec time = system_modified(status);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Only by names that we give, so that nothing else in the folder is ever removed. */
static bool recognise(const char *name, bool tables, int64_t bytes, Kind *kind) {
    size_t digits = strspn(name, "0123456789abcdef"), key = sizeof(Hash) - 1;
    const char *rest = name + digits;
    if (tables && digits == key && (g_str_equal(rest, ".npy") || g_str_equal(rest, ".avi")))
        *kind = TABLES;
    else if (!tables && digits == key - 2 && !*rest)
        *kind = bytes > LARGEST_NOTE ? FEATURES : NOTES;
    else if (g_regex_match_simple(tables ? "^\\.[0-9]+\\.(npy|avi)$" : "^[0-9a-f]{30}\\.\\w{6}$",
                                  name, 0, 0))
        *kind = UNFINISHED;
    else
        return false;
    return true;
}

static void list_folder(const char *folder, bool tables, GArray *entries) {
    g_autoptr(GDir) names =
        g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        Kind kind = FEATURES;
        if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
            !recognise(name, tables, status.st_size, &kind))
            continue;
        Entry entry = {g_steal_pointer(&path), kind, status.st_size, last_use(&status)};
        g_array_append_val(entries, entry);
    }
}

static bool list_entries(const char *cache, GArray *entries, Job *job, GError **error) {
    for (int first = 0; first <= UINT8_MAX; first++) {
        g_autofree char *features = g_strdup_printf("%s/%02x", cache, first);
        g_autofree char *tables = g_strdup_printf("%s/lerobot/%02x", cache, first);
        list_folder(features, false, entries);
        list_folder(tables, true, entries);
        if (!job_progress(job, NULL, 0, 0, error))
            return false;
    }
    return true;
}

/* Notes go last: they are tiny, and one may say that the chunks that stay are of a damaged video.
 */
static int compare_worth(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    if ((a->kind == NOTES) != (b->kind == NOTES))
        return a->kind == NOTES ? 1 : -1;
    return a->used != b->used ? (a->used > b->used ? 1 : -1) : strcmp(a->path, b->path);
}

typedef struct {
    int64_t entries, bytes;
} Tally;

static void add_to(Tally *tally, const Entry *entry) {
    tally->entries++;
    tally->bytes += entry->bytes;
}

static json_t *tally_to_json(Tally tally) {
    return json_pack("{sI sI}", "entries", (json_int_t)tally.entries, "bytes",
                     (json_int_t)tally.bytes);
}

typedef struct {
    int jobs; /* the file */
    Tally removed, in_use;
} Pruning;

/* Jobs start and use entries meanwhile, so both are looked at again for each. */
static bool remove_unused(Pruning *pruning, Entry *entry, GError **error) {
    struct stat status;
    if (lstat(entry->path, &status) == 0 && status.st_mtime >= first_start(pruning->jobs)) {
        add_to(&pruning->in_use, entry);
        return true;
    }
    if (unlink(entry->path) != 0 && errno != ENOENT)
        return fail(error, ERROR_IO, "cannot remove %s (%s); prune the cache as its owner",
                    entry->path, g_strerror(errno));
    add_to(&pruning->removed, entry);
    g_clear_pointer(&entry->path, g_free);
    return true;
}

static bool remove_least_used(Pruning *pruning, GArray *entries, double most_bytes, Job *job,
                              GError **error) {
    int64_t bytes = 0;
    for (guint i = 0; i < entries->len; i++)
        bytes += g_array_index(entries, Entry, i).bytes;
    g_array_sort(entries, compare_worth);
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        bool over = (double)(bytes - pruning->removed.bytes) > most_bytes;
        if ((over || entry->kind == UNFINISHED) &&
            (!job_progress(job, NULL, 0, 0, error) || !remove_unused(pruning, entry, error)))
            return false;
    }
    return true;
}

static json_t *summary_new(const char *cache, const GArray *entries) {
    static const struct {
        const char *name;
        double days;
    } ages[] = {{"day", 1}, {"week", 7}, {"month", 30}, {"earlier", INFINITY}};
    Tally all = {0}, by_kind[KINDS] = {0}, by_age[G_N_ELEMENTS(ages)] = {0};
    double now = (double)g_get_real_time() / G_USEC_PER_SEC;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (!entry->path)
            continue;
        size_t age = 0;
        while (age + 1 < G_N_ELEMENTS(ages) && now - entry->used > ages[age].days * DAY)
            age++;
        add_to(&all, entry);
        add_to(&by_kind[entry->kind], entry);
        add_to(&by_age[age], entry);
    }
    json_t *kinds = json_object(), *used = json_object();
    for (int kind = 0; kind < KINDS; kind++)
        json_object_set_new(kinds, KIND_NAMES[kind], tally_to_json(by_kind[kind]));
    for (size_t age = 0; age < G_N_ELEMENTS(ages); age++)
        json_object_set_new(used, ages[age].name, tally_to_json(by_age[age]));
    g_autofree char *folder = g_path_get_dirname(cache);
    return json_pack("{so sI sI so so}", "folder", json_text(folder), "entries",
                     (json_int_t)all.entries, "bytes", (json_int_t)all.bytes, "kinds", kinds,
                     "last_used", used);
}

json_t *cache_prune(const char *cache, double most_bytes, Job *job, GError **error) {
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    if (!list_entries(cache, entries, job, error))
        return NULL;
    if (most_bytes < 0)
        return summary_new(cache, entries);
    Pruning pruning = {open_jobs(cache, &(int64_t){0})};
    g_auto(Claim) closing = {pruning.jobs >= 0, pruning.jobs};
    if (!remove_least_used(&pruning, entries, most_bytes, job, error))
        return NULL;
    json_t *summary = summary_new(cache, entries);
    json_object_set_new(summary, "removed", tally_to_json(pruning.removed));
    json_object_set_new(summary, "in_use", tally_to_json(pruning.in_use));
    return summary;
}
