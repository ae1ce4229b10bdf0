/* plan and walk, with the default planner. */
#include "formats/npy.h"
#include "support/errands.h"

#include <string.h>

static const char *trained_on(const char *name, const char *scripts, int count) {
    Errands set = errands(name, scripts, count);
    const char *folder = scratch("%s.procedure", name);
    assert_done(stepwise("train-planner", folder, set.folder, "--labels", set.labels));
    return folder;
}

/* B and C come in either order. */
static const char *procedure(void) {
    static const char *folder;
    return folder = folder ? folder : trained_on("train", "ABCDE ABCDE ACBDE", 12);
}

/* The middle of a step of a recording that the planner has not seen. */
static const char *unseen(const char *script, int step) {
    return text_of("%s@%d", errand_file(text_of("unseen-%s", script), script, 99),
                   step * ERRAND_STEP_ROWS + ERRAND_STEP_ROWS / 2);
}

#define plan(...) parse_json(assert_done(stepwise("plan", __VA_ARGS__, "--json")).out)

static const json_t *plan_at(const json_t *result, int index) {
    return json_array_get(json_object_get(result, "plans"), index);
}

TEST(it_chooses_the_horizon_and_gives_each_valid_order_its_share) {
    g_autoptr(json_t) result =
        plan(procedure(), "--start", unseen("ABCDE", 0), "--goal", unseen("ABCDE", 4));
    assert_true(g_str_has_prefix(plans_text(result), "ABCDE ACBDE"));
    double first = json_get_number(plan_at(result, 0), "probability");
    double second = json_get_number(plan_at(result, 1), "probability");
    assert_near(first / (first + second), 2.0 / 3, 0.15);
    assert_in_range((int)(100 * (first + second)), 85, 100);
    assert_int_equal(json_array_size(json_object_get(result, "warnings")), 0);
}

TEST(it_warns_when_the_start_and_the_goal_are_the_wrong_way_round) {
    const char *early = unseen("ABCDE", 0), *late = unseen("ABCDE", 3);
    const char *const backwards[][4] = {{"--start", late, "--goal", early},
                                        {"--start", late, "--to-step", "A"},
                                        {"--from-step", "D", "--to-step", "A"}};
    for (size_t i = 0; i < G_N_ELEMENTS(backwards); i++) {
        const char *const *ends = backwards[i];
        Run run = assert_done(stepwise("plan", procedure(), ends[0], ends[1], ends[2], ends[3]));
        assert_contains(run.err, "wrong way round");
    }
}

TEST(ends_that_come_in_either_order_or_show_one_step_get_no_warning) {
    for (int goal = 1; goal <= 2; goal++) {
        g_autoptr(json_t) result =
            plan(procedure(), "--start", unseen("ACBDE", 1), "--goal", unseen("ACBDE", goal));
        assert_int_equal(json_array_size(json_object_get(result, "warnings")), 0);
    }
}

TEST(a_goal_from_half_way_ends_the_plan_there) {
    g_autoptr(json_t) result = plan(procedure(), "--start", unseen("ACBDE", 0), "--goal",
                                    unseen("ACBDE", 3), "--top", "2");
    assert_string_equal(plans_text(result), "ABCD ACBD");
}

TEST(a_few_recordings_in_different_orders_suggest_no_shortcut) {
    Errands few = errands("few", "ABCDEF ACBDEF ABDCEF ABCEDF", 4);
    const char *folder = scratch("few.procedure");
    assert_done(stepwise("train-planner", folder, "--labels", few.labels));
    g_autoptr(json_t) result = plan(folder, "--from-step", "A", "--to-step", "F", "--top", "1");
    assert_string_equal(plans_text(result), "ABCDEF");
}

TEST(a_planner_that_needs_a_horizon_gets_the_usual_one) {
    const char *folder = trained_on("odd", "ABCD ABCD ABCD ABCD AD", 5);
    assert_done(stepwise("train-planner", folder, "--planner", "table"));
    g_autoptr(json_t) result = plan(folder, "--start", "odd-4@1.5", "--goal", "odd-4@14.5");
    assert_string_equal(plans_text(result), "ABCD");
}

