#include "learn/embedding/trainer.h"
#include "math/distances.h"
#include "math/linear.h"
#include "support/gradients.h"
#include "support/planted.h"

#include <math.h>
#include <string.h>

static Tensors *fitted(const char *name, const Matrix *features, int count,
                       const Settings *settings, int threads) {
    Job job = {.threads = threads};
    Tensors *model = tensors_new();
    EmbeddingProblem problem = {name, count, features, PLANTED_STEPS, settings, &job};
    g_autoptr(json_t) training = json_object();
    assert_ok(embedding_fit(&problem, model, training, &error));
    return model;
}

static Matrix embedded_by(const Tensors *model, const Settings *settings, Matrix features) {
    Matrix embedded = {0};
    assert_ok(embedding_apply(model, settings, features, &embedded, &error));
    return embedded;
}

/* Of two recordings left out of training: the share of rows whose nearest in the other has their
 * step. */
static double share_matched(const char *name, const Planted *planted, int pairs) {
    g_autoptr(Settings) settings =
        learn_settings_of(text_of("{\"embedding.pairs\": %d, \"embedding.columns\": 9}", pairs));
    g_autoptr(Tensors) model = fitted(name, planted->features + 2, PLANTED_COUNT - 2, settings, 1);
    g_auto(Matrix) x = embedded_by(model, settings, planted->features[0]),
                   y = embedded_by(model, settings, planted->features[1]), distances = {0};
    assert_ok(matrix_alloc(&distances, x.rows, y.rows, &error));
    squared_distances(distances, x, y);
    double matched = 0;
    for (int i = 0; i < x.rows; i++)
        matched += planted->truth[0].step[i] ==
                   planted->truth[1].step[strided_argmin(matrix_row(distances, i), y.rows, 1)];
    return matched / x.rows;
}

TEST(training_brings_the_same_step_of_unseen_recordings_together) {
    g_auto(Planted) planted = planted_new(3);
    double before = share_matched("opel", &planted, 0);
    const char *names[] = {"opel", "lav"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_true(share_matched(names[i], &planted, 400) > before + 0.1);
}

TEST(the_seed_changes_the_embedding_and_the_threads_do_not) {
    g_auto(Planted) planted = planted_new(1);
    g_autoptr(Settings) settings = learn_settings_of("{\"embedding.pairs\": 40}");
    Matrix results[3];
    for (int i = 0; i < 3; i++) {
        settings_put(settings, "seed", i < 2 ? "0" : "1");
        g_autoptr(Tensors) model =
            fitted("opel+tcc", planted.features, PLANTED_COUNT, settings, i == 1 ? 3 : 1);
        results[i] = embedded_by(model, settings, planted.features[0]);
    }
    size_t bytes = matrix_size(results[0]) * sizeof(float);
    assert_memory_equal(results[0].data, results[1].data, bytes);
    assert_memory_not_equal(results[0].data, results[2].data, bytes);
    for (int i = 0; i < 3; i++)
        matrix_clear(&results[i]);
}

TEST(long_training_does_no_harm) {
    g_auto(Planted) planted = planted_new(3);
    double usual = share_matched("opel", &planted, 400);
    assert_true(usual > 0.8 && share_matched("opel", &planted, 3200) > usual - 0.03);
}

static json_t *training_on(const Planted *planted) {
    g_autoptr(Settings) settings = learn_settings_of(
        "{\"embedding.pairs\": 800, \"embedding.columns\": 9, \"embedding.held-out\": 0.5}");
    g_autoptr(Tensors) model = tensors_new();
    Job job = {.threads = 1};
    EmbeddingProblem problem = {"opel",        PLANTED_COUNT, planted->features,
                                PLANTED_STEPS, settings,      &job};
    json_t *training = json_object();
    assert_ok(embedding_fit(&problem, model, training, &error));
    return training;
}

TEST(held_out_alignment_rises_only_when_recordings_share_something) {
    g_auto(Planted) planted = planted_new(3);
    g_autoptr(json_t) shared = training_on(&planted);
    for (int i = 0; i < PLANTED_COUNT; i++)
        for (int t = 0; t < planted.features[i].rows; t++)
            matrix_row(planted.features[i], t)[planted.truth[i].step[t]] -= 3;
    g_autoptr(json_t) nothing = training_on(&planted);
    double after = json_number_value(json_object_get(shared, "alignment"));
    assert_true(after > 0.6);
    assert_true(after > json_number_value(json_object_get(shared, "alignment_before")) + 0.1);
    assert_true(json_number_value(json_object_get(nothing, "alignment")) < 0.3);
    const json_t *losses = json_object_get(shared, "losses");
    assert_true(json_number_value(json_array_get(losses, json_array_size(losses) - 1)) <
                json_number_value(json_array_get(losses, 0)));
}

/* The loss is <G, P>. Along the constrained gradient it must change, after head_constrain, by that
 * gradient's squared length. */
TEST(the_constrained_gradient_is_that_of_the_loss_after_the_constraint) {
    enum { ROWS = 3, COLS = 7, SIZE = ROWS * COLS };
    g_autoptr(Settings) settings = learn_settings_of("{\"embedding.columns\": 3}");
    g_auto(Head) head = head_declare(COLS, (Grid){0}, settings, NULL);
    Random random = random_seeded(5, 0);
    assert_ok(head_initialise(&head, &random, &error));
    Matrix axes = parameter_value(head.projection);
    g_auto(Matrix) start = random_matrix(&random, ROWS, COLS),
                   slope = random_matrix(&random, ROWS, COLS), along = {0}, strain = {0};
    memcpy(axes.data, start.data, sizeof(float[SIZE]));
    head_constrain(&head);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++)
            assert_float_equal(vector_dot(matrix_row(axes, i), matrix_row(axes, j), COLS), i == j,
                               1e-5);
    assert_ok(matrix_copy(&along, slope, &error) && matrix_alloc(&strain, ROWS, ROWS, &error) &&
              head_constrain_gradient(&head, along.data, strain, &error));
    float before = vector_dot(slope.data, axes.data, SIZE), step = 1e-3F;
    vector_add_scaled(axes.data, step, along.data, SIZE);
    head_constrain(&head);
    float wanted = vector_dot(along.data, along.data, SIZE);
    assert_float_equal((vector_dot(slope.data, axes.data, SIZE) - before) / step, wanted,
                       0.02F * wanted);
}

