#include "features/dinov2/model.h"

#include "nn/safetensors.h"

#include <math.h>

/* Far above any trained weight, and low enough for the folded ones to stay finite. */
static const float LARGEST_WEIGHT = 1e6F;

typedef struct {
    Dinov2Model *model;
    const Safetensors *file;
    const char *path;
    const char *base; /* before every name, in a model that was saved with a head */
    char prefix[32];  /* of the tensors' names */
} Loader;

/* y = weight x + bias */
typedef struct {
    Matrix weight, bias;
} Affine;

static void affine_clear(Affine *affine) {
    matrix_clear(&affine->weight);
    matrix_clear(&affine->bias);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Affine, affine_clear)

static bool read_tensor(const Loader *loader, const char *part, const char *ending, int rows,
                        int cols, Matrix *matrix, GError **error) {
    g_autofree char *name = g_strconcat(loader->base, loader->prefix, part, ".", ending, NULL);
    if (!safetensors_read(loader->file, name, matrix, error))
        return false;
    size_t size = (size_t)rows * cols;
    if (matrix_size(*matrix) != size)
        return fail(error, ERROR_INPUT,
                    "%s: '%s' has %zu numbers where config.json implies %zu; take both files from "
                    "one model",
                    loader->path, name, matrix_size(*matrix), size);
    *matrix = (Matrix){rows, cols, matrix->data};
    int wild = 0;
    for (size_t i = 0; i < size; i++)
        wild |= !(fabsf(matrix->data[i]) <= LARGEST_WEIGHT);
    return !wild || fail(error, ERROR_INPUT, "%s: '%s' holds NaN or huge values; fetch it again",
                         loader->path, name);
}

static bool read_affine(const Loader *loader, const char *part, int outputs, int inputs,
                        Affine *affine, GError **error) {
    return read_tensor(loader, part, "weight", outputs, inputs, &affine->weight, error) &&
           read_tensor(loader, part, "bias", 1, outputs, &affine->bias, error);
}

/* Makes the layer take x where it took gain * x + shift. */
static void fold_input(Affine layer, const float *gain, const float *shift) {
    for (int out = 0; out < layer.weight.rows; out++) {
        float *weights = matrix_row(layer.weight, out);
        double moved = 0;
        for (int in = 0; in < layer.weight.cols; in++) {
            moved += (double)weights[in] * shift[in];
            weights[in] *= gain[in];
        }
        layer.bias.data[out] += (float)moved;
    }
}

static void append_columns(WholeColumns *columns, Arithmetic arithmetic, Affine layer) {
    for (int out = 0; out < layer.weight.rows; out++)
        whole_columns_put(columns, arithmetic, columns->count, matrix_row(layer.weight, out),
                          layer.weight.cols, layer.bias.data[out]);
}

static void scale_column(WholeColumns *columns, int column, float factor) {
    columns->scale[column] *= factor;
    columns->bias[column] *= factor;
}

static bool pack(Dinov2Model *model, Arithmetic arithmetic, Affine layer, WholeColumns *columns,
                 GError **error) {
    if (!whole_columns_alloc(columns, arithmetic, layer.weight.rows, layer.weight.cols,
                             model->arena, error))
        return false;
    append_columns(columns, arithmetic, layer);
    return true;
}

