#include "api/reducing.h"

#include "features/recipe.h"
#include "learn/join.h"
#include "learn/reduce.h"

#include <string.h>

/* Several streams share the columns of one, down to this many each. */
enum { FEWEST_COLUMNS = 64 };

bool reduce_block(RowBlock block, void *data, GError **error) {
    const Reducing *reducing = data;
    g_auto(Matrix) part = {0};
    if (!reduce_apply(reducing->model, block.rows, &part, error) ||
        (block.first == 0 && !matrix_alloc(reducing->reduced, block.total, part.cols, error)))
        return false;
    memcpy(matrix_row(*reducing->reduced, block.first), part.data,
           matrix_size(part) * sizeof(float));
    return true;
}

typedef struct {
    const Streams *streams;
    GPtrArray *recordings;
    const Tensors *model;
    bool with_thumbnails;
    Reducers reducers;
} Loading;

static void loading_clear(Loading *loading) {
    reducers_clear(&loading->reducers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loading, loading_clear)

static bool copy_tensors(Tensors *to, const char *to_prefix, const Tensors *from,
                         const char *prefix, GError **error) {
    g_autofree const char **names = tensors_names_new(from);
    for (const char **name = names; *name; name++) {
        if (!g_str_has_prefix(*name, prefix))
            continue;
        g_autofree char *renamed = g_strconcat(to_prefix, *name + strlen(prefix), NULL);
        if (!tensors_put_copy(to, renamed, tensors_find(from, *name), error))
            return false;
    }
    return true;
}

bool reducers_open(Reducers *reducers, const Tensors *model, int count, GError **error) {
    *reducers = (Reducers){model, count};
    for (int s = 0; s < count; s++) {
        g_autofree char *prefix = g_strdup_printf("reduce.%d.", s);
        if (count > 1 &&
            !copy_tensors(reducers->own[s] = tensors_new(), "reduce.", model, prefix, error))
            return false;
        Matrix mean, axes = tensors_find(reducers_at(reducers, s), "reduce.axes");
        if (!tensors_need(reducers_at(reducers, s), "reduce.mean", 1, -1, &mean, error))
            return false;
        reducers->width += reducers->widths[s] = axes.data ? axes.rows : mean.cols;
    }
    return true;
}

void reducers_clear(Reducers *reducers) {
    for (int s = 0; s < reducers->count; s++)
        tensors_free(reducers->own[s]);
}

const Tensors *reducers_at(const Reducers *reducers, int stream) {
    return reducers->count > 1 ? reducers->own[stream] : reducers->model;
}

bool reducers_begin(const Reducers *reducers, Recording *recording, GError **error) {
    int rows = (int)sample_count(recording->end - recording->start, recording->rate);
    if (!matrix_alloc(&recording->features, rows, reducers->width, error))
        return false;
    for (size_t i = 0; i < matrix_size(recording->features); i++)
        recording->features.data[i] = NAN;
    return true;
}

/* Each of the recording's rows takes the part's row at its middle. Streams that were stopped
 * together end within a row of each other, so that much is no gap. */
void reducers_place(const Reducers *reducers, Recording *recording, int stream,
                    const Recording *part, Matrix rows) {
    int column = 0;
    for (int s = 0; s < stream; s++)
        column += reducers->widths[s];
    for (int t = 0; t < recording->features.rows; t++) {
        double time = recording->start + (t + 0.5) / recording->rate - part->offset;
        double row = floor((time - part->start) * part->rate);
        float *out = matrix_row(recording->features, t) + column;
        if ((row >= 0 && row < rows.rows) || (row >= -1 && row <= rows.rows && isnan(*out)))
            memcpy(out, matrix_row(rows, (int)CLAMP(row, 0, rows.rows - 1)),
                   rows.cols * sizeof(float));
    }
}

/* In the gap of a lone stream, the last row stands. */
void reducers_end(const Reducers *reducers, Recording *recording) {
    float *values = recording->features.data;
    for (size_t i = 0; reducers->count == 1 && i < matrix_size(recording->features); i++)
        if (isnan(values[i]))
            values[i] = i < (size_t)reducers->width ? 0 : values[i - reducers->width];
}

static bool add_thumbnails(FeatureStore *store, Recording *recording, Recording *part,
                           GError **error) {
    if (!feature_store_read_thumbnails(store, part, error))
        return false;
    for (guint i = 0; i < part->thumbnails->len; i++) {
        Thumbnail own = g_array_index(part->thumbnails, Thumbnail, i);
        if (own.time + part->offset >= 0)
            g_array_append_vals(recording->thumbnails,
                                &(Thumbnail){own.time + part->offset, g_bytes_ref(own.jpeg)}, 1);
    }
    g_array_set_size(part->thumbnails, 0);
    return true;
}

static bool read_parts(const Loading *loading, Recording *recording, GError **error) {
    const Reducers *reducers = &loading->reducers;
    if (!reducers_begin(reducers, recording, error))
        return false;
    const char *shown = recordings_at(recording->parts, 0)->stream;
    for (int s = 0; s < reducers->count; s++) {
        FeatureStore *store = streams_store(loading->streams, s);
        g_autoptr(GPtrArray) parts = streams_parts_new(loading->streams, recording, s);
        for (int p = 0; p < (int)parts->len; p++) {
            Recording *part = recordings_at(parts, p);
            g_auto(Matrix) reduced = {0};
            if (!feature_store_scan(store, part, reduce_block,
                                    &(Reducing){reducers_at(reducers, s), &reduced}, error) ||
                (loading->with_thumbnails && g_strcmp0(part->stream, shown) == 0 &&
                 !add_thumbnails(store, recording, part, error)))
                return false;
            reducers_place(reducers, recording, s, part, reduced);
        }
    }
    reducers_end(reducers, recording);
    return true;
}

static bool read_one(int index, void *data, GError **error) {
    const Loading *loading = data;
    Recording *recording = recordings_at(loading->recordings, index);
    if (recording->parts)
        return read_parts(loading, recording, error);
    FeatureStore *store = streams_store(loading->streams, 0);
    return feature_store_scan(store, recording, reduce_block,
                              &(Reducing){loading->model, &recording->features}, error) &&
           (!loading->with_thumbnails || feature_store_read_thumbnails(store, recording, error));
}

static bool read_all(Loading *loading, Job *job, GError **error) {
    return reducers_open(&loading->reducers, loading->model, streams_count(loading->streams),
                         error) &&
           job_parallel(job, "Reading features", (int)loading->recordings->len, read_one, loading,
                        error);
}

static bool join_one(int index, void *data, GError **error) {
    const Loading *loading = data;
    return join_apply(loading->model, recordings_at(loading->recordings, index)->features, error);
}

static bool join_all(Loading *loading, Job *job, GError **error) {
    return streams_count(loading->streams) == 1 ||
           job_parallel(job, NULL, (int)loading->recordings->len, join_one, loading, error);
}

bool reducing_apply(const Streams *streams, GPtrArray *recordings, const Tensors *model,
                    bool with_thumbnails, Job *job, GError **error) {
    g_auto(Loading) loading = {streams, recordings, model, with_thumbnails};
    return read_all(&loading, job, error) && join_all(&loading, job, error);
}

typedef struct {
    FeatureStore *store;
    GPtrArray *parts;
} Parts;

static bool read_full(void *data, int index, Matrix *features, GError **error) {
    const Parts *parts = data;
    return feature_store_read(parts->store, recordings_at(parts->parts, index), REDUCE_SAMPLE_ROWS,
                              features, error);
}

static bool fit_stream(const Loading *loading, int stream, Tensors *model, const Settings *settings,
                       Job *job, GError **error) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (int i = 0; i < (int)loading->recordings->len; i++)
        g_ptr_array_extend_and_steal(
            parts,
            streams_parts_new(loading->streams, recordings_at(loading->recordings, i), stream));
    FeatureStore *store = streams_store(loading->streams, stream);
    FeatureSource source = {(int)parts->len, read_full, &(Parts){store, parts},
                            json_object_get(feature_store_recipe(store), "motion") != NULL};
    int count = streams_count(loading->streams), columns = settings_int(settings, "reduce.columns");
    if (count == 1) {
        const json_t *pooling = json_object_get(feature_store_recipe(store), "pooling");
        int grid = (int)json_integer_value(json_object_get(pooling, "grid"));
        source.cells = grid * grid;
        return reduce_fit(model, source, settings, job, error);
    }
    g_autoptr(Settings) narrower = settings_copy(settings);
    g_autofree char *each =
        g_strdup_printf("%d", MIN(columns, MAX(columns / count, FEWEST_COLUMNS)));
    g_autofree char *prefix = g_strdup_printf("reduce.%d.", stream);
    g_autoptr(Tensors) own = tensors_new();
    settings_put(narrower, "reduce.columns", each);
    return reduce_fit(own, source, narrower, job, error) &&
           copy_tensors(model, prefix, own, "reduce.", error);
}

bool reducing_fit(const Streams *streams, GPtrArray *recordings, Tensors *model,
                  const Settings *settings, Job *job, GError **error) {
    g_auto(Loading) loading = {streams, recordings, model, true};
    int count = streams_count(streams);
    double rates[LIMIT_STREAMS];
    for (int s = 0; s < count; s++) {
        rates[s] = json_get_number(feature_store_recipe(streams_store(streams, s)), "rate");
        if (!fit_stream(&loading, s, model, settings, job, error))
            return false;
    }
    return read_all(&loading, job, error) &&
           (count == 1 ||
            join_fit(model, recordings, loading.reducers.widths, rates, count, error)) &&
           join_all(&loading, job, error);
}
