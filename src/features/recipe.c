#include "features/recipe.h"

#include "base/limits.h"

/* A recipe without a "reading" is of a format-1 procedure, which goes on reading as it did. */
enum { RECIPE_VERSION = 1, READING = 2 };

void recipe_clear(Recipe *recipe) {
    g_free(recipe->backbone);
    g_free(recipe->checksum);
    g_free(recipe->camera);
    g_strfreev(recipe->headings);
    g_free(recipe->mapping);
    *recipe = (Recipe){0};
}

static json_t *crop_to_json(Crop crop) {
    if (crop.width == 0)
        return json_null();
    return json_pack("{s[iiii] s[ii]}", "box", crop.x, crop.y, crop.width, crop.height, "of",
                     crop.of_width, crop.of_height);
}

static json_t *tables_to_json(const Recipe *recipe) {
    json_t *headings = recipe->headings ? json_array() : json_null();
    for (char **heading = recipe->headings; heading && *heading; heading++)
        json_array_append_new(headings, json_string(*heading));
    return json_pack("{ss so ss? sf sb}", "time_axis", recipe->transposed ? "columns" : "rows",
                     "headings", headings, "mapping", recipe->mapping, "row_rate",
                     recipe->picture_rate, "rate_holds", recipe->rate_holds);
}

json_t *recipe_to_json(const Recipe *recipe) {
    json_t *object = json_pack("{si ss sf si}", "version", RECIPE_VERSION, "source",
                               recipe->backbone ? "frames" : "tables", "rate", recipe->rate,
                               "columns", recipe->columns);
    if (!recipe->format_1)
        json_object_set_new(object, "reading", json_integer(READING));
    if (!recipe->backbone) {
        json_object_update_new(object, tables_to_json(recipe));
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
    if (options.clip > 1)
        json_object_set_new(object, "clip", json_integer(options.clip));
    if (recipe->motion)
        json_object_set_new(object, "motion", json_integer(MOTION_VERSION));
    return object;
}

static void leave_out_motion(json_t *recipe) {
    if (json_object_del(recipe, "motion") == 0)
        json_object_set_new(recipe, "columns",
                            json_integer((int)json_get_number(recipe, "columns") - MOTION_COLUMNS));
}

json_t *recipe_json_still_new(const json_t *recipe) {
    json_t *still = json_deep_copy(recipe), *streams = json_object_get(still, "streams");
    leave_out_motion(still);
    for (size_t s = 0; s < json_array_size(streams); s++)
        leave_out_motion(json_object_get(json_array_get(streams, s), "recipe"));
    return still;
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
    json_int_t clip = json_integer_value(json_object_get(object, "clip"));
    recipe->options.clip = (int)CLAMP(clip, 1, BACKBONE_LONGEST_CLIP);
    const json_t *motion = json_object_get(object, "motion");
    recipe->motion = motion != NULL;
    if (motion &&
        (json_integer_value(motion) != MOTION_VERSION || recipe->columns <= MOTION_COLUMNS))
        return false;
    bool fast = g_str_equal(precision, "fast");
    recipe->options.precision = fast ? PRECISION_FAST : PRECISION_EXACT;
    return (fast || g_str_equal(precision, "exact")) && is_length(size->width, 1) &&
           is_length(size->height, 1) && is_rate(recipe->picture_rate) &&
           crop_from_json(&recipe->crop, json_object_get(object, "crop"));
}

static bool tables_from_json(Recipe *recipe, const json_t *object) {
    double row_rate = json_get_number(object, "row_rate");
    recipe->picture_rate = isnan(row_rate) ? recipe->rate : row_rate;
    recipe->transposed = g_strcmp0(json_get_text(object, "time_axis"), "columns") == 0;
    recipe->mapping = g_strdup(json_get_text(object, "mapping"));
    recipe->rate_holds = json_is_true(json_object_get(object, "rate_holds"));
    const json_t *headings = json_object_get(object, "headings");
    if (json_is_array(headings)) {
        recipe->headings = g_new0(char *, recipe->columns + 1);
        for (int i = 0; i < recipe->columns; i++)
            if (!(recipe->headings[i] = g_strdup(json_string_value(json_array_get(headings, i)))))
                return false;
    }
    return is_rate(recipe->picture_rate);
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
    valid = valid && (g_str_equal(kind, "tables") ? tables_from_json(recipe, object)
                                                  : g_str_equal(kind, "frames") &&
                                                        frames_from_json(recipe, (json_t *)object));
    recipe->format_1 = !json_object_get(object, "reading");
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

double recipe_table_rate(const Recipe *recipe) {
    return recipe->backbone ? recipe->rate : recipe->picture_rate;
}

bool recipe_check_backbone(const Recipe *recipe, const char *name, GError **error) {
    g_autofree char *checksum = backbone_checksum_new(name, error);
    if (!checksum)
        return false;
    if (!g_str_equal(checksum, recipe->checksum))
        return fail(error, ERROR_USAGE,
                    "the backbone %s is not the one that the procedure was learned with (%s, "
                    "checksum %s); give --backbone that one%s, or learn again",
                    name, recipe->backbone, recipe->checksum,
                    recipe->format_1
                        ? " (without a preprocessor_config.json, which format 1 did not read)"
                        : "");
    return true;
}
