#include "editor/shared.h"

#include "editor/changes.h"
#include "editor/conflicts.h"
#include "procedure/copy.h"

#include <string.h>

enum { LONGEST_WAIT = 20 * G_TIME_SPAN_SECOND, READ_AGAIN = 2 * G_TIME_SPAN_SECOND };

void editor_publish(Editor *editor) {
    editor->revision++;
    g_clear_pointer(&editor->state, g_bytes_unref);
    g_cond_broadcast(&editor->news);
}

/* Takes the object. */
static void add_conflict(Editor *editor, json_t *conflict) {
    json_object_set_new(conflict, "id", json_integer(++editor->conflicts_made));
    json_array_append_new(editor->conflicts, conflict);
}

static void add_remark(void *editor, int level G_GNUC_UNUSED, const char *message) {
    add_conflict(editor, json_pack("{so}", "message", json_text(message)));
}

static Procedure *read_procedure(Editor *editor, Procedure **copy, GError **error) {
    g_autoptr(Procedure) procedure = procedure_open(editor->folder, PROCEDURE_READ, error);
    if (!procedure || !procedure_need_model(procedure, error) ||
        !(*copy = procedure_copy(procedure, error)))
        return NULL;
    procedure_tell(procedure, &(Job){.log = add_remark, .log_user = editor});
    return g_steal_pointer(&procedure);
}

/* Undoing past this would take back what the other program said, so the history ends here. */
static void take_theirs(Editor *editor, Procedure *theirs, Procedure *copy) {
    g_autoptr(json_t) lost = lost_words_new(editor->opened, editor->procedure, theirs);
    for (size_t i = 0; i < json_array_size(lost); i++)
        add_conflict(editor, json_incref(json_array_get(lost, i)));
    editor->unlearned = editor_is_learning(editor) || editor->unlearnable ||
                        !words_are_same(editor->procedure, theirs);
    editor->unasked = true;
    editor_drop_lesson(editor);
    history_clear(&editor->history);
    procedure_free(editor->procedure);
    procedure_free(editor->opened);
    editor->procedure = theirs;
    editor->opened = copy;
}

bool editor_catch_up(Editor *editor, GError **error) {
    bool stale = procedure_stale(editor->procedure);
    if (!stale && !editor->unreadable)
        return true;
    g_autoptr(GError) cause = NULL;
    Procedure *copy = NULL, *theirs = stale ? read_procedure(editor, &copy, &cause) : NULL;
    if (theirs)
        take_theirs(editor, theirs, copy);
    g_free(editor->unreadable);
    editor->unreadable = cause ? g_strdup(cause->message) : NULL;
    editor->next_read = cause ? g_get_monotonic_time() + READ_AGAIN : 0;
    editor_publish(editor);
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return !editor->unreadable;
}

void editor_refresh(Editor *editor) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&editor->mutex);
    if (g_get_monotonic_time() >= editor->next_read)
        editor_catch_up(editor, NULL);
}

bool editor_commit(Editor *editor, Procedure *copy, GError **error) {
    if (!procedure_lock(editor->procedure, error))
        return false;
    procedure_exchange(editor->procedure, copy);
    bool saved = procedure_save(editor->procedure, error);
    procedure_unlock(editor->procedure);
    if (!saved)
        procedure_exchange(editor->procedure, copy);
    else if (copy->planner && !editor->procedure->planner)
        add_remark(
            editor, LOG_WARNING,
            "The planner knew the old steps and is retired; run stepwise train-planner again.");
    editor->unreported |= saved;
    return saved;
}

static ChangeOutcome edit(Editor *editor, json_t *change, GError **error) {
    g_autofree char *conflict = change_conflict_new(editor->procedure, change);
    if (conflict) {
        g_set_error_literal(error, STEPWISE_ERROR, ERROR_INPUT, conflict);
        return CHANGE_CONFLICTS;
    }
    g_autoptr(Procedure) copy = procedure_copy(editor->procedure, error);
    if (copy && !change_apply(copy, change, error))
        return CHANGE_WRONG;
    if (!copy || !editor_commit(editor, copy, error))
        return CHANGE_NOT_SAVED;
    bool teaches = change_teaches(change, copy, editor->procedure);
    const char *label = json_get_text(change, "label");
    history_add(&editor->history, g_steal_pointer(&copy), editor_is_learning(editor),
                label ? label : json_get_text(change, "kind"));
    if (editor->meanwhile)
        json_array_append(editor->meanwhile, change);
    editor->unlearned |= teaches;
    editor->unasked |= !teaches; /* a question names its guess */
    return CHANGE_SAVED;
}

