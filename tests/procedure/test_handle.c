/* A procedure in memory must give what `segment` gives from files. */
#include "support/takes.h"

#include "media/picture.h"

#include <stepwise/stepwise.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwContext, stw_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwOptions, stw_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwResult, stw_result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwProcedure, stw_procedure_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwSegments, stw_segments_free)

#define assert_status(call, status, part)                                                          \
    do {                                                                                           \
        StwStatus given = call;                                                                    \
        assert_contains(stw_context_error(context), part);                                         \
        if (given != (status))                                                                     \
            stop_test(__FILE__, __LINE__, "status %d: %s", given, stw_context_error(context));     \
    } while (0)
#define assert_runs(call) assert_status(call, STW_OK, "")

/* From "name=value name=value". */
static StwOptions *options_new(const char *text) {
    StwOptions *options = stw_options_new();
    g_auto(GStrv) words = g_strsplit_set(text, " =", -1);
    for (char **word = words; word[0] && word[1]; word += 2)
        stw_options_set(options, word[0], word[1]);
    return options;
}

static StwProcedure *learned_new(StwContext *context, const char *input, const char *folder,
                                 const char *settings) {
    g_autoptr(StwOptions) options = options_new(settings);
    StwProcedure *procedure = NULL;
    assert_runs(stw_learn(context, (const char *[]){input, NULL}, folder, options, NULL));
    assert_runs(stw_procedure_open(context, folder, NULL, &procedure));
    return procedure;
}

static void assert_as_from_file(StwContext *context, const StwSegments *segments,
                                const char *folder, const char *file, const char *settings) {
    g_autoptr(StwOptions) options = options_new(settings);
    g_autoptr(StwResult) result = NULL;
    assert_runs(stw_segment(context, folder, (const char *[]){file, NULL}, options, &result));
    StwSegment held, read;
    size_t i = 0;
    for (; stw_result_segment(result, i, &read); i++) {
        require(stw_segments_get(segments, i, &held));
        assert_string_equal(held.step, read.step);
        assert_near(held.start, read.start, 1e-9);
        assert_near(held.end, read.end, 1e-9);
        assert_near(held.confidence, read.confidence, 6e-4);
    }
    assert_true(i >= 3);
    assert_false(stw_segments_get(segments, i, &held));
}

TEST(rows_are_segmented_at_any_rate_and_without_the_folder) {
    g_autoptr(StwContext) context = stw_context_new();
    const char *folder = scratch("tables");
    g_autoptr(StwProcedure) procedure =
        learned_new(context, takes_folder("takes", "ABCD", 4), folder, "steps=4 rate=4");
    StwStep step;
    StwEdge edge;
    require(stw_procedure_step(procedure, 3, &step) && stw_procedure_edge(procedure, 2, &edge));
    assert_string_equal(step.name, "step-4");
    assert_true(edge.before == 2 && edge.after == 3 && !step.optional && !step.description);
    assert_false(stw_procedure_step(procedure, 4, &step) ||
                 stw_procedure_edge(procedure, 3, &edge));
    assert_int_equal(stw_procedure_columns(procedure), TAKE_COLUMNS);

    g_auto(Matrix) take = take_new("ACBD", 0);
    const char *file = take_file("new", "ACBD", 0), *moved = scratch("moved");
    assert_done(run("mv", folder, moved));
    const double rates[] = {0, 3, 7.5};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(StwSegments) segments = NULL;
        assert_runs(stw_procedure_segment_rows(context, procedure, take.data, take.rows, take.cols,
                                               rates[i], NULL, &segments));
        assert_as_from_file(context, segments, moved, file, i ? text_of("rate=%g", rates[i]) : "");
    }

    StwSegments *none = NULL;
#define segment(count, columns, rate)                                                              \
    stw_procedure_segment_rows(context, procedure, take.data, count, columns, rate, NULL, &none)
    assert_status(segment(take.rows, 3, 4), STW_ERROR_INPUT, "3 columns");
    assert_status(segment(0, take.cols, 4), STW_ERROR_INPUT, "nothing to segment");
    assert_status(segment(take.rows, take.cols, NAN), STW_ERROR_USAGE, "the rate");
    assert_status(segment(take.rows, take.cols, 1e-4), STW_ERROR_LIMIT, "past the limit");
    take.data[take.cols + 2] = INFINITY;
    assert_status(segment(take.rows, take.cols, 4), STW_ERROR_INPUT, "row 1, column 2");
    assert_status(stw_procedure_segment_frames(context, procedure, (const unsigned char *)"rgb", 1,
                                               1, 1, 4, NULL, &none),
                  STW_ERROR_INPUT, "cannot read frames");
    assert_null(none);
}

enum { WIDTH = 50, HEIGHT = 38, FRAMES = 90, FRAME_BYTES = WIDTH * HEIGHT * 3 };

/* Each third lights a band of its own, over noise. The frames are also saved, as pictures. */
static uint8_t *frames_new(const char *folder, int seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint8_t *frames = g_malloc((size_t)FRAMES * FRAME_BYTES);
    for (int i = 0; i < FRAMES; i++) {
        uint8_t *frame = frames + (size_t)i * FRAME_BYTES;
        int step = MIN(2, (i + 2 * seed) * 3 / FRAMES);
        for (int at = 0; at < FRAME_BYTES; at++)
            frame[at] = (at * 3 / FRAME_BYTES == step && at % 3 == step) * 120 +
                        g_rand_int_range(random, 0, 130);
        assert_ok(picture_write((Picture){WIDTH, HEIGHT, frame}, scratch("%s/%d.png", folder, i),
                                &error));
    }
    return frames;
}

TEST(frames_are_sampled_cropped_and_scaled_as_the_recipe_says) {
    g_autoptr(StwContext) context = stw_context_new();
    for (int seed = 1; seed <= 3; seed++)
        g_free(frames_new(text_of("pictures/take-%d", seed), seed));
    g_autoptr(StwProcedure) procedure =
        learned_new(context, scratch("pictures"), scratch("frames"),
                    "steps=3 rate=6 fps=4 backbone=basic crop=4,2,40,32");
    g_autofree uint8_t *frames = frames_new("fresh", 4);
    g_autoptr(StwSegments) segments = NULL;
    assert_runs(stw_procedure_segment_frames(context, procedure, frames, FRAMES, HEIGHT, WIDTH, 0,
                                             NULL, &segments));
    assert_as_from_file(context, segments, scratch("frames"), scratch("fresh"), "");
    StwSegments *none = NULL;
    assert_status(
        stw_procedure_segment_frames(context, procedure, frames, 9, 8, 30, 6, NULL, &none),
        STW_ERROR_INPUT, "reaches outside");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_segmented_at_any_rate_and_without_the_folder),
        cmocka_unit_test(frames_are_sampled_cropped_and_scaled_as_the_recipe_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
