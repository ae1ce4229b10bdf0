/* train-planner, what it stores, and eval plan and eval walk. */
#include "procedure/procedure.h"
#include "support/errands.h"
#include "support/takes.h"

#include <string.h>

static Errands train, test;

static int make_sets(void **state G_GNUC_UNUSED) {
    train = errands("train", "ABCDE AFGHE", 10);
    test = errands("test", "ABCDE AFGHE", 2);
    return 0;
}

#define train_into(into, ...)                                                                      \
    stepwise("train-planner", into, train.folder, "--labels", train.labels, __VA_ARGS__)
#define score(...) parse_json(assert_done(stepwise("eval", __VA_ARGS__, "--json")).out)

TEST(every_planner_that_looks_solves_an_easy_task_and_chance_does_not) {
    static const char *const planners[] = {"default", "table", "nearest", "uniform"};
    const char *folder = scratch("easy");
    for (int i = 0; i < 4; i++) {
        assert_done(train_into(folder, "--planner", planners[i]));
        g_autoptr(json_t) plans =
            score("plan", folder, test.folder, "--labels", test.labels, "--horizon", "4");
        assert_string_equal(json_get_text(plans, "planner"), planners[i]);
        assert_string_equal(json_get_text(plans, "protocol"), "pdpp");
        assert_near(json_get_number(plans, "windows"), 4, 0);
        assert_near(json_get_number(plans, "success_rate"), i < 3 ? 100 : 0, 0);
        g_autoptr(json_t) walks = score("walk", folder, "--labels", train.labels, "--horizon", "4");
        if (i != 2) /* nearness alone cannot order steps whose looks are random */
            assert_near(json_get_number(walks, "pair_accuracy"), i < 2 ? 100 : 50, i < 2 ? 0 : 20);
    }
}

TEST(labels_alone_are_scored_between_steps) {
    const char *folder = scratch("blind");
    assert_done(stepwise("train-planner", folder, "--labels", train.labels));
    Errands odd = errands("odd", "ABCD ACBD XBCD", 3);
    Run run = assert_done(
        stepwise("eval", "plan", folder, "--labels", odd.labels, "--horizon", "4", "--json"));
    g_autoptr(json_t) result = parse_json(run.out);
    assert_string_equal(json_get_text(result, "given"), "steps");
    assert_near(json_get_number(result, "success_rate"), 100.0 / 3, 1e-3);
    assert_near(json_get_number(result, "accuracy"), 50, 1e-3);
    assert_contains(run.err, "1 of 12 segments are of steps that the planner never saw");
    assert_refused(stepwise("eval", "walk", folder, "--labels", odd.labels),
                   "train it with the recordings");
    assert_refused(stepwise("eval", "plan", folder, "--labels", odd.labels, "--horizon", "5"),
                   "lower --horizon");
    assert_refused(stepwise("train-planner", folder, "--planner", "nearest"),
                   "give the recordings");
}

TEST(the_papers_protocol_scores_only_the_recordings_that_it_held_out) {
    const char *folder = scratch("split");
    assert_contains(assert_done(train_into(folder, "--protocol", "mgail")).out, "in 7 recordings");
    Run run = assert_done(stepwise("eval", "plan", folder, "--labels", train.labels, "--json"));
    assert_contains(run.out, "\"protocol\": \"mgail\"");
    assert_contains(run.out, "\"recordings\": 3");
    assert_null(strstr(run.err, "trained on"));
    run = assert_done(
        stepwise("eval", "plan", folder, "--labels", train.labels, "--protocol", "pdpp"));
    assert_contains(run.err, "trained on 7 of these recordings");
}

TEST(the_stored_planner_does_not_depend_on_the_threads) {
    assert_done(train_into(scratch("one"), "--threads", "1"));
    assert_done(train_into(scratch("three"), "--threads", "3"));
    assert_string_equal(contents_of(scratch("one/procedure.json")),
                        contents_of(scratch("three/procedure.json")));
}

