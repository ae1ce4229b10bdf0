/* A procedure's loops are found, counted, and the user's to edit. */
#include "support/takes.h"

#include "base/files.h"

static const char *const SCRIPTS[] = {"ABCBCD", "ABCD", "ABCBCBCD", "ABCBCBCBCD", "ABCBCD"};
static const char *folder;

static const char *takes(void) {
    for (int i = 0; i < (int)G_N_ELEMENTS(SCRIPTS); i++)
        take_file(text_of("takes/take-%d", i + 1), SCRIPTS[i], i);
    return scratch("takes");
}

static void start(const char *name) {
    folder = scratch("%s", name);
    const char *labels =
        scratch_file("labels.csv", "recording,start,step\ntake-1,0,a\ntake-1,6,b\ntake-1,12,c\n"
                                   "take-1,18,b\ntake-1,24,c\ntake-1,30,d\n");
    assert_done(stepwise("learn", takes(), "-o", folder, "--rate", "4", "--labels", labels));
}

/* A member of `graph --json`, with ' for ". */
static const char *in_graph(const char *member) {
    g_autoptr(json_t) graph = parse_json(assert_done(stepwise("graph", folder, "--json")).out);
    g_autofree char *text = json_dumps(json_object_get(graph, member), JSON_COMPACT);
    return text_of("%s", g_strdelimit(text, "\"", '\''));
}

static void set_loops(const char *text) {
    const char *path = text_of("%s/procedure.json", folder);
    g_autoptr(json_t) manifest = parse_json(contents_of(path));
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    json_object_set_new(manifest, "loops", parse_json(json));
    assert_ok(file_write_json(path, manifest, &error));
}

static void relearn_with_a_mark(void) {
    assert_done(stepwise("relearn", folder, "--labels",
                         scratch_file("mark.csv", "recording,time,step\ntake-2,1,a\n")));
}

TEST(a_loop_is_found_counted_and_drawn) {
    start("found");
    assert_string_equal(in_graph("loops"), "[{'steps':['b','c'],'counts':[1,4]}]");
    for (int i = 0; i < (int)G_N_ELEMENTS(SCRIPTS); i++)
        assert_contains(in_graph("loop_counts"),
                        text_of("'take-%d','counts':[%d]", i + 1, (int)strlen(SCRIPTS[i]) / 2 - 1));
    assert_contains(stepwise("graph", folder).out, "Loop, 1 to 4 times: 2. b, 3. c\n");
    assert_contains(stepwise("graph", folder, "--format", "dot").out,
                    "s3 -> s2 [label=\" 1 to 4 times\"");
    assert_contains(stepwise("graph", folder, "--format", "mermaid").out,
                    "s3 -. \"1 to 4 times\" .-> s2");
}

TEST(the_users_counts_survive_learning_and_new_names) {
    start("edited");
    set_loops("[{'steps': ['b', 'c'], 'counts': [6, 6]}]");
    assert_done(stepwise("rename", folder, "b", "place"));
    edit_file(text_of("%s/procedure.json", folder), "\"name\": \"c\"", "\"name\": \"turn\"");
    edit_file(text_of("%s/procedure.json", folder), "\"edges\"", "\"edges\": [], \"were\"");
    relearn_with_a_mark();
    assert_done(stepwise("learn", takes(), "-o", folder, "--rate", "4"));
    assert_string_equal(in_graph("loops"), "[{'steps':['place','turn'],'counts':[6,6]}]");
    assert_done(stepwise("rename", folder, "turn", "place"));
    assert_string_equal(in_graph("loops"), "[{'steps':['place'],'counts':[6,6]}]");
}

TEST(a_loop_that_the_user_ended_stays_away) {
    start("removed");
    set_loops("[]");
    relearn_with_a_mark();
    assert_string_equal(in_graph("loops"), "[]");
    start("stopped");
    edit_file(text_of("%s/procedure.json", folder), "\"repeats\": true", "\"repeats\": false");
    relearn_with_a_mark();
    assert_string_equal(in_graph("loops"), "[]");
    set_loops("[{'steps': ['d'], 'counts': [1, 2]}]");
    relearn_with_a_mark();
    assert_contains(in_graph("steps"), "'name':'d','optional':false,'repeats':true");
    assert_string_equal(in_graph("loops"), "[{'steps':['d'],'counts':[1,2]}]");
}

TEST(a_wrong_loop_is_refused) {
    start("wrong");
    set_loops("[{'steps': ['b', 'x'], 'counts': [1, 2]}]");
    assert_refused(stepwise("graph", folder), "procedure.json: a loop names 'x'");
    set_loops("[{'steps': ['b'], 'counts': [3, 2]}]");
    assert_refused(stepwise("graph", folder), "loop number 1 is not like");
    set_loops("[{'steps': ['b'], 'counts': [1, 2]}, {'steps': ['b'], 'counts': [1, 2]}]");
    assert_refused(stepwise("graph", folder), "name 'b' twice");
}

TEST(plans_keep_to_the_users_count_and_tell_of_a_step_that_was_passed_over) {
    start("planned");
    assert_done(stepwise("train-planner", folder));
    set_loops("[{'steps': ['b', 'c'], 'counts': [3, 3]}]");
    g_autoptr(json_t) wanted = json_pack("[ssssssss]", "a", "b", "c", "b", "c", "b", "c", "d");
    g_autoptr(json_t) result = parse_json(
        assert_done(stepwise("plan", folder, "--from-step", "a", "--to-step", "d", "--json")).out);
    assert_true(json_equal(
        json_object_get(json_array_get(json_object_get(result, "plans"), 0), "steps"), wanted));
    const char *late = take_file("late", "BCBCBCD", 8);
    assert_contains(assert_done(stepwise("plan", folder, "--so-far", late)).err,
                    "'a' was not seen");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_is_found_counted_and_drawn),
        cmocka_unit_test(the_users_counts_survive_learning_and_new_names),
        cmocka_unit_test(a_loop_that_the_user_ended_stays_away),
        cmocka_unit_test(a_wrong_loop_is_refused),
        cmocka_unit_test(plans_keep_to_the_users_count_and_tell_of_a_step_that_was_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
