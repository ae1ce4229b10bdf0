/* The settings that say how recordings are read, and the recipe that follows from them. */
#include "features/recipe.h"
#include "features/store.h"

#include "base/limits.h"
#include "formats/numbers.h"
#include "formats/text_options.h"
#include "math/quantile.h"

#include <stdlib.h>

/* The median recording gets at least this many samples. More sharpen boundaries, and cost time. */
static const double FEWEST_SAMPLES = 160;
/* Within these rates: a long task has more steps, and no step is shorter than a few frames. */
static const double SLOWEST_RATE = 0.5, FASTEST_RATE = 16;
/* The length of a shift says nothing about the length of its cycles. */
static const double CYCLES_RATE = 4;

enum { LARGEST_SIDE = 2048 };

const Setting input_settings[] = {
    {"rate", SETTING_REAL, NULL, "HZ",
     "Rows a second in feature tables, or pictures a second in folders; 1 if nothing says",
     RECIPE_LEAST_RATE, RECIPE_MOST_RATE},
    {"time-axis", SETTING_TEXT, NULL, "rows|columns",
     "Along what time runs in feature tables (MS-TCN: columns); by their shapes if not given"},
    TEXT_SETTINGS,
    {"streams", SETTING_TEXT, NULL, "NAME,...",
     "The streams to use of a list or a LeRobot data set; all if not given"},
    {"camera", SETTING_TEXT, NULL, "NAME", "Use this camera alone; repeat it for several"},
    {"backbone", SETTING_PATH, NULL, "NAME|PATH",
     "What makes features of frames: " DEFAULT_BACKBONE
     " (the default), basic (needs no weights), an .onnx file, or a folder with a DINOv2 model"},
    DEVICE_SETTING,
    {"cache", SETTING_PATH, NULL, "DIR", "Where features are kept; ~/.cache/stepwise if not given"},
    {"skip-bad", SETTING_FLAG, NULL, NULL, "Go on without the recordings that cannot be read"},
    {0},
};

const Setting recipe_settings[] = {
    {"fps", SETTING_REAL, NULL, "F", "Samples a second of video; follows the task if not given",
     RECIPE_LEAST_RATE, 1000},
    {"size", SETTING_TEXT, NULL, "WxH", "The pixels that the backbone sees of each frame"},
    {"crop", SETTING_TEXT, NULL, "X,Y,W,H",
     "The part that matters, in pixels of the upright picture"},
    {"precision", SETTING_TEXT, "fast", "exact|fast", "The backbone's arithmetic"},
    {"motion", SETTING_TEXT, "on", "on|off", "Describe what moves between frames, too"},
    {0},
};

static bool read_size(const Settings *settings, FrameSize *size, GError **error) {
    const char *text = settings_text(settings, "size");
    int sides[2] = {0};
    if (text && (!whole_numbers_parse(text, "xX", 2, sides) || MIN(sides[0], sides[1]) < 1 ||
                 MAX(sides[0], sides[1]) > LARGEST_SIDE))
        return fail(error, ERROR_USAGE,
                    "--size is '%s'; give a width and a height of up to %d, such as 224x224", text,
                    LARGEST_SIDE);
    *size = (FrameSize){sides[0], sides[1]};
    return true;
}

static bool read_crop(const Settings *settings, Crop *crop, GError **error) {
    const char *text = settings_text(settings, "crop");
    int box[4] = {0};
    if (text && (!whole_numbers_parse(text, ",", 4, box) || MIN(box[2], box[3]) < 1))
        return fail(error, ERROR_USAGE,
                    "--crop is '%s'; give X,Y,W,H in pixels, such as 320,0,1280,1080", text);
    *crop = (Crop){box[0], box[1], box[2], box[3]};
    return true;
}

bool recipe_check_settings(const Settings *settings, GError **error) {
    return read_size(settings, &(FrameSize){0}, error) && read_crop(settings, &(Crop){0}, error);
}

