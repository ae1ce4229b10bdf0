#include "features/streams.h"

#include "base/limits.h"
#include "features/recipe.h"
#include "features/stream_choice.h"
#include "math/quantile.h"

/* Streams are joined at a whole part of the fastest rate, where the median recording would
 * otherwise have more rows than this. No boundary is known that sharply, and every row is kept. */
enum { MOST_JOINED_ROWS = 20000 };

typedef struct {
    char *name;
    bool is_camera;
    Settings *settings;
    FeatureStore *store;
    char *source; /* the name that it has in the recordings at hand; NULL when it is not read */
} Stream;

struct Streams {
    const Settings *settings;
    Job *job;
    json_t *recipe;
    int count;
    Stream all[LIMIT_STREAMS];
};

void streams_free(Streams *streams) {
    if (!streams)
        return;
    for (int s = 0; s < streams->count; s++) {
        feature_store_free(streams->all[s].store);
        settings_free(streams->all[s].settings);
        g_free(streams->all[s].name);
        g_free(streams->all[s].source);
    }
    json_decref(streams->recipe);
    g_free(streams);
}

/* Beside other streams, a stream does not see the flags that are for the other kind. */
static bool add_stream(Streams *streams, const char *name, bool is_camera, bool alone,
                       const json_t *recipe, GError **error) {
    Stream *stream = &streams->all[streams->count++];
    *stream = (Stream){g_strdup(name), is_camera, settings_copy(streams->settings)};
    for (const Setting *each = recipe_settings; !alone && !is_camera && each->name; each++)
        settings_put(stream->settings, each->name, NULL);
    stream->store = feature_store_new(recipe, stream->settings, streams->job, error);
    return stream->store != NULL;
}

static bool has_backbone(const json_t *recipe) {
    return json_get_text(recipe, "backbone") != NULL;
}

bool streams_read_recipe(const json_t *recipe, StoredStream *stored, int *count, double *rate,
                         GError **error) {
    const json_t *list = json_object_get(recipe, "streams");
    size_t listed = json_array_size(list);
    *rate = json_get_number(recipe, listed > 1 ? "joined_rate" : "rate");
    *count = (int)CLAMP(listed, 1, LIMIT_STREAMS);
    bool sound = listed <= 1 || (listed <= LIMIT_STREAMS && *rate >= RECIPE_LEAST_RATE &&
                                 *rate <= RECIPE_MOST_RATE);
    for (int s = 0; s < *count; s++) {
        const json_t *each = json_array_get(list, s);
        stored[s] = (StoredStream){json_get_text(each, "name"),
                                   listed > 1 ? json_object_get(each, "recipe") : recipe};
        sound &= listed <= 1 || (stored[s].name && stored[s].recipe);
    }
    return sound ||
           fail(error, ERROR_INPUT,
                "procedure.json has a damaged list of streams; restore the file, or make it again");
}

static bool add_stored(Streams *streams, GError **error) {
    StoredStream stored[LIMIT_STREAMS];
    int count = 0;
    bool done = streams_read_recipe(streams->recipe, stored, &count, &(double){0}, error);
    for (int s = 0; done && s < count; s++)
        done = add_stream(streams, stored[s].name, has_backbone(stored[s].recipe), count == 1,
                          stored[s].recipe, error);
    return done;
}

Streams *streams_new(const json_t *recipe, const Settings *settings, Job *job, GError **error) {
    g_autoptr(Streams) streams = g_new0(Streams, 1);
    streams->settings = settings;
    streams->job = job;
    streams->recipe = json_deep_copy(recipe);
    return (recipe ? add_stored(streams, error) : recipe_check_settings(settings, error))
               ? g_steal_pointer(&streams)
               : NULL;
}

GPtrArray *streams_find(const Streams *streams, const char *const *inputs, GError **error) {
    g_autoptr(Settings) settings = settings_copy(streams->settings);
    for (int s = streams->count - 1; s >= 0; s--)
        if (!streams->all[s].is_camera)
            settings_put(settings, "columns", feature_store_mapping(streams->all[s].store));
    /* A camera alone misses no table, so there is no note on those. */
    if (streams->count == 1 && streams->all[0].is_camera)
        settings_put(settings, "camera", "");
    /* And a table alone needs no pictures unpacked. */
    if (streams->count == 1 && !streams->all[0].is_camera && streams->all[0].name &&
        !settings_given(settings, "streams"))
        settings_put(settings, "streams", streams->all[0].name);
    return recordings_find(inputs, settings, streams->job, error);
}