TEST(probabilities_fall_and_add_up_to_one) {
    g_autoptr(json_t) result =
        plan(procedure(), "--from-step", "A", "--to-step", "E", "--horizon", "4", "--top", "100");
    double sum = 0, before = 1;
    for (int i = 0; plan_at(result, i); i++) {
        double probability = json_get_number(plan_at(result, i), "probability");
        assert_true(probability > 0 && probability <= before);
        sum += before = probability;
    }
    assert_near(sum, 1, 1e-6);
}

TEST(each_example_is_a_labelled_segment_of_its_step) {
    g_autoptr(json_t) result = plan(procedure(), "--from-step", "A", "--goal", unseen("ABCDE", 3));
    const char *labels = contents_of(scratch("train.csv"));
    for (int i = 0; i < 2; i++)
        for (size_t t = 0; t < 4; t++) {
            const json_t *example =
                json_array_get(json_object_get(plan_at(result, i), "examples"), t);
            const json_t *step = json_array_get(json_object_get(plan_at(result, i), "steps"), t);
            assert_near(json_get_number(example, "start"), (double)t * ERRAND_STEP_ROWS, 0);
            assert_contains(labels,
                            text_of("\n%s,%g,%g,%s\n", json_get_text(example, "recording"),
                                    json_get_number(example, "start"),
                                    json_get_number(example, "end"), json_string_value(step)));
        }
}

TEST(nothing_between_the_two_observations_is_seen) {
    const char *path = scratch("between.npy"), *answers[2];
    g_auto(Matrix) rows = errand_new("ABCDE", 5), other = errand_new("ECBAD", 6);
    for (int changed = 0; changed < 2; changed++) {
        if (changed) /* the observations are rows 0 to 2, and 37 to 39 */
            memcpy(matrix_row(rows, 3), other.data, 34 * sizeof(float) * ERRAND_COLUMNS);
        assert_ok(npy_write(path, rows, &error));
        answers[changed] =
            assert_done(stepwise("plan", procedure(), "--start", text_of("%s@1.5", path), "--goal",
                                 text_of("%s@38.5", path), "--json"))
                .out;
    }
    assert_string_equal(answers[0], answers[1]);
    const char *start = scratch("start.npy"), *goal = scratch("goal.npy");
    assert_ok(npy_write(start, matrix_rows(rows, 0, 3), &error) &&
              npy_write(goal, matrix_rows(rows, 37, 3), &error));
    assert_string_equal(
        stepwise("plan", procedure(), "--start", start, "--goal", goal, "--json").out, answers[0]);
}

TEST(the_look_of_the_goal_decides_the_middle_steps) {
    const char *folder = trained_on("dishes", "ABCZ ACBZ ADEz AEDz", 24);
    g_autoptr(json_t) plain = plan(folder, "--start", unseen("ABCZ", 0), "--goal",
                                   unseen("ABCZ", 3), "--horizon", "4", "--top", "2");
    g_autoptr(json_t) other = plan(folder, "--start", unseen("ADEz", 0), "--goal",
                                   unseen("ADEz", 3), "--horizon", "4", "--top", "2");
    assert_null(strchr(plans_text(plain), 'D'));
    assert_null(strchr(plans_text(other), 'B'));
}

TEST(a_step_that_tasks_share_does_not_lead_from_one_into_another) {
    Errands set = errands("tasks", "ABSCD EFSGH", 12);
    const char *folder = scratch("tasks.procedure");
    assert_done(stepwise("train-planner", folder, "--labels", set.labels));
    g_autoptr(json_t) result = plan(folder, "--from-step", "S", "--to-step", "H");
    assert_string_equal(plans_text(result), "SGH");
    Run across = assert_done(
        stepwise("plan", folder, "--from-step", "A", "--to-step", "H", "--horizon", "5"));
    assert_contains(across.err, "no recording goes from 'A' to 'H'");
    Run back = assert_done(stepwise("plan", folder, "--from-step", "H", "--to-step", "A"));
    assert_null(strstr(back.err, "wrong way round"));
    assert_refused(stepwise("plan", folder, "--start", unseen("ABCDE", 0), "--to-step", "H"),
                   "--from-step");
}

