#include "procedure/names.h"

#include "base/limits.h"
#include "base/matrix.h"
#include "procedure/rows.h"
#include "procedure/saying.h"
#include "procedure/stored.h"

bool step_name_is_made_up(const char *name) {
    const char *number = g_str_has_prefix(name, "step-") ? name + strlen("step-") : "";
    return *number && !number[strspn(number, "0123456789")];
}

char *made_up_name_new(int number, const TaskGraph *graph, const TaskGraph *other) {
    for (;; number++) {
        g_autofree char *name = g_strdup_printf("step-%d", number);
        if (task_graph_find(graph, name) < 0 && task_graph_find(other, name) < 0)
            return g_steal_pointer(&name);
    }
}

static void warn_of_resemblance(const Procedure *procedure, const char *name, int known, Job *job) {
    for (int i = 0; i < known; i++) {
        const char *other = task_graph_step(procedure->graph, i)->name;
        if (names_resemble(name, other)) {
            job_warn(job,
                     "'%s' makes a new step, though it resembles '%s'; if they are one, correct "
                     "the name, or merge them with `stepwise rename`",
                     name, other);
            return;
        }
    }
}

bool names_admit(Procedure *procedure, const Segments *rows, Job *job, GError **error) {
    TaskGraph *graph = procedure->graph;
    int known = task_graph_size(graph);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < rows->count; i++) {
        const Segment *row = &rows->rows[i];
        if (!g_hash_table_add(seen, (char *)row->step) || segment_is_background(row) ||
            task_graph_find(graph, row->step) >= 0)
            continue;
        if (task_graph_size(graph) == LIMIT_STEPS)
            return fail(error, ERROR_LIMIT,
                        "%s: with '%s', your labels name more than the limit of %d steps; give "
                        "one task at a time",
                        procedure->folder, row->step, LIMIT_STEPS);
        warn_of_resemblance(procedure, row->step, known, job);
        task_graph_step(graph, task_graph_add_step(graph, row->step))->optional = true;
        procedure->new_steps++;
    }
    return true;
}

static const char *name_of_id(const TaskGraph *graph, const json_t *id) {
    int index = task_graph_find_id(graph, json_integer_value(id));
    if (index >= 0)
        return task_graph_step(graph, index)->name;
    return json_is_integer(id) && json_integer_value(id) == 0 ? BACKGROUND : NULL;
}

static const char *present_name(const Procedure *procedure, const char *name, const json_t *ids,
                                Job *job) {
    const char *present = name_of_id(procedure->graph, json_object_get(ids, name));
    if (present || task_graph_find(procedure->graph, name) >= 0)
        return present ? present : name;
    present = name_of_id(procedure->graph, json_object_get(procedure->stored->former, name));
    if (present)
        job_note(job, "'%s' is read as '%s', to which you renamed it.", name, present);
    return present ? present : name;
}

void names_follow(const Procedure *procedure, Segments *rows, const json_t *ids, Job *job) {
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < rows->count; i++) {
        char *name = (char *)rows->rows[i].step;
        if (!g_hash_table_contains(followed, name))
            g_hash_table_insert(
                followed, name,
                (char *)segments_name(rows, present_name(procedure, name, ids, job)));
        rows->rows[i].step = g_hash_table_lookup(followed, name);
    }
    segments_sort(rows);
}

static void replace_id(json_t *ids, int old_id, int id) {
    for (void *at = json_object_iter(ids); at; at = json_object_iter_next(ids, at))
        if (json_integer_value(json_object_iter_value(at)) == old_id)
            json_object_iter_set_new(ids, at, json_integer(id));
}

void names_remember(Procedure *procedure, const char *name, int old_id, int id) {
    Stored *stored = procedure->stored;
    json_object_set_new(stored->former, name, json_integer(id));
    replace_id(stored->former, old_id, id);
    for (WordKind kind = 0; kind < WORD_KINDS; kind++) {
        const json_t *versions = stored->sheets[kind].versions;
        for (size_t i = 0; i < json_array_size(versions); i++)
            replace_id(json_object_get(json_array_get(versions, i), "steps"), old_id, id);
    }
}

void names_forget(Procedure *procedure, const char *name) {
    json_object_del(procedure->stored->former, name);
}

