/* A switch edits the steps and the guesses to be those of the other level, and then learns as after
 * any edit. A step that both levels have keeps its id and its name. */
#include "procedure/switching.h"

#include "math/hungarian.h"
#include "math/linear.h"
#include "procedure/inherit.h"
#include "procedure/learning.h"
#include "procedure/names.h"
#include "procedure/saying.h"
#include "procedure/step_model.h"
#include "procedure/steps.h"

/* own gets whether the user has a stake in each step. Returns how many they are. A step that only a
 * finer level has got its marks `optional` and `repeats` from learning. */
static int find_own(const Procedure *procedure, bool *own) {
    g_autoptr(GHashTable) said = words_names_new(procedure_words(procedure));
    bool away = procedure_level(procedure) != LEVEL_USUAL;
    int count = 0;
    for (int i = 0; i < task_graph_size(procedure->graph); i++) {
        Step step = *task_graph_step(procedure->graph, i);
        if (away && !kept_level_has(procedure, LEVEL_USUAL, step.id))
            step.optional = step.repeats = false;
        count += own[i] =
            g_hash_table_contains(said, step.name) || inherit_stake_in(procedure, &step);
    }
    return count;
}

int procedure_level_steps(const Procedure *procedure, Level level) {
    Level present = procedure_level(procedure);
    int size = task_graph_size(procedure->graph), kept = kept_level_steps(procedure, level);
    int usual = present == LEVEL_USUAL ? size : kept_level_steps(procedure, LEVEL_USUAL);
    bool own[LIMIT_STEPS];
    int least = find_own(procedure, own);
    return level == present ? size : MAX(kept ? kept : level_steps(level, usual), least);
}

static bool derive(KeptLevel *target, const Procedure *procedure, Level level, Job *job,
                   GError **error) {
    g_auto(StepModel) model = {0};
    Learned *learned = &target->learned;
    if (!kept_level_load(target, procedure, LEVEL_USUAL, error) ||
        !procedure_step_model(procedure, &model, job, error))
        return false;
    int steps = learned->states, wanted = level_steps(level, steps);
    learned->states = MAX(steps, wanted);
    target->unchanged = false;
    return level_derive(learned->labellings, procedure->recordings, model.view.axes, steps, wanted,
                        error);
}

typedef struct {
    Procedure *procedure;
    KeptLevel present, target;
    Matrix shared;          /* present steps x the target's states: their rows in common */
    bool own[LIMIT_STEPS];  /* for each present step */
    int state[LIMIT_STEPS]; /* the state that it becomes, or -1 */
    int step[LIMIT_STEPS];  /* for each state: its step in the graph, or -1 */
} Switch;

