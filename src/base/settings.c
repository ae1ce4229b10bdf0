#include "base/settings.h"

#include <string.h>

struct Settings {
    GHashTable *given;    /* name to text */
    GHashTable *declared; /* name to Setting */
};

static const char *const YES[] = {"1", "true", "yes", "on", NULL};
static const char *const NO[] = {"0", "false", "no", "off", NULL};

Settings *settings_new(void) {
    Settings *settings = g_new(Settings, 1);
    settings->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    settings->declared = g_hash_table_new(g_str_hash, g_str_equal);
    return settings;
}

void settings_free(Settings *settings) {
    if (!settings)
        return;
    g_hash_table_unref(settings->given);
    g_hash_table_unref(settings->declared);
    g_free(settings);
}

void settings_put(Settings *settings, const char *name, const char *value) {
    if (value)
        g_hash_table_insert(settings->given, g_strdup(name), g_strdup(value));
    else
        g_hash_table_remove(settings->given, name);
}

Settings *settings_copy(const Settings *settings) {
    Settings *copy = settings_new();
    GHashTableIter each;
    void *name = NULL, *value = NULL;
    for (g_hash_table_iter_init(&each, settings->given);
         g_hash_table_iter_next(&each, &name, &value);)
        settings_put(copy, name, value);
    for (g_hash_table_iter_init(&each, settings->declared);
         g_hash_table_iter_next(&each, &name, &value);)
        g_hash_table_insert(copy->declared, name, value);
    return copy;
}

/* How the user names it on the command line. */
static const char *prefix_of(const char *name) {
    return strchr(name, '.') ? "--set " : "--";
}

/* A number or a ratio, such as 30000/1001; NAN for anything else. */
static double parse_number(const char *text) {
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (end != text && *end == '/')
        number /= g_ascii_strtod(end + 1, &end);
    return end != text && !*end ? number : NAN;
}

static bool check_value(const Setting *setting, const char *text, GError **error) {
    const char *name = setting->name, *prefix = prefix_of(name);
    if (setting->kind == SETTING_FLAG)
        return g_strv_contains(YES, text) || g_strv_contains(NO, text) ||
               fail(error, ERROR_USAGE, "%s%s is '%s'; give true or false", prefix, name, text);
    if (setting->kind == SETTING_INT || setting->kind == SETTING_REAL) {
        bool whole = setting->kind == SETTING_INT;
        double number = parse_number(text);
        if (number >= setting->low && number <= setting->high &&
            (!whole || number == floor(number)))
            return true;
        return fail(error, ERROR_USAGE, "%s%s is '%s'; give a %snumber from %.10g to %.10g", prefix,
                    name, text, whole ? "whole " : "", setting->low, setting->high);
    }
    if (!*text)
        return fail(error, ERROR_USAGE, "%s%s is empty; give it a value", prefix, name);
    if (setting->kind == SETTING_PATH)
        return true;
    if (!g_utf8_validate(text, -1, NULL))
        return fail(error, ERROR_USAGE, "%s%s is not UTF-8 text; type it again", prefix, name);
    if (!setting->value || !g_ascii_islower(setting->value[0]) || !strchr(setting->value, '|'))
        return true;
    g_auto(GStrv) choices = g_strsplit(setting->value, "|", -1);
    return g_strv_contains((const char *const *)choices, text) ||
           fail(error, ERROR_USAGE, "%s%s is '%s'; give one of %s", prefix, name, text,
                setting->value);
}

bool settings_declare(Settings *settings, const Setting *table, GError **error) {
    for (const Setting *setting = table; setting && setting->name; setting++) {
        g_hash_table_insert(settings->declared, (char *)setting->name, (Setting *)setting);
        const char *text = g_hash_table_lookup(settings->given, setting->name);
        if (text && !check_value(setting, text, error))
            return false;
    }
    return true;
}

bool settings_check_names(const Settings *settings, GError **error) {
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(settings->given, NULL);
    for (const char **name = names; *name; name++) {
        if (g_hash_table_contains(settings->declared, *name))
            continue;
        guint count = 0;
        g_autofree const char **known =
            (const char **)g_hash_table_get_keys_as_array(settings->declared, &count);
        g_autofree char *suggestion = suggestion_new(*name, known, count);
        return fail(error, ERROR_USAGE,
                    "this command has no setting '%s'%s; --help-settings lists them", *name,
                    suggestion);
    }
    return true;
}

bool settings_given(const Settings *settings, const char *name) {
    return g_hash_table_contains(settings->given, name);
}

const char *settings_text(const Settings *settings, const char *name) {
    const char *text = g_hash_table_lookup(settings->given, name);
    const Setting *setting = g_hash_table_lookup(settings->declared, name);
    return text || !setting ? text : setting->fallback;
}

bool settings_flag(const Settings *settings, const char *name) {
    const char *text = settings_text(settings, name);
    return text && g_strv_contains(YES, text);
}

double settings_real(const Settings *settings, const char *name) {
    const char *text = settings_text(settings, name);
    return text ? parse_number(text) : 0;
}

int settings_int(const Settings *settings, const char *name) {
    return (int)settings_real(settings, name);
}

void settings_save(const Settings *settings, const Setting *table, json_t *object) {
    for (const Setting *setting = table; setting && setting->name; setting++) {
        const char *name = setting->name, *text = settings_text(settings, name);
        if (!text)
            continue;
        json_t *value = NULL;
        if (setting->kind == SETTING_FLAG)
            value = json_boolean(settings_flag(settings, name));
        else if (setting->kind == SETTING_INT)
            value = json_integer(settings_int(settings, name));
        else if (setting->kind == SETTING_REAL)
            value = json_real(settings_real(settings, name));
        else
            value = json_string(text);
        json_object_set_new(object, name, value);
    }
}

Settings *settings_load(const json_t *object) {
    Settings *settings = settings_new();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, name, value) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        const char *text = json_string_value(value);
        if (json_is_boolean(value))
            text = json_is_true(value) ? "true" : "false";
        else if (json_is_number(value))
            text = g_ascii_dtostr(number, sizeof number, json_number_value(value));
        settings_put(settings, name, text);
    }
    return settings;
}
