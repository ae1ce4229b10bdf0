#include "base/error.h"

#include <string.h>

/* Longer names are not compared, which bounds the time that a suggestion takes. */
enum { LONGEST_COMPARED = 128 };

G_DEFINE_QUARK(stepwise_error, stepwise_error)

void *alloc_array(size_t count, size_t size, GError **error) {
    void *memory = g_try_malloc0_n(MAX(count, 1), MAX(size, 1));
    if (!memory)
        g_set_error(error, STEPWISE_ERROR, ERROR_MEMORY,
                    "out of memory (%.0f MB more were needed); use fewer or shorter recordings",
                    (double)count * (double)size / 1e6);
    return memory;
}

static size_t edit_distance(const char *a, const char *b) {
    size_t row[LONGEST_COMPARED + 1];
    size_t length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t swap = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(swap, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

bool names_resemble(const char *a, const char *b) {
    size_t length = MAX(strlen(a), strlen(b));
    return length <= LONGEST_COMPARED && edit_distance(a, b) <= MIN(length / 2, 2 + length / 16);
}

char *suggestion_new(const char *name, const char *const *names, size_t count) {
    const char *closest = NULL;
    size_t least = strlen(name) / 3 + 2;
    for (size_t i = 0; i < count && strlen(name) <= LONGEST_COMPARED; i++) {
        if (strlen(names[i]) > LONGEST_COMPARED)
            continue;
        size_t distance = edit_distance(name, names[i]);
        if (distance < least) {
            least = distance;
            closest = names[i];
        }
    }
    return closest ? g_strdup_printf(" (did you mean '%s'?)", closest) : g_strdup("");
}
