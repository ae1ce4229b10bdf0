#include "procedure/saying.h"

#include "procedure/names.h"
#include "procedure/rows.h"

/* More notes than this would hide each other. */
enum { MOST_NOTES = 5 };

typedef struct {
    Procedure *procedure;
    Job *job;
    int displaced;
} Saying;

Segments **procedure_sheet(Procedure *procedure, WordKind kind) {
    Segments **sheets[] = {&procedure->segments, &procedure->marks, &procedure->transcripts,
                           &procedure->outline};
    return sheets[kind];
}

Words procedure_words(const Procedure *procedure) {
    return (Words){
        {procedure->segments, procedure->marks, procedure->transcripts, procedure->outline}};
}

GHashTable *words_names_new(Words words) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        for (int i = 0; i < words.rows[kind]->count; i++) {
            const Segment *row = &words.rows[kind]->rows[i];
            if (!segment_is_guess(row) && !segment_is_background(row) &&
                !g_hash_table_contains(names, row->step))
                g_hash_table_add(names, g_strdup(row->step));
        }
    }
    return names;
}

static char *described_new(const Segment *row) {
    return row->start == row->end
               ? g_strdup_printf("the mark of '%s' at %g s", row->step, row->start)
               : g_strdup_printf("'%s' from %g s to %g s", row->step, row->start, row->end);
}

/* later is NULL for a transcript. */
static void tell_displaced(Saying *saying, const Segment *earlier, const Segment *later) {
    if (saying->displaced++ >= MOST_NOTES)
        return;
    g_autofree char *old = described_new(earlier);
    g_autofree char *new = later ? described_new(later) : g_strdup("the transcript");
    job_note(saying->job, "In '%s', %s displaces %s%s.", earlier->recording, new, old,
             later && earlier->start < earlier->end ? " where they overlap" : "");
}

static bool holds_time(const Segment *row, double time) {
    return row->start <= time && time < row->end;
}

static bool steps_differ(const Segment *a, const Segment *b) {
    return !g_str_equal(a->step, b->step);
}

/* A row of one of the procedure's tables, to be changed. */
static Segment *own_row(Segments *rows, const Segment *row) {
    return rows->rows + (row - rows->rows);
}

static bool was_said(const Segment *row, SegmentRun earlier) {
    for (int i = 0; i < earlier.count; i++) {
        const Segment *old = &earlier.rows[i];
        if (!segment_is_guess(old) && !steps_differ(old, row) &&
            old->start < row->start + LEAST_OVERLAP && old->end > row->end - LEAST_OVERLAP)
            return true;
    }
    return false;
}

static void displace_by_segment(Saying *saying, const Segment *row, SegmentRun segments,
                                SegmentRun marks) {
    for (int i = 0; i < segments.count; i++)
        if (rows_overlap(&segments.rows[i], row) > LEAST_OVERLAP &&
            !segment_is_guess(&segments.rows[i]) && steps_differ(&segments.rows[i], row))
            tell_displaced(saying, &segments.rows[i], row);
    for (int i = 0; i < marks.count; i++) {
        const Segment *mark = &marks.rows[i];
        if (mark->step && holds_time(row, mark->start) && steps_differ(mark, row)) {
            tell_displaced(saying, mark, row);
            own_row(saying->procedure->marks, mark)->step = NULL;
        }
    }
}

/* Rows that come together are kept exactly, so one that is said again is not cut by the others. */
static bool keep_together(Segments *fresh, const Segments *repeated, GError **error) {
    g_autoptr(Segments) overlapped = segments_new();
    g_autoptr(GHashTable) index = segments_index_new(fresh);
    for (int i = 0; i < repeated->count; i++) {
        const Segment *row = &repeated->rows[i];
        if (row_is_overlapped(row, segments_indexed(index, row->recording)) &&
            !segments_add(overlapped, *row, error))
            return false;
    }
    return rows_append_all(fresh, overlapped, error);
}

static bool say_segments(Saying *saying, const Segments *rows, GError **error) {
    Procedure *procedure = saying->procedure;
    g_autoptr(GHashTable) segments = segments_index_new(procedure->segments);
    g_autoptr(GHashTable) marks = segments_index_new(procedure->marks);
    g_autoptr(Segments) fresh = segments_new(), repeated = segments_new();
    bool done = true;
    for (int i = 0; done && i < rows->count; i++) {
        const Segment *row = &rows->rows[i];
        SegmentRun earlier = segments_indexed(segments, row->recording);
        bool again = was_said(row, earlier);
        displace_by_segment(saying, row, again ? (SegmentRun){0} : earlier,
                            segments_indexed(marks, row->recording));
        done = segments_add(again ? repeated : fresh, *row, error);
    }
    rows_remove_emptied(procedure->marks);
    done = done && keep_together(fresh, repeated, error);
    segments_sort(fresh);
    return done && rows_cut(&procedure->segments, fresh, true, 0, error) &&
           rows_carry_notes(procedure->segments, repeated, error);
}

