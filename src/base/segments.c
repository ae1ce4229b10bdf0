#include "base/segments.h"
#include "base/system.h"

#include "base/limits.h"

#include <stdlib.h>
#include <string.h>

Segments *segments_new(void) {
    Segments *segments = g_new0(Segments, 1);
    segments->names = g_string_chunk_new(4096);
    return segments;
}

void segments_free(Segments *segments) {
    if (!segments)
        return;
    g_string_chunk_free(segments->names);
    g_free(segments->rows);
    g_free(segments);
}

const char *segments_name(Segments *segments, const char *name) {
    return g_string_chunk_insert_const(segments->names, name);
}

bool segments_add(Segments *segments, Segment row, GError **error) {
    if (segments->count == LIMIT_SEGMENTS)
        return fail(error, ERROR_LIMIT, "more than %d segments; split the work", LIMIT_SEGMENTS);
    if (segments->count == segments->capacity) {
        int capacity = MAX(64, 2 * segments->capacity);
        Segment *rows = g_try_renew(Segment, segments->rows, capacity);
        if (!rows)
            return fail(error, ERROR_MEMORY, "out of memory for segments; split the work");
        segments->rows = rows;
        segments->capacity = capacity;
    }
    row.recording = segments_name(segments, row.recording);
    row.step = segments_name(segments, row.step);
    row.notes = row.notes ? segments_name(segments, row.notes) : NULL;
    segments->rows[segments->count++] = row;
    return true;
}

static int compare_rows(const void *left, const void *right, void *first_rows) {
    const Segment *a = left, *b = right;
    if (a->recording != b->recording)
        return GPOINTER_TO_INT(g_hash_table_lookup(first_rows, a->recording)) -
               GPOINTER_TO_INT(g_hash_table_lookup(first_rows, b->recording));
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return strcmp(a->step, b->step);
}

void segments_sort(Segments *segments) {
    if (segments->count < 2)
        return;
    g_autoptr(GHashTable) first_rows = g_hash_table_new(NULL, NULL);
    for (int i = segments->count - 1; i >= 0; i--)
        g_hash_table_insert(first_rows, (char *)segments->rows[i].recording, GINT_TO_POINTER(i));
    system_sort(segments->rows, segments->count, sizeof(Segment), compare_rows, first_rows);
}

bool segments_next_run(const Segments *segments, SegmentRun *run) {
    int first = run->rows ? (int)(run->rows - segments->rows) + run->count : 0;
    if (first >= segments->count)
        return false;
    int end = first + 1;
    while (end < segments->count &&
           segments->rows[end].recording == segments->rows[first].recording)
        end++;
    *run = (SegmentRun){segments->rows + first, end - first};
    return true;
}

SegmentRun segments_of(const Segments *segments, const char *recording) {
    for (SegmentRun run = {0}; segments_next_run(segments, &run);)
        if (g_str_equal(run.rows->recording, recording))
            return run;
    return (SegmentRun){0};
}

GHashTable *segments_index_new(const Segments *segments) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (SegmentRun run = {0}; segments_next_run(segments, &run);)
        g_hash_table_insert(index, (char *)run.rows->recording, g_memdup2(&run, sizeof run));
    return index;
}

SegmentRun segments_indexed(GHashTable *index, const char *recording) {
    const SegmentRun *run = g_hash_table_lookup(index, recording);
    return run ? *run : (SegmentRun){0};
}

double segment_run_end(SegmentRun run) {
    double end = 0;
    for (int i = 0; i < run.count; i++)
        end = fmax(end, run.rows[i].end);
    return end;
}

bool segment_is_background(const Segment *segment) {
    return g_str_equal(segment->step, BACKGROUND);
}

json_t *segments_to_json(const Segments *segments) {
    json_t *rows = json_array();
    for (int i = 0; i < segments->count; i++) {
        const Segment *row = &segments->rows[i];
        json_array_append_new(rows, json_pack("{ss so so ss so}", "recording", row->recording,
                                              "start", json_rounded(row->start, 3), "end",
                                              json_rounded(row->end, 3), "step", row->step,
                                              "confidence", json_rounded(row->confidence, 3)));
    }
    return rows;
}