/* shared is new names x steps. A mark counts as a second. */
static void count_shared(Matrix shared, const TaskGraph *fresh, const Procedure *procedure,
                         const Segments *rows) {
    g_autoptr(GHashTable) index = segments_index_new(procedure->segments);
    for (int i = 0; i < rows->count; i++) {
        const Segment *row = &rows->rows[i];
        int name = task_graph_find(fresh, row->step);
        SegmentRun run = name < 0 ? (SegmentRun){0} : segments_indexed(index, row->recording);
        for (int j = 0; j < run.count; j++) {
            const Segment *guess = &run.rows[j];
            double time = row->start < row->end
                              ? rows_overlap(row, guess)
                              : guess->start <= row->start && row->start < guess->end;
            int step = time > 0 ? task_graph_find(procedure->graph, guess->step) : -1;
            if (step >= 0)
                matrix_row(shared, name)[step] += (float)time;
        }
    }
}

static void rule_out(Matrix shared, int name, int step) {
    for (int i = 0; i < shared.rows; i++)
        matrix_row(shared, i)[step] = 0;
    for (int i = 0; name >= 0 && i < shared.cols; i++)
        matrix_row(shared, name)[i] = 0;
}

static TaskGraph *new_names_new(const TaskGraph *graph, Words words) {
    TaskGraph *fresh = task_graph_new();
    for (WordKind kind = WORD_SEGMENTS; kind <= WORD_MARKS; kind++) {
        for (int i = 0; i < words.rows[kind]->count && task_graph_size(fresh) < LIMIT_STEPS; i++) {
            const Segment *row = &words.rows[kind]->rows[i];
            if (!segment_is_background(row) && !step_name_is_made_up(row->step) &&
                task_graph_find(graph, row->step) < 0 && task_graph_find(fresh, row->step) < 0)
                task_graph_add_step(fresh, row->step);
        }
    }
    return fresh;
}

bool names_give(Procedure *procedure, Words words, Job *job, GError **error) {
    const TaskGraph *graph = procedure->graph;
    g_autoptr(TaskGraph) fresh = new_names_new(graph, words);
    g_auto(Matrix) shared = {0};
    if (task_graph_size(fresh) == 0 || task_graph_size(graph) == 0)
        return true;
    if (!matrix_alloc(&shared, task_graph_size(fresh), task_graph_size(graph), error))
        return false;
    count_shared(shared, fresh, procedure, words.rows[WORD_SEGMENTS]);
    count_shared(shared, fresh, procedure, words.rows[WORD_MARKS]);
    g_autoptr(GHashTable) named = words_names_new(procedure_words(procedure));
    g_autoptr(GHashTable) coming = words_names_new(words);
    for (int step = 0; step < shared.cols; step++) {
        const char *name = task_graph_step(graph, step)->name;
        if (!step_name_is_made_up(name) || g_hash_table_contains(named, name) ||
            g_hash_table_contains(coming, name))
            rule_out(shared, -1, step);
    }
    g_autofree int *step_of = g_new0(int, shared.rows); /* from 1 */
    for (;;) {
        size_t best = 0;
        for (size_t i = 0; i < matrix_size(shared); i++)
            best = shared.data[i] > shared.data[best] ? i : best;
        if (shared.data[best] == 0)
            break;
        int name = (int)(best / shared.cols), step = (int)(best % shared.cols);
        warn_of_resemblance(procedure, task_graph_step(fresh, name)->name, shared.cols, job);
        step_of[name] = step + 1;
        rule_out(shared, name, step);
    }
    for (int name = 0; name < shared.rows; name++) {
        if (!step_of[name])
            continue;
        job_note(job, "'%s' takes the name '%s' from your labels.",
                 task_graph_step(graph, step_of[name] - 1)->name,
                 task_graph_step(fresh, name)->name);
        step_set_name(procedure, step_of[name] - 1, task_graph_step(fresh, name)->name);
    }
    return true;
}

void names_release(Procedure *procedure, GHashTable *named_before) {
    g_autoptr(GHashTable) named = words_names_new(procedure_words(procedure));
    for (int i = 0; i < task_graph_size(procedure->graph); i++) {
        Step *step = task_graph_step(procedure->graph, i);
        if (!g_hash_table_contains(named_before, step->name) ||
            g_hash_table_contains(named, step->name))
            continue;
        g_autofree char *old = g_strdup(step->name);
        g_autofree char *name = made_up_name_new(i + 1, procedure->graph, procedure->graph);
        step_set_name(procedure, i, name);
        json_object_del(procedure->stored->former, old);
        g_clear_pointer(&step->notes.description, g_free);
    }
}
