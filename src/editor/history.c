#include "editor/history.h"

/* It trades memory against how far back the user can go. */
enum { MOST_ENTRIES = 100 };

static void entry_free(void *data) {
    Entry *entry = data;
    procedure_free(entry->procedure);
    g_free(entry->label);
    g_free(entry);
}

void history_add(History *history, Procedure *before, bool unlearned, const char *label) {
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){before, unlearned, g_strdup(label)};
    g_queue_push_head(&history->undo, entry);
    if (history->undo.length > MOST_ENTRIES)
        entry_free(g_queue_pop_tail(&history->undo));
    g_queue_clear_full(&history->redo, entry_free);
}

const char *history_label(const GQueue *entries) {
    return entries->head ? ((const Entry *)entries->head->data)->label : NULL;
}

void history_clear(History *history) {
    g_queue_clear_full(&history->undo, entry_free);
    g_queue_clear_full(&history->redo, entry_free);
}