TEST(a_list_names_tasks_which_colour_the_map_of_contexts) {
    const char *list = "recording,file,task\n", *folder = scratch("tasks");
    for (int i = 0; i < 8; i++)
        list = text_of("%strain-%d,train/train-%d.npy,%s\n", list, i, i, i % 2 ? "cake" : "soup");
    assert_done(stepwise("train-planner", folder, scratch_file("list.csv", list), "--labels",
                         train.labels));
    g_autoptr(Procedure) procedure = procedure_open(folder, PROCEDURE_READ, NULL);
    const json_t *points = json_object_get(procedure->planner, "contexts");
    assert_int_equal(json_array_size(points), 8 * 3);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i), *nearest = NULL;
        double least = INFINITY;
        for (size_t j = 0; j < json_array_size(points); j++) {
            const json_t *other = json_array_get(points, j);
            double distance = hypot(json_get_number(point, "x") - json_get_number(other, "x"),
                                    json_get_number(point, "y") - json_get_number(other, "y"));
            nearest = j != i && distance < least ? other : nearest;
            least = j != i ? fmin(least, distance) : least;
        }
        assert_string_equal(json_get_text(nearest, "task"), json_get_text(point, "task"));
    }
    const json_t *curve =
        json_object_get(json_array_get(json_object_get(procedure->planner, "curves"), 0), "values");
    assert_true(json_number_value(json_array_get(curve, json_array_size(curve) - 1)) <
                json_number_value(json_array_get(curve, 0)) / 2);
}

TEST(a_renamed_step_is_planned_under_its_new_name_and_is_not_lost_to_new_labels) {
    const char *folder = scratch("renamed");
    assert_done(train_into(folder, "--quiet"));
    assert_done(stepwise("rename", folder, "B", "boil"));
    assert_contains(assert_done(stepwise("plan", folder, "--from-step", "A", "--to-step", "C")).out,
                    "boil");
    assert_refused(train_into(folder, "--quiet"), "--force");
    assert_done(train_into(folder, "--force"));
    assert_done(stepwise("plan", folder, "--from-step", "B", "--to-step", "C"));
}

TEST(labels_train_the_planner_of_a_learned_procedure_and_leave_its_steps) {
    const char *folder = scratch("learned");
    assert_done(stepwise("learn", train.folder, "-o", folder, "--steps", "3"));
    const char *segments = contents_of(scratch("learned/segments.csv"));
    assert_done(stepwise("train-planner", folder));
    assert_refused(stepwise("eval", "plan", folder, test.folder, "--labels", test.labels),
                   "names none of the planner's steps");
    assert_done(stepwise("train-planner", folder, "--labels", train.labels));
    g_autoptr(json_t) plans =
        score("plan", folder, test.folder, "--labels", test.labels, "--stills");
    assert_near(json_get_number(plans, "success_rate"), 100, 0);
    assert_string_equal(contents_of(scratch("learned/segments.csv")), segments);
}

TEST(states_are_taken_from_tables_of_the_same_names) {
    for (int i = 0; i < 10; i++)
        errand_file(text_of("states/train-%d", i), "VWXYZ", i);
    const char *stored[2];
    for (int own = 0; own < 2; own++) {
        if (own)
            edit_file(scratch("stated/procedure.json"), "{", "{\"mine\": 1,");
        assert_done(train_into(scratch("stated"), "--planner", "int-mgail", "--set",
                               "mgail.updates=2", "--states",
                               own ? train.folder : scratch("states")));
        stored[own] = contents_of(scratch("stated/procedure.json"));
    }
    g_autoptr(json_t) first = parse_json(stored[0]), second = parse_json(stored[1]);
    assert_false(json_equal(json_object_get(first, "planner"), json_object_get(second, "planner")));
    assert_int_equal(json_get_number(second, "mine"), 1);
    assert_done(
        train_into(scratch("stated"), "--planner", "int-mgail", "--set", "mgail.updates=2"));
    assert_string_equal(contents_of(scratch("stated/procedure.json")), stored[1]);
    assert_refused(train_into(scratch("stated"), "--planner", "int-mgail", "--states", test.folder),
                   "no table for 'train-0'");
}

