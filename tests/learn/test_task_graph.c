#include "support/support.h"

#include "base/limits.h"
#include "learn/task_graph.h"
#include "support/segment_rows.h"

/* Such as "A B? C*: AB BC", for an optional B and a C that repeats. */
static const char *describe(const Segments *segments) {
    g_autoptr(TaskGraph) graph = NULL;
    assert_ok((graph = task_graph_from_segments(segments, &error)));
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        g_string_append_printf(text, "%s%s%s%s", i ? " " : "", step->name,
                               step->optional ? "?" : "", step->repeats ? "*" : "");
    }
    g_string_append_c(text, ':');
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        g_string_append_printf(text, " %s%s", task_graph_step(graph, edge.before)->name,
                               task_graph_step(graph, edge.after)->name);
    }
    return text_of("%s", text->str);
}

static const char *graph_of(const char *words) {
    g_autoptr(Segments) segments = segments_spelled(words, NAN);
    return describe(segments);
}

#define SIX(word) word " " word " " word " " word " " word " " word " "

TEST(one_order_is_a_chain) {
    assert_string_equal(graph_of("CAB CAB"), "C A B: CA AB");
    assert_string_equal(graph_of("CAB"), "C A B: CA AB");
    assert_string_equal(graph_of(""), ":");
}

TEST(steps_that_swap_have_no_edge_even_in_few_recordings) {
    assert_string_equal(graph_of("ABCD ACBD"), "A B C D: AB AC BD CD");
    assert_string_equal(graph_of("ABCD ABCD ABCD ACBD"), "A B C D: AB AC BD CD");
    assert_string_equal(graph_of("ABC CBA BAC CAB ACB BCA"), "A B C:");
}

TEST(an_order_that_a_fifth_of_many_recordings_take_is_allowed) {
    assert_string_equal(graph_of(SIX("ABCD ABCD ABCD ABCD ACBD")), "A B C D: AB AC BD CD");
}

TEST(a_step_seen_once_gets_no_rules) {
    assert_string_equal(graph_of("ABC AXBC ABC"), "A X? B C: AB BC");
}

TEST(optional_and_repeated_steps_keep_their_places) {
    assert_string_equal(graph_of("ABCD ACD ABCD ACD"), "A B? C D: AB BC CD");
    assert_string_equal(graph_of("ABCBCD ABCD ABCBCBCD"), "A B* C* D: AB BC CD");
}

TEST(edges_survive_a_few_wrong_segments) {
    const char *chain = "A B C D E: AB BC CD DE";
    assert_string_equal(graph_of("AeBCDE ABaBCDE ABCDEb"), chain);
    assert_string_equal(graph_of(SIX("ABCDE") "EABCD"), chain);
    assert_string_equal(graph_of(SIX("ABCDE ABCDE ABCDE") "ACBDE AECDE ABCE"), chain);
}

TEST(a_pause_parts_two_turns_only_in_a_users_labels) {
    g_autoptr(Segments) guessed = segments_spelled("AB.BC AB.BC", 0.9);
    assert_string_equal(describe(guessed), "A B C: AB BC");
    assert_string_equal(graph_of("AB.BC AB.BC"), "A B* C: AB BC");
    assert_string_equal(graph_of("ABBC ABBC"), "A B C: AB BC");
}

TEST(a_step_done_while_another_runs_is_not_ordered_with_it) {
    g_autoptr(Segments) segments =
        segments_from("a 0 1 A; a 1 9 B; a 3 4 C; a 9 10 D; b 0 1 A; b 1 9 B; b 5 6 C; b 9 10 D");
    assert_string_equal(describe(segments), "A B C D: AB AC BD CD");
}

/* Runs of a task in which step a needs step b when needs[a * steps + b]. */
static Segments *perform(Random *random, const bool *needs, int steps, int recordings) {
    Segments *segments = segments_new();
    for (int r = 0; r < recordings; r++) {
        g_autofree bool *done = g_new0(bool, steps);
        for (int now = 0; now < steps;) {
            int step = random_below(random, steps);
            bool ready = !done[step];
            for (int other = 0; ready && other < steps; other++)
                ready = done[other] || !needs[step * steps + other];
            if (!ready)
                continue;
            done[step] = true;
            assert_ok(segments_add(
                segments, (Segment){text_of("%d", r), now, now + 1, text_of("%d", step), NAN},
                &error));
            now++;
        }
    }
    return segments;
}

TEST(enough_runs_give_back_a_random_task) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < 12; trial++) {
        /* The last has more steps than a word has bits. */
        int steps = trial < 11 ? 2 + trial / 2 : 70;
        g_autofree bool *needs = g_new0(bool, (size_t)steps *steps);
        for (int a = 0; a < steps; a++)
            for (int b = a - 1; b >= 0; b--)
                if (a - b > 2 || random_below(&random, 2))
                    for (int c = 0; c <= b; c++)
                        needs[a * steps + c] |= c == b || needs[b * steps + c];
        g_autoptr(Segments) segments = perform(&random, needs, steps, 120);
        g_autoptr(TaskGraph) graph = task_graph_new();
        for (int step = 0; step < steps; step++)
            task_graph_add_step(graph, text_of("%d", step));
        assert_ok(task_graph_learn(graph, segments, &error));
        g_autofree bool *before = task_graph_closure_new(graph, NULL);
        for (int i = 0; i < steps * steps; i++)
            assert_int_equal(before[i % steps * steps + i / steps], needs[i]);
    }
}

TEST(more_steps_than_the_limit_are_refused) {
    g_autoptr(Segments) segments = segments_new();
    for (int i = 0; i <= LIMIT_STEPS; i++)
        assert_ok(segments_add(segments, (Segment){"a", i, i + 1, text_of("%d", i), NAN}, &error));
    assert_fails(task_graph_from_segments(segments, &error), "limit of 1000 steps");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_order_is_a_chain),
        cmocka_unit_test(steps_that_swap_have_no_edge_even_in_few_recordings),
        cmocka_unit_test(an_order_that_a_fifth_of_many_recordings_take_is_allowed),
        cmocka_unit_test(a_step_seen_once_gets_no_rules),
        cmocka_unit_test(optional_and_repeated_steps_keep_their_places),
        cmocka_unit_test(edges_survive_a_few_wrong_segments),
        cmocka_unit_test(a_pause_parts_two_turns_only_in_a_users_labels),
        cmocka_unit_test(a_step_done_while_another_runs_is_not_ordered_with_it),
        cmocka_unit_test(enough_runs_give_back_a_random_task),
        cmocka_unit_test(more_steps_than_the_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
