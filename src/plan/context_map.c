#include "plan/context_map.h"

#include "base/random.h"
#include "math/tsne.h"

#include <string.h>

/* The paper draws 100 windows of each task. Few tasks get more, and many fewer. */
enum { TASK_POINTS = 100, LEAST_POINTS = 400, MOST_POINTS = 1800 };
enum { MAP_HORIZON = 3, DECIMALS = 2 };

static GArray *sample_new(const PlannerProblem *problem) {
    const Demonstrations *shown = problem->shown;
    int horizon = CLAMP(MAP_HORIZON, problem->shortest, problem->longest);
    int wanted = CLAMP(TASK_POINTS * shown->tasks, LEAST_POINTS, MOST_POINTS);
    int quota = MAX(1, wanted / shown->tasks);
    g_autoptr(GArray) windows = windows_new(shown, horizon, horizon);
    g_autofree int *taken = g_new0(int, shown->tasks);
    GArray *sample = g_array_new(false, false, sizeof(Window));
    Random random = random_seeded(settings_int(problem->settings, "seed"), 0);
    while (windows->len > 0 && (int)sample->len < wanted) {
        int drawn = random_below(&random, (int)windows->len);
        Window window = g_array_index(windows, Window, drawn);
        g_array_remove_index_fast(windows, drawn);
        if (taken[shown->actions[window.first].task]++ < quota)
            g_array_append_val(sample, window);
    }
    return sample;
}

static bool gather_contexts(const Trained *trained, const Demonstrations *shown,
                            const GArray *sample, Matrix *contexts, GError **error) {
    g_auto(Matrix) context = {0};
    for (int i = 0; i < (int)sample->len; i++) {
        Window window = g_array_index(sample, Window, i);
        if (!trained->kind->context(trained->loaded, window_observation(shown, window, 0),
                                    window_observation(shown, window, window.horizon), &context,
                                    error) ||
            (i == 0 && !matrix_alloc(contexts, (int)sample->len, context.cols, error)))
            return false;
        memcpy(matrix_row(*contexts, i), context.data, context.cols * sizeof(float));
    }
    return true;
}

static json_t *label_new(const Trained *trained, Window window, const TaskGraph *graph) {
    const Demonstrations *shown = &trained->corpus.shown;
    if (shown->tasks > 1)
        return json_pack("{ss}", "task",
                         trained->corpus.tasks->pdata[shown->actions[window.first].task]);
    int last = window_step(shown, window, window.horizon - 1);
    const char *name = task_graph_step(trained->steps, last)->name;
    int own = task_graph_find(graph, name);
    return json_pack("{sn so}", "task", "goal",
                     own < 0 ? json_string(name) : json_integer(task_graph_step(graph, own)->id));
}

json_t *context_map_new(const Trained *trained, const PlannerProblem *problem,
                        const TaskGraph *graph, GError **error) {
    g_autoptr(GArray) sample = sample_new(problem);
    g_auto(Matrix) contexts = {0}, map = {0};
    if (!gather_contexts(trained, problem->shown, sample, &contexts, error) ||
        !tsne_map(contexts, &map, problem->job, error))
        return NULL;
    json_t *points = json_array();
    for (int i = 0; i < map.rows; i++) {
        json_t *point = json_pack("{so so}", "x", json_rounded(matrix_row(map, i)[0], DECIMALS),
                                  "y", json_rounded(matrix_row(map, i)[1], DECIMALS));
        json_object_update_new(point, label_new(trained, g_array_index(sample, Window, i), graph));
        json_array_append_new(points, point);
    }
    return points;
}
