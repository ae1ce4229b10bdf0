#include "media/picture_order.h"

#include <stdbool.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* Whether the digits here follow a number and a point. */
static bool follows_point(const char *path, const char *digits) {
    return digits - path >= 2 && digits[-1] == '.' && g_ascii_isdigit(digits[-2]);
}

/* A time is written with all its places or without its last zeros, so 1.25 precedes 1.5. A name
 * such as 1.10 shows either the first, or a second counter. Both go by whole numbers. */
static bool may_hold_fractions(const GPtrArray *paths) {
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        for (const char *at = strrchr(path, '/'); (at = strpbrk(at, DIGITS));) {
            size_t length = strspn(at, DIGITS);
            if (follows_point(path, at) && length > 1 && at[length - 1] == '0')
                return false;
            at += length;
        }
    }
    return true;
}

typedef struct {
    const char *path, *at, *end;
} Stem;

static Stem stem_of(const char *path) {
    return (Stem){path, strrchr(path, '/') + 1, strrchr(path, '.')};
}

/* Moves both past their numbers. */
static int compare_numbers(Stem *a, Stem *b, bool fraction) {
    if (!fraction) {
        a->at += strspn(a->at, "0");
        b->at += strspn(b->at, "0");
    }
    size_t first = strspn(a->at, DIGITS), second = strspn(b->at, DIGITS);
    int longer = (first > second) - (first < second);
    int digits = strncmp(a->at, b->at, MIN(first, second));
    a->at += first;
    b->at += second;
    return longer && !(fraction && digits) ? longer : digits;
}

static int compare_pictures(const void *first, const void *second, void *fractions) {
    Stem a = stem_of(*(char *const *)first), b = stem_of(*(char *const *)second);
    while (a.at < a.end && b.at < b.end) {
        int order = g_ascii_isdigit(*a.at) && g_ascii_isdigit(*b.at)
                        ? compare_numbers(&a, &b, *(bool *)fractions && follows_point(a.path, a.at))
                        : g_ascii_strncasecmp(a.at++, b.at++, 1);
        if (order)
            return order;
    }
    int longer = (a.at < a.end) - (b.at < b.end);
    return longer ? longer : strcmp(a.path, b.path);
}

void pictures_sort(GPtrArray *paths) {
    bool fractions = may_hold_fractions(paths);
    g_ptr_array_sort_with_data(paths, compare_pictures, &fractions);
}