/* The time of the sample that holds a mark: no finer word can be learned from. */
static Segment sample_of(const Segment *mark, const Recording *recording) {
    Segment sample = *mark;
    int row = recording ? recording_row(recording, mark->start) : 0;
    sample.start = fmin(mark->start, recording ? recording_time(recording, row) : INFINITY);
    sample.end =
        fmax(mark->start + 2 * LEAST_OVERLAP, recording ? recording_time(recording, row + 1) : 0);
    sample.start = floor(sample.start * 1000 + 0.5) / 1000;
    sample.end = floor(sample.end * 1000 + 0.5) / 1000;
    return sample;
}

/* Returns whether the mark is new. */
static bool displace_marks(Saying *saying, Segment *mark, Segments *fresh, const Segment *sample,
                           SegmentRun marks, GHashTable *together) {
    bool again = false;
    for (int i = 0; i < marks.count; i++) {
        Segment *old = own_row(saying->procedure->marks, &marks.rows[i]);
        if (!old->step || !holds_time(sample, old->start))
            continue;
        if (!steps_differ(old, mark)) {
            again |= fabs(old->start - mark->start) < LEAST_OVERLAP;
        } else if (!rows_find(together, old)) {
            tell_displaced(saying, old, mark);
            row_add_notes(fresh, mark, old->notes);
            old->step = NULL;
        }
    }
    return !again;
}

/* Of marks for the very same moment, the last in its file holds. */
static bool is_overruled(Saying *saying, SegmentRun run, int index) {
    const Segment *mark = &run.rows[index];
    int first = index;
    while (first > 0 && run.rows[first - 1].start == mark->start)
        first--;
    for (int i = first; i < run.count && run.rows[i].start == mark->start; i++) {
        if (run.rows[i].line > mark->line || (run.rows[i].line == mark->line && i > index)) {
            if (steps_differ(mark, &run.rows[i]))
                tell_displaced(saying, mark, &run.rows[i]);
            return true;
        }
    }
    return false;
}

static bool say_marks(Saying *saying, const Segments *rows, GError **error) {
    Procedure *procedure = saying->procedure;
    g_autoptr(GHashTable) segments = segments_index_new(procedure->segments);
    g_autoptr(GHashTable) marks = segments_index_new(procedure->marks);
    g_autoptr(GHashTable) together = rows_by_key_new(rows);
    g_autoptr(Segments) fresh = segments_new(), holes = segments_new();
    bool done = true;
    for (SegmentRun run = {0}; done && segments_next_run(rows, &run);) {
        const char *name = run.rows->recording;
        int index = recordings_index(procedure->recordings, name);
        const Recording *recording = index < 0 ? NULL : recordings_at(procedure->recordings, index);
        SegmentRun given = segments_indexed(segments, name);
        for (int i = 0; done && i < run.count; i++) {
            Segment mark = run.rows[i], sample = sample_of(&mark, recording);
            if (is_overruled(saying, run, i))
                continue;
            if (displace_marks(saying, &mark, fresh, &sample, segments_indexed(marks, name),
                               together))
                done = segments_add(fresh, mark, error);
            for (int j = 0; done && j < given.count; j++) {
                const Segment *old = &given.rows[j];
                if (segment_is_guess(old) || !holds_time(old, mark.start) ||
                    !steps_differ(old, &mark))
                    continue;
                tell_displaced(saying, old, &mark);
                Segment hole = {name, fmax(sample.start, old->start), fmin(sample.end, old->end),
                                mark.step};
                done = segments_add(holes, hole, error);
            }
        }
    }
    rows_remove_emptied(procedure->marks);
    done = done && rows_append_all(procedure->marks, fresh, error);
    segments_sort(procedure->marks);
    segments_sort(holes);
    return done && (!holes->count || rows_cut(&procedure->segments, holes, false, 0, error));
}

static int compare_starts(const void *left, const void *right) {
    const Segment *a = *(Segment *const *)left, *b = *(Segment *const *)right;
    return (a->start > b->start) - (a->start < b->start);
}

static void add_timed(GPtrArray *timed, Segments *rows, const char *recording) {
    SegmentRun run = segments_of(rows, recording);
    for (int i = 0; i < run.count; i++)
        if (!segment_is_guess(&run.rows[i]) && !segment_is_background(&run.rows[i]))
            g_ptr_array_add(timed, own_row(rows, &run.rows[i]));
}

/* Keeps the most segments and marks that follow the transcript. most[i][j] is how many of those
 * from i on fit its steps from j on; several may fall into one step. */
