/* Jansson with scoped cleanup: `g_autoptr(json_t) value = ...`. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Enough digits for a millisecond in any recording, and too few to show rounding noise. */
#define JSON_DIGITS JSON_REAL_PRECISION(12)

/* A number rounded to that many decimals, or null when it is not finite. */
static inline json_t *json_rounded(double value, int decimals) {
    double scale = pow(10, decimals);
    return isfinite(value) ? json_real(round(value * scale) / scale) : json_null();
}

/* For paths and messages, whose bytes may not be UTF-8: those are replaced. NULL gives null. */
static inline json_t *json_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

/* A member's text, or NULL when it is missing or no string. */
static inline const char *json_get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* A member's number, or NAN when it is missing or no number. */
static inline double json_get_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}
