/* How features are made. A procedure keeps its recipe, and the cache is keyed by it. */
#pragma once

#include "base/settings.h"
#include "features/backbone.h"
#include "features/cache.h"
#include "features/motion.h"
#include "media/video.h"

#define RECIPE_LEAST_RATE 1e-4
#define RECIPE_MOST_RATE 1e6

typedef struct {
    double rate; /* rows a second; 0 in a recipe that is not chosen yet */
    int columns; /* 0 until the first row is made */
    /* It reads text tables by position, and all video without colour tags as BT.601. */
    bool format_1;
    /* For tables that the user brings. */
    bool transposed;

    GStrv headings;  /* of the features, by which columns are paired; or NULL */
    char *mapping;   /* what --columns said of them, or NULL */
    bool rate_holds; /* --rate overruled their time columns, and goes on doing so */
    /* For frames. */
    char *backbone; /* NULL in a recipe for tables */
    char *checksum;
    BackboneOptions options;
    Crop crop;
    bool motion; /* its columns follow those of the backbone */
    /* What later inputs are taken to have, unless the user says otherwise. */
    double picture_rate; /* in a recipe for tables, that of their rows or frame counters */
    char *camera;        /* may be NULL */
} Recipe;

void recipe_clear(Recipe *recipe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, recipe_clear)

json_t *recipe_to_json(const Recipe *recipe);
/* The recipe of the backbone's columns alone, also in each of its streams. */
json_t *recipe_json_still_new(const json_t *recipe);
/* Checks every value, since the JSON comes from a user's disk. Messages start with source. */
bool recipe_from_json(Recipe *recipe, const json_t *object, const char *source, GError **error);

/* Equal for recipes of frames that turn the same frame into the same row, at whatever rate, and
 * but for motion. */
Hash recipe_hash(const Recipe *recipe);

static inline int recipe_motion_columns(const Recipe *recipe) {
    return recipe->motion ? MOTION_COLUMNS : 0;
}

/* Whether it reads rows that wide: its own, or its backbone's with motion added or left out. */
static inline bool recipe_reads_columns(const Recipe *recipe, size_t columns) {
    int other = recipe->columns + (recipe->motion ? -MOTION_COLUMNS : MOTION_COLUMNS);
    return columns == (size_t)recipe->columns || (recipe->backbone && columns == (size_t)other);
}

/* The rows a second of a table that does not say. */
double recipe_table_rate(const Recipe *recipe);
/* Fails unless the backbone of that name has the recipe's weights. */
bool recipe_check_backbone(const Recipe *recipe, const char *name, GError **error);

#define DEVICE_SETTING                                                                             \
    { "device", SETTING_TEXT, "cpu", "cpu|cuda", "Where an .onnx backbone runs" }

static inline void recipe_use_device(Recipe *recipe, const Settings *settings) {
    recipe->options.cuda = g_strcmp0(settings_text(settings, "device"), "cuda") == 0;
}

/* What the choice of a recipe needs to know of a recording. */
typedef struct {
    int width, height;
    double duration, frame_rate; /* the duration of a lone picture is 0 */
    bool is_pictures;
} Footage;

/* Fails on settings that no recipe can follow, before any work is done. */
bool recipe_check_settings(const Settings *settings, GError **error);
/* The recipe for these frames: what the settings give, and otherwise what suits the task. */
bool recipe_choose(Recipe *recipe, const Settings *settings, const Footage *footage, int count,
                   GError **error);

/* Rounded as JSON will round it, so that a stored recipe samples the very same moments. */
static inline double rate_as_stored(double rate) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.12g", rate), NULL);
}

/* A recording's samples: row i stands for the time from start + i / rate. */
static inline double sample_count(double duration, double rate) {
    return fmax(1, ceil(duration * rate - 0.5 - 1e-6));
}
