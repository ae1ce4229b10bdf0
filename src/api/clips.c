#include "api/clips.h"

#include "media/clip.h"

enum { LONGEST_PART = 60 }; /* characters of a step's name in a file's */

typedef struct {
    const GPtrArray *recordings;
    const Segments *segments;
    GPtrArray *paths;
    Job *job;
} Cutting;

/* Names are users' text: none may lead out of the folder, or be refused by a common file system. */
static char *clip_path_new(const char *folder, const Segment *segment, int number) {
    g_autofree char *step =
        g_utf8_substring(segment->step, 0, MIN(g_utf8_strlen(segment->step, -1), LONGEST_PART));
    g_autofree char *file =
        g_strdup_printf("%02d-%s.mp4", number, g_strdelimit(step, "/\\:*?\"<>|\t\r\n", '_'));
    g_autoptr(GString) recording = g_string_new(segment->recording);
    g_string_replace(recording, "..", "__", 0);
    return g_build_filename(folder, recording->str, file, NULL);
}

static bool cut_one(int index, void *data, GError **error) {
    const Cutting *cutting = data;
    const Segment *segment = &cutting->segments->rows[index];
    int owner = recordings_index(cutting->recordings, segment->recording);
    return clip_write(recordings_at(cutting->recordings, owner), segment->start, segment->end,
                      CLIP_FULL, cutting->paths->pdata[index], cutting->job, error);
}

bool clips_write(const char *folder, const GPtrArray *recordings, const Segments *segments,
                 json_t *described, Job *job, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (SegmentRun run = {0}; segments_next_run(segments, &run);)
        for (int i = 0; i < run.count; i++) {
            char *path = clip_path_new(folder, &run.rows[i], i + 1);
            json_object_set_new(json_array_get(described, paths->len), "clip", json_text(path));
            g_ptr_array_add(paths, path);
        }
    Cutting cutting = {recordings, segments, paths, job};
    return job_parallel(job, "Cutting clips", segments->count, cut_one, &cutting, error);
}
