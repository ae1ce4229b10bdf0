/* The model and its answers are made by scripts/fixtures/dinov2.py. */
#include "base/files.h"
#include "features/backbone.h"
#include "features/dinov2/attention.h"
#include "features/dinov2/tokens.h"
#include "math/linear.h"
#include "nn/safetensors.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 112, HEIGHT = 84, GRID = 5, TOKEN = 32, COLUMNS = (1 + GRID * GRID) * TOKEN };

static const BackboneOptions EXACT = {{WIDTH, HEIGHT}, GRID, PRECISION_EXACT};
static const BackboneOptions FAST = {{WIDTH, HEIGHT}, GRID, PRECISION_FAST};

typedef struct {
    uint8_t pixels[WIDTH * HEIGHT * 3];
} Frame;

static Frame test_frame(FrameSize size) {
    Frame frame = {0};
    for (int i = 0; i < size.width * size.height * 3; i++) {
        int channel = i % 3, x = i / 3 % size.width, y = i / 3 / size.width;
        frame.pixels[i] = (uint8_t)(x * x / 23 + y * (2 + channel) + x * y / 37 * channel);
    }
    return frame;
}

/* Adds to the top left patch. */
static Frame brightened(Frame frame, int levels) {
    for (int y = 0; y < 14; y++)
        for (int i = 0; i < 14 * 3; i++)
            frame.pixels[y * WIDTH * 3 + i] += levels;
    return frame;
}

/* The row of the last frame. */
static void run_frames(const Backbone *backbone, const Frame *frames, int count, float *row) {
    g_autoptr(BackboneStream) stream = NULL;
    assert_ok(stream = backbone_stream_new(backbone, &error));
    for (int i = 0; i < count; i++)
        assert_ok(backbone_stream_next(stream, (BackboneFrame){frames[i].pixels, .restart = i == 0},
                                       row, &error));
}

static void run_tiny(BackboneOptions options, const Frame *frames, int count, float *row) {
    g_autoptr(Backbone) backbone = NULL;
    assert_ok(backbone = backbone_open(fixture("dinov2"), options, &(Job){0}, &error));
    assert_int_equal(backbone_columns(backbone), COLUMNS);
    run_frames(backbone, frames, count, row);
}

static void read_answer(const char *name, Matrix *answer) {
    g_autoptr(Safetensors) file = NULL;
    assert_ok((file = safetensors_open(fixture("dinov2/answers.safetensors"), &error)) &&
              safetensors_read(file, name, answer, &error));
}

static double cosine(const float *a, const float *b, int size) {
    return vector_dot(a, b, size) / sqrt((double)vector_dot(a, a, size) * vector_dot(b, b, size));
}

TEST(exact_features_are_those_of_transformers) {
    const FrameSize sizes[] = {{70, 70}, {98, 42}, {WIDTH, HEIGHT}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_auto(Matrix) answer = {0};
        read_answer(text_of("%dx%d", sizes[i].width, sizes[i].height), &answer);
        Frame frame = test_frame(sizes[i]);
        float row[COLUMNS];
        run_tiny((BackboneOptions){sizes[i], GRID, PRECISION_EXACT}, &frame, 1, row);
        for (int c = 0; c < COLUMNS; c++)
            assert_near(row[c], answer.data[c], 2e-3);
    }
}

TEST(the_real_model_matches_transformers) {
    g_setenv("HF_HUB_OFFLINE", "1", true);
    g_setenv("HF_HOME", "~/.cache/huggingface", false);
    BackboneOptions options = {{WIDTH, HEIGHT}, 2, PRECISION_EXACT};
    g_autoptr(Backbone) backbone = backbone_open(DEFAULT_BACKBONE, options, &(Job){0}, NULL);
    if (!backbone) {
        print_message("the Hugging Face cache does not hold facebook/dinov2-small\n");
        skip();
    }
    g_auto(Matrix) answer = {0};
    read_answer("small", &answer);
    Frame frame = test_frame(options.size);
    float tokens[5][384];
    run_frames(backbone, &frame, 1, (float *)tokens);
    for (int i = 0; i < 5; i++)
        assert_near(cosine(tokens[i], matrix_row(answer, i), 384), 1, 1e-4);
}

TEST(fast_features_are_near_the_exact_ones) {
    Frame frame = test_frame(FAST.size);
    float exact[COLUMNS], fast[COLUMNS];
    run_tiny(EXACT, &frame, 1, exact);
    run_tiny(FAST, &frame, 1, fast);
    assert_near(cosine(exact, fast, COLUMNS), 1, 0.02);
}