/* A step shows in one cell of nine, another at each moment, and all the other columns are noise. */
TEST(attention_finds_a_step_wherever_it_shows) {
    enum { CELLS = 9, WIDTH = 6, PLAIN = 8, ROWS = 120, STEPS = 4, COUNT = 6 };
    Random random = random_seeded(7, 0);
    Matrix features[COUNT];
    for (int i = 0; i < COUNT; i++) {
        features[i] = random_matrix(&random, ROWS, PLAIN + CELLS * WIDTH);
        for (int t = 0; t < ROWS; t++)
            matrix_row(features[i],
                       t)[PLAIN + WIDTH * random_below(&random, CELLS) + t * STEPS / ROWS] += 8;
    }
    g_autoptr(Settings) settings = learn_settings_of(
        "{\"embedding.pairs\": 400, \"embedding.columns\": 4, \"embedding.smoothing\": 0}");
    double alignment[2];
    for (int attends = 0; attends < 2; attends++) {
        g_autoptr(Tensors) model = tensors_new();
        g_autoptr(json_t) training = json_object();
        Matrix grid = {1, 2, (float[]){CELLS, WIDTH}};
        assert_ok(!attends || tensors_put_copy(model, "reduce.cells", grid, &error));
        EmbeddingProblem problem = {"opel", COUNT, features, STEPS, settings, &(Job){.threads = 1}};
        assert_ok(embedding_fit(&problem, model, training, &error));
        alignment[attends] = json_number_value(json_object_get(training, "alignment"));
    }
    assert_true(alignment[1] > 0.5 && alignment[1] > alignment[0] + 0.15);
    for (int i = 0; i < COUNT; i++)
        matrix_clear(&features[i]);
}

TEST(short_and_constant_recordings_get_finite_embeddings) {
    float values[6] = {1, 1, 1, 1, 1, 1};
    Matrix features[] = {{2, 2, values}, {3, 2, values}};
    g_autoptr(Settings) settings = learn_settings_of("{\"embedding.pairs\": 8}");
    g_autoptr(Tensors) model = fitted("opel+tcc+lav", features, 2, settings, 1);
    g_auto(Matrix) lone = embedded_by(model, settings, (Matrix){1, 2, values});
    assert_true(lone.rows == 1 && isfinite(lone.data[0] + lone.data[1]));
}

TEST(a_model_that_does_not_fit_its_settings_is_refused) {
    g_auto(Planted) planted = planted_new(0);
    g_autoptr(Settings) settings = learn_settings_of("{\"embedding.pairs\": 0}");
    g_autoptr(Tensors) model = fitted("opel", planted.features, 2, settings, 1);
    settings_put(settings, "embedding.columns", "7");
    g_auto(Matrix) embedded = {0};
    assert_fails(embedding_apply(model, settings, planted.features[0], &embedded, &error),
                 "embedding.projection");
}

static Node *record_head(Tape *tape, void *head) {
    Random random = random_seeded(3, 0);
    g_auto(Matrix) rows = random_matrix(&random, 5, 4), cells = random_matrix(&random, 5, 6);
    HeadInput input = {rows, 2, {3, 2}, cells};
    HeadBatch batch = head_batch_new(tape, rows.rows, &input);
    for (int i = 0; i < rows.rows; i++)
        head_batch_set(batch, i, &input, i);
    return head_apply(tape, head, batch, &random);
}

TEST(the_heads_gradient_matches_finite_differences) {
    g_autoptr(Settings) settings = learn_settings_of("{\"embedding.width\": 6}");
    g_auto(Head) head = head_declare(4, (Grid){3, 2}, settings, NULL);
    Random random = random_seeded(4, 0);
    assert_ok(parameters_initialise(head.parameters, &random, &error));
    g_auto(Matrix) projection = random_matrix(&random, 4, 6);
    memcpy(parameter_value(head.projection).data, projection.data, 24 * sizeof(float));
    assert_gradient(head.parameters, record_head, &head);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(training_brings_the_same_step_of_unseen_recordings_together),
        cmocka_unit_test(the_seed_changes_the_embedding_and_the_threads_do_not),
        cmocka_unit_test(long_training_does_no_harm),
        cmocka_unit_test(held_out_alignment_rises_only_when_recordings_share_something),
        cmocka_unit_test(the_constrained_gradient_is_that_of_the_loss_after_the_constraint),
        cmocka_unit_test(attention_finds_a_step_wherever_it_shows),
        cmocka_unit_test(short_and_constant_recordings_get_finite_embeddings),
        cmocka_unit_test(a_model_that_does_not_fit_its_settings_is_refused),
        cmocka_unit_test(the_heads_gradient_matches_finite_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
