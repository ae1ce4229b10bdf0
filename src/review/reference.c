#include "review/reference.h"

GArray *reference_sample(Reference reference, int most) {
    g_autoptr(GHashTable) segmented = g_hash_table_new(g_str_hash, g_str_equal);
    for (SegmentRun run = {0}; segments_next_run(reference.segments, &run);)
        g_hash_table_add(segmented, (char *)run.rows->recording);
    GArray *sample = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < (int)reference.recordings->len; i++)
        if (g_hash_table_contains(segmented, recordings_at(reference.recordings, i)->name))
            g_array_append_val(sample, i);
    int *indexes = (int *)sample->data, count = (int)sample->len;
    for (int i = 0; count > most && i < most; i++)
        indexes[i] = indexes[(int64_t)i * count / most];
    return g_array_set_size(sample, MIN(count, most));
}

bool recording_is_faulty(const Recording *recording) {
    static const char *const yes[] = {"yes", "y", "true", "1", "x", NULL};
    const char *heading = NULL;
    json_t *cell = NULL;
    json_object_foreach(recording->columns, heading, cell) {
        if (g_ascii_strcasecmp(heading, "faulty") != 0)
            continue;
        g_autofree char *text =
            g_ascii_strdown(json_is_string(cell) ? json_string_value(cell) : "", -1);
        return json_is_true(cell) || g_strv_contains(yes, g_strstrip(text));
    }
    return false;
}

Segments *reference_sound_segments_new(Reference reference, GError **error) {
    g_autoptr(GHashTable) faulty = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < (int)reference.recordings->len; i++)
        if (recording_is_faulty(recordings_at(reference.recordings, i)))
            g_hash_table_add(faulty, recordings_at(reference.recordings, i)->name);
    if (g_hash_table_size(faulty) == reference.recordings->len)
        g_hash_table_remove_all(faulty);
    g_autoptr(Segments) sound = segments_new();
    for (SegmentRun run = {0}; segments_next_run(reference.segments, &run);) {
        bool kept = !g_hash_table_contains(faulty, run.rows->recording);
        for (int i = 0; kept && i < run.count; i++)
            if (!segments_add(sound, run.rows[i], error))
                return NULL;
    }
    return g_steal_pointer(&sound);
}
