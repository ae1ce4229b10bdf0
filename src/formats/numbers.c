#include "formats/numbers.h"

#include <string.h>

#include "base/limits.h"

#define DIGITS "0123456789"
enum { LONGEST_NUMBER = 128 };

/* The length of a mark at the text that exactly three digits follow, or 0. */
static size_t group_mark_length(const char *text) {
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(text, marks[i]) && strspn(text + strlen(marks[i]), DIGITS) == 3)
            return strlen(marks[i]);
    return 0;
}

/* The last point or comma, unless it occurs twice and so marks thousands. */
static const char *find_decimal_mark(const char *text) {
    const char *last = NULL;
    for (const char *at = strpbrk(text, ".,"); at; at = strpbrk(at + 1, ".,"))
        last = at;
    return last && strchr(text, *last) == last ? last : NULL;
}

static bool parse_plain(const char *text, double *value) {
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && !strpbrk(text, "xX");
}

bool number_parse(const char *text, double *value) {
    if (parse_plain(text, value))
        return true;
    if (strlen(text) >= LONGEST_NUMBER)
        return false;
    char plain[LONGEST_NUMBER] = "";
    size_t length = 0, digits = 0;
    if (g_str_has_prefix(text, "\u2212")) {
        plain[length++] = '-';
        text += strlen("\u2212");
    }
    const char *decimal = find_decimal_mark(text);
    for (const char *at = text; *at;) {
        bool may_group = digits >= 1 && digits <= 3 && (!decimal || at < decimal);
        size_t mark = may_group ? group_mark_length(at) : 0;
        digits = g_ascii_isdigit(*at) ? digits + 1 : 0;
        if (mark == 0)
            plain[length++] = at == decimal ? '.' : *at;
        at += MAX(mark, 1);
    }
    return parse_plain(plain, value);
}

char number_decimal_mark(const char *text, bool *doubtful) {
    const char *mark = find_decimal_mark(text);
    size_t whole = strspn(text, DIGITS);
    *doubtful = mark == text + whole && whole >= 1 && whole <= 3 && *text != '0' &&
                strspn(mark + 1, DIGITS) == 3;
    return mark ? *mark : '\0';
}

bool seconds_parse(const char *text, double *seconds) {
    char copy[LONGEST_NUMBER];
    if (g_strlcpy(copy, text, sizeof copy) >= sizeof copy)
        return false;
    char *at = copy;
    double minutes = 0;
    int colons = 0;
    for (; g_ascii_isdigit(*at) && at[strspn(at, DIGITS)] == ':'; at++) {
        double part = (double)g_ascii_strtoull(at, &at, 10);
        if (++colons > 2 || (colons == 2 && part >= 60))
            return false;
        minutes = 60 * minutes + part;
    }
    if (g_str_has_suffix(at, "s"))
        at[strlen(at) - 1] = '\0';
    if (!number_parse(g_strchomp(at), seconds))
        return false;
    /* 0:60.0 is what rounding 59.96 gives. */
    bool fits = colons == 0 || (g_ascii_isdigit(*at) && *seconds <= 60);
    *seconds += 60 * minutes;
    return fits;
}

bool whole_numbers_parse(const char *text, const char *separators, int count, int *values) {
    g_auto(GStrv) parts = g_strsplit_set(text, separators, -1);
    if ((int)g_strv_length(parts) != count)
        return false;
    for (int i = 0; i < count; i++) {
        gint64 value = 0;
        if (!g_ascii_string_to_signed(g_strstrip(parts[i]), 10, 0, LIMIT_PIXELS, &value, NULL))
            return false;
        values[i] = (int)value;
    }
    return true;
}