static bool add_found(Streams *streams, const GPtrArray *recordings, const GPtrArray *names,
                      GError **error) {
    for (guint s = 0; s < names->len; s++)
        if (!add_stream(streams, names->pdata[s], stream_is_camera(recordings, names->pdata[s]),
                        names->len == 1, NULL, error))
            return false;
    return names->len > 0 || add_stream(streams, NULL, false, true, NULL, error);
}

/* A lone stream reads its namesake, or else the one of its kind that there is or that was chosen.
 */
static bool find_lone_source(Streams *streams, const GPtrArray *recordings, const GPtrArray *names,
                             GError **error) {
    Stream *stream = streams->all;
    const char *wanted = stream->name ? stream->name : json_get_text(streams->recipe, "camera");
    const char *first = NULL;
    int alike = 0;
    for (guint i = names->len; i-- > 0;) {
        if (wanted && stream_is_called(names->pdata[i], wanted)) {
            stream->source = g_strdup(names->pdata[i]);
            return true;
        }
        if (stream_is_camera(recordings, names->pdata[i]) == stream->is_camera) {
            first = names->pdata[i];
            alike++;
        }
    }
    if (wanted && alike > 1)
        return fail(
            error, ERROR_USAGE,
            "the recording in %s has no stream '%s', which the procedure reads; name the one "
            "that stands for it with --streams, such as %s",
            recordings_at(recordings, 0)->path, wanted, first);
    if (first && (alike > 1 || wanted))
        job_warn(streams->job,
                 "the procedure reads one stream; using %s, unless --streams names another", first);
    stream->source = g_strdup(first ? first : names->len ? names->pdata[0] : NULL);
    return true;
}

static bool choose_sources(Streams *streams, const GPtrArray *recordings, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (int s = 0; s < streams->count; s++) {
        g_clear_pointer(&streams->all[s].source, g_free);
        if (streams->count > 1)
            g_ptr_array_add(known, streams->all[s].name);
    }
    g_autoptr(GPtrArray) names = stream_names_new(recordings, streams->settings, known, error);
    if (!names || (streams->count == 0 && !add_found(streams, recordings, names, error)))
        return false;
    if (streams->count == 1)
        return find_lone_source(streams, recordings, names, error);
    for (guint i = 0, s = 0; i < names->len; i++)
        if (known->len == 0 ||
            g_ptr_array_find_with_equal_func(known, names->pdata[i], g_str_equal, &s))
            streams->all[known->len ? s : i].source = g_strdup(names->pdata[i]);
        else
            job_note(streams->job,
                     "Passing over the stream '%s', which the procedure was not learned with.",
                     (char *)names->pdata[i]);
    return true;
}

/* A file that names no stream is the first of its kind. */
static const Stream *stream_of(const Streams *streams, const Recording *part) {
    for (const Stream *each = streams->all; each < streams->all + streams->count; each++)
        if (part->stream ? g_strcmp0(part->stream, each->source) == 0
                         : streams->count == 1 ||
                               (each->source && each->is_camera == (part->kind != RECORDING_TABLE)))
            return each;
    return NULL;
}

/* Leaves the parts that are read, in the order of their streams and under those names. */
static void keep_parts(const Streams *streams, Recording *recording) {
    if (!recording->parts && streams->count == 1)
        return;
    if (!recording->parts) {
        Recording *part = recording_new(NULL, recording->path, recording->kind);
        recording_take_file(part, recording);
        part->start = recording->start;
        part->end = recording->end;
        recording_add_part(recording, part);
    }
    g_autoptr(GPtrArray) all = g_steal_pointer(&recording->parts);
    recording->parts = recordings_new();
    for (const Stream *each = streams->all; each < streams->all + streams->count; each++)
        for (guint p = 0; p < all->len; p++) {
            Recording *part = all->pdata[p];
            if (!part || stream_of(streams, part) != each)
                continue;
            g_free(part->stream);
            g_free(part->name);
            part->stream = g_strdup(each->name);
            part->name = g_strdup(recording->name);
            g_ptr_array_add(recording->parts, g_steal_pointer(&all->pdata[p]));
        }
}

