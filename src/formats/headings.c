#include "formats/headings.h"

#include "formats/numbers.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

static const struct {
    const char *name, *spellings;
    double seconds;
} UNITS[] = {
    [UNIT_UNSTATED] = {"seconds", "", 1},
    [UNIT_SECONDS] = {"seconds", "s|sec|secs|second|seconds|sek|ss msec|ss ms", 1},
    [UNIT_CLOCK] = {"hh:mm:ss",
                    "mm ss|hh mm ss|h mm ss|hh mm ss ms|mm ss ms|hh mm ss sss|hh mm ss fff|"
                    "hh mm ss ff|utc|gmt|iso|iso 8601",
                    1},
    [UNIT_MILLISECONDS] = {"milliseconds", "ms|msec|msecs|millis|millisecond|milliseconds", 1e-3},
    [UNIT_MICROSECONDS] = {"microseconds",
                           "us|\u00b5s|\u03bcs|usec|usecs|micros|microsecond|microseconds", 1e-6},
    [UNIT_NANOSECONDS] = {"nanoseconds", "ns|nsec|nsecs|nanos|nanosec|nanosecond|nanoseconds",
                          1e-9},
    [UNIT_MINUTES] = {"minutes", "min|mins|minute|minutes", 60},
    [UNIT_HOURS] = {"hours", "h|hr|hrs|hour|hours", 3600},
    [UNIT_FRAMES] = {"frames", "frame|frames|frame number|frame index|frame idx|frame no", 1},
    [UNIT_OTHER] = {"no unit of time", "", 1},
};

static bool is_letter(char c) {
    return g_ascii_isalnum(c) || (unsigned char)c >= 0x80;
}

static Heading words_of(const char *text, size_t length) {
    Heading heading = {0};
    size_t filled = 0;
    for (size_t i = 0; i < length && filled + 2 < sizeof heading.words; i++) {
        if (!is_letter(text[i]))
            continue;
        if (filled &&
            (!is_letter(text[i - 1]) || (g_ascii_islower(text[i - 1]) && g_ascii_isupper(text[i]))))
            heading.words[filled++] = ' ';
        heading.words[filled++] = g_ascii_tolower(text[i]);
    }
    return heading;
}

Heading heading_words(const char *text) {
    return words_of(text, strlen(text));
}

static bool spells(const char *words, size_t length, const char *name) {
    for (const char *end = words + length;; words++, name++) {
        words += words < end && *words == ' ';
        name += *name == ' ';
        if (words == end || *words != *name)
            return words == end && (!*name || *name == '|');
    }
}

static int spelling_of(const char *words, size_t length, const char *names) {
    for (int spelling = 0; *names; spelling++) {
        if (*words == *names && spells(words, length, names))
            return spelling;
        names += strcspn(names, "|");
        names += *names == '|';
    }
    return -1;
}

int heading_spelling(const Heading *heading, const char *names) {
    return spelling_of(heading->words, strlen(heading->words), names);
}

bool heading_has_word(const Heading *heading, const char *names) {
    for (const char *word = heading->words; *word; word += *word == ' ') {
        size_t length = strcspn(word, " ");
        if (spelling_of(word, length, names) >= 0)
            return true;
        word += length;
    }
    return false;
}

bool headings_equal(const char *a, const char *b) {
    Heading first = heading_words(a), second = heading_words(b);
    return *first.words ? heading_spelling(&first, second.words) == 0 : g_str_equal(a, b);
}

static TimeUnit unit_of(const char *words) {
    words += g_str_has_prefix(words, "in ") ? strlen("in ") : 0;
    for (TimeUnit unit = UNIT_SECONDS; unit < UNIT_OTHER; unit++)
        if (spelling_of(words, strlen(words), UNITS[unit].spellings) >= 0)
            return unit;
    return UNIT_OTHER;
}

TimeUnit time_unit_parse(const char *text) {
    Heading heading = heading_words(text);
    return *heading.words ? unit_of(heading.words) : UNIT_UNSTATED;
}

double time_unit_seconds(TimeUnit unit, double rate) {
    return unit == UNIT_FRAMES ? 1 / rate : UNITS[unit].seconds;
}

const char *time_unit_name(TimeUnit unit) {
    return UNITS[unit].name;
}

Heading heading_parse(const char *text) {
    size_t length = strcspn(text, "([");
    Heading heading = words_of(text, length);
    if (g_ascii_isdigit(*heading.words))
        return heading;
    if (text[length]) {
        heading.unit = time_unit_parse(text + length);
        return heading;
    }
    for (char *gap = strchr(heading.words, ' '); gap; gap = strchr(gap + 1, ' '))
        if (unit_of(gap + 1) != UNIT_OTHER) {
            heading.unit = unit_of(gap + 1);
            *gap = '\0';
            return heading;
        }
    if (g_str_has_prefix(heading.words, "frame ") &&
        !g_str_has_prefix(heading.words, "frame time")) {
        heading.unit = UNIT_FRAMES;
        memmove(heading.words, heading.words + strlen("frame "),
                sizeof heading.words - strlen("frame "));
    }
    return heading;
}

/* Hours, minutes, seconds and frames. */
static bool timecode_parts(const char *text, double parts[4]) {
    for (int i = 0; i < 4; i++) {
        size_t digits = strspn(text, DIGITS);
        if (digits == 0 || digits > 3 || (i == 3) != !text[digits] || !strchr(":;", text[digits]))
            return false;
        parts[i] = (double)g_ascii_strtoull(text, NULL, 10);
        text += digits + (i < 3);
    }
    return true;
}

bool time_counts_frames(const char *text, TimeUnit unit) {
    return timecode_parts(text, (double[4]){0}) || (unit == UNIT_FRAMES && !strchr(text, ':'));
}

/* SMPTE 12M counts whole frames to its second. With a semicolon it leaves out two numbers (four at
 * 60 frames) in each minute but every tenth, to keep up with 29.97 frames a second. */
static bool timecode_seconds(const double parts[4], bool drops, double rate, double *seconds) {
    double counted = ceil(rate), minutes = 60 * parts[0] + parts[1];
    double dropped = drops ? round(counted / 15) * (minutes - floor(minutes / 10)) : 0;
    *seconds = ((60 * minutes + parts[2]) * counted + parts[3] - dropped) / rate;
    return parts[1] < 60 && parts[2] < 60 && parts[3] < counted;
}

bool time_parse(const char *text, TimeUnit unit, double rate, double *seconds) {
    double parts[4];
    if (timecode_parts(text, parts))
        return timecode_seconds(parts, strchr(text, ';'), rate, seconds);
    if (strchr(text, ':') || unit <= UNIT_CLOCK)
        return seconds_parse(text, seconds);
    /* A frame may be given as its picture, 00125.jpg. */
    const char *ending = text + strspn(text, DIGITS);
    if (unit == UNIT_FRAMES && ending != text && *ending == '.' && g_ascii_isalpha(ending[1]))
        *seconds = (double)g_ascii_strtoull(text, NULL, 10);
    else if (!number_parse(text, seconds))
        return false;
    *seconds *= time_unit_seconds(unit, rate);
    return true;
}