static bool displace_by_transcript(Saying *saying, SegmentRun transcript, GError **error) {
    Procedure *procedure = saying->procedure;
    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    add_timed(timed, procedure->segments, transcript.rows->recording);
    add_timed(timed, procedure->marks, transcript.rows->recording);
    g_ptr_array_sort(timed, compare_starts);
    size_t count = timed->len, width = (size_t)transcript.count + 1;
    g_autofree int *most = alloc_new(int, (count + 1) * width, error);
    if (!most)
        return false;
    for (size_t i = count; i-- > 0;)
        for (size_t j = width - 1; j-- > 0;)
            most[i * width + j] = MAX(most[i * width + j + 1],
                                      most[(i + 1) * width + j] +
                                          !steps_differ(timed->pdata[i], &transcript.rows[j]));
    for (size_t i = 0, j = 0; i < count; i++) {
        Segment *row = timed->pdata[i];
        while (most[i * width + j] !=
               most[(i + 1) * width + j] + !steps_differ(row, &transcript.rows[j]))
            j++;
        if (steps_differ(row, &transcript.rows[j])) {
            tell_displaced(saying, row, NULL);
            row->step = NULL;
        }
    }
    rows_remove_emptied(procedure->segments);
    rows_remove_emptied(procedure->marks);
    return true;
}

static bool is_listed(const Segment *row, const void *index) {
    return g_hash_table_contains((GHashTable *)index, row->recording);
}

/* Notes stay with the first row of their step, unless the new list has its own there. */
static bool replace_lists(Segments *lists, const Segments *rows, GError **error) {
    g_autoptr(Segments) fresh = segments_new();
    if (!rows_append_all(fresh, rows, error))
        return false;
    g_autoptr(GHashTable) index = segments_index_new(fresh);
    for (int i = 0; i < lists->count; i++) {
        const Segment *old = &lists->rows[i];
        SegmentRun run = old->notes ? segments_indexed(index, old->recording) : (SegmentRun){0};
        for (int j = 0; j < run.count; j++) {
            if (!run.rows[j].notes && !steps_differ(old, &run.rows[j])) {
                row_add_notes(fresh, own_row(fresh, &run.rows[j]), old->notes);
                break;
            }
        }
    }
    rows_remove(lists, is_listed, index);
    bool done = rows_append_all(lists, fresh, error);
    segments_sort(lists);
    return done;
}

static bool say_transcripts(Saying *saying, const Segments *rows, GError **error) {
    Segments *transcripts = saying->procedure->transcripts;
    for (SegmentRun run = {0}; segments_next_run(rows, &run);) {
        SegmentRun earlier = segments_of(transcripts, run.rows->recording);
        if (rows_same(run, earlier))
            continue;
        if (earlier.count && saying->displaced++ < MOST_NOTES)
            job_note(saying->job, "The new transcript of '%s' displaces the earlier one.",
                     run.rows->recording);
        if (!displace_by_transcript(saying, run, error))
            return false;
    }
    return replace_lists(transcripts, rows, error);
}

static bool say_outline(Saying *saying, const Segments *rows, GError **error) {
    Procedure *procedure = saying->procedure;
    SegmentRun run = {rows->rows, rows->count};
    SegmentRun earlier = {procedure->outline->rows, procedure->outline->count};
    if (run.count == 0)
        return true;
    if (earlier.count && !rows_same(run, earlier))
        job_note(saying->job, "The new outline displaces the earlier one.");
    for (int i = 0; i < run.count; i++) {
        int step = task_graph_find(procedure->graph, run.rows[i].step);
        g_autofree char *description = row_note_new(&run.rows[i], OUTLINE_DESCRIPTION);
        if (step < 0 || !description)
            continue;
        StepNotes *notes = &task_graph_step(procedure->graph, step)->notes;
        g_free(notes->description);
        notes->description = g_steal_pointer(&description);
    }
    g_autoptr(GHashTable) before = words_names_new(procedure_words(procedure));
    if (!replace_lists(procedure->outline, rows, error))
        return false;
    names_release(procedure, before);
    return true;
}

bool procedure_say(Procedure *procedure, WordKind kind, const Segments *rows, Job *job,
                   GError **error) {
    static bool (*const say[])(Saying *, const Segments *,
                               GError **) = {say_segments, say_marks, say_transcripts, say_outline};
    Saying saying = {procedure, job};
    if (rows->count == 0)
        return true;
    if (!names_admit(procedure, rows, job, error) || !say[kind](&saying, rows, error))
        return false;
    if (saying.displaced > MOST_NOTES)
        job_note(job, "%d more of your earlier rows are displaced.", saying.displaced - MOST_NOTES);
    return true;
}
