#include "features/recipe.h"

#include "base/limits.h"

enum { RECIPE_VERSION = 1 };

void recipe_clear(Recipe *recipe) {
    g_free(recipe->backbone);
    g_free(recipe->checksum);
    g_free(recipe->camera);
    *recipe = (Recipe){0};
}

static json_t *crop_to_json(Crop crop) {
    if (crop.width == 0)
        return json_null();
    return json_pack("{s[iiii] s[ii]}", "box", crop.x, crop.y, crop.width, crop.height, "of",
                     crop.of_width, crop.of_height);
}

json_t *recipe_to_json(const Recipe *recipe) {
    json_t *object = json_pack("{si ss sf si}", "version", RECIPE_VERSION, "source",
                               recipe->backbone ? "frames" : "tables", "rate", recipe->rate,
                               "columns", recipe->columns);
    if (!recipe->backbone) {
        json_object_set_new(object, "time_axis",
                            json_string(recipe->transposed ? "columns" : "rows"));
        return object;
    }
    BackboneOptions options = recipe->options;
    json_object_update_new(
        object,
        json_pack("{so ss s[ii] so s{si} ss sf ss?}", "backbone", json_text(recipe->backbone),
                  "checksum", recipe->checksum, "size", options.size.width, options.size.height,
                  "crop", crop_to_json(recipe->crop), "pooling", "grid", options.grid, "precision",
                  options.precision == PRECISION_FAST ? "fast" : "exact", "picture_rate",
                  recipe->picture_rate, "camera", recipe->camera));
    return object;
}

static bool is_rate(double rate) {
    return rate >= RECIPE_LEAST_RATE && rate <= RECIPE_MOST_RATE;
}

static bool is_length(int pixels, int least) {
    return pixels >= least && pixels <= LIMIT_PIXELS;
}

static bool crop_from_json(Crop *crop, json_t *value) {
    return !value || json_is_null(value) ||
           (json_unpack(value, "{s[iiii] s[ii]}", "box", &crop->x, &crop->y, &crop->width,
                        &crop->height, "of", &crop->of_width, &crop->of_height) == 0 &&
            is_length(crop->x, 0) && is_length(crop->y, 0) && is_length(crop->width, 1) &&
            is_length(crop->height, 1) && is_length(crop->of_width, 1) &&
            is_length(crop->of_height, 1));
}

static bool frames_from_json(Recipe *recipe, json_t *object) {
    const char *backbone = NULL, *checksum = NULL, *precision = NULL;
    FrameSize *size = &recipe->options.size;
    if (json_unpack(object, "{ss ss s[ii] s{si} ss sF}", "backbone", &backbone, "checksum",
                    &checksum, "size", &size->width, &size->height, "pooling", "grid",
                    &recipe->options.grid, "precision", &precision, "picture_rate",
                    &recipe->picture_rate) != 0)
        return false;
    recipe->backbone = g_strdup(backbone);
    recipe->checksum = g_strdup(checksum);
    recipe->camera = g_strdup(json_get_text(object, "camera"));
    bool fast = g_str_equal(precision, "fast");
    recipe->options.precision = fast ? PRECISION_FAST : PRECISION_EXACT;
    return (fast || g_str_equal(precision, "exact")) && is_length(size->width, 1) &&
           is_length(size->height, 1) && is_rate(recipe->picture_rate) &&
           crop_from_json(&recipe->crop, json_object_get(object, "crop"));
}

bool recipe_from_json(Recipe *recipe, const json_t *object, const char *source, GError **error) {
    recipe_clear(recipe);
    double version = json_get_number(object, "version");
    if (version > RECIPE_VERSION)
        return fail(error, ERROR_INPUT,
                    "%s has a feature recipe of version %g, and this stepwise reads up to %d; "
                    "upgrade stepwise",
                    source, version, RECIPE_VERSION);
    const char *kind = NULL;
    bool valid = version == RECIPE_VERSION &&
                 json_unpack((json_t *)object, "{ss sF si}", "source", &kind, "rate", &recipe->rate,
                             "columns", &recipe->columns) == 0 &&
                 is_rate(recipe->rate) && recipe->columns > 0 && recipe->columns <= LIMIT_COLUMNS;
    if (valid && !g_str_equal(kind, "tables"))
        valid = g_str_equal(kind, "frames") && frames_from_json(recipe, (json_t *)object);
    recipe->transposed = g_strcmp0(json_get_text(object, "time_axis"), "columns") == 0;
    return valid ||
           fail(error, ERROR_INPUT,
                "%s has a damaged feature recipe; restore the file, or make it again", source);
}

Hash recipe_hash(const Recipe *recipe) {
    BackboneOptions options = recipe->options;
    Crop crop = recipe->crop;
    return hash_of("recipe %d %s %dx%d %d %d crop %d,%d,%d,%d of %dx%d", RECIPE_VERSION,
                   recipe->checksum, options.size.width, options.size.height, options.grid,
                   options.precision, crop.x, crop.y, crop.width, crop.height, crop.of_width,
                   crop.of_height);
}