GPtrArray *streams_parts_new(const Streams *streams, Recording *recording, int stream) {
    GPtrArray *parts = g_ptr_array_new();
    if (!recording->parts)
        g_ptr_array_add(parts, recording);
    for (int p = 0; recording->parts && p < (int)recording->parts->len; p++)
        if (g_strcmp0(recordings_at(recording->parts, p)->stream, streams->all[stream].name) == 0)
            g_ptr_array_add(parts, recording->parts->pdata[p]);
    return parts;
}

/* Adds the parts that can be read to `sound`. */
static bool prepare_stream(Streams *streams, int index, const GPtrArray *recordings,
                           GHashTable *sound, GError **error) {
    Stream *stream = &streams->all[index];
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    guint lacking = 0;
    const char *example = NULL;
    for (int i = 0; i < (int)recordings->len; i++) {
        GPtrArray *own = streams_parts_new(streams, recordings_at(recordings, i), index);
        if (own->len == 0 && lacking++ == 0)
            example = recordings_at(recordings, i)->name;
        g_ptr_array_extend_and_steal(parts, own);
    }
    if (lacking == 1 && streams->count > 1)
        job_note(streams->job, "'%s' lacks the stream '%s', so its other streams decide.", example,
                 stream->name);
    else if (lacking && streams->count > 1)
        job_note(streams->job,
                 "'%s' and %u more lack the stream '%s', so their other streams decide.", example,
                 lacking - 1, stream->name);
    if (parts->len > 0 && streams->count > 1 && recordings_at(parts, 0)->kind == RECORDING_VIDEO)
        settings_put(stream->settings, "rate", NULL);
    if (parts->len > 0 && !feature_store_prepare(stream->store, parts, error))
        return false;
    for (guint p = 0; p < parts->len; p++)
        g_hash_table_add(sound, parts->pdata[p]);
    return true;
}

/* Gives the recording the time that its parts cover, and its first part's file. */
static bool cover_parts(Recording *recording, Job *job, GError **error) {
    const GPtrArray *parts = recording->parts;
    recording->start = INFINITY;
    recording->end = 0;
    for (int p = 0; p < (int)parts->len; p++) {
        Recording *part = recordings_at(parts, p);
        const Recording *before = p > 0 ? recordings_at(parts, p - 1) : NULL;
        bool goes_on = before && g_strcmp0(before->stream, part->stream) == 0;
        if (isnan(part->offset))
            part->offset = goes_on ? before->end + before->offset - part->start : 0;
        double start = fmax(0, part->start + part->offset), end = part->end + part->offset;
        if (end <= 0 || end > LIMIT_SECONDS)
            return fail(error, ERROR_INPUT,
                        "with its offset, %s ends at %g s of '%s'; correct the list", part->path,
                        end, recording->name);
        if (before && !goes_on && (start >= recording->end || end <= recording->start))
            job_warn(
                job,
                "%s runs from %g s to %g s of '%s', and the streams before it from %g s to %g s; "
                "give it an offset if they are simultaneous",
                part->path, start, end, recording->name, recording->start, recording->end);
        recording->start = fmin(recording->start, start);
        recording->end = fmax(recording->end, end);
    }
    recording_take_file(recording, recordings_at(parts, 0));
    return true;
}

static double stream_rate(const Streams *streams, int stream) {
    return json_get_number(feature_store_recipe(streams->all[stream].store), "rate");
}

static double joined_rate(const Streams *streams, const GPtrArray *recordings) {
    g_autofree double *spans = g_new(double, recordings->len);
    double fastest = 0, slowest = INFINITY;
    for (int i = 0; i < (int)recordings->len; i++)
        spans[i] = recordings_at(recordings, i)->end - recordings_at(recordings, i)->start;
    for (int s = 0; s < streams->count; s++) {
        fastest = fmax(fastest, stream_rate(streams, s));
        slowest = fmin(slowest, stream_rate(streams, s));
    }
    double rows = fastest * median_of(spans, (int)recordings->len);
    return rate_as_stored(fmax(slowest, fastest / ceil(rows / MOST_JOINED_ROWS)));
}

