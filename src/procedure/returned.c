#include "procedure/returned.h"

#include "procedure/rows.h"
#include "procedure/stored.h"

/* A procedure's segments as they were saved, and as earlier updates found them. */
static GPtrArray *versions_new(const Procedure *procedure) {
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)segments_free);
    const json_t *found = procedure ? procedure->stored->sheets[WORD_SEGMENTS].versions : NULL;
    for (size_t i = 0; procedure && i <= json_array_size(found); i++) {
        const char *name = i == 0 ? stored_file(procedure, "segments")
                                  : json_get_text(json_array_get(found, i - 1), "file");
        Segments *rows = sheet_version_read(procedure, name, WORD_SEGMENTS);
        if (rows)
            g_ptr_array_add(all, rows);
    }
    return all;
}

static bool has_guess(SegmentRun run) {
    for (int i = 0; i < run.count; i++)
        if (segment_is_guess(&run.rows[i]))
            return true;
    return false;
}

/* The same rows as a procedure had them, with their confidences; or none. */
static SegmentRun find_alike(const Procedure *procedure, GPtrArray *versions, SegmentRun run) {
    for (guint i = 0; procedure && i <= versions->len; i++) {
        const Segments *rows = i < versions->len ? versions->pdata[i] : procedure->segments;
        SegmentRun saved = segments_of(rows, run.rows->recording);
        if (rows_same(saved, run))
            return saved;
    }
    return (SegmentRun){0};
}

typedef struct {
    const Procedure *procedure, *beside; /* the second may be NULL */
    GPtrArray *own, *others;             /* their versions */
    ConfidenceKind confidence;
    int unverified; /* recordings */
} Origins;

/* Gives the recording's guesses a confidence, and the user's word none. */
static void tell_guesses(Origins *origins, Segment *rows, SegmentRun run) {
    SegmentRun saved = find_alike(origins->procedure, origins->own, run);
    saved = saved.count ? saved : find_alike(origins->beside, origins->others, run);
    if (origins->confidence != CONFIDENCE_COPIED && !has_guess(run)) {
        for (int i = 0; i < saved.count; i++)
            rows[i].confidence = saved.rows[i].confidence;
        return;
    }
    if (origins->confidence == CONFIDENCE_CHECKED || has_guess(saved) || !has_guess(run))
        return;
    origins->unverified +=
        !written_has_recording(origins->procedure, rows->recording) &&
        !(origins->beside && written_has_recording(origins->beside, rows->recording));
    for (int i = 0; i < run.count; i++)
        rows[i].confidence = NAN;
}

void returned_sift(const Procedure *procedure, const char *path, Words *words, int *least_steps,
                   Job *job) {
    Segments *given = words->rows[WORD_SEGMENTS];
    SegmentRun all = {given->rows, given->count};
    if (words->confidence == CONFIDENCE_COPIED && !has_guess(all))
        return;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(Procedure) beside = procedure_open(folder, PROCEDURE_READ, NULL);
    g_autoptr(GPtrArray) own = versions_new(procedure), others = versions_new(beside);
    Origins origins = {procedure, beside, own, others, words->confidence};
    for (SegmentRun run = {0}; segments_next_run(given, &run);)
        tell_guesses(&origins, given->rows + (run.rows - given->rows), run);
    if (origins.unverified)
        job_warn(job,
                 "%s: %d recordings have rows with a confidence, and no procedure here shows which "
                 "you corrected, so all count as your word; remove the rows that should not",
                 path, origins.unverified);
    if (!has_guess(all))
        return;
    /* It is an export, so the user's rows that it carries back unchanged are not said anew. */
    int steps = rows_count_steps(given);
    for (SegmentRun run = {0}; segments_next_run(given, &run);) {
        SegmentRun saved = find_alike(procedure, own, run);
        for (int i = 0; i < run.count; i++)
            if (segment_is_guess(&run.rows[i]) ||
                (saved.count && !segment_is_guess(&saved.rows[i])))
                given->rows[run.rows - given->rows + i].step = NULL;
    }
    rows_remove_emptied(given);
    if (given->count > 0)
        *least_steps = MAX(*least_steps, steps);
    else
        job_warn(job, "%s holds no new label or correction of yours among its segments", path);
}
