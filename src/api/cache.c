#include "api/call.h"
#include "features/cache_upkeep.h"

static const Setting cache_settings[] = {
    {"prune", SETTING_TEXT, NULL, "SIZE",
     "Remove the least recently used until this much is left: 5G, 500M, or 0"},
    {"cache", SETTING_PATH, NULL, "DIR", "The cache; ~/.cache/stepwise if not given"},
    {0},
};

static void list_settings(GPtrArray *tables) {
    add_settings(tables, cache_settings);
}

static bool read_size(const char *text, double *bytes, GError **error) {
    static const char prefixes[] = "kmgt";
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (!g_regex_match_simple("^([0-9]+\\.?[0-9]*|\\.[0-9]+) ?([kmgt]i?)?b?$", lower, 0, 0))
        return fail(error, ERROR_USAGE, "--prune is '%s'; give a size such as 5G, 1.5GB, 500M or 0",
                    text);
    const char *prefix = strpbrk(lower, prefixes);
    double power = prefix ? (double)(strchr(prefixes, *prefix) - prefixes + 1) : 0;
    *bytes = g_ascii_strtod(lower, NULL) * pow(strchr(lower, 'i') ? 1024 : 1000, power);
    return true;
}

static bool run(Call *call, GError **error) {
    const char *size = settings_text(call->settings, "prune");
    const char *chosen = settings_text(call->settings, "cache");
    double most_bytes = -1;
    if (size && !read_size(size, &most_bytes, error))
        return false;
    if (chosen && !g_file_test(chosen, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_IO, "%s is no folder; check --cache", chosen);
    g_autofree char *cache = cache_folder_new(chosen);
    call->json = cache_prune(cache, most_bytes, call->job, error);
    return call->json != NULL;
}

const Command cache_command = {"cache", 0, list_settings, run};

StwStatus stw_cache(StwContext *context, const StwOptions *options, StwResult **result) {
    return command_run(&cache_command, (Call){0}, context, options, result);
}
