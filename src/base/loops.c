#include "base/loops.h"

Loop loop_new(void) {
    return (Loop){g_array_new(false, false, sizeof(int))};
}

void loop_clear(Loop *loop) {
    g_clear_pointer(&loop->steps, g_array_unref);
}

GArray *loops_new(void) {
    GArray *loops = g_array_new(false, true, sizeof(Loop));
    g_array_set_clear_func(loops, (GDestroyNotify)loop_clear);
    return loops;
}

int loop_place(const Loop *loop, int step) {
    for (int place = 0; place < loop_size(loop); place++)
        if (loop_step(loop, place) == step)
            return place;
    return -1;
}

int task_graph_loop_of(const TaskGraph *graph, int step) {
    for (int i = 0; i < task_graph_loops(graph); i++)
        if (loop_place(task_graph_loop(graph, i), step) >= 0)
            return i;
    return -1;
}

void task_graph_add_loop(TaskGraph *graph, const Loop *loop) {
    Loop copy = {g_array_copy(loop->steps), loop->least, loop->most};
    g_array_append_val(graph->loops, copy);
    for (int place = 0; place < loop_size(loop); place++)
        task_graph_step(graph, loop_step(loop, place))->repeats = true;
}

void task_graph_take_loops(TaskGraph *graph, const TaskGraph *other, const int *becomes) {
    g_autoptr(GArray) loops = g_array_ref(other->loops); /* the two graphs may be one */
    g_array_unref(graph->loops);
    graph->loops = loops_new();
    for (guint i = 0; i < loops->len; i++) {
        Loop old = g_array_index(loops, Loop, i);
        g_auto(Loop) loop = loop_new();
        for (int place = 0; place < loop_size(&old); place++) {
            int step = becomes[loop_step(&old, place)];
            if (step >= 0 && loop_place(&loop, step) < 0 && task_graph_loop_of(graph, step) < 0)
                g_array_append_val(loop.steps, step);
        }
        loop.least = old.least;
        loop.most = old.most;
        if (loop_size(&loop) > 0)
            task_graph_add_loop(graph, &loop);
    }
    graph->loops_edited = other->loops_edited;
}

bool task_graph_prune_loops(TaskGraph *graph) {
    int before = task_graph_loops(graph);
    for (int step = 0; step < task_graph_size(graph); step++) {
        int loop = task_graph_step(graph, step)->repeats ? -1 : task_graph_loop_of(graph, step);
        if (loop >= 0)
            g_array_remove_index(graph->loops, loop);
    }
    return task_graph_loops(graph) < before;
}

json_t *loops_to_json(const TaskGraph *graph) {
    json_t *list = json_array();
    for (int i = 0; i < task_graph_loops(graph); i++) {
        const Loop *loop = task_graph_loop(graph, i);
        json_t *names = json_array();
        for (int place = 0; place < loop_size(loop); place++)
            json_array_append_new(
                names, json_string(task_graph_step(graph, loop_step(loop, place))->name));
        json_array_append_new(
            list, json_pack("{so s[ii]}", "steps", names, "counts", loop->least, loop->most));
    }
    return list;
}

static bool read_loop_step(const TaskGraph *graph, Loop *loop, const char *name, const json_t *ids,
                           GError **error) {
    int step = task_graph_find(graph, name);
    const json_t *id = step < 0 ? json_object_get(ids, name) : NULL;
    step = id ? task_graph_find_id(graph, json_integer_value(id)) : step;
    bool taken = step >= 0 && (loop_place(loop, step) >= 0 || task_graph_loop_of(graph, step) >= 0);
    if (step < 0 && !id)
        return fail(error, ERROR_INPUT,
                    "a loop names '%s', which is not among the steps; correct or remove the loop",
                    name);
    if (taken && !id)
        return fail(error, ERROR_INPUT, "the loops name '%s' twice; keep it in one place", name);
    if (step >= 0 && !taken)
        g_array_append_val(loop->steps, step);
    return true;
}

static bool read_loop(TaskGraph *graph, json_t *object, size_t number, const json_t *ids,
                      GError **error) {
    g_auto(Loop) loop = loop_new();
    json_t *names = NULL;
    json_int_t least = 0, most = 0;
    bool sound =
        json_unpack(object, "{so s[II!]}", "steps", &names, "counts", &least, &most) == 0 &&
        json_array_size(names) > 0 && least >= 0 && least <= most && most > 0 && most <= G_MAXINT;
    for (size_t i = 0; sound && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        sound = name != NULL;
        if (name && !read_loop_step(graph, &loop, name, ids, error))
            return false;
    }
    if (!sound)
        return fail(error, ERROR_INPUT,
                    "loop number %zu is not like {\"steps\": [\"place\", \"tighten\"], \"counts\": "
                    "[4, 6]}, with the least count first; write it that way",
                    number);
    Loop read = {g_array_ref(loop.steps), (int)least, (int)most};
    if (loop_size(&read) > 0)
        g_array_append_val(graph->loops, read);
    else
        loop_clear(&read);
    return true;
}

bool loops_from_json(TaskGraph *graph, const json_t *list, const json_t *ids, GError **error) {
    if (list && !json_is_array(list))
        return fail(error, ERROR_INPUT, "\"loops\" must be a list; write [] for none");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_loop(graph, json_array_get(list, i), i + 1, ids, error))
            return false;
    return true;
}

char *loop_counts_text_new(const Loop *loop) {
    return loop->least < loop->most ? g_strdup_printf("%d to %d times", loop->least, loop->most)
           : loop->most == 1        ? g_strdup("once")
                                    : g_strdup_printf("%d times", loop->most);
}