TEST(it_says_when_an_observation_is_like_nothing_it_has_seen) {
    Run run = assert_done(
        stepwise("plan", procedure(), "--start", unseen("Q", 0), "--to-step", "E", "--json"));
    assert_contains(run.err, "unseen-Q.npy@4 looks like nothing");
    assert_contains(run.out, "looks like nothing");
}

static void write_edges(const char *folder, const char *edges) {
    const char *path = text_of("%s/procedure.json", folder);
    g_autoptr(json_t) whole = parse_json(contents_of(path));
    json_object_set_new(whole, "edges", parse_json(edges));
    require(json_dump_file(whole, path, 0) == 0);
}

TEST(the_users_rules_outrank_every_recording) {
    const char *folder = trained_on("ruled", "ABCDE", 9), *start = unseen("ABCDE", 0);
    write_edges(folder, "[[\"A\", \"C\"], [\"C\", \"B\"], [\"B\", \"D\"], [\"D\", \"E\"]]");
    g_autoptr(json_t) named = plan(folder, "--from-step", "A", "--to-step", "E", "--top", "9");
    assert_string_equal(plans_text(named), "ACBDE");
    assert_near(json_get_number(plan_at(named, 0), "probability"), 1, 0.01);
    g_autoptr(json_t) seen = plan(folder, "--start", start, "--goal", unseen("ABCDE", 4));
    assert_true(g_str_has_prefix(plans_text(seen), "ACBDE"));
    g_autoptr(json_t) rest = plan(folder, "--so-far", "ruled-0@4");
    assert_string_equal(plans_text(rest), "CBDE");
    Run short_cut = assert_done(
        stepwise("plan", folder, "--from-step", "A", "--to-step", "E", "--horizon", "2"));
    assert_contains(short_cut.err, "does not allow 'E' as step 2");

    assert_done(stepwise("train-planner", folder, "--planner", "table"));
    Run counted = assert_done(
        stepwise("plan", folder, "--from-step", "A", "--to-step", "E", "--horizon", "5"));
    assert_contains(counted.err, "does not allow 'B' as step 2");
}

