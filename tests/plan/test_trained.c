/* A stored planner: the observations that it cuts, and its tensors after damage. */
#include "plan/familiar.h"
#include "plan/trained.h"
#include "support/errands.h"
#include "support/segment_rows.h"

typedef struct {
    GPtrArray *recordings;
    TaskGraph *steps;
    Corpus corpus;
} Material;

static void material_clear(Material *material) {
    corpus_clear(&material->corpus);
    task_graph_free(material->steps);
    g_ptr_array_unref(material->recordings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Material, material_clear)

/* Two recordings, a and b, that run from 0 to 24 s. */
static Material material_of(const char *rows, const char *protocol_name) {
    Material material = {recordings_new(), task_graph_new()};
    for (int i = 0; i < 2; i++) {
        Recording *recording = recording_new(i ? "b" : "a", "", RECORDING_TABLE);
        recording->features = errand_new("ABC", i);
        recording->rate = 1;
        recording->end = recording->features.rows;
        g_ptr_array_add(material.recordings, recording);
    }
    g_autoptr(Segments) segments = segments_from(rows);
    const PlanProtocol *protocol = plan_protocol_named(protocol_name);
    CorpusSource source = {segments, material.steps, material.recordings, protocol,
                           protocol->seconds};
    assert_ok(corpus_build(&material.corpus, source, &error));
    return material;
}

/* Each observation as its first row and its number of rows. */
static const char *observations_text(const Demonstrations *shown) {
    const char *text = "";
    for (int state = 0; state < 2 * shown->count; state++) {
        Matrix rows = demonstrations_observation(shown, state).rows;
        Matrix all = shown->actions[state / 2].source->features;
        text = text_of("%s%d+%d ", text, (int)(rows.data - all.data) / all.cols, rows.rows);
    }
    return text;
}

TEST(observations_lie_inside_a_segment_or_across_its_boundaries) {
    const char *rows = "a 0 8 x; a 8 10 background; a 10 12 y; a 12.1 12.2 x; a 20 26 z; a 90 99 z";
    g_auto(Material) inside = material_of(rows, "pdpp"), across = material_of(rows, "mgail");
    assert_string_equal(observations_text(&inside.corpus.shown),
                        "0+3 5+3 10+2 10+2 12+1 12+1 20+3 21+3 ");
    assert_string_equal(observations_text(&across.corpus.shown),
                        "0+1 7+2 9+2 11+2 11+2 11+2 19+2 23+1 ");
}

TEST(a_window_never_reaches_into_the_next_recording) {
    g_auto(Material) material =
        material_of("a 0 8 x; a 8 16 y; a 16 24 z; b 0 8 x; b 8 16 y", "pdpp");
    g_autoptr(GArray) pairs = windows_new(&material.corpus.shown, 2, 2);
    g_autoptr(GArray) longer = windows_new(&material.corpus.shown, 3, 9);
    assert_int_equal(pairs->len, 3);
    assert_int_equal(longer->len, 1);
}

/* It may refuse at any point, but what it answers must be usable. Returns whether it refused. */
static bool is_refused(const json_t *object, const Tensors *tensors, const Material *material) {
    g_autoptr(Trained) trained = trained_open(object, tensors, material->steps, false, NULL);
    const Demonstrations *shown = &material->corpus.shown;
    Observation observations[4];
    for (int t = 0; t < 4; t++)
        observations[t] = window_observation(shown, (Window){0, 3}, t);
    PlanQuery query = {observations[0], observations[3], NO_STEP, NO_STEP, .top = 3};
    g_autoptr(GArray) plans = trained ? trained_plan(trained, query, NULL) : NULL;
    for (guint i = 0; plans && i < plans->len; i++) {
        Plan plan = g_array_index(plans, Plan, i);
        assert_true(plan.probability >= 0 && plan.probability <= 1 + 1e-9);
        for (int t = 0; t < plan.horizon; t++)
            assert_in_range(plan.steps[t], 0, shown->steps - 1);
    }
    int order[4];
    bool strange = false;
    if (!plans || !trained_walk(trained, observations, 4, order, NULL) ||
        !familiar_judge(tensors, observations[0], &strange, NULL))
        return true;
    assert_int_equal(order[1] * order[2], 2);
    return false;
}

static void damage_each_tensor(const json_t *object, Tensors *tensors, const Material *material) {
    static const float values[] = {NAN, -1, 0, 1, 3e38F, -3e38F};
    g_autofree const char **names = tensors_names_new(tensors);
    g_auto(GStrv) kept = g_strdupv((char **)names);
    for (char **name = kept; *name; name++) {
        g_auto(Matrix) whole = {0}, damaged = {0};
        assert_ok(matrix_copy(&whole, tensors_find(tensors, *name), &error));
        for (size_t v = 0; v < G_N_ELEMENTS(values); v++) {
            Matrix stored = tensors_find(tensors, *name);
            for (size_t i = 0; i < matrix_size(stored); i++)
                stored.data[i] = values[v];
            require(is_refused(object, tensors, material) || !isnan(values[v]));
        }
        assert_ok(matrix_alloc(&damaged, whole.rows, whole.cols + 1, &error));
        tensors_take(tensors, *name, &damaged);
        assert_true(is_refused(object, tensors, material));
        tensors_take(tensors, *name, &whole);
    }
}

TEST(damaged_tensors_give_an_error_or_a_usable_answer) {
    static const char *const planners[] = {"default", "table", "nearest", "uniform"};
    g_auto(Material) material =
        material_of("a 0 8 x; a 8 16 y; a 16 24 z; b 0 8 x; b 8 16 y; b 16 24 z", "pdpp");
    for (size_t i = 0; i < G_N_ELEMENTS(planners); i++) {
        g_autoptr(Settings) settings = settings_new();
        g_autoptr(Tensors) tensors = tensors_new();
        settings_put(settings, "planner", planners[i]);
        assert_ok(settings_declare(settings, training_settings, &error));
        Job job = {0};
        Training training = {&material.corpus, material.steps, material.steps, settings, &job};
        g_autoptr(json_t) object = NULL;
        assert_ok(object = planner_train(&training, tensors, &error));
        assert_false(is_refused(object, tensors, &material));
        damage_each_tensor(object, tensors, &material);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(observations_lie_inside_a_segment_or_across_its_boundaries),
        cmocka_unit_test(a_window_never_reaches_into_the_next_recording),
        cmocka_unit_test(damaged_tensors_give_an_error_or_a_usable_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
