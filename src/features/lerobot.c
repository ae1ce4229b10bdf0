/* LeRobot data sets keep each episode once for each camera: ROOT/videos/.../CAMERA/.../FILE. */
#include "features/found.h"

#include "base/files.h"

#include <string.h>

typedef struct {
    char *root;
    GPtrArray *cameras; /* in the order of meta/info.json */
    guint *files;       /* found of each */
    int chosen;
} DataSet;

static void data_set_free(void *data) {
    DataSet *set = data;
    g_free(set->root);
    g_ptr_array_unref(set->cameras);
    g_free(set->files);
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
        if (!g_str_has_prefix(at, "/videos/") && !g_str_has_prefix(at, "/images/"))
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
    const char *version = json_get_text(info, "codebase_version");
    if (version && strverscmp(version, "v3") >= 0) {
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "%s is a LeRobot %s data set, where one file holds many episodes; list them "
                    "with `python -m stepwise.lerobot %s -o episodes.csv`, and give that list",
                    root, version, root);
        return NULL;
    }
    GPtrArray *cameras = g_ptr_array_new_with_free_func(g_free);
    const char *key = NULL;
    json_t *feature = NULL;
    json_object_foreach(json_object_get(info, "features"), key, feature) {
        const char *type = json_get_text(feature, "dtype");
        if (g_strcmp0(type, "video") == 0 || g_strcmp0(type, "image") == 0)
            g_ptr_array_add(cameras, g_strdup(key));
    }
    DataSet set = {g_strdup(root), cameras, g_new0(guint, cameras->len + 1), -1};
    return g_memdup2(&set, sizeof set);
}

static int camera_of(const DataSet *set, const Found *found) {
    for (guint i = 0; i < set->cameras->len; i++) {
        g_autofree char *part = g_strconcat("/", set->cameras->pdata[i], "/", NULL);
        if (strstr(found->place + strlen(set->root), part))
            return (int)i;
    }
    return -1;
}

/* "wrist" also means "observation.images.wrist". */
static bool is_called(const char *camera, const char *wanted) {
    g_autofree char *ending = g_strconcat(".", wanted, NULL);
    return g_str_equal(camera, wanted) || g_str_has_suffix(camera, ending);
}

static bool choose(DataSet *set, const char *wanted, Job *job, GError **error) {
    g_autoptr(GString) names = g_string_new("");
    int present = 0;
    for (guint i = 0; i < set->cameras->len; i++) {
        const char *camera = set->cameras->pdata[i];
        if (!set->files[i])
            continue;
        g_string_append_printf(names, "%s%s", present++ ? ", " : "", camera);
        if (set->chosen < 0 && (!wanted || is_called(camera, wanted)))
            set->chosen = (int)i;
    }
    if (!present)
        return fail(error, ERROR_INPUT,
                    "%s/meta/info.json names none of the cameras whose videos are there; restore "
                    "it, or give a list of one camera's files",
                    set->root);
    if (set->chosen < 0)
        return fail(error, ERROR_USAGE, "%s has no camera '%s'; give --camera one of %s", set->root,
                    wanted, names->str);
    if (!wanted && present > 1)
        job_warn(job, "%s has %d cameras (%s); using the first, unless --camera names another",
                 set->root, present, names->str);
    return true;
}

/* An episode's name is the same for every camera and chunk. */
static void name_as_episode(Found *found, const DataSet *set) {
    for (const char *at = found->place + strlen(set->root) + 1; *at; at++)
        found->depth -= *at == '/';
    found->depth = MAX(1, found->depth);
    g_autofree char *place = found->place;
    found->place = g_strconcat(set->root, strrchr(place, '/'), NULL);
}

bool lerobot_choose_camera(GArray *found, const char *camera, Job *job, GError **error) {
    g_autoptr(GHashTable) sets =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, data_set_free);
    g_autofree DataSet **set_of = g_new0(DataSet *, found->len);
    for (guint i = 0; i < found->len; i++) {
        g_autofree char *root = root_new(found_at(found, i));
        if (!root)
            continue;
        DataSet *set = g_hash_table_lookup(sets, root);
        if (!set && !(set = data_set_read(root, error)))
            return false;
        if (!g_hash_table_contains(sets, root))
            g_hash_table_insert(sets, set->root, set);
        int own = camera_of(set, found_at(found, i));
        if (own >= 0)
            set->files[own]++;
        set_of[i] = set;
    }
    for (guint i = found->len; i-- > 0;) {
        DataSet *set = set_of[i];
        if (!set)
            continue;
        if (set->chosen < 0 && !choose(set, camera, job, error))
            return false;
        if (camera_of(set, found_at(found, i)) == set->chosen)
            name_as_episode(found_at(found, i), set);
        else
            g_array_remove_index(found, i);
    }
    return true;
}
