#include "procedure/user_labels.h"

#include "base/files.h"
#include "procedure/heard.h"
#include "procedure/known.h"
#include "procedure/names.h"
#include "procedure/rows.h"
#include "procedure/saying.h"
#include "procedure/stored.h"

/* Labels often run a little past their features. Further than this, the rate must be wrong. */
static const double MOST_OVERRUN = 0.25;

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

static bool check_marks(SegmentRun run, const Recording *recording, const char *path,
                        GError **error) {
    for (const Segment *mark = run.rows; mark < run.rows + run.count; mark++)
        if (!recording_has_time(recording, mark->start))
            return fail(error, ERROR_INPUT,
                        "%s:%d: this mark is at %g s, but '%s' runs from %g s to %g s; times are "
                        "seconds, and --rate gives the rows a second of feature tables",
                        path, mark->line, mark->start, recording->name, recording->start,
                        recording->end);
    return true;
}

static bool check_times(const Procedure *procedure, Words words, const char *path, Job *job,
                        GError **error) {
    for (WordKind kind = WORD_SEGMENTS; kind <= WORD_MARKS; kind++) {
        for (SegmentRun run = {0}; segments_next_run(words.rows[kind], &run);) {
            const Recording *recording =
                recordings_at(procedure->recordings,
                              recordings_index(procedure->recordings, run.rows->recording));
            if (kind == WORD_MARKS ? !check_marks(run, recording, path, error)
                                   : !user_labels_check_times(run, recording, path, job, error))
                return false;
        }
    }
    return true;
}

/* The long recordings that the procedure's are cycles of, as far as the cycles show them. */
static GPtrArray *wholes_new(const Procedure *procedure) {
    GPtrArray *wholes = recordings_new();
    for (int i = 0; procedure_has_cycles(procedure) && i < (int)procedure->recordings->len; i++) {
        const Recording *cycle = recordings_at(procedure->recordings, i);
        g_autofree char *name = procedure_whole_name_new(procedure, cycle);
        if (recordings_index(wholes, name) < 0)
            g_ptr_array_add(wholes, recording_new(name, cycle->path, cycle->kind));
        Recording *whole = recordings_at(wholes, recordings_index(wholes, name));
        whole->end = isfinite(whole->end) ? fmax(whole->end, cycle->end) : cycle->end;
        whole->rate = cycle->rate;
        whole->frame_rate = cycle->frame_rate;
    }
    return wholes;
}

static const char *cycle_holding(const Procedure *procedure, const Segment *row) {
    double middle = (row->start + row->end) / 2;
    for (int i = 0; i < (int)procedure->recordings->len; i++) {
        const Recording *cycle = recordings_at(procedure->recordings, i);
        if (cycle->start > middle || middle >= cycle->end)
            continue;
        g_autofree char *whole = procedure_whole_name_new(procedure, cycle);
        if (g_str_equal(whole, row->recording))
            return cycle->name;
    }
    return NULL;
}

/* A row of a long recording goes to the cycle that holds its middle. */
static bool move_to_cycles(const Procedure *procedure, Words words, const GPtrArray *wholes,
                           const char *path, Job *job, GError **error) {
    int between = 0;
    for (WordKind kind = WORD_SEGMENTS; kind <= WORD_TRANSCRIPTS; kind++) {
        Segments *rows = words.rows[kind];
        for (int i = 0; i < rows->count; i++) {
            Segment *row = &rows->rows[i];
            if (recordings_index(wholes, row->recording) < 0)
                continue;
            if (kind == WORD_TRANSCRIPTS)
                return fail(error, ERROR_INPUT,
                            "%s:%d: '%s' is cut into cycles, and a transcript is of one; name it "
                            "as '%s#1', or give the steps with --outline",
                            path, row->line, row->recording, row->recording);
            const char *cycle = cycle_holding(procedure, row);
            between += !cycle && !segment_is_background(row);
            row->recording = cycle ? segments_name(rows, cycle) : row->recording;
            row->step = cycle ? row->step : NULL;
        }
        rows_remove_emptied(rows);
        segments_sort(rows);
    }
    if (between)
        job_warn(job, "%s: %d rows lie between cycles, and are not learned from", path, between);
    return true;
}

static bool read_labels(const Procedure *procedure, Labels labels, Words *words, Job *job,
                        GError **error) {
    g_autoptr(GPtrArray) wholes = wholes_new(procedure), all = g_ptr_array_new();
    g_ptr_array_extend(all, procedure->recordings, NULL, NULL);
    g_ptr_array_extend(all, wholes, NULL, NULL);
    SegmentFileOptions options = {.recordings = all, .job = job, .text = labels.text};
    return words_read(words, labels.path, options, error) &&
           (!wholes->len || move_to_cycles(procedure, *words, wholes, labels.path, job, error)) &&
           check_times(procedure, *words, labels.path, job, error);
}

