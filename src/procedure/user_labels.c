#include "procedure/user_labels.h"

#include "base/labelling.h"
#include "formats/segment_files.h"
#include "learn/task_graph.h"

/* Labels often run a little past their features. Further than this, the rate must be wrong. */
static const double MOST_OVERRUN = 0.25;
/* A recording labelled this fully shows which steps there are. */
static const double NEARLY_WHOLE = 0.8;

bool user_labels_check_times(SegmentRun run, const Recording *recording, const char *path, Job *job,
                             GError **error) {
    const Segment *last = run.rows;
    for (int i = 0; i < run.count; i++)
        last = run.rows[i].end > last->end ? &run.rows[i] : last;
    double overrun = last->end - recording->end, sample = 1 / recording->rate;
    if (overrun > MOST_OVERRUN * (recording->end - recording->start) + sample)
        return fail(error, ERROR_INPUT,
                    "%s:%d: this row ends at %g s, but '%s' ends at %g s; times are seconds, and "
                    "--rate gives the rows a second of feature tables",
                    path, last->line, last->end, recording->name, recording->end);
    if (overrun > sample)
        job_warn(job,
                 "%s: the labels of '%s' go on to %g s, but it ends at %g s; the rest is not "
                 "learned from",
                 path, recording->name, last->end, recording->end);
    return true;
}

/* Appends the rows that are the user's word: all of them, or those without a confidence. */
static bool add_word(Segments *word, SegmentRun run, bool all, GError **error) {
    for (int i = 0; i < run.count; i++) {
        Segment row = run.rows[i];
        if (!all && !isnan(row.confidence))
            continue;
        row.confidence = NAN;
        if (!segments_add(word, row, error))
            return false;
    }
    return true;
}

static bool has_confidence(SegmentRun run) {
    for (int i = 0; i < run.count; i++)
        if (!isnan(run.rows[i].confidence))
            return true;
    return false;
}

static const char *cycle_holding(const Segment *row, const Recording *whole,
                                 const GPtrArray *cycles) {
    double middle = (row->start + row->end) / 2;
    for (int i = 0; i < (int)cycles->len; i++) {
        const Recording *cycle = recordings_at(cycles, i);
        if (g_str_equal(cycle->path, whole->path) && cycle->start <= middle && middle < cycle->end)
            return cycle->name;
    }
    return NULL;
}

/* A row of a long recording goes to the cycle that holds its middle. */
static Segments *read_for_cycles(const char *path, const GPtrArray *cycles, const GPtrArray *uncut,
                                 Job *job, GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, (GPtrArray *)cycles, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)uncut, NULL, NULL);
    g_autoptr(Segments) given =
        segments_read(path, (SegmentFileOptions){.recordings = all, .job = job}, error);
    if (!given)
        return NULL;
    g_autoptr(Segments) moved = segments_new();
    int between = 0;
    for (int i = 0; i < given->count; i++) {
        Segment row = given->rows[i];
        int whole = recordings_index(uncut, row.recording);
        if (whole >= 0)
            row.recording = cycle_holding(&row, recordings_at(uncut, whole), cycles);
        between += !row.recording && !segment_is_background(&row);
        if (row.recording && !segments_add(moved, row, error))
            return NULL;
    }
    if (between)
        job_warn(job, "%s: %d rows lie between cycles, and are not learned from", path, between);
    segments_sort(moved);
    return g_steal_pointer(&moved);
}

