/* Pairing a table's columns with those of the others by name. */
#include "features/table.h"

#include <string.h>

static char *folded_new(const char *name) {
    char *folded = g_utf8_casefold(name, -1), *end = folded;
    for (const char *at = folded; *at; at++)
        if (!strchr(" _", *at))
            *end++ = *at;
    *end = '\0';
    return folded;
}

/* Names that differ only in case or spacing still pair, unless the table has both. */
static GArray *picks_new(char *const *own, char *const *names) {
    g_autoptr(GHashTable) exact = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; own[i]; i++) {
        char *key = folded_new(own[i]);
        g_hash_table_insert(exact, own[i], GINT_TO_POINTER(i + 1));
        g_hash_table_insert(folded, key,
                            GINT_TO_POINTER(g_hash_table_contains(folded, key) ? 0 : i + 1));
    }
    GArray *picks = g_array_new(false, false, sizeof(int));
    for (; *names; names++) {
        g_autofree char *key = folded_new(*names);
        void *found = g_hash_table_lookup(exact, *names);
        int pick = GPOINTER_TO_INT(found ? found : g_hash_table_lookup(folded, key)) - 1;
        g_array_append_val(picks, pick);
    }
    return picks;
}

static const char *first_unpicked(const Table *table, const GArray *picks) {
    g_autofree bool *picked = g_new0(bool, table->cols);
    for (guint i = 0; i < picks->len; i++)
        if (g_array_index(picks, int, i) >= 0)
            picked[g_array_index(picks, int, i)] = true;
    for (int i = 0; i < table->cols; i++)
        if (!picked[i])
            return table->text.names[i];
    return NULL;
}

bool table_pair(Table *table, const char *path, char *const *names, const char *model, Job *job,
                GError **error) {
    g_autoptr(GArray) picks = picks_new(table->text.names, names);
    const char *lacking = NULL, *empty = NULL, *extra = first_unpicked(table, picks);
    bool in_place = table->cols == (int)picks->len;
    for (int i = (int)picks->len; i-- > 0;) {
        int pick = g_array_index(picks, int, i);
        if (pick < 0)
            *(g_strv_contains((const char *const *)table->text.empty, names[i]) ? &empty
                                                                                : &lacking) =
                names[i];
        in_place &= pick < 0 || pick == i;
    }
    if (lacking && in_place) {
        job_warn(job, "%s has '%s' where %s has '%s'; pairing their columns by position", path,
                 extra ? extra : "", model, lacking);
        return true;
    }
    if (lacking)
        return fail(error, ERROR_INPUT,
                    "%s has no column of numbers '%s', which %s has; give all tables the same "
                    "headings, or learn without it by --columns 'skip=%s'",
                    path, lacking, model, lacking);
    if (empty)
        job_warn(job, "%s has no value at all under '%s'; taking it for 0", path, empty);
    if (extra)
        job_warn(job, "%s has the column '%s', which %s lacks; passing over it", path, extra,
                 model);
    g_clear_pointer(&table->picks, g_array_unref);
    table->picks = g_steal_pointer(&picks);
    return true;
}
