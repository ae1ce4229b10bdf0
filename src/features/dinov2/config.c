#include "features/dinov2/config.h"

#include "base/files.h"
#include "math/quantised.h"

#include <math.h>

enum { MOST_LAYERS = 256, LARGEST_PATCH = 64, LARGEST_IMAGE = 1 << 14 };

/* A member that is left out has the default of `transformers`. */
static double number_or(const json_t *object, const char *key, double fallback) {
    return json_object_get(object, key) ? json_get_number(object, key) : fallback;
}

/* 0 when it is not a whole number from 1 to most. */
static int count_or(const json_t *object, const char *key, int fallback, int most) {
    double value = number_or(object, key, fallback);
    return value >= 1 && value <= most && value == floor(value) ? (int)value : 0;
}

static const char *unsupported_part(const json_t *object) {
    const char *activation = json_get_text(object, "hidden_act");
    if (g_strcmp0(json_get_text(object, "model_type"), "dinov2") != 0)
        return "its model_type is not \"dinov2\"";
    if (json_is_true(json_object_get(object, "use_swiglu_ffn")))
        return "it uses SwiGLU";
    if (activation && !g_str_equal(activation, "gelu"))
        return "its hidden_act is not \"gelu\"";
    return number_or(object, "num_channels", 3) == 3 ? NULL : "it does not take RGB";
}

static const char *read_sizes(Dinov2Config *config, const json_t *object) {
    *config = (Dinov2Config){
        .width = count_or(object, "hidden_size", 768, QUANTISED_DEPTH),
        .heads = count_or(object, "num_attention_heads", 12, QUANTISED_DEPTH),
        .layers = count_or(object, "num_hidden_layers", 12, MOST_LAYERS),
        .patch = count_or(object, "patch_size", 14, LARGEST_PATCH),
        .qkv_bias = !json_is_false(json_object_get(object, "qkv_bias")),
    };
    config->hidden = config->width * count_or(object, "mlp_ratio", 4, QUANTISED_DEPTH);
    int image = count_or(object, "image_size", 224, LARGEST_IMAGE);
    double epsilon = number_or(object, "layer_norm_eps", 1e-6);
    if (!config->hidden || config->hidden > QUANTISED_DEPTH || !config->heads || !config->layers ||
        !config->patch || image < config->patch || !(epsilon > 1e-30 && epsilon < 1))
        return "one of its sizes is out of range";
    config->table_side = image / config->patch;
    config->epsilon = (float)epsilon;
    return config->width % (config->heads * LANES) ? "its heads are not a multiple of 16 wide"
                                                   : NULL;
}

bool dinov2_config_read(Dinov2Config *config, const char *path, GError **error) {
    g_autoptr(json_t) object = file_read_json(path, error);
    if (!object)
        return false;
    const char *fault = unsupported_part(object);
    if (!fault)
        fault = read_sizes(config, object);
    return !fault || fail(error, ERROR_INPUT,
                          "%s: cannot run this model, because %s; use DINOv2 small, base or large",
                          path, fault);
}
