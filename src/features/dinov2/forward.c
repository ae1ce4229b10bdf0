/* With the fast precision, the layers fall in two groups. The early ones look mostly at a patch and
 * its neighbours, so they run only on the patches that changed, and remember the rest. The late
 * ones look at the whole frame, so they always run, but on merged tokens. */
#include "features/dinov2/forward.h"

#include "features/dinov2/attention.h"
#include "features/dinov2/patches.h"

#include <string.h>

/* Rows taken at a time, so that the hidden layer is still in the cache when it is read. Fewer would
 * fetch the weights more often. */
enum { MLP_ROWS = 22 * TILE_ROWS };

/* The late layers' tokens, as a share of the patches. Merging further, or earlier, soon changes
 * what DINOv2 sees: a third of the tokens from a quarter of the way left a cosine of 0.7, against
 * 0.97. */
static const double KEPT_SHARE = 0.49;

struct Dinov2Pass {
    const Dinov2Model *model;
    Arena *arena;
    Patches patches;
    Tokens tokens;
    Attention attention;
    TokenMerger merger;
    WholeRows rows; /* the left side of every product with weights */
    Matrix line, qkv, attended, hidden;
    int early_layers;
    /* For every token: each early layer's query, key and value, and the last one's output. */
    Matrix *early_qkv, early_output;
};

static bool alloc_fast_parts(Dinov2Pass *pass, GError **error) {
    const Dinov2Model *model = pass->model;
    int count = model->positions.rows, width = model->config.width;
    pass->early_layers = model->config.layers / 2;
    pass->early_qkv = arena_array(pass->arena, pass->early_layers, sizeof(Matrix), error);
    bool made = pass->early_qkv != NULL;
    for (int layer = 0; made && layer < pass->early_layers; layer++)
        made = arena_matrix(pass->arena, &pass->early_qkv[layer], count, pass->qkv.cols, error);
    return made && arena_matrix(pass->arena, &pass->early_output, count, width, error) &&
           token_merger_alloc(&pass->merger, model->fine, count, width, pass->arena, error);
}

Dinov2Pass *dinov2_pass_new(const Dinov2Model *model, GError **error) {
    g_autoptr(Dinov2Pass) pass = g_new0(Dinov2Pass, 1);
    pass->model = model;
    Arena *arena = pass->arena = arena_new();
    const Dinov2Config *config = &model->config;
    int count = model->positions.rows, width = config->width;
    int depth = MAX(config->hidden, dinov2_patch_depth(config));
    /* The extra LANES keep a column's numbers from sharing a few sets of the cache. */
    bool made = patches_alloc(&pass->patches, model, arena, error) &&
                tokens_alloc(&pass->tokens, count - 1, width, arena, error) &&
                attention_alloc(&pass->attention, model->fine, count, width / config->heads, arena,
                                error) &&
                whole_rows_alloc(&pass->rows, count, depth, arena, error) &&
                arena_matrix(arena, &pass->line, 1, depth, error) &&
                arena_matrix(arena, &pass->qkv, count, 3 * width + LANES, error) &&
                arena_matrix(arena, &pass->attended, count, width, error) &&
                arena_matrix(arena, &pass->hidden, MLP_ROWS, config->hidden + LANES, error) &&
                (model->options.precision == PRECISION_EXACT || alloc_fast_parts(pass, error));
    return made ? g_steal_pointer(&pass) : NULL;
}

void dinov2_pass_free(Dinov2Pass *pass) {
    if (pass)
        g_ptr_array_unref(pass->arena);
    g_free(pass);
}

/* Makes the tokens that changed, and only those. */
static void embed(Dinov2Pass *pass) {
    const Dinov2Model *model = pass->model;
    const Patches *patches = &pass->patches;
    tokens_reset(&pass->tokens);
    pass->tokens.values.rows = patches->changes;
    Matrix x = pass->tokens.values;
    for (int row = 0; row < x.rows; row++)
        memcpy(matrix_row(x, row), matrix_row(model->positions, patches->changed[row]),
               x.cols * sizeof(float));
    for (int row = 1; row < x.rows; row++) {
        patches_read(patches, patches->changed[row], pass->line.data);
        whole_rows_put(&pass->rows, model->fine, row - 1, pass->line.data,
                       dinov2_patch_depth(&model->config));
    }
    whole_multiply(model->fine,
                   (Product){matrix_row(x, 1), x.cols, true, pass->rows, model->patches});
}