TEST(every_instruction_set_gives_the_same_bits) {
    Frame frames[] = {test_frame(FAST.size), brightened(test_frame(FAST.size), 90)};
    for (int fast = 0; fast < 2; fast++) {
        float best[COLUMNS], row[COLUMNS];
        run_tiny(fast ? FAST : EXACT, frames, 2, best);
        for (int level = 0; kernels_at(level); level++) {
            g_setenv("STEPWISE_KERNELS", kernels_at(level)->name, true);
            run_tiny(fast ? FAST : EXACT, frames, 2, row);
            assert_memory_equal(row, best, sizeof best);
        }
        g_unsetenv("STEPWISE_KERNELS");
    }
}

TEST(an_exact_row_depends_on_its_own_frame_alone) {
    Frame frames[] = {test_frame(EXACT.size), brightened(test_frame(EXACT.size), 1)};
    float after[COLUMNS], alone[COLUMNS];
    run_tiny(EXACT, frames, 2, after);
    run_tiny(EXACT, frames + 1, 1, alone);
    assert_memory_equal(after, alone, sizeof alone);
}

TEST(a_restart_forgets_earlier_frames) {
    Frame frames[] = {test_frame(FAST.size), brightened(test_frame(FAST.size), 90)};
    g_autoptr(Backbone) backbone = NULL;
    g_autoptr(BackboneStream) stream = NULL;
    assert_ok((backbone = backbone_open(fixture("dinov2"), FAST, &(Job){0}, &error)) &&
              (stream = backbone_stream_new(backbone, &error)));
    float after[COLUMNS], alone[COLUMNS];
    for (int i = 0; i < 2; i++)
        assert_ok(backbone_stream_next(stream, (BackboneFrame){frames[i].pixels, .restart = true},
                                       after, &error));
    run_frames(backbone, frames + 1, 1, alone);
    assert_memory_equal(after, alone, sizeof alone);
}

TEST(noise_is_passed_over_until_it_adds_up) {
    Frame first = test_frame(FAST.size);
    Frame frames[] = {first, brightened(first, 3), brightened(first, 6)};
    float rows[3][COLUMNS];
    for (int i = 0; i < 3; i++)
        run_tiny(FAST, frames, i + 1, rows[i]);
    assert_memory_equal(rows[1], rows[0], sizeof rows[0]);
    assert_memory_not_equal(rows[2], rows[0], sizeof rows[0]);
}

TEST(a_changed_patch_shows_among_reused_ones) {
    Frame frames[] = {test_frame(FAST.size), brightened(test_frame(FAST.size), 150)};
    float before[COLUMNS], reused[COLUMNS], fresh[COLUMNS];
    run_tiny(FAST, frames, 1, before);
    run_tiny(FAST, frames, 2, reused);
    run_tiny(FAST, frames + 1, 1, fresh);
    assert_near(cosine(reused, fresh, COLUMNS), 1, 0.01);
    /* The first cell, which holds that patch. */
    assert_true(vector_squared_distance(reused + TOKEN, fresh + TOKEN, TOKEN) <
                0.1 * vector_squared_distance(before + TOKEN, fresh + TOKEN, TOKEN));
}

TEST(merging_joins_alike_tokens_into_their_mean) {
    enum { PATCHES = 30, KINDS = 4 };
    g_autoptr(GPtrArray) arena = arena_new();
    Tokens tokens;
    TokenMerger merger;
    assert_ok(tokens_alloc(&tokens, PATCHES, TOKEN, arena, &error) &&
              token_merger_alloc(&merger, (Arithmetic){kernels_best(), 16}, 1 + PATCHES, TOKEN,
                                 arena, &error));
    tokens_reset(&tokens);
    Random random = random_seeded(1, 0);
    float sums[KINDS][TOKEN] = {0};
    /* The class token is like the first kind, and must not join it. */
    tokens.values.data[0] = 20;
    for (int patch = 0; patch < PATCHES; patch++) {
        float *token = matrix_row(tokens.values, 1 + patch);
        for (int c = 0; c < TOKEN; c++) {
            token[c] = (c == patch % KINDS ? 20 : 0) + (float)random_normal(&random);
            sums[patch % KINDS][c] += token[c];
        }
    }
    tokens_merge(&tokens, KINDS, &merger);
    assert_int_equal(tokens.values.rows, 1 + KINDS);
    assert_near(tokens.size[0], 1, 0);
    for (int patch = 0; patch < PATCHES; patch++)
        assert_int_equal(tokens.of_patch[patch], 1 + patch % KINDS);
    for (int kind = 0; kind < KINDS; kind++) {
        float size = kind < PATCHES % KINDS ? 8 : 7;
        assert_near(tokens.size[1 + kind], size, 0);
        for (int c = 0; c < TOKEN; c++)
            assert_near(matrix_row(tokens.values, 1 + kind)[c], sums[kind][c] / size, 1e-4);
    }
}