/* Such a file has been taken in by opening the procedure. */
static bool is_own_sheet(const Procedure *procedure, const char *path) {
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        g_autofree char *own = sheet_path_new(procedure, kind);
        if (json_array_size(procedure->stored->sheets[kind].versions) && paths_same_file(own, path))
            return true;
    }
    return false;
}

static void set_every(Procedure *procedure, const Segments *marks, const char *setting, Job *job) {
    if (g_strcmp0(setting, "every") == 0 && marks->count == 0)
        job_warn(job, "--marks every changes nothing, since there are no marks; their columns are "
                      "recording,time,step");
    for (SegmentRun run = {0}; setting && segments_next_run(marks, &run);) {
        if (g_str_equal(setting, "every"))
            json_object_set_new(procedure->every, run.rows->recording, json_true());
        else
            json_object_del(procedure->every, run.rows->recording);
    }
}

static bool has_rows(Words words) {
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        if (words.rows[kind]->count > 0)
            return true;
    return false;
}

/* From the least exact to the most, which then holds where they conflict. */
static bool say_all(Procedure *procedure, Words words, Job *job, GError **error) {
    static const WordKind order[] = {WORD_OUTLINE, WORD_TRANSCRIPTS, WORD_SEGMENTS, WORD_MARKS};
    for (WordKind kind = 0; kind < WORD_KINDS; kind++)
        names_follow(procedure, words.rows[kind], NULL, job);
    bool done = names_give(procedure, words, job, error);
    for (size_t i = 0; done && i < WORD_KINDS; i++)
        done = procedure_say(procedure, order[i], words.rows[order[i]], job, error);
    return done;
}

static bool take_outline(Procedure *procedure, Labels labels, Words *words, Job *job,
                         GError **error) {
    g_auto(Words) outline = words_new();
    segments_free(outline.rows[WORD_OUTLINE]);
    Segments *rows = outline.rows[WORD_OUTLINE] =
        outline_read(labels.outline, labels.text, NULL, error);
    if (!rows)
        return false;
    g_autoptr(GHashTable) names = words_names_new(outline);
    if (g_hash_table_size(names) == 0)
        return fail(error, ERROR_INPUT, "%s names no step; write one on each line", labels.outline);
    heard_sift(procedure, labels.outline, labels.from_start, &outline, &(int){0}, job);
    return rows_append_all(words->rows[WORD_OUTLINE], rows, error);
}

bool procedure_take_word(Procedure *procedure, Labels labels, int *least_steps, Job *job,
                         GError **error) {
    g_auto(Words) words = words_new();
    bool reading = labels.path && !is_own_sheet(procedure, labels.path);
    if (reading && !read_labels(procedure, labels, &words, job, error))
        return false;
    if (reading && !has_rows(words))
        job_warn(job, "%s holds no label or correction of yours, so it changes nothing",
                 labels.path);
    set_every(procedure, words.rows[WORD_MARKS]->count ? words.rows[WORD_MARKS] : procedure->marks,
              labels.marks, job);
    if (reading)
        heard_sift(procedure, labels.path, labels.from_start, &words, least_steps, job);
    return (!labels.outline || is_own_sheet(procedure, labels.outline) ||
            take_outline(procedure, labels, &words, job, error)) &&
           say_all(procedure, words, job, error);
}

bool procedure_keep_word(const Procedure *procedure, int *least_steps, Job *job, GError **error) {
    Words words = procedure_words(procedure);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (WordKind kind = WORD_SEGMENTS; kind <= WORD_TRANSCRIPTS; kind++) {
        for (int i = 0; i < words.rows[kind]->count; i++) {
            const Segment *row = &words.rows[kind]->rows[i];
            bool said = !segment_is_guess(row);
            if ((said ? g_hash_table_add(kept, (char *)row->recording) : row->notes != NULL) &&
                recordings_index(procedure->recordings, row->recording) < 0)
                return fail(error, ERROR_USAGE,
                            "%s holds your %s for '%s', which is not among these recordings; add "
                            "it, choose another folder, or drop your edits with --force",
                            procedure->folder, said ? "labels" : "notes", row->recording);
        }
    }
    guint count = g_hash_table_size(kept);
    if (count == 0)
        return true;
    job_note(job, "Keeping your labels of %u recording%s in %s.", count, count == 1 ? "" : "s",
             procedure->folder);
    *least_steps = MAX(*least_steps, rows_count_steps(procedure->segments));
    return true;
}
