#include "report/relink.h"

#include "media/video.h"

/* Seconds by which a copy in another format may fall short of the original. */
static const double LENGTH_SLACK = 0.5;

static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

/* Two for each name, from the file's own upward, that both paths end in, and one for the same
 * extension; 0 when not even the files' names agree. */
static int likeness(const char *first, const char *second) {
    const char *a = extension_of(first), *b = extension_of(second);
    int same_extension = g_str_equal(a, b), names = 0;
    while (a > first && b > second && *--a == *--b)
        names += *a == '/';
    return names ? 2 * names + same_extension : 0;
}

/* `ends` remembers each file's length, since all the cycles of a shift lie in one long file. */
static bool long_enough(const Recording *recording, const char *path, json_t *ends) {
    if (recording->kind == RECORDING_TABLE)
        return true;
    double end = recording->parts ? recordings_at(recording->parts, 0)->end : recording->end;
    if (!json_object_get(ends, path)) {
        VideoExtent extent = {0};
        bool read = video_extent(path, video_options_of(recording, NULL), &extent, NULL);
        json_object_set_new_nocheck(ends, path, read ? json_real(extent.end) : json_null());
    }
    return json_get_number(ends, path) >= end - LENGTH_SLACK;
}

/* The path of the one candidate that is most alike; otherwise NULL, and why. */
static char *best_path_new(const Recording *recording, const GPtrArray *candidates, json_t *ends,
                           const char **why_not) {
    g_autofree char *best = NULL;
    int most = 0;
    bool tied = false;
    for (int i = 0; i < (int)candidates->len; i++) {
        const Recording *candidate = recordings_at(candidates, i);
        g_autofree char *path = g_canonicalize_filename(candidate->path, NULL);
        int alike = candidate->kind == recording->kind ? likeness(recording->path, path) : 0;
        if (alike > most) {
            most = alike;
            tied = false;
            g_free(best);
            best = g_steal_pointer(&path);
        } else if (best && alike == most && !g_str_equal(path, best)) {
            tied = true;
        }
    }
    if (!best)
        *why_not = "no file there has its name";
    else if (tied)
        *why_not = "several files there have its name";
    else if (!long_enough(recording, best, ends))
        *why_not = "the file of that name is shorter, or unreadable";
    else
        return g_steal_pointer(&best);
    return NULL;
}

/* The array borrows them. */
static GPtrArray *files_new(const GPtrArray *recordings) {
    GPtrArray *files = g_ptr_array_new();
    for (int i = 0; i < (int)recordings->len; i++) {
        Recording *recording = recordings_at(recordings, i);
        if (recording->parts)
            g_ptr_array_extend(files, recording->parts, NULL, NULL);
        else
            g_ptr_array_add(files, recording);
    }
    return files;
}

static void relink_parts(const GPtrArray *parts, const GPtrArray *candidates, json_t *ends) {
    for (int p = 0; parts && p < (int)parts->len; p++) {
        Recording *part = recordings_at(parts, p);
        char *path = best_path_new(part, candidates, ends, &(const char *){NULL});
        if (path) {
            g_free(part->path);
            part->path = path;
        }
    }
}

int recordings_relink(GPtrArray *recordings, const GPtrArray *found, Job *job) {
    g_autoptr(GPtrArray) candidates = files_new(found);
    g_autoptr(json_t) ends = json_object();
    int linked = 0;
    for (int i = 0; i < (int)recordings->len; i++) {
        Recording *recording = recordings_at(recordings, i);
        relink_parts(recording->parts, candidates, ends);
        const char *why_not = NULL;
        char *path = best_path_new(recording, candidates, ends, &why_not);
        if (path) {
            g_free(recording->path);
            recording->path = path;
            linked++;
        } else if (!g_file_test(recording->path, G_FILE_TEST_EXISTS)) {
            job_warn(job, "%s is not linked: %s", recording->path, why_not);
        }
    }
    return linked;
}