static json_t *recipe_new(const Streams *streams, const GPtrArray *recordings) {
    json_t *recipe = json_deep_copy(feature_store_recipe(streams->all[0].store));
    if (!streams->all[0].name)
        return recipe;
    json_t *list = json_array();
    for (const Stream *each = streams->all; each < streams->all + streams->count; each++)
        json_array_append_new(
            list, json_pack("{ss so*}", "name", each->name, "recipe",
                            streams->count > 1 ? json_deep_copy(feature_store_recipe(each->store))
                                               : NULL));
    json_object_set_new(recipe, "streams", list);
    if (streams->count > 1)
        json_object_set_new(recipe, "joined_rate", json_real(joined_rate(streams, recordings)));
    return recipe;
}

static bool check_some_parts(const Streams *streams, const Recording *recording, bool may_skip,
                             GError **error) {
    if (!recording->parts || recording->parts->len > 0)
        return true;
    if (may_skip)
        job_warn(streams->job, "'%s' has none of the streams that are read; passing over it",
                 recording->name);
    return may_skip ||
           fail(
               error, ERROR_INPUT,
               "'%s' (%s) has none of the streams that are read, such as '%s'; give its rows those "
               "names in a list",
               recording->name, recording->path, streams->all[0].name ? streams->all[0].name : "");
}

/* Removes the parts that are not sound, and the recordings that are left without any. */
static void drop_unsound(GPtrArray *recordings, GHashTable *sound) {
    for (guint i = recordings->len; i-- > 0;) {
        GPtrArray *parts = recordings_at(recordings, (int)i)->parts;
        for (guint p = parts ? parts->len : 0; p-- > 0;)
            if (!g_hash_table_contains(sound, parts->pdata[p]))
                g_ptr_array_remove_index(parts, p);
        if (parts ? parts->len == 0 : !g_hash_table_contains(sound, recordings->pdata[i]))
            g_ptr_array_remove_index(recordings, i);
    }
}

static bool set_rate(const Streams *streams, Recording *recording, GError **error) {
    recording->rate = json_get_number(streams->recipe, streams->count > 1 ? "joined_rate" : "rate");
    if (recording->kind == RECORDING_TABLE)
        recording->frame_rate = fmax(recording->frame_rate, recording->rate);
    return sample_count(recording->end - recording->start, recording->rate) <= LIMIT_ROWS ||
           fail(error, ERROR_LIMIT,
                "the streams of '%s' (%s) cover %.0f s, past the limit of %d samples; check their "
                "offsets, or split it with a list",
                recording->name, recording->path, recording->end - recording->start, LIMIT_ROWS);
}

bool streams_prepare(Streams *streams, GPtrArray *recordings, GError **error) {
    if (recordings->len == 0)
        return true;
    if (!choose_sources(streams, recordings, error))
        return false;
    bool any = false;
    for (int i = 0; i < (int)recordings->len; i++) {
        Recording *recording = recordings_at(recordings, i);
        keep_parts(streams, recording);
        any |= !recording->parts || recording->parts->len > 0;
    }
    for (int i = 0; i < (int)recordings->len; i++)
        if (!check_some_parts(streams, recordings_at(recordings, i), any, error))
            return false;
    g_autoptr(GHashTable) sound = g_hash_table_new(NULL, NULL);
    for (int s = 0; s < streams->count; s++)
        if (!prepare_stream(streams, s, recordings, sound, error))
            return false;
    drop_unsound(recordings, sound);
    for (int i = 0; i < (int)recordings->len; i++)
        if (recordings_at(recordings, i)->parts &&
            !cover_parts(recordings_at(recordings, i), streams->job, error))
            return false;
    if (!streams->recipe)
        streams->recipe = recipe_new(streams, recordings);
    for (int i = 0; i < (int)recordings->len; i++)
        if (recordings_at(recordings, i)->parts &&
            !set_rate(streams, recordings_at(recordings, i), error))
            return false;
    return true;
}

const json_t *streams_recipe(const Streams *streams) {
    return streams->recipe;
}

int streams_count(const Streams *streams) {
    return streams->count;
}

const char *streams_name(const Streams *streams, int stream) {
    return streams->all[stream].name;
}

FeatureStore *streams_store(const Streams *streams, int stream) {
    return streams->all[stream].store;
}
