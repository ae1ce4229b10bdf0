#include "print.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

Short clock_text(double seconds) {
    Short clock;
    long tenths = lround(fmax(seconds, 0) * 10);
    int hours = (int)(tenths / 36000), minutes = (int)(tenths / 600 % 60);
    double rest = (double)(tenths % 600) / 10;
    if (hours)
        g_snprintf(clock.text, sizeof clock.text, "%d:%02d:%04.1f", hours, minutes, rest);
    else
        g_snprintf(clock.text, sizeof clock.text, "%02d:%04.1f", minutes, rest);
    return clock;
}

Short duration_text(double seconds) {
    Short duration;
    long whole = lround(seconds);
    if (whole >= 3600)
        g_snprintf(duration.text, sizeof duration.text, "%ld h %02ld min", whole / 3600,
                   whole / 60 % 60);
    else if (whole >= 60)
        g_snprintf(duration.text, sizeof duration.text, "%ld min %02ld s", whole / 60, whole % 60);
    else
        g_snprintf(duration.text, sizeof duration.text, "%.1f s", seconds);
    return duration;
}

static int columns_of(const char *text) {
    int columns = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        columns += g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
    }
    return columns;
}

int widest(const json_t *array, const char *key, int least) {
    for (size_t i = 0; i < json_array_size(array); i++)
        least = MAX(least, columns_of(text_at(json_array_get(array, i), key)));
    return least;
}

void print_padded(const char *text, int width) {
    printf("%s%*s", text, MAX(0, width - columns_of(text)), "");
}

void print_members(const json_t *object) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value) {
        if (json_is_string(value))
            printf("%-14s %s\n", key, json_string_value(value));
        else if (json_is_integer(value))
            printf("%-14s %" JSON_INTEGER_FORMAT "\n", key, json_integer_value(value));
        else if (json_is_real(value))
            printf("%-14s %.2f\n", key, json_real_value(value));
    }
}
