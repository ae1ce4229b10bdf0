/* DINOv2 (Oquab et al. 2023) as a backbone. A row is the class token, then the mean patch token of
 * each cell of the grid, line by line. */
#include "features/dinov2/forward.h"
#include "features/grid_pooling.h"
#include "features/hub.h"

#include <string.h>

/* Part of the checksum. Raise it with any change that alters the features. */
static const char ARITHMETIC[] = "dinov2-1";

enum { CONFIG, WEIGHTS, FILES };

static const HubFile SMALL[FILES] = {
    [CONFIG] = {"config.json", 547,
                "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d", 0x4e9ca6eb,
                "5664b325e6258d3960fad8c4c1cff958f3cc2272"},
    [WEIGHTS] = {"model.safetensors", 88249960,
                 "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", 0x508110a3,
                 "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
};
static const HubModel SMALL_SOURCE = {"facebook/dinov2-small",
                                      "ed25f3a31f01632728cabb09d1542f84ab7b0056"};

static bool is_small(const char *name) {
    return g_str_equal(name, dinov2_backbone()->name);
}

static char *path_new(const char *name, int file, Job *job, GError **error) {
    if (is_small(name))
        return hub_fetch(SMALL_SOURCE, SMALL[file], job, error);
    g_autofree char *path = g_build_filename(name, SMALL[file].name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                "%s has no %s; name a folder that holds a DINOv2 model's config.json and "
                "model.safetensors",
                name, SMALL[file].name);
    return NULL;
}

static char *file_checksum_new(const char *name, int file, GError **error) {
    if (is_small(name))
        return g_strdup(SMALL[file].sha256);
    g_autofree char *path = path_new(name, file, NULL, error);
    return path ? hub_sha256_new(path, error) : NULL;
}

/* A folder with a copy of the small model has its checksum, and so shares its cached features. */
static char *checksum_new(const char *name, GError **error) {
    g_autofree char *config = file_checksum_new(name, CONFIG, error);
    g_autofree char *weights = config ? file_checksum_new(name, WEIGHTS, error) : NULL;
    PixelScale pixels;
    if (!weights || !pixel_scale_read(&pixels, is_small(name) ? NULL : name, error))
        return NULL;
    g_autofree char *scale = pixel_scale_is_usual(pixels)
                                 ? NULL
                                 : g_base64_encode((const guchar *)&pixels, sizeof pixels);
    g_autofree char *both = g_strconcat(ARITHMETIC, config, weights, scale, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

static void *open_model(const char *name, BackboneOptions options, int *columns, Job *job,
                        GError **error) {
    g_autofree char *config = path_new(name, CONFIG, job, error);
    g_autofree char *weights = config ? path_new(name, WEIGHTS, job, error) : NULL;
    PixelScale pixels;
    if (!weights || !pixel_scale_read(&pixels, is_small(name) ? NULL : name, error))
        return NULL;
    Dinov2Model *model = dinov2_model_load(config, weights, pixels, options, job, error);
    if (model)
        *columns = (1 + options.grid * options.grid) * model->config.width;
    return model;
}

static void free_model(void *model) {
    dinov2_model_free(model);
}

typedef struct {
    const Dinov2Model *model;
    Dinov2Pass *pass;
} Stream;

static void *stream_new(const void *model, GError **error) {
    Stream stream = {model, dinov2_pass_new(model, error)};
    return stream.pass ? g_memdup2(&stream, sizeof stream) : NULL;
}

static void stream_free(void *stream) {
    dinov2_pass_free(((Stream *)stream)->pass);
    g_free(stream);
}

static void pool_cell(const Dinov2Model *model, const Tokens *tokens, int across, int down,
                      float *mean) {
    int grid = model->options.grid, width = tokens->values.cols;
    memset(mean, 0, width * sizeof(float));
    for (int y = 0; y < model->down; y++) {
        float tall = cell_share(down, grid, y, model->down);
        for (int x = 0; tall > 0 && x < model->across; x++) {
            float share = tall * cell_share(across, grid, x, model->across);
            const float *token =
                matrix_row(tokens->values, tokens->of_patch[y * model->across + x]);
            for (int c = 0; share > 0 && c < width; c++)
                mean[c] += share * token[c];
        }
    }
}

static bool next(void *state, BackboneFrame frame, float *row, GError **error G_GNUC_UNUSED) {
    const Stream *stream = state;
    const Tokens *tokens = dinov2_forward(stream->pass, frame.pixels, frame.restart);
    size_t width = tokens->values.cols;
    int grid = stream->model->options.grid;
    memcpy(row, tokens->values.data, width * sizeof(float));
    for (int down = 0; down < grid; down++)
        for (int across = 0; across < grid; across++)
            pool_cell(stream->model, tokens, across, down,
                      row + (1 + down * grid + across) * width);
    return true;
}

const BackboneKind *dinov2_backbone(void) {
    static const BackboneKind kind = {
        .name = "dinov2-small",
        .side = 224,
        .unit = 14,
        .checksum_new = checksum_new,
        .open = open_model,
        .free = free_model,
        .stream_new = stream_new,
        .stream_free = stream_free,
        .next = next,
    };
    return &kind;
}
