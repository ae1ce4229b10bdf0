#include "review/rules.h"

static void count_orders(Rules *rules) {
    int steps = rules->steps;
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    for (int step = 0; step < steps; step++)
        g_hash_table_insert(indexes, task_graph_step(rules->reference.graph, step)->name,
                            GINT_TO_POINTER(step + 1));
    g_autofree int *order = g_new(int, steps + 1);
    g_autofree bool *seen = g_new0(bool, steps + 1);
    for (SegmentRun run = {0}; segments_next_run(rules->sound, &run);) {
        int count = 0;
        for (int i = 0; i < run.count; i++) {
            int step = GPOINTER_TO_INT(g_hash_table_lookup(indexes, run.rows[i].step)) - 1;
            if (step < 0 || seen[step])
                continue;
            for (int j = 0; j < count; j++)
                rules->shown[order[j] * steps + step]++;
            seen[order[count++] = step] = true;
        }
        for (int j = 0; j < count; j++)
            seen[order[j]] = false;
    }
}

bool rules_make(Rules *rules, Reference reference, GError **error) {
    int steps = task_graph_size(reference.graph);
    *rules = (Rules){reference, steps};
    if (!(rules->before = task_graph_closure_new(reference.graph, error)) ||
        !(rules->sound = reference_sound_segments_new(reference, error)) ||
        !(rules->shown = alloc_new(int, (size_t)steps *steps, error)))
        return false;
    count_orders(rules);
    return true;
}

void rules_clear(Rules *rules) {
    g_clear_pointer(&rules->before, g_free);
    g_clear_pointer(&rules->sound, segments_free);
    g_clear_pointer(&rules->shown, g_free);
}
