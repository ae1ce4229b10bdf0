#include "formats/tables/cell.h"

#include "formats/numbers.h"

#include <math.h>
#include <string.h>

enum { LONGEST_DATE = 64, HALF_DAY = 12 * 3600 };

static bool is_among(const char *text, const char *const *words) {
    while (*words && g_ascii_strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

/* #N/A, #DIV/0! and #NAME?, in any language. */
static bool is_formula_error(const char *text) {
    return *text == '#' && g_ascii_isupper(text[1]) && !strchr(text, ' ') &&
           (strchr("!?", text[strlen(text) - 1]) || (text[1] == 'N' && strlen(text) <= 4));
}

static bool is_missing(const char *text) {
    static const char *const words[] = {"",        "na",  "n/a", "<na>", "n.a.",   "nat",
                                        "null",    "?",   "-",   "--",   "\u2013", "none",
                                        "missing", "nil", ".",   "\\n",  "\u2014", NULL};
    return is_among(text, words) || is_formula_error(text);
}

/* The time of day after a date whose order of day and month need not be known. */
static bool parse_after_date(char *text, double *seconds) {
    char *half = text + strlen(text) - 2;
    bool pm = g_ascii_strcasecmp(half, "pm") == 0, am = g_ascii_strcasecmp(half, "am") == 0;
    if (am || pm)
        *half = '\0';
    char *clock = strchr(g_strchomp(text), ':');
    while (clock > text && g_ascii_isdigit(clock[-1]))
        clock--;
    if ((clock == text && !am && !pm) || !seconds_parse(clock, seconds))
        return false;
    if (strchr(clock, ':') == strrchr(clock, ':'))
        *seconds *= 60;
    if (am || pm)
        *seconds = fmod(*seconds, HALF_DAY) + (pm ? HALF_DAY : 0);
    return true;
}

static Cell parse_moment(const char *text) {
    char copy[LONGEST_DATE];
    if (g_strlcpy(copy, text, sizeof copy) >= sizeof copy)
        return (Cell){CELL_TEXT, NAN};
    /* Some loggers put a colon before the milliseconds. */
    char *last = strrchr(copy, ':');
    if (last && strlen(last + 1) == 3 && strspn(last + 1, "0123456789") == 3)
        *last = '.';
    double seconds = 0;
    if (seconds_parse(copy, &seconds) && isfinite(seconds))
        return (Cell){CELL_CLOCK, seconds};
    if (!strchr(copy, ':'))
        return (Cell){CELL_TEXT, NAN};
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(copy, utc);
    if (date)
        return (Cell){CELL_DATE,
                      (double)g_date_time_to_unix(date) + g_date_time_get_microsecond(date) / 1e6};
    return parse_after_date(copy, &seconds) ? (Cell){CELL_DATE, seconds} : (Cell){CELL_TEXT, NAN};
}

Cell cell_parse(const char *text) {
    double value = 0;
    /* "1," is a number and its delimiter, and "1 234" two numbers, in a line that is split wrongly.
     */
    if (number_parse(text, &value) && !strchr(text, ' ') && !g_str_has_suffix(text, ","))
        return isfinite(value) ? (Cell){CELL_NUMBER, value} : (Cell){CELL_MISSING, NAN};
    if (is_missing(text))
        return (Cell){CELL_MISSING, NAN};
    if (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0)
        return (Cell){CELL_NUMBER, g_ascii_tolower(*text) == 't'};
    bool timely = g_ascii_isdigit(*text) && (strchr(text, ':') || g_str_has_suffix(text, "s"));
    return timely ? parse_moment(text) : (Cell){CELL_TEXT, NAN};
}

bool row_is_comment(const CsvRow *row) {
    return row->count > 0 && row->cells[0][0] == '#' && !is_formula_error(row->cells[0]);
}
