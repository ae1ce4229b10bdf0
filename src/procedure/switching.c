#include "procedure/switching.h"

#include "math/hungarian.h"
#include "procedure/inherit.h"
#include "procedure/learning.h"
#include "procedure/saying.h"
#include "procedure/step_model.h"

int procedure_level_steps(const Procedure *procedure, Level level) {
    Level present = procedure_level(procedure);
    int size = task_graph_size(procedure->graph), kept = kept_level_steps(procedure, level);
    return level == present ? size
           : kept           ? kept
                            : level_steps(level, present == LEVEL_USUAL
                                                     ? size
                                                     : kept_level_steps(procedure, LEVEL_USUAL));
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

/* The steps in which the user has a stake. */
typedef struct {
    int count;
    int index[LIMIT_STEPS]; /* for each present step: its place among them, or -1 */
    int state[LIMIT_STEPS]; /* for each of them: the other level's state that it becomes, or -1 */
    GHashTable *names;
} OwnSteps;

static void find_own(OwnSteps *own, const Procedure *procedure) {
    own->names = words_names_new(procedure_words(procedure));
    for (int step = 0; step < task_graph_size(procedure->graph); step++) {
        const Step *each = task_graph_step(procedure->graph, step);
        if (inherit_stake_in(procedure, each))
            g_hash_table_add(own->names, g_strdup(each->name));
        own->index[step] = g_hash_table_contains(own->names, each->name) ? own->count++ : -1;
    }
}

/* Each takes the state that it was before, or else the one that shares most time with it. */
static bool match_own(OwnSteps *own, const KeptLevel *present, const KeptLevel *target,
                      GError **error) {
    int states = target->learned.states;
    double rows = 0;
    if (own->count == 0)
        return true;
    g_autofree double *cost = g_new0(double, (size_t)own->count *states);
    for (int i = 0; i < present->learned.count; i++) {
        const Labelling *from = &present->learned.labellings[i],
                        *to = &target->learned.labellings[i];
        rows += from->rows;
        for (int row = 0; row < from->rows; row++)
            if (from->step[row] >= 0 && own->index[from->step[row]] >= 0 && to->step[row] >= 0)
                cost[own->index[from->step[row]] * states + to->step[row]]--;
    }
    for (int step = 0; step < present->learned.states; step++)
        for (int state = 0; own->index[step] >= 0 && state < states; state++) {
            double *pair = &cost[own->index[step] * states + state];
            *pair -= *pair < 0 && present->ids[step] == target->ids[state] ? rows : 0;
        }
    if (!hungarian_solve(cost, own->count, states, own->state, error))
        return false;
    for (int i = 0; i < own->count; i++)
        if (own->state[i] >= 0 && cost[i * states + own->state[i]] == 0)
            own->state[i] = -1;
    return true;
}

/* Numbers the states with the user's steps first. One that found no state keeps its present rows.
 */
static void put_own_first(KeptLevel *target, const KeptLevel *present, const OwnSteps *own) {
    int becomes[LIMIT_STEPS], states = own->count;
    for (int state = 0; state < LIMIT_STEPS; state++)
        becomes[state] = ROW_UNKNOWN;
    for (int i = 0; i < own->count; i++)
        if (own->state[i] >= 0)
            becomes[own->state[i]] = i;
    for (int i = 0; i < present->learned.count; i++) {
        Labelling *to = &target->learned.labellings[i];
        for (int row = 0; row < to->rows; row++) {
            int step = present->learned.labellings[i].step[row], state = to->step[row];
            int index = step >= 0 ? own->index[step] : -1;
            if (index >= 0 && own->state[index] < 0) {
                to->step[row] = index;
                target->unchanged = false;
            } else if (state >= 0) {
                if (becomes[state] < 0 && states < LIMIT_STEPS)
                    becomes[state] = states++;
                to->step[row] = becomes[state];
            }
        }
    }
    target->learned.states = states;
}

bool procedure_switch_level(Procedure *procedure, Level level, Job *job, GError **error) {
    g_auto(KeptLevel) present = {0}, target = {0};
    if (!kept_level_present(&present, procedure, error) ||
        !kept_level_store(procedure, procedure_level(procedure), &present, error) ||
        !(kept_level_steps(procedure, level) ? kept_level_load(&target, procedure, level, error)
                                             : derive(&target, procedure, level, job, error)))
        return false;
    OwnSteps own = {0};
    find_own(&own, procedure);
    g_autoptr(GHashTable) names = own.names;
    if (!match_own(&own, &present, &target, error))
        return false;
    put_own_first(&target, &present, &own);
    return procedure_learn_from(procedure, names, &target.learned, target.unchanged, job, error) &&
           procedure_set_level(procedure, level, error);
}