/* Brings a matrix with a row for every token up to date, from one with the changed tokens. */
static Matrix remember(const Patches *patches, Matrix changed, Matrix all) {
    for (int row = 0; row < patches->changes; row++)
        memcpy(matrix_row(all, patches->changed[row]), matrix_row(changed, row),
               all.cols * sizeof(float));
    return all;
}

static void put_normalised(Dinov2Pass *pass, Matrix x) {
    const Dinov2Model *model = pass->model;
    for (int row = 0; row < x.rows; row++) {
        model->fine.kernels->normalise(pass->line.data, matrix_row(x, row), x.cols,
                                       model->config.epsilon);
        whole_rows_put(&pass->rows, model->weighted, row, pass->line.data, x.cols);
    }
}

/* out = the rows that were put, times the weights; or out += that. */
static void apply(const Dinov2Pass *pass, WholeColumns weights, Matrix out, bool add) {
    whole_multiply(pass->model->weighted, (Product){out.data, out.cols, add, pass->rows, weights});
}

static void add_attention(Dinov2Pass *pass, int layer) {
    const Dinov2Block *block = &pass->model->blocks[layer];
    Matrix x = pass->tokens.values, qkv = matrix_rows(pass->qkv, 0, x.rows);
    bool early = layer < pass->early_layers, all_changed = x.rows == pass->qkv.rows;
    if (early && all_changed)
        qkv = pass->early_qkv[layer];
    put_normalised(pass, x);
    apply(pass, block->qkv, qkv, false);
    AttentionInput input = {qkv, qkv, pass->tokens.size};
    if (early && !all_changed)
        input.answering = remember(&pass->patches, qkv, pass->early_qkv[layer]);
    attention_apply(&pass->attention, input, pass->attended);
    for (int row = 0; row < x.rows; row++)
        whole_rows_put(&pass->rows, pass->model->weighted, row, matrix_row(pass->attended, row),
                       x.cols);
    apply(pass, block->projection, x, true);
}

static void add_mlp(Dinov2Pass *pass, int layer) {
    const Dinov2Model *model = pass->model;
    Matrix all = pass->tokens.values;
    for (int first = 0; first < all.rows; first += MLP_ROWS) {
        Matrix x = matrix_rows(all, first, MIN(MLP_ROWS, all.rows - first));
        put_normalised(pass, x);
        apply(pass, model->blocks[layer].expansion, pass->hidden, false);
        for (int row = 0; row < x.rows; row++) {
            float *hidden = matrix_row(pass->hidden, row);
            model->fine.kernels->gelu(hidden, model->config.hidden);
            whole_rows_put(&pass->rows, model->weighted, row, hidden, model->config.hidden);
        }
        apply(pass, model->blocks[layer].contraction, x, true);
    }
}

/* Puts the tokens that did not change beside those that did. */
static void rejoin_and_merge(Dinov2Pass *pass) {
    Matrix all = remember(&pass->patches, pass->tokens.values, pass->early_output);
    memcpy(pass->tokens.values.data, all.data, matrix_size(all) * sizeof(float));
    pass->tokens.values.rows = all.rows;
    tokens_merge(&pass->tokens, MAX(1, (int)(KEPT_SHARE * pass->tokens.patches)), &pass->merger);
}

static void finish(Dinov2Pass *pass) {
    const Dinov2Model *model = pass->model;
    Matrix x = pass->tokens.values;
    for (int row = 0; row < x.rows; row++) {
        float *token = matrix_row(x, row);
        model->fine.kernels->normalise(token, token, x.cols, model->config.epsilon);
        for (int c = 0; c < x.cols; c++)
            token[c] = token[c] * model->gain.data[c] + model->shift.data[c];
    }
}

const Tokens *dinov2_forward(Dinov2Pass *pass, const uint8_t *pixels, bool restart) {
    bool fast = pass->model->options.precision == PRECISION_FAST;
    patches_update(&pass->patches, pixels, restart || !fast);
    if (pass->patches.changes == 1)
        return &pass->tokens;
    embed(pass);
    for (int layer = 0; layer < pass->model->config.layers; layer++) {
        if (fast && layer == pass->early_layers)
            rejoin_and_merge(pass);
        add_attention(pass, layer);
        add_mlp(pass, layer);
    }
    finish(pass);
    return &pass->tokens;
}
