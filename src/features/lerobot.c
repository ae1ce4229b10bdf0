/* LeRobot data sets. Videos lie in ROOT/videos/.../CAMERA/.../FILE: up to format 2 one for each
 * episode, and from format 3 many episodes in one. All else about them is in Parquet. */
#include "features/found.h"

#include "base/files.h"
#include "base/system.h"
#include "features/cache.h"
#include "features/parquet.h"

#include <string.h>

typedef struct {
    char *root;
    GPtrArray *cameras; /* in the order of meta/info.json */
    bool packed;        /* format 3 */
    GArray *files;      /* of Found: those of its own that the inputs name */
    int depth;          /* of its episodes' names */
    bool whole;         /* the root is among the inputs, or lies below one */
} DataSet;

static void data_set_free(DataSet *set) {
    g_free(set->root);
    g_ptr_array_unref(set->cameras);
    g_array_unref(set->files);
    g_free(set);
}

static char *info_path_new(const char *folder) {
    return g_build_filename(folder, "meta", "info.json", NULL);
}

bool lerobot_recognise(const char *folder) {
    g_autofree char *path = info_path_new(folder);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* The data set that a file lies in, whichever of its folders the user named; or NULL. */
static char *root_new(const Found *found) {
    if (found->recording->name)
        return NULL;
    for (const char *at = found->place; at; at = strchr(at + 1, '/')) {
        if (!g_str_has_prefix(at, "/videos/") && !g_str_has_prefix(at, "/images/") &&
            !g_str_equal(at, "/meta/info.json"))
            continue;
        g_autofree char *root = g_strndup(found->place, at - found->place);
        if (lerobot_recognise(root))
            return g_steal_pointer(&root);
    }
    return NULL;
}

static DataSet *data_set_read(const char *root, GError **error) {
    g_autofree char *path = info_path_new(root);
    g_autoptr(json_t) info = file_read_json(path, error);
    if (!info)
        return NULL;
    const char *version = json_get_text(info, "codebase_version"), *key = NULL;
    DataSet set = {g_strdup(root), g_ptr_array_new_with_free_func(g_free),
                   version && system_compare_numbered(version, "v3") >= 0, found_new(), 1};
    json_t *feature = NULL;
    json_object_foreach(json_object_get(info, "features"), key, feature) {
        const char *type = json_get_text(feature, "dtype");
        if (g_strcmp0(type, "video") == 0 || g_strcmp0(type, "image") == 0)
            g_ptr_array_add(set.cameras, g_strdup(key));
    }
    return g_memdup2(&set, sizeof set);
}

/* An episode's name is the same for every camera and chunk. */
static void take_file(DataSet *set, Found *found) {
    int depth = found->depth;
    for (const char *at = found->place + strlen(set->root) + 1; *at; at++)
        depth -= *at == '/';
    set->depth = MAX(set->depth, depth);
    set->whole |= depth >= 1;
    g_array_append_vals(set->files, found, 1);
    *found = (Found){0};
}

static bool is_of_camera(const DataSet *set, const Found *file, const char *camera) {
    g_autofree char *part = g_strconcat("/", camera, "/", NULL);
    return strstr(file->place + strlen(set->root), part) != NULL;
}

/* The episodes of one data set, as they are put together. */
typedef struct {
    const DataSet *set;
    GArray *found;
    GHashTable *by_name;
} Episodes;

static void add_part(Episodes episodes, const char *name, const char *stream, Recording *part) {
    Recording *episode = g_hash_table_lookup(episodes.by_name, name);
    if (!episode) {
        episode = recording_new(NULL, part->path, part->kind);
        Found one = {episode, g_build_filename(episodes.set->root, name, NULL),
                     episodes.set->depth};
        g_array_append_val(episodes.found, one);
        g_hash_table_insert(episodes.by_name, g_strdup(name), episode);
    }
    part->stream = g_strdup(stream);
    recording_add_part(episode, part);
}

static void add_episode_files(Episodes episodes) {
    const DataSet *set = episodes.set;
    for (guint c = 0; c < set->cameras->len; c++)
        for (guint i = 0; i < set->files->len; i++) {
            const Found *file = found_at(set->files, i);
            if (!is_of_camera(set, file, set->cameras->pdata[c]))
                continue;
            g_autofree char *name = g_path_get_basename(file->place);
            if (strchr(name, '.') && file->recording->kind == RECORDING_VIDEO)
                *strrchr(name, '.') = '\0';
            add_part(episodes, name, set->cameras->pdata[c],
                     recording_new(NULL, file->recording->path, file->recording->kind));
        }
}

/* A subset lacks files that its tables list. */
static void add_stretches(Episodes episodes, const json_t *listed) {
    const DataSet *set = episodes.set;
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < set->files->len; i++)
        g_hash_table_insert(paths, found_at(set->files, i)->place + strlen(set->root) + 1,
                            found_at(set->files, i)->recording->path);
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *episode = json_array_get(listed, i), *video = NULL;
        const char *camera = NULL;
        json_object_foreach(json_object_get(episode, "videos"), camera, video) {
            const char *path = g_hash_table_lookup(paths, json_get_text(video, "file"));
            if (!path)
                continue;
            Recording *part = recording_new(NULL, path, RECORDING_VIDEO);
            part->start = json_get_number(video, "start");
            part->end = json_get_number(video, "end");
            part->offset = -part->start;
            add_part(episodes, json_get_text(episode, "name"), camera, part);
        }
    }
}

