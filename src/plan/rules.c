#include "plan/rules.h"

#include "base/limits.h"
#include "base/loops.h"

#include <string.h>

/* The user's rules outrank whatever is seen or counted. Learned ones give way to a clear picture.
 */
static const double USERS_ODDS = 1e-13, LEARNED_ODDS = 1e-4;

/* own has each step's index in the graph. */
static void take_loops(PlanRules *rules, const TaskGraph *steps, const TaskGraph *graph,
                       const int *own, int count) {
    rules->least = g_new0(int, count);
    rules->most = g_new0(int, count);
    rules->loop = g_new(int, count);
    rules->loops_by_user = graph->loops_edited;
    for (int a = 0; a < count; a++) {
        int index = own[a] < 0 ? -1 : task_graph_loop_of(graph, own[a]);
        const Loop *loop = index < 0 ? NULL : task_graph_loop(graph, index);
        rules->loop[a] =
            loop ? task_graph_find(steps, task_graph_step(graph, loop_step(loop, 0))->name) : -1;
        if (loop && rules->loop[a] == a) {
            rules->least[a] = loop->least;
            rules->most[a] = loop->most;
        }
    }
}

bool plan_rules_init(PlanRules *rules, const TaskGraph *steps, const TaskGraph *graph, bool by_user,
                     GError **error) {
    int count = rules->steps = task_graph_size(steps), size = task_graph_size(graph);
    g_autofree bool *closure = task_graph_closure_new(graph, error);
    if (!closure || !(rules->before = alloc_new(bool, (size_t)count *count, error)) ||
        !(rules->required = alloc_new(bool, count, error)) ||
        !(rules->once = alloc_new(bool, count, error)))
        return false;
    rules->by_user = by_user || graph->loops_edited;
    rules->odds = rules->by_user ? USERS_ODDS : LEARNED_ODDS;
    int own[LIMIT_STEPS];
    for (int a = 0; a < count; a++)
        own[a] = task_graph_find(graph, task_graph_step(steps, a)->name);
    for (int a = 0; a < count; a++) {
        if (own[a] < 0)
            continue;
        rules->required[a] = !task_graph_step(graph, own[a])->optional;
        rules->once[a] = !task_graph_step(graph, own[a])->repeats;
        for (int b = 0; b < count; b++)
            rules->before[a * count + b] = own[b] >= 0 && closure[own[a] * size + own[b]];
    }
    take_loops(rules, steps, graph, own, count);
    return true;
}

void plan_rules_clear(PlanRules *rules) {
    g_clear_pointer(&rules->before, g_free);
    g_clear_pointer(&rules->required, g_free);
    g_clear_pointer(&rules->once, g_free);
    g_clear_pointer(&rules->least, g_free);
    g_clear_pointer(&rules->most, g_free);
    g_clear_pointer(&rules->loop, g_free);
}

static void mark_later(const PlanRules *rules, int step, bool *marks) {
    const bool *later = rules->before + step * rules->steps;
    for (int k = 0; k < rules->steps; k++)
        marks[k] |= later[k];
}

static bool is_needed_by(const PlanRules *rules, int step, const int *steps, int count) {
    for (int t = 0; t < count; t++)
        if (rules->before[step * rules->steps + steps[t]])
            return true;
    return false;
}

/* fresh says which steps cannot have been done before the first of these. Returns whether a
 * required one of them is still to do. */
static bool forbid(const PlanRules *rules, const int *steps, int count, const bool *fresh,
                   bool *breaks) {
    bool taken[LIMIT_STEPS], owing = false;
    memset(taken, 0, rules->steps);
    memset(breaks, 0, rules->steps);
    for (int t = 0; t < count; t++)
        taken[steps[t]] = true;
    for (int k = 0; k < rules->steps; k++)
        if (fresh[k] && rules->required[k] && !taken[k] && !breaks[k] &&
            !is_needed_by(rules, k, steps, count)) {
            mark_later(rules, k, breaks);
            owing = true;
        }
    /* An edge binds a step's first time, so one that repeats may come back after its successors. */
    for (int k = 0; k < rules->steps; k++)
        breaks[k] |= taken[k]
                         ? rules->once[k]
                         : (rules->once[k] || fresh[k]) && is_needed_by(rules, k, steps, count);
    return owing;
}

/* A loop is counted by its first step. Returns whether one that is under way needs more times. */
static bool forbid_counts(const PlanRules *rules, const int *steps, int count, const bool *fresh,
                          bool *breaks) {
    bool owing = false;
    for (int first = 0; first < rules->steps; first++) {
        int times = 0;
        bool left = false;
        for (int t = 0; rules->most[first] > 0 && t < count; t++) {
            times += steps[t] == first;
            left |=
                rules->loop[steps[t]] != first && rules->before[first * rules->steps + steps[t]];
        }
        breaks[first] |= times > 0 && times >= rules->most[first];
        if (times == 0 || times >= rules->least[first] || left || !fresh[first])
            continue;
        owing = true;
        for (int k = 0; k < rules->steps; k++)
            breaks[k] |= rules->loop[k] != first && rules->before[first * rules->steps + k];
    }
    return owing;
}

void plan_rules_forbid(const PlanRules *rules, const int *steps, int count, bool *breaks) {
    bool fresh[LIMIT_STEPS];
    memset(fresh, 0, rules->steps);
    for (int t = 0; t < count; t++)
        if (rules->once[steps[t]])
            mark_later(rules, steps[t], fresh);
    forbid(rules, steps, count, fresh, breaks);
    if (rules->loops_by_user)
        forbid_counts(rules, steps, count, fresh, breaks);
}

bool plan_rules_forbid_rest(const PlanRules *rules, const int *steps, int count, const bool *among,
                            bool *breaks) {
    bool owing = forbid(rules, steps, count, among, breaks);
    return !forbid_counts(rules, steps, count, among, breaks) && !owing;
}

bool plan_rules_passed_over(const PlanRules *rules, const int *steps, int count, int step) {
    for (int t = 0; t < count; t++)
        if (steps[t] == step)
            return false;
    return rules->required[step] && is_needed_by(rules, step, steps, count);
}

int plan_rules_first_broken(const PlanRules *rules, const int *steps, int count) {
    bool breaks[LIMIT_STEPS];
    for (int t = 1; t < count; t++) {
        plan_rules_forbid(rules, steps, t, breaks);
        if (breaks[steps[t]])
            return t;
    }
    return -1;
}