TEST(it_says_what_is_left_to_do_after_a_recording_so_far) {
    const char *const cases[][2] = {{"AC", "BDE"}, {"ABC", "DE"}, {"ACBDE", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *part = errand_file("part", cases[i][0], 98);
        g_autoptr(json_t) result = plan(procedure(), "--so-far", part, "-o", scratch("rest.html"));
        assert_string_equal(plans_text(result), cases[i][1]);
        assert_int_equal(json_array_size(json_object_get(result, "done")), strlen(cases[i][0]));
        assert_int_equal(json_array_size(json_object_get(result, "left")), strlen(cases[i][1]));
    }
    g_autoptr(json_t) early = plan(procedure(), "--so-far", unseen("ABCDE", 1));
    assert_string_equal(plans_text(early), "CDE");
    g_autoptr(json_t) open = plan(procedure(), "--so-far", "train-0@4");
    assert_string_equal(plans_text(open), "BCDE CBDE");
    assert_near(json_get_number(plan_at(open, 0), "probability"), 2.0 / 3, 0.1);
    assert_refused(stepwise("plan", procedure(), "--so-far", "train-0", "--to-step", "E"),
                   "leave out");
}

TEST(the_task_is_inferred_from_the_two_observations_or_the_steps_so_far) {
    Errands set = errands("named", "ABSCD EFSGH", 8);
    const char *list = "recording,file,task\n", *folder = scratch("named.procedure");
    for (int i = 0; i < 8; i++)
        list = text_of("%snamed-%d,named/named-%d.npy,%s\n", list, i, i, i % 2 ? "cake" : "soup");
    list = scratch_file("named-list.csv", list);
    for (int table = 1; table >= 0; table--) {
        assert_done(stepwise("train-planner", folder, list, "--labels", set.labels, "--planner",
                             table ? "table" : "default"));
        g_autoptr(json_t) cake =
            plan(folder, "--start", unseen("EFSGH", 2), "--goal", unseen("EFSGH", 4));
        assert_string_equal(json_get_text(plan_at(cake, 0), "task"), "cake");
    }
    g_autoptr(json_t) soup = plan(folder, "--so-far", errand_file("soup", "ABS", 97));
    assert_string_equal(plans_text(soup), "CD");
    assert_string_equal(json_get_text(plan_at(soup, 0), "task"), "soup");
    Run scored = stepwise("eval", "plan", folder, list, "--labels", set.labels, "--json");
    assert_contains(assert_done(scored).out, "\"task_accuracy\": 100");
}

TEST(queries_get_a_line_each_and_name_files_beside_them) {
    unseen("ABCDE", 0);
    const char *queries = scratch_file("queries.csv", "start,goal,horizon\n"
                                                      "unseen-ABCDE.npy@20,unseen-ABCDE.npy@36,3\n"
                                                      "train-0@28,train-1@36,\n"
                                                      "A,C,2\n");
    Run run =
        assert_done(stepwise("plan", procedure(), "--queries", queries, "--top", "1", "--json"));
    g_auto(GStrv) lines = g_strsplit(run.out, "\n", -1);
    assert_int_equal(g_strv_length(lines), 4);
    for (int i = 0; i < 3; i++) {
        g_autoptr(json_t) result = parse_json(lines[i]);
        assert_string_equal(plans_text(result), ((const char *[]){"CDE", "DE", "AC"})[i]);
    }
    queries = scratch_file("queries.csv", "start,goal,horizon\nA,C,2\nA,C,2.5\n");
    assert_refused(stepwise("plan", procedure(), "--queries", queries),
                   "queries.csv:3: the horizon");
}

TEST(a_walk_puts_shuffled_observations_in_order) {
    const char *at[5];
    for (int i = 0; i < 5; i++)
        at[i] = unseen("ABCDE", i);
    const char *page = scratch("walk.html");
    Run run = stepwise("walk", procedure(), "--start", at[0], "--goal", at[4], at[3], at[1], at[2],
                       "-o", page, "--json");
    assert_contains(assert_done(run).out,
                    text_of("\"order\": [\"%s\", \"%s\", \"%s\"]", at[1], at[2], at[3]));
    assert_contains(contents_of(page), "unseen-ABCDE");
}

TEST(a_walk_orders_observations_that_leave_steps_out) {
    const char *script = "ABCDEFGHIJ", *folder = trained_on("long", script, 6);
    const char *seen[] = {unseen(script, 2), unseen(script, 4), unseen(script, 7)};
    g_autoptr(json_t) result =
        parse_json(assert_done(stepwise("walk", folder, "--start", unseen(script, 0), "--goal",
                                        unseen(script, 9), seen[2], seen[0], seen[1], "--json"))
                       .out);
    for (size_t i = 0; i < G_N_ELEMENTS(seen); i++)
        assert_string_equal(json_string_value(json_array_get(json_object_get(result, "order"), i)),
                            seen[i]);
}

TEST(a_walk_with_no_observations_retrieves_the_opening_of_each_further_step) {
    Run run = stepwise("walk", procedure(), "--start", "train-2@1.5", "--goal", "train-2@22.5",
                       "--horizon", "3", "--json");
    assert_contains(assert_done(run).out, "\"order\": [\"train-2@9.500\", \"train-2@17.500\"]");
}

TEST(format_stands_in_for_the_extension) {
    const char *commands[] = {"plan", "walk"}, *fields[] = {"plans", "order"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *file = scratch("%s.out", commands[i]);
        assert_done(stepwise(commands[i], procedure(), "--start", "train-2@1.5", "--goal",
                             "train-2@22.5", "-o", file, "--format", "html"));
        assert_contains(contents_of(file), "<html");
        Run run = stepwise(commands[i], procedure(), "--start", "train-2@1.5", "--goal",
                           "train-2@22.5", "--format", "json");
        g_autoptr(json_t) result = parse_json(assert_done(run).out);
        assert_true(json_array_size(json_object_get(result, fields[i])) > 0);
    }
}

TEST(a_wrong_question_gets_a_message_that_says_what_to_do) {
    static const char *const cases[][7] = {
        {"from 1 to 32", "--from-step", "A", "--to-step", "E", "--horizon", "0"},
        {"from 1 to 32", "--from-step", "A", "--to-step", "E", "--horizon", "1000"},
        {"give one from 1 to 5", "--from-step", "A", "--to-step", "E", "--horizon", "6"},
        {"at least 2", "--from-step", "A", "--to-step", "E", "--horizon", "1"},
        {"there is no step 'X'", "--from-step", "X", "--to-step", "E"},
        {"--goal and --to-step", "--from-step", "A"},
        {"not both", "--from-step", "A", "--start", "train-0@1", "--to-step", "E"},
        {"is no time", "--start", "train-0@nan", "--to-step", "E"},
        {"name a moment in it", "--start", "train-0@500", "--to-step", "E"},
        {"choose among html|json", "--from-step", "A", "--to-step", "E", "-o", "plan.doc"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *const *c = cases[i];
        assert_refused(stepwise("plan", procedure(), c[1], c[2], c[3], c[4], c[5], c[6]), c[0]);
    }
    assert_refused(stepwise("walk", procedure(), "--start", "train-0@1"), "--goal");
}

TEST(with_no_labels_at_all_it_plans_between_two_pictures) {
    const char *demo = scratch("demo"), *folder = scratch("demo/procedure");
    const char *start = scratch("demo/start.jpg"), *goal = scratch("demo/goal.jpg");
    assert_done(stepwise("demo", demo, "--recordings", "4", "--size", "96x72", "--fps", "4"));
    assert_done(stepwise("learn", scratch("demo/recordings"), "-o", folder, "--steps", "6",
                         "--backbone", "basic", "--fps", "2"));
    assert_refused(stepwise("plan", folder, "--start", start, "--goal", goal),
                   "run `stepwise train-planner");
    assert_done(stepwise("train-planner", folder));
    g_autoptr(json_t) result =
        plan(folder, "--start", start, "--goal", goal, "--top", "1", "-o", scratch("plan.html"));
    assert_string_equal(plans_text(result), "step-1step-2step-3step-4step-5step-6");
    assert_contains(contents_of(scratch("plan.html")), "data:image/jpeg");
    assert_refused(stepwise("plan", procedure(), "--start", start, "--goal", goal),
                   "learned from tables");
    assert_done(
        stepwise("train-planner", folder, "--planner", "ext-mgail", "--set", "mgail.updates=2"));
    assert_done(
        stepwise("walk", folder, "--start", start, "--goal", goal, "-o", scratch("walk.png")));
    assert_contains(contents_of(scratch("walk.png")), "PNG");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_chooses_the_horizon_and_gives_each_valid_order_its_share),
        cmocka_unit_test(it_warns_when_the_start_and_the_goal_are_the_wrong_way_round),
        cmocka_unit_test(ends_that_come_in_either_order_or_show_one_step_get_no_warning),
        cmocka_unit_test(a_goal_from_half_way_ends_the_plan_there),
        cmocka_unit_test(a_few_recordings_in_different_orders_suggest_no_shortcut),
        cmocka_unit_test(a_planner_that_needs_a_horizon_gets_the_usual_one),
        cmocka_unit_test(probabilities_fall_and_add_up_to_one),
        cmocka_unit_test(each_example_is_a_labelled_segment_of_its_step),
        cmocka_unit_test(nothing_between_the_two_observations_is_seen),
        cmocka_unit_test(the_look_of_the_goal_decides_the_middle_steps),
        cmocka_unit_test(a_step_that_tasks_share_does_not_lead_from_one_into_another),
        cmocka_unit_test(it_says_when_an_observation_is_like_nothing_it_has_seen),
        cmocka_unit_test(the_users_rules_outrank_every_recording),
        cmocka_unit_test(it_says_what_is_left_to_do_after_a_recording_so_far),
        cmocka_unit_test(the_task_is_inferred_from_the_two_observations_or_the_steps_so_far),
        cmocka_unit_test(queries_get_a_line_each_and_name_files_beside_them),
        cmocka_unit_test(a_walk_puts_shuffled_observations_in_order),
        cmocka_unit_test(a_walk_orders_observations_that_leave_steps_out),
        cmocka_unit_test(a_walk_with_no_observations_retrieves_the_opening_of_each_further_step),
        cmocka_unit_test(format_stands_in_for_the_extension),
        cmocka_unit_test(a_wrong_question_gets_a_message_that_says_what_to_do),
        cmocka_unit_test(with_no_labels_at_all_it_plans_between_two_pictures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
