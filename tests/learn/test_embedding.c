#include "learn/embedding/trainer.h"
#include "math/distances.h"
#include "support/gradients.h"
#include "support/planted.h"

#include <math.h>

static Tensors *fitted(const char *name, const Matrix *features, int count,
                       const Settings *settings, int threads) {
    Job job = {.threads = threads};
    Tensors *model = tensors_new();
    EmbeddingProblem problem = {name, count, features, PLANTED_STEPS, settings, &job};
    assert_ok(embedding_fit(&problem, model, &error));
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
    g_autoptr(Settings) settings = learn_settings_of(text_of(
        "{\"embedding.pairs\": %d, \"embedding.width\": 32, \"embedding.rate\": 0.01}", pairs));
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
    const char *names[] = {"opel", "lav", "ot+tcc+lav"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_true(share_matched(names[i], &planted, 200) > before + 0.1);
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

TEST(held_out_recordings_stop_training_when_recordings_share_nothing) {
    g_auto(Planted) planted = planted_new(3);
    for (int i = 0; i < PLANTED_COUNT; i++)
        for (int t = 0; t < planted.features[i].rows; t++)
            matrix_row(planted.features[i], t)[planted.truth[i].step[t]] -= 3;
    g_autoptr(Settings) settings = learn_settings_of(
        "{\"embedding.pairs\": 4000, \"embedding.width\": 32, \"embedding.rate\": 0.01}");
    g_autoptr(Tensors) model = fitted("opel", planted.features, PLANTED_COUNT, settings, 1);
    assert_in_range((int)tensors_find(model, "embedding.pairs").data[0], 4, 400);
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
    settings_put(settings, "embedding.width", "7");
    g_auto(Matrix) embedded = {0};
    assert_fails(embedding_apply(model, settings, planted.features[0], &embedded, &error),
                 "embedding.head.0.weight");
}

static Node *record_head(Tape *tape, void *head) {
    Random random = random_seeded(3, 0);
    g_auto(Matrix) rows = random_matrix(&random, 5, 4);
    HeadBatch batch = head_batch_new(tape, rows.rows, rows.cols);
    for (int i = 0; i < rows.rows; i++)
        head_batch_set(batch, i, &(HeadInput){rows, 2}, i);
    return head_apply(tape, head, batch, &random);
}

TEST(the_heads_gradient_matches_finite_differences) {
    g_autoptr(Settings) settings = learn_settings_of("{\"embedding.width\": 6}");
    g_auto(Head) head = head_declare(4, settings);
    Random random = random_seeded(4, 0);
    assert_ok(parameters_initialise(head.parameters, &random, &error));
    assert_gradient(head.parameters, record_head, &head);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(training_brings_the_same_step_of_unseen_recordings_together),
        cmocka_unit_test(the_seed_changes_the_embedding_and_the_threads_do_not),
        cmocka_unit_test(held_out_recordings_stop_training_when_recordings_share_nothing),
        cmocka_unit_test(short_and_constant_recordings_get_finite_embeddings),
        cmocka_unit_test(a_model_that_does_not_fit_its_settings_is_refused),
        cmocka_unit_test(the_heads_gradient_matches_finite_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