/* Pictures inside Parquet have become videos in the cache. Files of the same camera come first. */
static void add_pictures(Episodes episodes, const json_t *listed) {
    for (size_t i = 0; episodes.set->whole && i < json_array_size(listed); i++) {
        const json_t *episode = json_array_get(listed, i), *file = NULL;
        const char *name = json_get_text(episode, "name"), *camera = NULL;
        const Recording *known = g_hash_table_lookup(episodes.by_name, name);
        json_object_foreach(json_object_get(episode, "pictures"), camera, file) {
            bool has = false;
            for (int p = 0; known && p < (int)known->parts->len; p++)
                has |= g_str_equal(recordings_at(known->parts, p)->stream, camera);
            if (!has)
                add_part(episodes, name, camera,
                         recording_new(NULL, json_string_value(file), RECORDING_VIDEO));
        }
    }
}

static void add_tables(Episodes episodes, const json_t *contents) {
    bool has_videos = g_hash_table_size(episodes.by_name) > 0;
    const json_t *listed = json_object_get(contents, "episodes");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *episode = json_array_get(listed, i), *file = NULL;
        const char *name = json_get_text(episode, "name"), *stream = NULL;
        if (has_videos && !g_hash_table_contains(episodes.by_name, name))
            continue;
        json_object_foreach(episodes.set->whole ? json_object_get(episode, "tables") : NULL, stream,
                            file) {
            Recording *part = recording_new(NULL, json_string_value(file), RECORDING_TABLE);
            part->listed_rate = json_get_number(contents, "fps");
            add_part(episodes, name, stream, part);
        }
        Recording *recording = g_hash_table_lookup(episodes.by_name, name);
        if (recording && !recording->task)
            recording->task = g_strdup(json_get_text(episode, "task"));
    }
}

static json_t *contents_new(const DataSet *set, const Settings *settings, Job *job,
                            GError **error) {
    g_autofree char *cache = cache_folder_new(settings_text(settings, "cache"));
    g_autofree char *tables = g_canonicalize_filename(cache, NULL);
    const char *streams = settings_text(settings, "streams"),
               *camera = settings_text(settings, "camera");
    g_autofree char *wanted =
        g_strconcat("=", streams ? streams : "", ",", camera ? camera : "", NULL);
    json_t *contents =
        parquet_run((const char *[]){"unpack", set->root, tables, wanted, NULL}, job, error);
    const json_t *warnings = json_object_get(contents, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        job_warn(job, "%s", json_string_value(json_array_get(warnings, i)));
    return contents;
}

static int compare_places(const void *a, const void *b) {
    return system_compare_numbered(((const Found *)a)->place, ((const Found *)b)->place);
}

static bool add_episodes(const DataSet *set, GArray *found, const Settings *settings, Job *job,
                         GError **error) {
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Episodes episodes = {set, found, by_name};
    guint first = found->len;
    if (!set->packed)
        add_episode_files(episodes);
    g_autoptr(GError) why = NULL;
    g_autoptr(json_t) contents = contents_new(set, settings, job, &why);
    if (why && (why->code == ERROR_CANCELLED || found->len == first))
        return fail(error, why->code == ERROR_USAGE ? ERROR_INPUT : why->code,
                    "%s is a LeRobot data set %s: %s%s", set->root,
                    set->packed ? "of format 3" : "without its cameras' video files", why->message,
                    set->packed && why->code == ERROR_USAGE
                        ? "; or give the list that `python -m stepwise.lerobot` writes"
                        : "");
    if (why && set->whole && !settings_given(settings, "camera"))
        (why->code == ERROR_USAGE ? job_note : job_warn)(
            job, "Reading %s without its state, actions and tasks: %s.", set->root, why->message);
    add_stretches(episodes, json_object_get(contents, "episodes"));
    add_pictures(episodes, json_object_get(contents, "episodes"));
    add_tables(episodes, contents);
    if (found->len == first)
        return fail(error, ERROR_INPUT,
                    "%s has the files of none of the episodes that its meta folder lists; download "
                    "its videos and data folders",
                    set->root);
    qsort(found_at(found, first), found->len - first, sizeof(Found), compare_places);
    return true;
}

bool lerobot_make_episodes(GArray *found, const Settings *settings, Job *job, GError **error) {
    g_autoptr(GHashTable) sets =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)data_set_free);
    guint count = found->len;
    g_autofree DataSet **begins = g_new0(DataSet *, count + 1);
    for (guint i = 0; i < count; i++) {
        g_autofree char *root = root_new(found_at(found, i));
        if (!root)
            continue;
        if (!g_hash_table_contains(sets, root)) {
            if (!(begins[i] = data_set_read(root, error)))
                return false;
            g_hash_table_insert(sets, begins[i]->root, begins[i]);
        }
        take_file(g_hash_table_lookup(sets, root), found_at(found, i));
    }
    /* Everything moves to the end in its order, with a data set's episodes for its first file. */
    for (guint i = 0; i < count; i++) {
        Found one = *found_at(found, i);
        *found_at(found, i) = (Found){0};
        if (one.recording)
            g_array_append_val(found, one);
        else if (begins[i] && !add_episodes(begins[i], found, settings, job, error))
            return false;
    }
    g_array_remove_range(found, 0, count);
    return true;
}
