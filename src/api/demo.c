#include "demo/demo.h"

#include "api/call.h"
#include "formats/numbers.h"

static const Setting demo_settings[] = {
    {"recordings", SETTING_INT, "8", "N", "Videos to learn from", 1, 1000},
    {"size", SETTING_TEXT, "320x240", "WxH", "Size of the videos"},
    {"fps", SETTING_REAL, "15", "F", "Frames a second", 1, 120},
    {"seed", SETTING_INT, "0", "N", "Seed of the speeds, pauses and backgrounds", 0, G_MAXINT},
    {"loop", SETTING_FLAG, NULL, NULL, "Set and drive 3 to 5 screws one by one, as a loop"},
    {0},
};

enum { LEAST_SIDE = 16, MOST_SIDE = 4096 };

static void list_settings(GPtrArray *tables) {
    add_settings(tables, demo_settings);
}

static bool read_size(const char *text, DemoOptions *options, GError **error) {
    int sides[2];
    if (!whole_numbers_parse(text, "xX", 2, sides) || MIN(sides[0], sides[1]) < LEAST_SIDE ||
        MAX(sides[0], sides[1]) > MOST_SIDE)
        return fail(error, ERROR_USAGE, "--size is '%s'; give WxH, each from %d to %d", text,
                    LEAST_SIDE, MOST_SIDE);
    options->width = sides[0];
    options->height = sides[1];
    return true;
}

static bool run(Call *call, GError **error) {
    DemoOptions options = {
        .recordings = settings_int(call->settings, "recordings"),
        .fps = settings_real(call->settings, "fps"),
        .seed = settings_int(call->settings, "seed"),
        .loop = settings_flag(call->settings, "loop"),
    };
    if (!read_size(settings_text(call->settings, "size"), &options, error))
        return false;
    call->json = demo_write(call->first, options, call->job, error);
    json_object_set_new(call->json, "loop", json_boolean(options.loop));
    return call->json != NULL;
}

const Command demo_command = {"demo", NEEDS_FIRST, list_settings, run};

StwStatus stw_demo(StwContext *context, const char *folder, const StwOptions *options,
                   StwResult **result) {
    return command_run(&demo_command, (Call){.first = folder}, context, options, result);
}
