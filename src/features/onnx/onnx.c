/* Any ONNX model of pictures or clips as a backbone. */
#include "features/cache.h"
#include "features/onnx/output.h"

#include <string.h>

/* Part of the checksum. Raise it with any change that alters the features. */
static const char ARITHMETIC[] = "onnx-1";
/* The grid is made coarser until a row is no wider, since the cache and the reduction grow with it.
 */
enum { MOST_COLUMNS = 20000 };

/* A model may keep its weights in other files. Each tensor that does so has a pair of strings,
 * "location" and the path, which Protocol Buffers write as below, then a length and the path. */
static bool hash_weights(const char *path, GMappedFile *model, Hash *hash, GError **error) {
    static const char mark[] = "\n\010location\022";
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    const char *at = g_mapped_file_get_contents(model), *end = at + g_mapped_file_get_length(model);
    while (at && (at = memmem(at, end - at, mark, strlen(mark))) &&
           (at += strlen(mark)) + 2 <= end) {
        size_t length = (uint8_t)*at++;
        if (length & 0x80)
            length = (length & 0x7f) | (size_t)(uint8_t)*at++ << 7;
        g_autofree char *name = g_strndup(at, MIN(length, (size_t)(end - at)));
        g_autofree char *file = g_build_filename(folder, name, NULL);
        if (!g_hash_table_add(seen, g_strdup(name)))
            continue;
        if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
            return fail(error, ERROR_USAGE,
                        "%s keeps its weights in %s, which is missing; copy both", path, file);
        Hash own;
        if (!hash_file(file, &own, error))
            return false;
        *hash = hash_of("%s %s", hash->text, own.text);
    }
    return true;
}

static char *checksum_new(const char *path, GError **error) {
    Hash hash;
    OnnxNotes notes;
    if (!hash_file(path, &hash, error) || !onnx_notes_read(&notes, path, error))
        return NULL;
    g_autoptr(GMappedFile) model = g_mapped_file_new(path, false, error);
    if (!model || !hash_weights(path, model, &hash, error))
        return NULL;
    return g_strdup(hash_of("%s %s %s %d %s", ARITHMETIC, hash.text,
                            hash_bytes(&notes.scale, sizeof notes.scale).text, notes.patch,
                            notes.output)
                        .text);
}

typedef struct {
    OnnxSession *session;
    OnnxInput input;
    int index; /* of the output */
    OnnxOutput output;
    size_t count; /* of its values */
    int grid;
} Model;

static void model_free(void *model) {
    onnx_session_free(((Model *)model)->session);
    g_free(model);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* One run on zeros shows the output's shape, and that the model runs at all. */
static Model *model_new(const char *path, BackboneOptions *options, GError **error) {
    g_autoptr(Model) model = g_new0(Model, 1);
    OnnxNotes notes;
    if (!onnx_notes_read(&notes, path, error) ||
        !(model->session = onnx_session_open(path, options->cuda, error)) ||
        !onnx_input_plan(&model->input, model->session, &notes, options, error) ||
        !onnx_output_choose(&model->index, model->session, &notes, error))
        return NULL;
    OnnxTensor zeros = model->input.tensor;
    g_autofree float *values = zeros.values = alloc_new(float, onnx_count(zeros), error);
    g_auto(OnnxResult) result = {0};
    if (!values || !onnx_run(model->session, zeros, model->index, &result, error) ||
        !onnx_output_plan(&model->output, result.tensor, &model->input, notes.patch, path, error))
        return NULL;
    model->count = onnx_count(result.tensor);
    model->grid = options->grid;
    return g_steal_pointer(&model);
}

static bool choose(const char *path, BackboneOptions *options, GError **error) {
    g_autoptr(Model) model = model_new(path, options, error);
    if (!model)
        return false;
    options->precision = PRECISION_EXACT;
    options->grid = MIN(options->grid, MAX(model->output.down, model->output.across));
    while (options->grid > 1 && onnx_output_columns(model->output, options->grid) > MOST_COLUMNS)
        options->grid--;
    return true;
}

static void *open_model(const char *path, BackboneOptions options, int *columns,
                        Job *job G_GNUC_UNUSED, GError **error) {
    int clip = MAX(1, options.clip);
    g_autoptr(Model) model = model_new(path, &options, error);
    if (!model)
        return NULL;
    *columns = onnx_output_columns(model->output, options.grid);
    if (clip == options.clip)
        return g_steal_pointer(&model);
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                "%s takes %d frames where the recipe says %d; restore procedure.json", path,
                options.clip, clip);
    return NULL;
}

typedef struct {
    const Model *model;
    OnnxTensor input;
} Stream;

static void *stream_new(const void *model, GError **error) {
    Stream stream = {model, ((const Model *)model)->input.tensor};
    stream.input.values = alloc_new(float, onnx_count(stream.input), error);
    return stream.input.values ? g_memdup2(&stream, sizeof stream) : NULL;
}

static void stream_free(void *stream) {
    g_free(((Stream *)stream)->input.values);
    g_free(stream);
}

static bool next(void *state, BackboneFrame frame, float *row, GError **error) {
    const Stream *stream = state;
    const Model *model = stream->model;
    const char *path = model->session->path;
    const uint8_t *frames = stream->input.shape[model->input.time] > 1 ? frame.clip : frame.pixels;
    if (!frames)
        return fail(error, ERROR_USAGE,
                    "%s takes clips, and here frames come singly; give a whole recording", path);
    onnx_input_fill(&model->input, frames, stream->input.values);
    g_auto(OnnxResult) result = {0};
    if (!onnx_run(model->session, stream->input, model->index, &result, error))
        return false;
    if (onnx_count(result.tensor) != model->count)
        return fail(error, ERROR_USAGE,
                    "%s gives another shape for each picture; export it with its features", path);
    onnx_output_pool(model->output, result.tensor, model->grid, row);
    for (int column = onnx_output_columns(model->output, model->grid); column-- > 0;)
        if (!isfinite(row[column]))
            return fail(error, ERROR_USAGE,
                        "%s gives numbers that are not finite; check its image_mean and image_std, "
                        "or export it in float32",
                        path);
    return true;
}

const BackboneKind *onnx_backbone(void) {
    static const BackboneKind kind = {
        .name = "FILE.onnx",
        .choose = choose,
        .checksum_new = checksum_new,
        .open = open_model,
        .free = model_free,
        .stream_new = stream_new,
        .stream_free = stream_free,
        .next = next,
    };
    return &kind;
}