static bool load_qkv(const Loader *loader, WholeColumns *qkv, GError **error) {
    static const char *const parts[] = {"attention.attention.query", "attention.attention.key",
                                        "attention.attention.value"};
    Dinov2Model *model = loader->model;
    int width = model->config.width, head = width / model->config.heads;
    g_auto(Affine) norm = {0};
    if (!read_affine(loader, "norm1", width, 1, &norm, error) ||
        !whole_columns_alloc(qkv, model->weighted, 3 * width, width, model->arena, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_auto(Affine) layer = {0};
        if (!read_tensor(loader, parts[i], "weight", width, width, &layer.weight, error) ||
            !(model->config.qkv_bias
                  ? read_tensor(loader, parts[i], "bias", 1, width, &layer.bias, error)
                  : matrix_alloc(&layer.bias, 1, width, error)))
            return false;
        fold_input(layer, norm.weight.data, norm.bias.data);
        append_columns(qkv, model->weighted, layer);
    }
    for (int column = 0; column < width; column++)
        scale_column(qkv, column, (float)(1 / (G_LN2 * sqrt(head))));
    return true;
}

static bool load_expansion(const Loader *loader, WholeColumns *columns, GError **error) {
    Dinov2Model *model = loader->model;
    g_auto(Affine) norm = {0};
    g_auto(Affine) layer = {0};
    if (!read_affine(loader, "norm2", model->config.width, 1, &norm, error) ||
        !read_affine(loader, "mlp.fc1", model->config.hidden, model->config.width, &layer, error))
        return false;
    fold_input(layer, norm.weight.data, norm.bias.data);
    return pack(model, model->weighted, layer, columns, error);
}

/* A layer that writes to the tokens through a LayerScale. */
static bool load_scaled(const Loader *loader, const char *part, const char *scale_part, int inputs,
                        WholeColumns *columns, GError **error) {
    Dinov2Model *model = loader->model;
    int width = model->config.width;
    g_auto(Affine) layer = {0};
    g_auto(Matrix) scale = {0};
    if (!read_affine(loader, part, width, inputs, &layer, error) ||
        !read_tensor(loader, scale_part, "lambda1", 1, width, &scale, error) ||
        !pack(model, model->weighted, layer, columns, error))
        return false;
    for (int column = 0; column < width; column++)
        scale_column(columns, column, scale.data[column]);
    return true;
}

static bool load_block(int index, void *shared, GError **error) {
    Loader loader = *(const Loader *)shared;
    const Dinov2Config *config = &loader.model->config;
    Dinov2Block *block = &loader.model->blocks[index];
    g_snprintf(loader.prefix, sizeof loader.prefix, "encoder.layer.%d.", index);
    return load_qkv(&loader, &block->qkv, error) &&
           load_scaled(&loader, "attention.output.dense", "layer_scale1", config->width,
                       &block->projection, error) &&
           load_expansion(&loader, &block->expansion, error) &&
           load_scaled(&loader, "mlp.fc2", "layer_scale2", config->hidden, &block->contraction,
                       error);
}

/* The stored weights go colour by colour, and ours pixel by pixel. */
static bool load_patches(const Loader *loader, GError **error) {
    Dinov2Model *model = loader->model;
    int width = model->config.width, pixels = model->config.patch * model->config.patch;
    g_auto(Affine) layer = {0};
    g_auto(Matrix) ours = {0};
    if (!read_affine(loader, "embeddings.patch_embeddings.projection", width, 3 * pixels, &layer,
                     error) ||
        !matrix_alloc(&ours, width, dinov2_patch_depth(&model->config), error))
        return false;
    for (int out = 0; out < width; out++)
        for (int in = 0; in < 3 * pixels; in++) {
            int colour = in / pixels;
            float weight = matrix_row(layer.weight, out)[in] / model->pixels.deviation[colour];
            matrix_row(ours, out)[in % pixels * 3 + colour] = weight / 255;
            layer.bias.data[out] += weight * (128.0F / 255 - model->pixels.mean[colour]);
        }
    return pack(model, model->fine, (Affine){ours, layer.bias}, &model->patches, error);
}

/* Keys' cubic with a = -0.75, as in PyTorch. */
static double cubic(double distance) {
    double d = fabs(distance);
    return d <= 1 ? (1.25 * d - 2.25) * d * d + 1 : ((-0.75 * d + 3.75) * d - 6) * d + 3;
}

/* Bicubic, with corners not aligned; x and y are in cells of the table. */
static void sample_table(Matrix table, int side, double x, double y, float *out) {
    for (int j = (int)floor(y) - 1; j <= (int)floor(y) + 2; j++)
        for (int i = (int)floor(x) - 1; i <= (int)floor(x) + 2; i++) {
            float weight = (float)(cubic(x - i) * cubic(y - j));
            const float *cell =
                matrix_row(table, CLAMP(j, 0, side - 1) * side + CLAMP(i, 0, side - 1));
            for (int c = 0; c < table.cols; c++)
                out[c] += weight * cell[c];
        }
}

static bool load_positions(const Loader *loader, GError **error) {
    Dinov2Model *model = loader->model;
    int width = model->config.width, side = model->config.table_side;
    g_auto(Matrix) table = {0};
    g_auto(Matrix) token = {0};
    if (!read_tensor(loader, "embeddings", "position_embeddings", 1 + side * side, width, &table,
                     error) ||
        !read_tensor(loader, "embeddings", "cls_token", 1, width, &token, error) ||
        !matrix_alloc(&model->positions, 1 + model->across * model->down, width, error))
        return false;
    for (int c = 0; c < width; c++)
        model->positions.data[c] = token.data[c] + table.data[c];
    for (int y = 0; y < model->down; y++)
        for (int x = 0; x < model->across; x++)
            sample_table(matrix_rows(table, 1, side * side), side,
                         (x + 0.5) * side / model->across - 0.5,
                         (y + 0.5) * side / model->down - 0.5,
                         matrix_row(model->positions, 1 + y * model->across + x));
    return true;
}

static bool load_weights(Dinov2Model *model, const char *path, Job *job, GError **error) {
    g_autoptr(Safetensors) file = safetensors_open(path, error);
    bool headed = file && safetensors_find(file, "dinov2.embeddings.cls_token");
    Loader loader = {model, file, path, headed ? "dinov2." : "", ""};
    if (!file || !load_patches(&loader, error) || !load_positions(&loader, error))
        return false;
    model->blocks = g_new0(Dinov2Block, model->config.layers);
    return job_parallel(job, NULL, model->config.layers, load_block, &loader, error) &&
           read_tensor(&loader, "layernorm", "weight", 1, model->config.width, &model->gain,
                       error) &&
           read_tensor(&loader, "layernorm", "bias", 1, model->config.width, &model->shift, error);
}

static bool fit_frames(Dinov2Model *model, GError **error) {
    FrameSize size = model->options.size;
    model->across = size.width / model->config.patch;
    model->down = size.height / model->config.patch;
    int count = model->across * model->down;
    return (count >= 1 && count <= DINOV2_MOST_PATCHES) ||
           fail(error, ERROR_LIMIT,
                "frames of %dx%d make %d patches, and DINOv2 takes from 1 to %d; try --size "
                "224x224",
                size.width, size.height, count, DINOV2_MOST_PATCHES);
}

Dinov2Model *dinov2_model_load(const char *config_path, const char *weights_path, PixelScale pixels,
                               BackboneOptions options, Job *job, GError **error) {
    g_autoptr(Dinov2Model) model = g_new0(Dinov2Model, 1);
    model->options = options;
    model->pixels = pixels;
    model->arena = arena_new();
    model->fine = (Arithmetic){kernels_best(), 16};
    model->weighted = (Arithmetic){kernels_best(), options.precision == PRECISION_FAST ? 8 : 16};
    bool loaded = dinov2_config_read(&model->config, config_path, error) &&
                  fit_frames(model, error) && load_weights(model, weights_path, job, error);
    return loaded ? g_steal_pointer(&model) : NULL;
}

void dinov2_model_free(Dinov2Model *model) {
    if (!model)
        return;
    g_ptr_array_unref(model->arena);
    matrix_clear(&model->positions);
    matrix_clear(&model->gain);
    matrix_clear(&model->shift);
    g_free(model->blocks);
    g_free(model);
}
