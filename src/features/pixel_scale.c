#include "features/pixel_scale.h"

#include "base/files.h"

/* ImageNet's, as DINOv2 was trained. */
static const PixelScale USUAL = {{0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}};

/* One number, or one for each colour. */
static void read_colours(const json_t *value, float *colours) {
    for (int i = 0; value && i < 3; i++) {
        const json_t *own = json_is_array(value) ? json_array_get(value, i) : value;
        colours[i] = json_is_number(own) ? (float)CLAMP(json_number_value(own), -1e9, 1e9) : NAN;
    }
}

bool pixel_scale_from_json(PixelScale *scale, const json_t *object, const char *path,
                           GError **error) {
    *scale = USUAL;
    read_colours(json_object_get(object, "image_mean"), scale->mean);
    read_colours(json_object_get(object, "image_std"), scale->deviation);
    if (json_is_false(json_object_get(object, "do_normalize")))
        *scale = (PixelScale){{0}, {1, 1, 1}};
    double factor = json_object_get(object, "rescale_factor")
                        ? 255 * json_get_number(object, "rescale_factor")
                        : 1;
    if (json_is_false(json_object_get(object, "do_rescale")))
        factor = 255;
    factor = fabs(factor - 1) < 1e-5 ? 1 : factor;
    for (int i = 0; i < 3; i++) {
        double mean = scale->mean[i] / factor, deviation = scale->deviation[i] / factor;
        if (!(fabs(mean) <= 10 && deviation >= 1e-3 && deviation <= 10))
            return fail(
                error, ERROR_INPUT,
                "%s has no usable image_mean and image_std; correct them, or remove the file",
                path);
        scale->mean[i] = (float)mean;
        scale->deviation[i] = (float)deviation;
    }
    return true;
}

bool pixel_scale_read(PixelScale *scale, const char *folder, GError **error) {
    *scale = USUAL;
    g_autofree char *path =
        folder ? g_build_filename(folder, "preprocessor_config.json", NULL) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(json_t) object = file_read_json(path, error);
    return object && pixel_scale_from_json(scale, object, path, error);
}

bool pixel_scale_is_usual(PixelScale scale) {
    for (int i = 0; i < 3; i++)
        if (scale.mean[i] != USUAL.mean[i] || scale.deviation[i] != USUAL.deviation[i])
            return false;
    return true;
}