TEST(a_merged_token_draws_the_attention_of_all_its_patches) {
    g_autoptr(GPtrArray) arena = arena_new();
    Attention attention;
    Matrix apart, merged;
    assert_ok(
        attention_alloc(&attention, (Arithmetic){kernels_best(), 16}, 5, LANES, arena, &error) &&
        arena_matrix(arena, &apart, 3, TOKEN, &error) &&
        arena_matrix(arena, &merged, 3, TOKEN, &error));
    Random random = random_seeded(2, 0);
    g_auto(Matrix) five = random_matrix(&random, 5, 3 * TOKEN);
    for (int copy = 3; copy < 5; copy++)
        memcpy(matrix_row(five, copy), matrix_row(five, 2), five.cols * sizeof(float));
    Matrix three = matrix_rows(five, 0, 3);
    attention_apply(&attention, (AttentionInput){three, five, (float[]){1, 1, 1, 1, 1}}, apart);
    attention_apply(&attention, (AttentionInput){three, three, (float[]){1, 1, 3}}, merged);
    for (size_t i = 0; i < matrix_size(apart); i++)
        assert_near(merged.data[i], apart.data[i], 1e-3);
}

TEST(flat_frames_and_single_patches_give_finite_features) {
    const FrameSize sizes[] = {{14, 14}, {28, 14}, {WIDTH, HEIGHT}};
    Frame frames[2] = {0};
    memset(frames[1].pixels, 128, sizeof frames[1].pixels);
    for (int i = 0; i < 12; i++) {
        float row[COLUMNS];
        run_tiny((BackboneOptions){sizes[i % 3], GRID, i / 3 % 2}, frames + i / 6, 1, row);
        for (int c = 0; c < COLUMNS; c++)
            assert_near(row[c], 0, 20);
    }
}

/* A copy of the tiny model with one member of its config.json changed. */
static const char *model_with(const char *key, json_t *value) {
    g_autoptr(json_t) config = parse_json(contents_of(fixture("dinov2/config.json")));
    json_object_set_new(config, key, value);
    assert_ok(file_write_json(scratch("%s/config.json", key), config, &error));
    assert_done(run("cp", fixture("dinov2/model.safetensors"), scratch("%s", key)));
    return scratch("%s", key);
}

#define assert_not_opened(name, options, part)                                                     \
    assert_fails(backbone_open(name, options, &(Job){0}, &error), part)

TEST(a_model_that_we_cannot_run_is_refused_with_the_reason) {
    assert_not_opened(model_with("model_type", json_string("vit")), EXACT, "not \"dinov2\"");
    assert_not_opened(model_with("use_swiglu_ffn", json_true()), EXACT, "SwiGLU");
    assert_not_opened(model_with("num_attention_heads", json_integer(0)), EXACT, "out of range");
    assert_not_opened(model_with("hidden_size", json_integer(64)), EXACT, "config.json implies");
    assert_not_opened(model_with("num_hidden_layers", json_integer(5)), EXACT, "encoder.layer.4");
}

TEST(a_folder_without_whole_weights_is_refused) {
    const char *folder = model_with("note", json_null());
    const char *weights = scratch("note/model.safetensors");
    assert_done(run("truncate", "-s", "20000", weights));
    assert_not_opened(folder, EXACT, weights);
    assert_done(run("rm", weights));
    assert_not_opened(folder, EXACT, "has no model.safetensors");
}

TEST(sizes_past_the_limits_are_refused) {
    assert_not_opened(fixture("dinov2"), ((BackboneOptions){{13, 70}, GRID}), "make 0 patches");
    assert_not_opened(fixture("dinov2"), ((BackboneOptions){{1920, 1080}, GRID}), "--size 224x224");
    assert_not_opened(fixture("dinov2"), ((BackboneOptions){{70, 70}, 100}), "a coarser one");
}