/* Of an even count, the upper middle one, so that it is a value that some recording has. */
static double median(GArray *values) {
    sort_doubles((double *)values->data, (int)values->len);
    return g_array_index(values, double, values->len / 2);
}

static double usual_aspect(const Footage *footage, int count) {
    g_autoptr(GArray) aspects = g_array_new(false, false, sizeof(double));
    for (int i = 0; i < count; i++)
        g_array_append_vals(aspects, &(double){(double)footage[i].width / footage[i].height}, 1);
    return median(aspects);
}

static double default_rate(const Footage *footage, int count, bool cycles) {
    g_autoptr(GArray) durations = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) frame_rates = g_array_new(false, false, sizeof(double));
    bool all_pictures = true;
    for (int i = 0; i < count; i++) {
        if (footage[i].duration > 0) {
            all_pictures &= footage[i].is_pictures;
            g_array_append_val(durations, footage[i].duration);
            g_array_append_val(frame_rates, footage[i].frame_rate);
        }
    }
    if (durations->len == 0)
        return 1;
    double wanted = fmax(SLOWEST_RATE, fmin(FEWEST_SAMPLES / median(durations), FASTEST_RATE));
    wanted = cycles ? CYCLES_RATE : wanted;
    /* Of pictures it takes each, each second, each fourth... More samples than frames add nothing;
     * the margin lets 15.98 frames a second count as 16. */
    double frame_rate = median(frame_rates), unit = all_pictures ? frame_rate : 1;
    double power = fmin(ceil(log2(wanted / unit)), floor(log2(1.01 * frame_rate / unit)));
    return CLAMP(unit * exp2(power), RECIPE_LEAST_RATE, RECIPE_MOST_RATE);
}

/* The crop is in pixels of the first recording that it fits. */
static void measure_crop(Crop *crop, const Footage *footage, int count) {
    int on = 0;
    while (on < count - 1 && (crop->x + crop->width > footage[on].width ||
                              crop->y + crop->height > footage[on].height))
        on++;
    crop->of_width = footage[on].width;
    crop->of_height = footage[on].height;
}

bool recipe_choose(Recipe *recipe, const Settings *settings, const Footage *footage, int count,
                   GError **error) {
    FrameSize size;
    recipe_clear(recipe);
    if (!read_size(settings, &size, error) || !read_crop(settings, &recipe->crop, error))
        return false;
    const char *name = settings_text(settings, "backbone");
    name = name ? name : DEFAULT_BACKBONE;
    recipe->checksum = backbone_checksum_new(name, error);
    if (!recipe->checksum)
        return false;
    bool is_path = !backbone_is_built_in(name);
    recipe->backbone = is_path ? g_canonicalize_filename(name, NULL) : g_strdup(name);

    double aspect = usual_aspect(footage, count);
    if (recipe->crop.width > 0) {
        measure_crop(&recipe->crop, footage, count);
        aspect = (double)recipe->crop.width / recipe->crop.height;
    }
    bool exact = g_strcmp0(settings_text(settings, "precision"), "exact") == 0;
    recipe->options = (BackboneOptions){
        .size = size,
        .grid = DEFAULT_BACKBONE_GRID,
        .precision = exact ? PRECISION_EXACT : PRECISION_FAST,
    };
    recipe_use_device(recipe, settings);
    if (!backbone_choose(name, aspect, &recipe->options, error))
        return false;
    recipe->rate = settings_given(settings, "fps")
                       ? settings_real(settings, "fps")
                       : default_rate(footage, count, settings_flag(settings, "cycles"));
    recipe->rate = rate_as_stored(recipe->rate);
    for (int i = 0; g_str_equal(settings_text(settings, "motion"), "on") && i < count; i++)
        recipe->motion |=
            footage[i].duration > 0 && motion_gap(footage[i].frame_rate, recipe->rate) > 0;
    recipe->picture_rate = settings_given(settings, "rate") ? settings_real(settings, "rate") : 1;
    recipe->picture_rate = rate_as_stored(recipe->picture_rate);
    recipe->camera = g_strdup(settings_text(settings, "camera"));
    return true;
}
