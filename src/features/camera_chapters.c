/* Cameras split a long take into files whose names say so. */
#include "features/found.h"

#include "media/chapters.h"

#include <string.h>

/* GoPro's GX010007 and GX020007, or before 2017 GOPR0007 and GP010007; DJI_0007_001 and _002. */
static const char *const PATTERNS[] = {
    "^(?<kind>G[HXS])(?<chapter>\\d\\d)(?<take>\\d{4})(?<ending>\\.\\w+)$",
    "^(?<kind>G)(?:OPR|P(?<chapter>\\d\\d))(?<take>\\d{4})(?<ending>\\.\\w+)$",
    "^(?<kind>DJI)_(?<take>\\d{4})_(?<chapter>\\d{3})(?<ending>\\.\\w+)$",
};

typedef struct {
    char *take; /* the same for all its chapters */
    int chapter;
    guint index; /* among the found */
} Chapter;

static void chapter_clear(void *chapter) {
    g_free(((Chapter *)chapter)->take);
}

static int compare_chapters(const void *left, const void *right) {
    const Chapter *a = left, *b = right;
    int order = strcmp(a->take, b->take);
    return order ? order : a->chapter - b->chapter;
}

static void add_matches(GArray *chapters, const GArray *found, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < found->len; i++) {
        const Found *one = found_at(found, i);
        const char *name = strrchr(one->place, '/') + 1;
        g_autoptr(GMatchInfo) match = NULL;
        if (one->recording->name || one->recording->kind != RECORDING_VIDEO ||
            !g_regex_match(regex, name, 0, &match))
            continue;
        g_autofree char *take =
            g_match_info_expand_references(match, "\\g<kind>\\g<take>\\g<ending>", NULL);
        g_autofree char *number = g_match_info_fetch_named(match, "chapter");
        Chapter chapter = {g_strdup_printf("%.*s%s", (int)(name - one->place), one->place, take),
                           number ? (int)g_ascii_strtoull(number, NULL, 10) : 0, i};
        g_array_append_val(chapters, chapter);
    }
}

void found_join_chapters(GArray *found, Job *job) {
    g_autoptr(GArray) chapters = g_array_new(false, false, sizeof(Chapter));
    g_array_set_clear_func(chapters, chapter_clear);
    for (size_t i = 0; i < G_N_ELEMENTS(PATTERNS); i++)
        add_matches(chapters, found, PATTERNS[i]);
    g_array_sort(chapters, compare_chapters);
    g_autofree bool *joined = g_new0(bool, found->len + 1);
    Recording *first = NULL;
    for (guint i = 0; i < chapters->len; i++) {
        const Chapter *chapter = &g_array_index(chapters, Chapter, i);
        Recording *recording = found_at(found, chapter->index)->recording;
        bool same = i > 0 && g_str_equal(chapter[-1].take, chapter->take);
        joined[chapter->index] = same && chapter->chapter == chapter[-1].chapter + 1;
        if (joined[chapter->index]) {
            chapters_add(&first->chapters, first->path, recording->path);
            job_note(job, "Taking %s as a further chapter of %s.", recording->path, first->path);
            continue;
        }
        if (same)
            job_warn(job,
                     "the chapter before %s is missing, so it counts as a recording of its own",
                     recording->path);
        first = recording;
    }
    for (guint i = found->len; i-- > 0;)
        if (joined[i])
            g_array_remove_index(found, i);
}
