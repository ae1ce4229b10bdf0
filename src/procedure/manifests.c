/* procedure.json may be saved from an editor that opened it before an update. Each update has a
 * number and leaves a copy, so the user's changes can be taken over into the newest. */
#include "procedure/stored.h"

#include "base/files.h"

#include <stdio.h>
#include <unistd.h>

enum { KEPT_COPIES = 32 };

static char *copy_path_new(const Procedure *procedure, json_int_t number) {
    g_autofree char *name = g_strdup_printf("procedure-%" JSON_INTEGER_FORMAT ".json", number);
    return g_build_filename(procedure->folder, HISTORY_FOLDER, name, NULL);
}

static json_int_t number_of(const json_t *manifest) {
    return json_integer_value(json_object_get(json_object_get(manifest, "written"), "update"));
}

static int newest_number(const Procedure *procedure) {
    g_autofree char *path = procedure_path_new(procedure, HISTORY_FOLDER);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    guint64 newest = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        char *end = NULL;
        guint64 number = g_str_has_prefix(name, "procedure-")
                             ? g_ascii_strtoull(name + strlen("procedure-"), &end, 10)
                             : 0;
        if (number > newest && number < G_MAXINT && g_str_equal(end, ".json"))
            newest = number;
    }
    return (int)newest;
}

/* An update that changes nothing gets no number of its own. */
void manifests_number(const Procedure *procedure, json_t *manifest) {
    json_t *written = json_object_get(manifest, "written");
    int last = newest_number(procedure);
    json_object_set_new(written, "update", json_integer(last));
    g_autofree char *path = copy_path_new(procedure, last);
    g_autoptr(json_t) newest = file_read_json(path, NULL);
    g_autofree char *text = json_dumps(manifest, JSON_DIGITS); /* rounded as in the file */
    g_autofree char *earlier = newest ? json_dumps(newest, JSON_DIGITS) : NULL;
    json_int_t own = number_of(procedure->stored->manifest);
    if (!text || g_strcmp0(text, earlier) != 0 || own > last)
        json_object_set_new(written, "update", json_integer(CLAMP(own, last, G_MAXINT) + 1));
}

void manifests_keep(const Procedure *procedure, const json_t *manifest) {
    g_autofree char *path = copy_path_new(procedure, number_of(manifest));
    g_autofree char *oldest = copy_path_new(procedure, number_of(manifest) - KEPT_COPIES);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        file_write_json(path, manifest, NULL); /* the procedure is whole without it */
    unlink(oldest);
}

static json_t *find_item(const json_t *list, const char *key, const json_t *value) {
    for (size_t i = 0; value && i < json_array_size(list); i++)
        if (json_equal(json_object_get(json_array_get(list, i), key), value))
            return json_array_get(list, i);
    return NULL;
}

static void take_members(json_t *newest, json_t *base, json_t *edited) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(edited, key, value) {
        if (!json_equal(value, json_object_get(base, key)))
            json_object_set(newest, key, value);
    }
    json_object_foreach(base, key, value) {
        if (!json_object_get(edited, key))
            json_object_del(newest, key);
    }
}

/* Of a list of objects that `key` tells apart. A new one loses its key, which may be taken now. A
 * step that has gone, and that the user changed meanwhile, comes back. */
static void take_items(json_t *newest, const json_t *base, const json_t *edited, const char *key) {
    for (size_t i = 0; i < json_array_size(edited); i++) {
        json_t *item = json_array_get(edited, i);
        json_t *before = find_item(base, key, json_object_get(item, key));
        json_t *now = find_item(newest, key, json_object_get(item, key));
        if (before && now) {
            take_members(now, before, item);
        } else if (g_str_equal(key, "id") && !json_equal(item, before) &&
                   !find_item(newest, "name", json_object_get(item, "name"))) {
            json_object_del(item, key);
            json_array_append(newest, item);
        }
    }
}

/* A manifest's edges between the steps as they are named now; those of steps that have gone go. */
static json_t *edges_new(const json_t *edges, const json_t *own_steps, const json_t *steps) {
    json_t *renamed = json_array();
    for (size_t i = 0; i < json_array_size(edges); i++) {
        json_t *ends[2] = {NULL};
        for (size_t end = 0; end < 2; end++) {
            json_t *name = json_array_get(json_array_get(edges, i), end);
            const json_t *id = json_object_get(find_item(own_steps, "name", name), "id");
            ends[end] = id ? json_object_get(find_item(steps, "id", id), "name") : name;
        }
        if (ends[0] && ends[1])
            json_array_append_new(renamed, json_pack("[OO]", ends[0], ends[1]));
    }
    return renamed;
}

static void take_changes(json_t *newest, json_t *base, json_t *edited) {
    json_t *steps = json_object_get(newest, "steps");
    json_t *own_steps = json_object_get(edited, "steps"),
           *base_steps = json_object_get(base, "steps");
    g_autoptr(json_t) saved_steps = json_deep_copy(steps);
    take_items(steps, base_steps, own_steps, "id");
    take_items(json_object_get(newest, "recordings"), json_object_get(base, "recordings"),
               json_object_get(edited, "recordings"), "name");
    g_autoptr(json_t) before = edges_new(json_object_get(base, "edges"), base_steps, steps);
    g_autoptr(json_t) after = edges_new(json_object_get(edited, "edges"), own_steps, steps);
    json_object_set_new(newest, "edges",
                        json_equal(before, after)
                            ? edges_new(json_object_get(newest, "edges"), saved_steps, steps)
                            : json_incref(after));
    static const char *const taken[] = {"steps", "edges", "recordings", "files", "written"};
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
        json_object_del(base, taken[i]);
        json_object_del(edited, taken[i]);
    }
    take_members(newest, base, edited);
}

/* All the files were put back from a copy, and not this one alone: with it came a model that an
 * update had removed, or its segments. */
static bool is_restored(const Procedure *procedure, const json_t *newest) {
    const json_t *files = json_object_get(procedure->stored->manifest, "files");
    const json_t *later = json_object_get(newest, "files");
    g_autofree char *model = part_path_new(procedure, files, "model", NULL);
    g_autofree char *sheet = sheet_part_name_new(procedure, WORD_SEGMENTS);
    return model && g_file_test(model, G_FILE_TEST_EXISTS) &&
           (g_strcmp0(json_get_text(files, "model"), json_get_text(later, "model")) != 0 ||
            (g_strcmp0(sheet, json_get_text(files, "segments")) == 0 &&
             g_strcmp0(sheet, json_get_text(later, "segments")) != 0));
}

bool manifests_catch_up(Procedure *procedure) {
    json_t *edited = procedure->stored->manifest;
    int last = newest_number(procedure);
    if (last <= number_of(edited) || !json_is_array(json_object_get(edited, "steps")))
        return false;
    g_autofree char *base_path = copy_path_new(procedure, number_of(edited));
    g_autofree char *newest_path = copy_path_new(procedure, last);
    g_autoptr(json_t) base = file_read_json(base_path, NULL);
    g_autoptr(json_t) newest = file_read_json(newest_path, NULL);
    if (!base || !newest || is_restored(procedure, newest))
        return false;
    take_changes(newest, base, edited);
    json_decref(edited);
    procedure->stored->manifest = g_steal_pointer(&newest);
    return true;
}
