/* The rules for a plan that starts anywhere, against every whole recording that a graph allows. */
#include "plan/rules.h"
#include "support/support.h"

enum { STEPS = 4, ORDERS = 5 * 5 * 5 * 5, GRAPHS = 60 };

static TaskGraph *random_graph_new(Random *random) {
    TaskGraph *graph = task_graph_new();
    for (int b = 0; b < STEPS; b++) {
        task_graph_add_step(graph, text_of("%c", 'A' + b));
        task_graph_step(graph, b)->optional = random_uniform(random) < 0.3;
        for (int a = 0; a < b; a++)
            if (random_uniform(random) < 0.4)
                g_array_append_val(graph->edges, ((Edge){a, b}));
    }
    return graph;
}

/* The digits of a number in base 5, without the 4s. */
static int order_of(int number, int *steps) {
    int count = 0;
    for (int i = 0; i < STEPS; i++, number /= STEPS + 1)
        if (number % (STEPS + 1) < STEPS)
            steps[count++] = number % (STEPS + 1);
    return count;
}

static bool is_allowed(const TaskGraph *graph, const bool *closure, const int *steps, int count) {
    int place[STEPS] = {0};
    for (int t = 0; t < count; t++) {
        if (place[steps[t]])
            return false;
        place[steps[t]] = t + 1;
    }
    for (int a = 0; a < STEPS; a++) {
        if (!place[a] && !task_graph_step(graph, a)->optional)
            return false;
        for (int b = 0; b < STEPS; b++)
            if (closure[a * STEPS + b] && place[b] && place[a] > place[b])
                return false;
    }
    return true;
}

static char *text_new(const int *steps, int count) {
    char *text = g_malloc0(count + 1);
    for (int t = 0; t < count; t++)
        text[t] = (char)('A' + steps[t]);
    return text;
}

static bool is_played_whole(const PlanRules *rules, const int *steps, int count) {
    const bool among[STEPS] = {true, true, true, true};
    bool breaks[STEPS];
    for (int t = 0; t < count; t++) {
        plan_rules_forbid_rest(rules, steps, t, among, breaks);
        if (breaks[steps[t]])
            return false;
    }
    return plan_rules_forbid_rest(rules, steps, count, among, breaks);
}

TEST(a_plan_keeps_the_rules_when_some_allowed_recording_holds_it) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < GRAPHS; trial++) {
        g_autoptr(TaskGraph) graph = random_graph_new(&random);
        g_autofree bool *closure = task_graph_closure_new(graph, NULL);
        g_auto(PlanRules) rules = {0};
        assert_ok(plan_rules_init(&rules, graph, graph, true, &error));
        g_autoptr(GString) allowed = g_string_new(NULL);
        int steps[STEPS];
        for (int number = 0; number < ORDERS; number++) {
            int count = order_of(number, steps);
            g_autofree char *text = text_new(steps, count);
            bool whole = is_allowed(graph, closure, steps, count);
            assert_int_equal(is_played_whole(&rules, steps, count), whole);
            g_string_append_printf(allowed, " %s", whole ? text : "");
        }
        for (int number = 0; number < ORDERS; number++) {
            int count = order_of(number, steps);
            g_autofree char *text = text_new(steps, count);
            assert_int_equal(plan_rules_first_broken(&rules, steps, count) < 0,
                             strstr(allowed->str, text) != NULL);
        }
    }
}

TEST(steps_that_repeat_may_come_back_but_not_swap_their_first_times) {
    g_autoptr(TaskGraph) graph = task_graph_new();
    for (int i = 0; i < STEPS; i++) {
        task_graph_add_step(graph, text_of("%c", 'A' + i));
        task_graph_step(graph, i)->repeats = i == 1 || i == 2;
        if (i)
            g_array_append_val(graph->edges, ((Edge){i - 1, i}));
    }
    g_auto(PlanRules) rules = {0};
    assert_ok(plan_rules_init(&rules, graph, graph, true, &error));
    assert_int_equal(plan_rules_first_broken(&rules, (const int[]){0, 1, 2, 1, 2, 3}, 6), -1);
    assert_int_equal(plan_rules_first_broken(&rules, (const int[]){2, 1, 2, 3}, 4), -1);
    assert_int_equal(plan_rules_first_broken(&rules, (const int[]){0, 2, 1, 3}, 4), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_keeps_the_rules_when_some_allowed_recording_holds_it),
        cmocka_unit_test(steps_that_repeat_may_come_back_but_not_swap_their_first_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