TEST(the_checksum_follows_the_content_and_not_the_place) {
    assert_done(run("cp", "-r", fixture("dinov2"), scratch("copy")));
    g_autofree char *original = backbone_checksum_new(fixture("dinov2"), NULL);
    g_autofree char *copy = backbone_checksum_new(scratch("copy"), NULL);
    g_autofree char *other = backbone_checksum_new(model_with("qkv_bias", json_false()), NULL);
    require(original && copy && other);
    assert_string_equal(copy, original);
    assert_string_not_equal(other, original);
}

/* Stored procedures hold features of this arithmetic. A change to it needs a new version. */
TEST(the_arithmetic_is_that_of_version_1) {
    Frame frames[] = {test_frame(FAST.size), brightened(test_frame(FAST.size), 90)};
    float rows[2][COLUMNS];
    run_tiny(EXACT, frames, 2, rows[0]);
    run_tiny(FAST, frames, 2, rows[1]);
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)rows, sizeof rows);
    assert_string_equal(sum, "0163f9ab7e5809f2b15a5d6bd04f4561");
}

/* A copy of the tiny model, with its tensors under a prefix. */
static const char *model_copy(const char *name, const char *prefix) {
    scratch_file(text_of("%s/config.json", name), contents_of(fixture("dinov2/config.json")));
    size_t size = 0;
    g_autofree char *bytes = file_read(fixture("dinov2/model.safetensors"), 1 << 24, &size, NULL);
    uint64_t length = 0;
    memcpy(&length, bytes, sizeof length);
    g_autoptr(GString) file = g_string_new_len(bytes + sizeof length, (gssize)length);
    const char *const starts[] = {"embeddings.", "encoder.", "layernorm."};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        g_string_replace(file, text_of("\"%s", starts[i]), text_of("\"%s%s", prefix, starts[i]), 0);
    uint64_t longer = file->len;
    g_string_prepend_len(file, (const char *)&longer, sizeof longer);
    g_string_append_len(file, bytes + sizeof length + length,
                        (gssize)(size - sizeof length - length));
    assert_ok(file_write(scratch("%s/model.safetensors", name), file->str, file->len, &error));
    return scratch("%s", name);
}

TEST(a_head_is_left_off_and_another_mean_is_followed) {
    Frame frame = test_frame(EXACT.size), brighter = frame;
    for (size_t i = 0; i < sizeof frame.pixels; i++)
        brighter.pixels[i] = (frame.pixels[i] /= 2) + 51;
    float wanted[COLUMNS], row[COLUMNS];
    run_tiny(EXACT, &frame, 1, wanted);
    const char *folder = model_copy("headed", "dinov2.");
    g_autofree char *usual = backbone_checksum_new(folder, NULL);
    scratch_file("headed/preprocessor_config.json", "{\"image_mean\": [0.685, 0.656, 0.606]}");
    g_autofree char *other = backbone_checksum_new(folder, NULL);
    assert_string_not_equal(usual, other);
    g_autoptr(Backbone) backbone = NULL;
    assert_ok(backbone = backbone_open(folder, EXACT, &(Job){0}, &error));
    run_frames(backbone, &brighter, 1, row);
    for (int c = 0; c < COLUMNS; c++)
        assert_near(row[c], wanted[c], 5e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_features_are_those_of_transformers),
        cmocka_unit_test(the_real_model_matches_transformers),
        cmocka_unit_test(fast_features_are_near_the_exact_ones),
        cmocka_unit_test(every_instruction_set_gives_the_same_bits),
        cmocka_unit_test(an_exact_row_depends_on_its_own_frame_alone),
        cmocka_unit_test(a_restart_forgets_earlier_frames),
        cmocka_unit_test(noise_is_passed_over_until_it_adds_up),
        cmocka_unit_test(a_changed_patch_shows_among_reused_ones),
        cmocka_unit_test(merging_joins_alike_tokens_into_their_mean),
        cmocka_unit_test(a_merged_token_draws_the_attention_of_all_its_patches),
        cmocka_unit_test(flat_frames_and_single_patches_give_finite_features),
        cmocka_unit_test(a_model_that_we_cannot_run_is_refused_with_the_reason),
        cmocka_unit_test(a_folder_without_whole_weights_is_refused),
        cmocka_unit_test(sizes_past_the_limits_are_refused),
        cmocka_unit_test(the_checksum_follows_the_content_and_not_the_place),
        cmocka_unit_test(the_arithmetic_is_that_of_version_1),
        cmocka_unit_test(a_head_is_left_off_and_another_mean_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
