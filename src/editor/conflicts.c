#include "editor/conflicts.h"

#include "procedure/rows.h"
#include "procedure/saying.h"

enum { DIGEST_LENGTH = 16 };

/* 0 for background. */
static int id_of(const TaskGraph *graph, const Segment *row) {
    int step = task_graph_find(graph, row->step);
    return step < 0 ? 0 : task_graph_step(graph, step)->id;
}

static void digest_rows(GChecksum *checksum, const TaskGraph *graph, SegmentRun run) {
    for (int i = 0; i < run.count; i++) {
        const Segment *row = &run.rows[i];
        int64_t values[] = {llround(1000 * row->start), llround(1000 * row->end), 0};
        if (segment_is_guess(row))
            continue;
        values[2] = id_of(graph, row);
        g_checksum_update(checksum, (const guchar *)values, sizeof values);
    }
}

char *word_digest_new(const TaskGraph *graph, SegmentRun segments, SegmentRun marks) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_rows(checksum, graph, segments);
    digest_rows(checksum, graph, marks);
    return g_strndup(g_checksum_get_string(checksum), DIGEST_LENGTH);
}

static char *whole_digest_new(const Procedure *procedure) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        const Segments *rows = procedure_words(procedure).rows[kind];
        digest_rows(checksum, procedure->graph, (SegmentRun){rows->rows, rows->count});
    }
    return g_strdup(g_checksum_get_string(checksum));
}

bool words_are_same(const Procedure *a, const Procedure *b) {
    g_autofree char *first = whole_digest_new(a), *second = whole_digest_new(b);
    return g_str_equal(first, second);
}

static char *step_conflict_new(const TaskGraph *graph, const json_t *change) {
    int index = task_graph_find_id(graph, json_integer_value(json_object_get(change, "step")));
    const Step *step = index < 0 ? NULL : task_graph_step(graph, index);
    const char *name = json_get_text(json_object_get(change, "was"), "name");
    const char *description = json_get_text(json_object_get(change, "was"), "description");
    if (step && name && !g_str_equal(name, step->name))
        return g_strdup_printf("Meanwhile it was renamed to '%s' elsewhere.", step->name);
    const char *now = step && step->notes.description ? step->notes.description : "";
    if (step && description && !g_str_equal(description, now))
        return g_strdup_printf("Meanwhile its description became \"%s\" elsewhere.", now);
    return NULL;
}

char *change_conflict_new(const Procedure *procedure, const json_t *change) {
    const char *name = json_get_text(change, "recording"), *base = json_get_text(change, "base");
    if (!name || !base)
        return step_conflict_new(procedure->graph, change);
    g_autofree char *now = word_digest_new(procedure->graph, segments_of(procedure->segments, name),
                                           segments_of(procedure->marks, name));
    return g_str_equal(now, base)
               ? NULL
               : g_strdup("Meanwhile that recording was changed in another tab or program.");
}

/* Whether a row of the user's, of that step, covers the row's time. */
static bool has_word(const Procedure *procedure, WordKind kind, const Segment *row, int id) {
    SegmentRun run = segments_of(procedure_words(procedure).rows[kind], row->recording);
    for (int i = 0; i < run.count; i++)
        if (!segment_is_guess(&run.rows[i]) && run.rows[i].start < row->start + LEAST_OVERLAP &&
            run.rows[i].end > row->end - LEAST_OVERLAP &&
            id_of(procedure->graph, &run.rows[i]) == id)
            return true;
    return false;
}

static json_t *lost_rows_new(const Procedure *start, const Procedure *ours, const Procedure *theirs,
                             WordKind kind, const char *recording) {
    json_t *lost = json_array();
    SegmentRun run = segments_of(procedure_words(ours).rows[kind], recording);
    for (int i = 0; i < run.count; i++) {
        const Segment *row = &run.rows[i];
        int id = id_of(ours->graph, row), step = task_graph_find_id(theirs->graph, id);
        if (segment_is_guess(row) || (id && step < 0) || has_word(start, kind, row, id) ||
            has_word(theirs, kind, row, id))
            continue;
        const char *name = id ? task_graph_step(theirs->graph, step)->name : BACKGROUND;
        json_array_append_new(lost, kind == WORD_MARKS
                                        ? json_pack("{sf ss}", "time", row->start, "step", name)
                                        : json_pack("{sf sf ss}", "start", row->start, "end",
                                                    row->end, "step", name));
    }
    return lost;
}

json_t *lost_words_new(const Procedure *start, const Procedure *ours, const Procedure *theirs) {
    json_t *conflicts = json_array();
    for (int i = 0; i < (int)theirs->recordings->len; i++) {
        const char *name = recordings_at(theirs->recordings, i)->name;
        g_autoptr(json_t) segments = lost_rows_new(start, ours, theirs, WORD_SEGMENTS, name);
        g_autoptr(json_t) marks = lost_rows_new(start, ours, theirs, WORD_MARKS, name);
        size_t count = json_array_size(segments) + json_array_size(marks);
        if (count == 0)
            continue;
        json_t *message =
            json_sprintf("Another program saved over %zu of the segments and marks that you gave "
                         "'%s' here.",
                         count, name);
        json_array_append_new(
            conflicts, json_pack("{so s{ss so ss sO sO}}", "message", message, "change", "kind",
                                 "say", "label", json_sprintf("put back your word in %s", name),
                                 "recording", name, "segments", segments, "marks", marks));
    }
    return conflicts;
}