TEST(what_cannot_be_trained_is_refused_and_leaves_nothing) {
    const char *folder = scratch("nothing");
    const char *idle =
        scratch_file("idle.csv", "recording,start,end,step\ntrain-0,0,40,background\n");
    assert_refused(stepwise("train-planner", folder), "give --labels");
    assert_refused(stepwise("train-planner", folder, "--labels", scratch("none.csv")),
                   "no such file");
    assert_refused(stepwise("train-planner", folder, train.folder, "--labels", idle), "background");
    assert_refused(train_into(folder, "--planner", "best"), "choose from default");
    assert_refused(train_into(folder, "--horizon", "6"), "lower it");
    assert_refused(train_into(folder, "--rate", "4"), "--rate");
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

TEST(one_step_of_one_recording_is_enough) {
    Errands lone = errands("lone", "A", 1);
    const char *folder = scratch("lone.procedure");
    assert_done(stepwise("train-planner", folder, lone.folder, "--labels", lone.labels));
    g_autoptr(json_t) result = parse_json(
        assert_done(stepwise("plan", folder, "--start", "lone-0@1", "--goal", "lone-0@7", "--json"))
            .out);
    assert_string_equal(plans_text(result), "A");
}

TEST(a_damaged_planner_file_is_an_error_until_it_is_trained_again) {
    const char *folder = scratch("damaged");
    assert_done(train_into(folder, "--quiet"));
    g_autoptr(json_t) manifest = parse_json(contents_of(scratch("damaged/procedure.json")));
    const char *name = json_get_text(json_object_get(manifest, "files"), "planner");
    scratch_file(text_of("damaged/%s", name), "cut short");
    assert_refused(stepwise("plan", folder, "--from-step", "A", "--to-step", "E"), name);
    assert_done(stepwise("train-planner", folder));
    assert_done(stepwise("plan", folder, "--from-step", "A", "--to-step", "E"));
}

TEST(a_planner_that_is_edited_or_newer_is_refused) {
    static const char *const edits[][3] = {
        {"\"version\": 1,\n    \"name\": \"default\"", "\"version\": 2, \"name\": \"default\"",
         "version 2"},
        {"\"name\": \"default\"", "\"name\": \"table\"", "table.opening"},
        {"\"tasks\"", "\"other\"", "does not list"},
        {"\"seconds\"", "\"other\"", "missing"},
    };
    const char *folder = scratch("edited");
    assert_done(train_into(folder, "--quiet"));
    const char *whole = contents_of(scratch("edited/procedure.json"));
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        edit_file(scratch_file("edited/procedure.json", whole), edits[i][0], edits[i][1]);
        Run run = assert_refused(stepwise("plan", folder, "--from-step", "A", "--to-step", "E"),
                                 edits[i][2]);
        assert_contains(run.err, "stepwise train-planner");
    }
    assert_done(stepwise("train-planner", folder));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_planner_that_looks_solves_an_easy_task_and_chance_does_not),
        cmocka_unit_test(labels_alone_are_scored_between_steps),
        cmocka_unit_test(the_papers_protocol_scores_only_the_recordings_that_it_held_out),
        cmocka_unit_test(the_stored_planner_does_not_depend_on_the_threads),
        cmocka_unit_test(a_list_names_tasks_which_colour_the_map_of_contexts),
        cmocka_unit_test(
            a_renamed_step_is_planned_under_its_new_name_and_is_not_lost_to_new_labels),
        cmocka_unit_test(labels_train_the_planner_of_a_learned_procedure_and_leave_its_steps),
        cmocka_unit_test(states_are_taken_from_tables_of_the_same_names),
        cmocka_unit_test(what_cannot_be_trained_is_refused_and_leaves_nothing),
        cmocka_unit_test(one_step_of_one_recording_is_enough),
        cmocka_unit_test(a_damaged_planner_file_is_an_error_until_it_is_trained_again),
        cmocka_unit_test(a_planner_that_is_edited_or_newer_is_refused),
    };
    return cmocka_run_group_tests(tests, make_sets, NULL);
}