/* Undoes or redoes: the entry and the present change places. */
static ChangeOutcome travel(Editor *editor, GQueue *from, GQueue *to, const char *expected,
                            GError **error) {
    Entry *entry = g_queue_peek_head(from);
    if (expected && g_strcmp0(expected, history_label(from)) != 0) {
        g_set_error(error, STEPWISE_ERROR, ERROR_INPUT,
                    "Meanwhile the procedure was changed in another tab or program.");
        return CHANGE_CONFLICTS;
    }
    if (!entry)
        return CHANGE_SAVED;
    if (!editor_commit(editor, entry->procedure, error))
        return CHANGE_NOT_SAVED;
    bool was_learning = editor_is_learning(editor);
    editor->unlearned = entry->unlearned;
    entry->unlearned = was_learning;
    editor->unasked = true;
    editor_drop_lesson(editor);
    g_queue_push_head(to, g_queue_pop_head(from));
    return CHANGE_SAVED;
}

static ChangeOutcome dismiss(Editor *editor, const json_t *id) {
    for (size_t i = json_array_size(editor->conflicts); i-- > 0;)
        if (json_equal(json_object_get(json_array_get(editor->conflicts, i), "id"), id))
            json_array_remove(editor->conflicts, i);
    return CHANGE_SAVED;
}

static ChangeOutcome dispatch(Editor *editor, json_t *change, GError **error) {
    const char *kind = json_get_text(change, "kind"), *expected = json_get_text(change, "expected");
    History *history = &editor->history;
    if (g_strcmp0(kind, "dismiss") == 0)
        return dismiss(editor, json_object_get(change, "conflict"));
    if (!editor_catch_up(editor, error))
        return CHANGE_NOT_SAVED;
    if (g_strcmp0(kind, "undo") == 0)
        return travel(editor, &history->undo, &history->redo, expected, error);
    if (g_strcmp0(kind, "redo") == 0)
        return travel(editor, &history->redo, &history->undo, expected, error);
    return edit(editor, change, error);
}

ChangeOutcome editor_change(Editor *editor, json_t *change, GError **error) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&editor->mutex);
    ChangeOutcome outcome = dispatch(editor, change, error);
    if (outcome == CHANGE_SAVED)
        editor_publish(editor);
    return outcome;
}

GBytes *editor_state(Editor *editor, int64_t after) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&editor->mutex);
    int64_t until = g_get_monotonic_time() + LONGEST_WAIT;
    while (editor->revision <= after && !editor->stopped &&
           g_cond_wait_until(&editor->news, &editor->mutex, until))
        continue;
    if (!editor->state) {
        g_autoptr(json_t) state = editor_state_new(editor);
        char *text = json_dumps(state, JSON_COMPACT | JSON_DIGITS);
        editor->state = text ? g_bytes_new_take(text, strlen(text)) : NULL;
    }
    return editor->state ? g_bytes_ref(editor->state) : NULL;
}

Procedure *editor_copy(Editor *editor, GError **error) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&editor->mutex);
    return procedure_copy(editor->procedure, error);
}

GPtrArray *editor_recordings(Editor *editor) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&editor->mutex);
    return g_ptr_array_ref(editor->procedure->recordings);
}

Job *editor_job(Editor *editor) {
    return &editor->job;
}

Editor *editor_open(const char *folder, ReportWriter write_report, Job *job, GError **error) {
    Editor *editor = g_new(Editor, 1);
    *editor = (Editor){.folder = g_strdup(folder),
                       .caller = job,
                       .job = {job->threads},
                       .lesson = {job->threads},
                       .write_report = write_report,
                       .conflicts = json_array(),
                       .questions = json_array(),
                       .unasked = true,
                       .revision = 1};
    g_mutex_init(&editor->mutex);
    g_cond_init(&editor->news);
    editor->procedure = read_procedure(editor, &editor->opened, error);
    /* Better to hear of a folder that cannot be written now than after the first change. */
    if (editor->procedure && procedure_lock(editor->procedure, error)) {
        procedure_unlock(editor->procedure);
        editor->learner = g_thread_try_new("learner", editor_learn_on, editor, error);
    }
    if (!editor->learner)
        g_clear_pointer(&editor, editor_free);
    return editor;
}

void editor_stop(Editor *editor) {
    g_mutex_lock(&editor->mutex);
    editor->stopped = true;
    editor->job.cancelled = true;
    editor->unlearned = editor_is_learning(editor);
    editor_drop_lesson(editor);
    g_cond_broadcast(&editor->news);
    g_mutex_unlock(&editor->mutex);
    g_thread_join(editor->learner);
}

void editor_free(Editor *editor) {
    g_autoptr(GError) error = NULL;
    if (editor->unreported && !editor->write_report(editor->procedure, &(Job){0}, &error))
        job_warn(editor->caller, "%s", error->message);
    if (editor->unlearned)
        job_note(editor->caller,
                 "Your last changes are saved but not yet learned from; run `stepwise relearn %s`.",
                 editor->folder);
    history_clear(&editor->history);
    procedure_free(editor->procedure);
    procedure_free(editor->opened);
    json_decref(editor->conflicts);
    json_decref(editor->questions);
    g_bytes_unref(editor->state);
    g_free(editor->unreadable);
    g_free(editor->unlearnable);
    g_free(editor->folder);
    g_cond_clear(&editor->news);
    g_mutex_clear(&editor->mutex);
    g_free(editor);
}
