#include "support/support.h"

#include "base/repetitions.h"
#include "learn/task_graph.h"
#include "support/segment_rows.h"

static const double GUESS = 0.8;

/* Such as "BC 2-4". */
static const char *loops_of(const char *words, double confidence) {
    g_autoptr(Segments) segments = segments_spelled(words, confidence);
    g_autoptr(TaskGraph) graph = NULL;
    assert_ok((graph = task_graph_from_segments(segments, &error)));
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < task_graph_loops(graph); i++) {
        const Loop *loop = task_graph_loop(graph, i);
        g_string_append(text, i ? ", " : "");
        for (int place = 0; place < loop_size(loop); place++) {
            assert_true(task_graph_step(graph, loop_step(loop, place))->repeats);
            g_string_append(text, task_graph_step(graph, loop_step(loop, place))->name);
        }
        g_string_append_printf(text, " %d-%d", loop->least, loop->most);
    }
    return text_of("%s", text->str);
}

static int count_of(const char *body, const char *word, double confidence) {
    g_autoptr(TaskGraph) graph = task_graph_new();
    g_auto(Loop) loop = loop_new();
    for (const char *at = body; *at; at++) {
        int step = task_graph_add_step(graph, text_of("%c", *at));
        g_array_append_val(loop.steps, step);
    }
    g_autoptr(Segments) segments = segments_spelled(word, confidence);
    return loop_count(graph, &loop, segments_of(segments, "0"));
}

TEST(a_run_that_repeats_is_a_loop) {
    assert_string_equal(loops_of("ABCBCD ABCD ABCBCBCBCD", NAN), "BC 1-4");
    assert_string_equal(loops_of("ABCBCDEFGEFGEFGH ABCBCDEFGEFGH", NAN), "BC 2-2, EFG 2-3");
    assert_string_equal(loops_of("ABBBBC AB.B.B.BC", NAN), "B 4-4");
    /* Stitches: the last has no E, and some have an X. */
    assert_string_equal(loops_of("ABCDEBCDEBXCDEBCDF ABCDEBCDEBCDEBCDF", NAN), "BCDE 4-4");
}

TEST(a_step_that_comes_back_is_no_loop) {
    assert_string_equal(loops_of("ABCD ABCD ACBD", NAN), "");
    assert_string_equal(loops_of("ABCDA ABCDA ABCDA", NAN), "");
    assert_string_equal(loops_of("ABCBCD ABCD ABCD ABCD", NAN), "");
    assert_string_equal(loops_of("AB.BC AB.BC AB.BC", GUESS), "");
    assert_string_equal(loops_of("AbcBCD ABCbcD AbcBCD", GUESS), "");
}

TEST(one_odd_guess_does_not_widen_the_counts) {
    const char *words = "ABCBCD ABCBCD ABCBCD ABCBCD ABCBCBCD";
    assert_string_equal(loops_of(words, GUESS), "BC 2-2");
    assert_string_equal(loops_of(words, NAN), "BC 2-3");
}

TEST(a_count_survives_wrong_segments) {
    assert_int_equal(count_of("ABC", "XY", GUESS), 0);
    assert_int_equal(count_of("ABC", "XBY", GUESS), 1);
    assert_int_equal(count_of("ABC", "ABCACABXC", GUESS), 3);
    assert_int_equal(count_of("ABC", "ABaBCABC", GUESS), 2);
    assert_int_equal(count_of("AB", "ABA", GUESS), 1);
    assert_int_equal(count_of("AB", "ABabAB", GUESS), 2);
    assert_int_equal(count_of("AB", "ABabAB", NAN), 3);
}

/* The most that a word can score as that many repetitions, in half steps, by trying every way. */
static int best_score(const char *word, int size, int place, int left) {
    if (!*word)
        return left ? -1000 : 0;
    int best = best_score(word + 1, size, place, left), own = *word - 'A';
    int going_on = own > place ? 2 + best_score(word + 1, size, own, left) : -1000;
    int anew = left ? 2 - size + best_score(word + 1, size, own, left - 1) : -1000;
    return MAX(best, MAX(going_on, anew));
}

TEST(the_count_is_that_of_the_best_alignment) {
    Random random = random_seeded(1, 0);
    for (int trial = 0; trial < 200; trial++) {
        int size = 1 + trial % 4, length = 1 + trial % 7, count = 1;
        char word[8] = {0};
        for (int i = 0; i < length; i++)
            word[i] = (char)('A' + (int)(random_uniform(&random) * size));
        for (int more = 2; more <= length; more++)
            if (best_score(word, size, size, more) > best_score(word, size, size, count))
                count = more;
        assert_int_equal(count_of(text_of("%.*s", size, "ABCD"), word, NAN), count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_that_repeats_is_a_loop),
        cmocka_unit_test(a_step_that_comes_back_is_no_loop),
        cmocka_unit_test(one_odd_guess_does_not_widen_the_counts),
        cmocka_unit_test(a_count_survives_wrong_segments),
        cmocka_unit_test(the_count_is_that_of_the_best_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
