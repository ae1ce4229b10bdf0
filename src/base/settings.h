/* Named settings. Each module declares its own in a table, and that one table gives the checks,
 * the defaults, the command's flags and their help. A name with a dot ("opel.pairs") tunes a
 * method and is reached with --set; any other name is also a flag. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef enum { SETTING_FLAG, SETTING_INT, SETTING_REAL, SETTING_TEXT, SETTING_PATH } SettingKind;

/* A table ends with a row of zeros. */
typedef struct {
    const char *name;
    SettingKind kind;
    const char *fallback; /* the default; NULL leaves the setting unset */
    const char *value;    /* for help: "K", "FILE"; or the only choices, "exact|fast" */
    const char *help;
    double low, high; /* the range of a number, ends included */
} Setting;

typedef struct Settings Settings;

Settings *settings_new(void);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Gives a value, unchecked until settings_declare. NULL takes it back. */
void settings_put(Settings *settings, const char *name, const char *value);
Settings *settings_copy(const Settings *settings);

/* Checks the given values that the table names, and makes its defaults known. */
bool settings_declare(Settings *settings, const Setting *table, GError **error);
/* Fails on a given name that no declared table has. */
bool settings_check_names(const Settings *settings, GError **error);

bool settings_given(const Settings *settings, const char *name);
/* The given value, else the default, else NULL, false, 0 and 0. */
const char *settings_text(const Settings *settings, const char *name);
bool settings_flag(const Settings *settings, const char *name);
int settings_int(const Settings *settings, const char *name);
double settings_real(const Settings *settings, const char *name);

/* Adds the table's values, defaults included, to a JSON object; and gives them back. */
void settings_save(const Settings *settings, const Setting *table, json_t *object);
Settings *settings_load(const json_t *object);
