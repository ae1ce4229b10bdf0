#include "procedure/constraining.h"

#include "base/labelling.h"
#include "procedure/rows.h"
#include "procedure/saying.h"

void constraint_list_clear(ConstraintList *list) {
    for (int i = 0; i < list->count; i++)
        constraints_clear(&list->each[i]);
    g_free(list->each);
    *list = (ConstraintList){0};
}

static int index_of(const TaskGraph *steps, const Segment *row) {
    return segment_is_background(row) ? ROW_BACKGROUND : task_graph_find(steps, row->step);
}

/* A mark that finds its row taken by another step's gets the next, which keeps their order. */
static void add_marks(Constraints *constraints, SegmentRun run, const Recording *recording,
                      const TaskGraph *steps, Job *job) {
    GArray *marks = g_array_new(false, false, sizeof(Mark));
    Mark last = {-1, ROW_UNKNOWN};
    for (const Segment *row = run.rows; row < run.rows + run.count; row++) {
        Mark mark = {recording_row(recording, row->start), index_of(steps, row)};
        if (!recording_has_time(recording, row->start)) {
            job_warn(job, "the mark at %g s lies outside '%s' and is not used; correct marks.csv",
                     row->start, recording->name);
            continue;
        }
        if (mark.row <= last.row &&
            (mark.step == last.step || last.row + 1 == recording->features.rows))
            continue;
        mark.row = MAX(mark.row, last.row + 1);
        g_array_append_val(marks, mark);
        last = mark;
        if (constraints->given.rows && constraints->given.step[mark.row] != ROW_UNKNOWN)
            constraints->given.step[mark.row] = mark.step;
    }
    if (marks->len)
        constraints->marks = marks;
    else
        g_array_unref(marks);
}

/* possible[j] says that the rows so far can have begun the first j steps of the transcript. A pause
 * may come anywhere. */
static bool transcript_fits(const Constraints *constraints, int rows) {
    const int *step = (const int *)constraints->transcript->data;
    int count = (int)constraints->transcript->len;
    if (count > rows || (!constraints->given.rows && !constraints->marks))
        return count <= rows;
    g_autofree bool *possible = g_new0(bool, count + 1);
    possible[0] = true;
    guint next = 0;
    for (int row = 0; row < rows; row++) {
        int said = constraints->given.rows ? constraints->given.step[row] : ROW_UNKNOWN;
        if (constraints->marks && next < constraints->marks->len &&
            g_array_index(constraints->marks, Mark, next).row == row)
            said = g_array_index(constraints->marks, Mark, next++).step;
        for (int j = count; j > 0; j--) {
            bool fits = said == ROW_UNKNOWN || said == step[j - 1];
            possible[j] = (possible[j] && (fits || said < 0)) || (possible[j - 1] && fits);
        }
        possible[0] &= said < 0;
    }
    return possible[count];
}

static void add_transcript(Constraints *constraints, SegmentRun run, const Recording *recording,
                           const TaskGraph *steps, Job *job) {
    constraints->transcript = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < run.count; i++) {
        int step = index_of(steps, &run.rows[i]);
        g_array_append_val(constraints->transcript, step);
    }
    if (transcript_fits(constraints, recording->features.rows))
        return;
    g_clear_pointer(&constraints->transcript, g_array_unref);
    job_warn(job,
             "the transcript of '%s' does not fit %s, which displace%s it; correct transcripts.csv",
             recording->name,
             run.count > recording->features.rows ? "its length" : "your segments and marks",
             run.count > recording->features.rows ? "s" : "");
}

bool constraints_from_words(ConstraintList *list, Words words, const json_t *every,
                            const GPtrArray *recordings, const TaskGraph *steps, Job *job,
                            GError **error) {
    g_autoptr(Segments) said = rows_select_new(words.rows[WORD_SEGMENTS], false, error);
    if (!said)
        return false;
    if (said->count + words.rows[WORD_MARKS]->count + words.rows[WORD_TRANSCRIPTS]->count == 0)
        return true;
    if (!(list->each = alloc_new(Constraints, recordings->len, error)))
        return false;
    list->count = (int)recordings->len;
    g_autoptr(GHashTable) segments = segments_index_new(said);
    g_autoptr(GHashTable) marks = segments_index_new(words.rows[WORD_MARKS]);
    g_autoptr(GHashTable) transcripts = segments_index_new(words.rows[WORD_TRANSCRIPTS]);
    for (int i = 0; i < list->count; i++) {
        const Recording *recording = recordings_at(recordings, i);
        Constraints *constraints = &list->each[i];
        SegmentRun run = segments_indexed(segments, recording->name);
        if (run.count && !labelling_from_segments(&constraints->given, recording, run, steps,
                                                  ROW_UNKNOWN, error))
            return false;
        if ((run = segments_indexed(marks, recording->name)).count)
            add_marks(constraints, run, recording, steps, job);
        if ((run = segments_indexed(transcripts, recording->name)).count)
            add_transcript(constraints, run, recording, steps, job);
        /* A transcript says all that this would. */
        constraints->every = constraints->marks && !constraints->transcript &&
                             json_object_get(every, recording->name);
    }
    return true;
}

bool procedure_constraints(const Procedure *procedure, ConstraintList *list, Job *job,
                           GError **error) {
    return constraints_from_words(list, procedure_words(procedure), procedure->every,
                                  procedure->recordings, procedure->graph, job, error);
}

GArray *outline_steps_new(const Segments *rows, const TaskGraph *steps) {
    GArray *outline = rows->count ? g_array_new(false, false, sizeof(int)) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < rows->count; i++) {
        int step = task_graph_find(steps, rows->rows[i].step);
        if (step >= 0 && g_hash_table_add(seen, (char *)rows->rows[i].step))
            g_array_append_val(outline, step);
    }
    return outline;
}