static void switch_clear(Switch *change) {
    kept_level_clear(&change->present);
    kept_level_clear(&change->target);
    matrix_clear(&change->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Switch, switch_clear)

static bool count_shared(Switch *change, GError **error) {
    const Learned *from = &change->present.learned, *to = &change->target.learned;
    if (!matrix_alloc(&change->shared, from->states, to->states, error))
        return false;
    for (int i = 0; i < from->count; i++)
        for (int row = 0; row < from->labellings[i].rows; row++)
            if (from->labellings[i].step[row] >= 0 && to->labellings[i].step[row] >= 0)
                matrix_row(change->shared,
                           from->labellings[i].step[row])[to->labellings[i].step[row]]++;
    return true;
}

/* A step takes the state that it was before. One of the user's may also take the state that shares
 * most time with it, and comes first. */
static bool match_steps(Switch *change, GError **error) {
    Matrix shared = change->shared;
    g_autofree double *cost = g_new0(double, matrix_size(shared));
    double all = 1;
    for (size_t i = 0; i < matrix_size(shared); i++)
        all += shared.data[i];
    for (int step = 0; step < shared.rows; step++)
        for (int state = 0; state < shared.cols; state++) {
            bool same = change->present.ids[step] == change->target.ids[state];
            double rows = matrix_row(shared, step)[state];
            if (rows > 0 && (same || change->own[step]))
                cost[step * shared.cols + state] =
                    -(change->own[step] ? rows / all + 2 * same : 0.5 / all);
        }
    if (!hungarian_solve(cost, shared.rows, shared.cols, change->state, error))
        return false;
    for (int state = 0; state < shared.cols; state++)
        change->step[state] = -1;
    for (int step = 0; step < shared.rows; step++) {
        int *state = &change->state[step];
        *state = *state >= 0 && cost[step * shared.cols + *state] < 0 ? *state : -1;
        if (*state >= 0)
            change->step[*state] = step;
    }
    return true;
}

/* It comes back as it was. A new one gets an id and a name that no level has had. */
static int add_step(Switch *change, int state) {
    Procedure *procedure = change->procedure;
    int id = change->target.ids[state], number = change->target.numbers[state];
    if (id <= 0 || task_graph_find_id(procedure->graph, id) >= 0)
        number = id = kept_levels_free_id(procedure);
    g_autofree char *name =
        made_up_name_new(number > 0 ? number : id, procedure->graph, procedure->graph);
    int step = task_graph_add_step(procedure->graph, name);
    task_graph_step(procedure->graph, step)->id = id;
    names_forget(procedure, name);
    return step;
}

static int likeliest_state(const Switch *change, int step) {
    const float *shared = matrix_row(change->shared, step);
    int state =
        change->state[step] >= 0 ? change->state[step] : vector_argmax(shared, change->shared.cols);
    return shared[state] > 0 ? state : ROW_BACKGROUND;
}

/* Turns the target's states into steps. A step of the user's that found no state keeps its rows,
 * and a recording that came later starts from its present steps. */
static void states_to_steps(Switch *change) {
    for (int i = 0; i < change->target.learned.count; i++) {
        Labelling *to = &change->target.learned.labellings[i];
        for (int row = 0; row < to->rows; row++) {
            int step = change->present.learned.labellings[i].step[row], state = to->step[row];
            if (step >= 0 && change->own[step] && change->state[step] < 0) {
                to->step[row] = step;
                change->target.unchanged = false;
                continue;
            }
            if (state == ROW_UNKNOWN)
                state = step >= 0 ? likeliest_state(change, step) : ROW_BACKGROUND;
            if (state >= 0 && change->step[state] < 0 &&
                task_graph_size(change->procedure->graph) < LIMIT_STEPS)
                change->step[state] = add_step(change, state);
            to->step[row] = state >= 0 ? change->step[state] : ROW_BACKGROUND;
        }
    }
}

/* The name of one that goes then means the step that has its time. */
static bool drop_steps(Switch *change, GError **error) {
    TaskGraph *graph = change->procedure->graph;
    int heirs[LIMIT_STEPS] = {0};
    for (int step = 0; step < change->shared.rows; step++) {
        int state = likeliest_state(change, step);
        if (state >= 0 && change->step[state] >= 0)
            heirs[step] = task_graph_step(graph, change->step[state])->id;
    }
    for (int step = change->shared.rows; step-- > 0;) {
        if (change->own[step] || change->state[step] >= 0)
            continue;
        g_autofree char *name = g_strdup(task_graph_step(graph, step)->name);
        names_remember(change->procedure, name, change->present.ids[step], heirs[step]);
        if (!procedure_rename(change->procedure, name, BACKGROUND, &(bool){false}, error))
            return false;
        names_remember(change->procedure, name, change->present.ids[step], heirs[step]);
    }
    return true;
}

bool procedure_switch_level(Procedure *procedure, Level level, Job *job, GError **error) {
    g_auto(Switch) change = {procedure};
    int size = task_graph_size(procedure->graph);
    bool all_own = find_own(procedure, change.own) == size;
    if (!kept_level_present(&change.present, procedure, error) ||
        !kept_level_store(procedure, procedure_level(procedure), &change.present, error))
        return false;
    if (all_own && procedure_level_steps(procedure, level) == size)
        return procedure_set_level(procedure, level, error);
    if (!(kept_level_steps(procedure, level)
              ? kept_level_load(&change.target, procedure, level, error)
              : derive(&change.target, procedure, level, job, error)) ||
        !count_shared(&change, error) || !match_steps(&change, error))
        return false;
    states_to_steps(&change);
    g_clear_pointer(&procedure->planner, json_decref);
    return procedure_replace_guesses(procedure, &change.target.learned, error) &&
           drop_steps(&change, error) &&
           procedure_refit(procedure, change.target.unchanged, job, error) &&
           procedure_set_level(procedure, level, error);
}