static bool take_from_file(UserLabels *labels, const char *path, const Procedure *previous,
                           const GPtrArray *recordings, const GPtrArray *uncut, Job *job,
                           GError **error) {
    g_autoptr(Segments) given =
        uncut != recordings
            ? read_for_cycles(path, recordings, uncut, job, error)
            : segments_read(path, (SegmentFileOptions){.recordings = recordings, .job = job},
                            error);
    if (!given)
        return false;
    /* The file may be the corrected segments.csv of another procedure. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(Procedure) beside = procedure_open(folder, PROCEDURE_READ, NULL);
    int untouched = 0, unverified = 0;
    for (SegmentRun run = {0}; segments_next_run(given, &run);) {
        RowsOrigin origin = beside ? procedure_rows_origin(beside, run) : ROWS_NOT_OURS;
        RowsOrigin other = previous ? procedure_rows_origin(previous, run) : ROWS_NOT_OURS;
        origin = MIN(origin, other);
        untouched += origin == ROWS_AS_WRITTEN && has_confidence(run);
        unverified += origin == ROWS_NOT_OURS && has_confidence(run);
        const Recording *recording =
            recordings_at(recordings, recordings_index(recordings, run.rows->recording));
        if (!user_labels_check_times(run, recording, path, job, error) ||
            !add_word(labels->rows, run, origin != ROWS_AS_WRITTEN, error))
            return false;
    }
    if (unverified)
        job_warn(job,
                 "%s: %d recordings have rows with a confidence, and no procedure here shows which "
                 "you corrected, so all count as your word; remove the rows that should not",
                 path, unverified);
    if (labels->rows->count == 0)
        job_warn(job, "%s holds no label or correction of yours, so it changes nothing", path);
    if (untouched && labels->rows->count > 0) {
        g_autoptr(TaskGraph) all = task_graph_from_segments(given, error);
        if (!all)
            return false;
        labels->expected = task_graph_size(all);
    }
    return true;
}

static bool take_from_previous(UserLabels *labels, const Procedure *previous,
                               const GPtrArray *recordings, Job *job, GError **error) {
    int kept = 0;
    for (SegmentRun run = {0}; segments_next_run(previous->segments, &run);) {
        const char *name = run.rows->recording;
        int before = labels->rows->count;
        if (segments_of(labels->rows, name).count > 0)
            continue;
        if (!add_word(labels->rows, run, false, error))
            return false;
        if (labels->rows->count == before)
            continue;
        if (recordings_index(recordings, name) < 0)
            return fail(error, ERROR_USAGE,
                        "%s holds your labels for '%s', which is not among these recordings; add "
                        "it, choose another folder, or drop your edits with --force",
                        previous->folder, name);
        kept++;
    }
    if (kept) {
        job_note(job, "Keeping your segments of %d recording%s in %s; --force would drop them.",
                 kept, kept == 1 ? "" : "s", previous->folder);
        g_autoptr(TaskGraph) all = task_graph_from_segments(previous->segments, error);
        if (!all)
            return false;
        labels->expected = MAX(labels->expected, task_graph_size(all));
    }
    return true;
}

static bool flatten(UserLabels *labels, const GPtrArray *recordings, GError **error) {
    labels->constraints = alloc_new(Constraints, recordings->len, error);
    if (!labels->constraints)
        return false;
    labels->count = (int)recordings->len;
    bool complete = labels->expected > 0;
    for (SegmentRun run = {0}; segments_next_run(labels->rows, &run);) {
        int index = recordings_index(recordings, run.rows->recording), covered = 0;
        Labelling *known = &labels->constraints[index].given;
        if (!labelling_from_segments(known, recordings_at(recordings, index), run, labels->steps,
                                     ROW_UNKNOWN, error))
            return false;
        for (int row = 0; row < known->rows; row++)
            covered += known->step[row] != ROW_UNKNOWN;
        complete |= covered >= NEARLY_WHOLE * known->rows;
    }
    bool all_labelled = true;
    for (int i = 0; i < labels->count; i++)
        all_labelled &= constraints_any(&labels->constraints[i]);
    if (complete || all_labelled)
        labels->expected = MAX(labels->expected, task_graph_size(labels->steps));
    return true;
}

bool user_labels_gather(UserLabels *labels, const char *path, const Procedure *previous,
                        const GPtrArray *recordings, const GPtrArray *uncut, Job *job,
                        GError **error) {
    labels->rows = segments_new();
    if ((path && !take_from_file(labels, path, previous, recordings, uncut, job, error)) ||
        (previous && !take_from_previous(labels, previous, recordings, job, error)))
        return false;
    segments_sort(labels->rows);
    if (labels->rows->count == 0) {
        labels->steps = task_graph_new();
        return true;
    }
    labels->steps = task_graph_from_segments(labels->rows, error);
    return labels->steps && flatten(labels, recordings, error);
}

void user_labels_clear(UserLabels *labels) {
    for (int i = 0; i < labels->count; i++)
        constraints_clear(&labels->constraints[i]);
    g_free(labels->constraints);
    segments_free(labels->rows);
    task_graph_free(labels->steps);
}
