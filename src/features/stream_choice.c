#include "features/stream_choice.h"

#include "base/limits.h"

bool stream_is_called(const char *stream, const char *wanted) {
    g_autofree char *ending = g_strconcat(".", wanted, NULL);
    return g_str_equal(stream, wanted) || g_str_has_suffix(stream, ending);
}

bool stream_is_camera(const GPtrArray *recordings, const char *name) {
    for (int i = 0; i < (int)recordings->len; i++) {
        const GPtrArray *parts = recordings_at(recordings, i)->parts;
        for (int p = 0; parts && p < (int)parts->len; p++)
            if (g_strcmp0(recordings_at(parts, p)->stream, name) == 0)
                return recordings_at(parts, p)->kind != RECORDING_TABLE;
    }
    return false;
}

static bool has(const GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL);
}

static void add_names(GPtrArray *names, const GPtrArray *recordings, bool tables) {
    for (int i = 0; i < (int)recordings->len; i++) {
        const GPtrArray *parts = recordings_at(recordings, i)->parts;
        for (int p = 0; parts && p < (int)parts->len && names->len <= LIMIT_STREAMS; p++) {
            const Recording *part = recordings_at(parts, p);
            if (part->stream && (part->kind == RECORDING_TABLE) == tables &&
                !has(names, part->stream))
                g_ptr_array_add(names, g_strdup(part->stream));
        }
    }
}

/* A whole name comes before an ending. */
static const char *called(const GPtrArray *names, const char *wanted) {
    for (guint i = 0; !has(names, wanted) && i < names->len; i++)
        if (stream_is_called(names->pdata[i], wanted))
            return names->pdata[i];
    return has(names, wanted) ? wanted : NULL;
}

static bool choose(GPtrArray *chosen, const GPtrArray *names, const Settings *settings,
                   const char *flag, const char *path, GError **error) {
    const char *text = settings_text(settings, flag);
    g_auto(GStrv) wanted = g_strsplit(text ? text : "", ",", -1);
    for (char **each = wanted; *each; each++) {
        const char *name = called(names, g_strstrip(*each));
        if (name) {
            g_ptr_array_add(chosen, g_strdup(name));
            continue;
        }
        g_autoptr(GString) all =
            g_string_new(names->len ? "" : "a list's streams, once it has a column 'stream'");
        for (guint i = 0; i < names->len; i++)
            g_string_append_printf(all, "%s%s", i ? ", " : "", (char *)names->pdata[i]);
        return fail(error, ERROR_USAGE, "the recording in %s has no %s '%s'; give --%s one of %s",
                    path, g_str_equal(flag, "camera") ? flag : "stream", *each, flag, all->str);
    }
    return true;
}

GPtrArray *stream_names_new(const GPtrArray *recordings, const Settings *settings,
                            const GPtrArray *known, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(g_free);
    const char *path = recordings_at(recordings, 0)->path;
    add_names(names, recordings, false);
    add_names(names, recordings, true);
    if (names->len > LIMIT_STREAMS) {
        g_set_error(error, STEPWISE_ERROR, ERROR_LIMIT,
                    "%s and the others have more than the limit of %d streams; give a stream the "
                    "same name in every recording",
                    path, LIMIT_STREAMS);
        return NULL;
    }
    /* Where there are no streams, --camera has nothing to choose from and means nothing. */
    bool any = names->len > 0;
    for (guint i = 0; known && i < known->len; i++)
        if (!has(names, known->pdata[i]))
            g_ptr_array_add(names, g_strdup(known->pdata[i]));
    if ((any && !choose(chosen, names, settings, "camera", path, error)) ||
        !choose(chosen, names, settings, "streams", path, error))
        return NULL;
    for (guint i = names->len; chosen->len > 0 && i-- > 0;)
        if (!has(chosen, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    return g_steal_pointer(&names);
}
