#include "learn/losses/losses.h"
#include "learn/losses/transport.h"
#include "support/gradients.h"
#include "support/json_matrix.h"

#include <math.h>
#include <string.h>

/* Clip X's rows and then clip Y's, as parameters. */
typedef struct {
    Parameters *parameters;
    Parameter clips;
    int x_rows, number;
    LossSum sum;
    Settings *settings;
} Problem;

static void problem_clear(Problem *problem) {
    parameters_free(problem->parameters);
    settings_free(problem->settings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)

static Settings *declared_settings(const json_t *given) {
    Settings *settings = settings_load(given);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    losses_list_settings(tables);
    for (guint i = 0; i < tables->len; i++)
        assert_ok(settings_declare(settings, tables->pdata[i], &error));
    assert_ok(settings_check_names(settings, &error));
    return settings;
}

/* Its clips are random. */
static Problem problem_new(const char *name, int x_rows, int y_rows, const json_t *given) {
    Problem problem = {parameters_new(), .x_rows = x_rows, .settings = declared_settings(given)};
    problem.clips = parameters_declare(problem.parameters, "clips", "rows", x_rows + y_rows, 3, 1);
    Random random = random_seeded(1, 0);
    assert_ok(parameters_initialise(problem.parameters, &random, &error));
    assert_ok(loss_sum_parse(name, &problem.sum, &error));
    return problem;
}

static Problem problem_of_case(const json_t *whole, const json_t *one) {
    g_auto(Matrix) x = json_matrix(whole, "x"), y = json_matrix(whole, "y");
    g_autoptr(json_t) given = json_deep_copy(json_object_get(whole, "settings"));
    json_object_update(given, json_object_get(one, "changes"));
    Problem problem =
        problem_new(json_string_value(json_object_get(one, "name")), x.rows, y.rows, given);
    problem.number = (int)json_integer_value(json_object_get(whole, "pair"));
    float *values = problem.parameters->values;
    memcpy(values, x.data, matrix_size(x) * sizeof(float));
    memcpy(values + matrix_size(x), y.data, matrix_size(y) * sizeof(float));
    return problem;
}

static Node *record(Tape *tape, void *data) {
    const Problem *problem = data;
    Node *loss = NULL;
    assert_ok(loss = loss_sum_record(tape, problem->sum, tape_parameter(tape, problem->clips),
                                     problem->x_rows, problem->number, problem->settings, &error));
    return loss;
}

TEST(each_loss_and_switch_matches_its_formula_and_finite_differences) {
    g_autoptr(json_t) whole = parse_json(contents_of(fixture("losses.json")));
    const json_t *cases = json_object_get(whole, "cases");
    assert_true(json_array_size(cases) >= 15);
    for (size_t c = 0; c < json_array_size(cases); c++) {
        const json_t *one = json_array_get(cases, c);
        g_auto(Problem) problem = problem_of_case(whole, one);
        g_autoptr(Tape) tape = tape_new(NULL);
        assert_near(record(tape, &problem)->value.data[0],
                    json_number_value(json_object_get(one, "value")), 1e-3);
        assert_gradient(problem.parameters, record, &problem);
    }
}

TEST(identical_rows_and_clips_of_one_row_keep_every_loss_finite) {
    g_autoptr(json_t) sharp = parse_json("{\"opel.regulariser\": 1e-4, \"tcc.temperature\": 1e-3}");
    for (int rows = 1; rows <= 4; rows++) {
        g_auto(Problem) problem = problem_new("opel+tcc+lav", rows, 1 + rows % 3, sharp);
        for (size_t i = 0; i < problem.parameters->size; i++)
            problem.parameters->values[i] = i % 3 == 0;
        g_autoptr(Tape) tape = tape_new(problem.parameters);
        Node *loss = record(tape, &problem);
        assert_ok(tape_backward(tape, loss, &error));
        assert_true(isfinite(loss->value.data[0]));
        for (size_t i = 0; i < problem.parameters->size; i++)
            assert_near(tape_gradient(tape)[i], 0, 1e-3);
    }
}

TEST(a_row_like_no_other_goes_to_the_virtual_frame) {
    enum { ROWS = 8, STRANGE = 3 };
    float distances[ROWS * ROWS];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++)
            distances[i * ROWS + j] = i == STRANGE ? 3 : i != j;
    g_autoptr(json_t) given = parse_json("{\"opel.virtual\": 0.25, \"opel.iterations\": 1000}");
    g_autoptr(Settings) settings = declared_settings(given);
    g_autoptr(Tape) tape = tape_new(NULL);
    ClipPair pair = {.between.value = {ROWS, ROWS, distances}, .settings = settings, .tape = tape};
    assert_ok(opel_plan(&pair, &error));
    for (int i = 0; i < ROWS; i++)
        assert_near(ROWS * matrix_row(pair.plan, i)[i == STRANGE ? ROWS : i], 1, 0.1);
}

TEST(methods_are_sums_and_an_unknown_term_is_named) {
    LossSum short_form = 0, long_form = 0;
    assert_ok(loss_sum_parse("lav+cnc", &short_form, &error));
    assert_ok(loss_sum_parse("tcc+cidm+dtw", &long_form, &error));
    assert_int_equal(short_form, long_form);
    assert_fails(loss_sum_parse("ot+tc", &long_form, &error), "no embedding 'tc'");
    assert_fails(loss_sum_parse("ot+", &long_form, &error), "no embedding ''");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_loss_and_switch_matches_its_formula_and_finite_differences),
        cmocka_unit_test(identical_rows_and_clips_of_one_row_keep_every_loss_finite),
        cmocka_unit_test(a_row_like_no_other_goes_to_the_virtual_frame),
        cmocka_unit_test(methods_are_sums_and_an_unknown_term_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
