/* The work in the background. Each piece runs on a copy, without the mutex. */
#include "editor/shared.h"

#include "base/locale.h"
#include "editor/changes.h"
#include "procedure/copy.h"
#include "procedure/learning.h"
#include "review/questions.h"

enum { QUESTIONS = 20 };
/* The report waits for a pause in the user's work, since learning would have to wait for it. */
enum { PAUSE = 3 * G_TIME_SPAN_SECOND };

bool editor_is_learning(const Editor *editor) {
    return editor->unlearned || editor->meanwhile;
}

void editor_drop_lesson(Editor *editor) {
    editor->lesson.cancelled = true;
    g_clear_pointer(&editor->meanwhile, json_decref);
}

/* The changes that came during the learning are made again on what it gave. */
static bool take_lesson(Editor *editor, Procedure *learned, GError **error) {
    for (size_t i = 0; i < json_array_size(editor->meanwhile); i++) {
        if (!change_apply(learned, json_array_get(editor->meanwhile, i), NULL))
            return editor->unlearned = true;
    }
    if (!editor_commit(editor, learned, error))
        return false;
    editor->learned++;
    editor->unasked = true;
    return true;
}

static void learn(Editor *editor) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Procedure) copy = procedure_copy(editor->procedure, &error);
    editor->unlearned = false;
    editor->lesson.cancelled = false;
    editor->meanwhile = json_array();
    g_mutex_unlock(&editor->mutex);
    bool learned = copy && procedure_relearn(copy, &editor->lesson, &error);
    g_mutex_lock(&editor->mutex);
    bool readable = editor_catch_up(editor, NULL);
    if (!editor->meanwhile)
        return;
    editor->unlearned |= !readable;
    if (learned && readable)
        take_lesson(editor, copy, &error);
    g_free(editor->unlearnable);
    editor->unlearnable = error ? g_strdup(error->message) : NULL;
    g_clear_pointer(&editor->meanwhile, json_decref);
    editor_publish(editor);
}

static void ask(Editor *editor) {
    g_autoptr(Procedure) copy = procedure_copy(editor->procedure, NULL);
    editor->unasked = false;
    g_mutex_unlock(&editor->mutex);
    json_t *questions =
        copy ? questions_new((Reference){copy->graph, copy->recordings, copy->segments},
                             copy->marks, QUESTIONS)
             : NULL;
    g_mutex_lock(&editor->mutex);
    json_decref(editor->questions);
    editor->questions = questions ? questions : json_array();
    editor_publish(editor);
}

/* A failure shows when the editor ends, and tries once more. */
static void report_after_pause(Editor *editor) {
    int64_t revision = editor->revision;
    if (g_cond_wait_until(&editor->news, &editor->mutex, g_get_monotonic_time() + PAUSE) ||
        revision != editor->revision)
        return;
    g_autoptr(Procedure) copy = procedure_copy(editor->procedure, NULL);
    editor->unreported = false;
    g_mutex_unlock(&editor->mutex);
    bool written = copy && editor->write_report(copy, &editor->job, NULL);
    g_mutex_lock(&editor->mutex);
    editor->unreported |= !written;
}

void *editor_learn_on(void *data) {
    Editor *editor = data;
    g_auto(PlainLocale) locale = plain_locale_enter();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&editor->mutex);
    while (!editor->stopped) {
        if (editor->unasked)
            ask(editor);
        else if (editor->unlearned && !editor->unreadable)
            learn(editor);
        else if (editor->unreported)
            report_after_pause(editor);
        else
            g_cond_wait(&editor->news, &editor->mutex);
    }
    return NULL;
}
