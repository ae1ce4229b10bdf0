/* Motion, against scenes whose every velocity is known. */
#include "features/flow.h"
#include "features/held.h"
#include "features/recipe.h"
#include "learn/join.h"
#include "learn/reduce.h"
#include "support/counter.h"
#include "support/sampling.h"
#include "support/support.h"

#include <math.h>

enum { SIDE = FLOW_SIDE, TILE = 64, GRAIN = 5, RADIUS = 22, STILL = 768 };

/* In pixels and radians: where the camera looks, and where in its picture a disk lies. */
typedef struct {
    double pan, tilt, zoom, roll, exposure;
    double x, y;
} Scene;

/* Random greys, with smooth passages between them. */
static double texture(double x, double y) {
    static double greys[TILE][TILE];
    if (greys[0][0] == 0) {
        Random random = random_seeded(0, 0);
        for (int i = 0; i < TILE * TILE; i++)
            greys[i / TILE][i % TILE] = 40 + 150 * random_uniform(&random);
    }
    double left = floor(x / GRAIN), top = floor(y / GRAIN), u = x / GRAIN - left;
    double v = y / GRAIN - top, sum = 0;
    u *= u * (3 - 2 * u);
    v *= v * (3 - 2 * v);
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            sum += (i ? v : 1 - v) * (j ? u : 1 - u) *
                   greys[((int)top + i) & (TILE - 1)][((int)left + j) & (TILE - 1)];
    return sum;
}

static void paint(Scene scene, uint8_t *rgb) {
    double c = exp(scene.zoom) * cos(scene.roll), s = exp(scene.zoom) * sin(scene.roll);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++, rgb += 3) {
            double x = column + 0.5 - SIDE / 2.0, y = row + 0.5 - SIDE / 2.0;
            double grey = hypot(x - scene.x, y - scene.y) < RADIUS
                              ? texture(x - scene.x + 160, y - scene.y + 160)
                              : texture(c * x - s * y + scene.pan, s * x + c * y + scene.tilt);
            memset(rgb, (int)(grey + scene.exposure), 3);
        }
}

static double within(Random *random, double most) {
    return most * (2 * random_uniform(random) - 1);
}

TEST(flow_finds_a_disks_own_shift_while_the_camera_moves) {
    g_autoptr(Flow) flow = flow_new(SIDE, SIDE, NULL);
    g_auto(Picture) picture = {0};
    assert_ok(picture_alloc(&picture, SIDE, SIDE, &error));
    for (int seed = 0; seed < 12; seed++) {
        Random r = random_seeded(seed, 0);
        double angle = within(&r, G_PI), across = 3 * cos(angle), down = 3 * sin(angle);
        Scene before = {.x = within(&r, 20), .y = within(&r, 20)}, after = before;
        if (seed % 3)
            after = (Scene){within(&r, 5), within(&r, 5), within(&r, 0.02), within(&r, 0.02),
                            within(&r, 20)};
        /* Where the disk's middle would be, had it stood still in the scene. */
        double x = before.x - after.pan, y = before.y - after.tilt, k = exp(-after.zoom);
        after.x = k * (cos(after.roll) * x + sin(after.roll) * y) + across;
        after.y = k * (cos(after.roll) * y - sin(after.roll) * x) + down;
        for (int i = 0; i < 2; i++) {
            paint(i ? after : before, picture.rgb);
            flow_add(flow, picture);
        }
        int count = 0, counts[2] = {0};
        double errors[2] = {0};
        const FlowVector *vectors = flow_measure(flow, &count);
        for (const FlowVector *v = vectors; v < vectors + count; v++) {
            double away = hypot((v->x - 0.5) * SIDE - after.x, (v->y - 0.5) * SIDE - after.y);
            int inside = away < RADIUS;
            if (away > RADIUS - 6 && away < RADIUS + 10)
                continue;
            counts[inside]++;
            errors[inside] +=
                hypot(v->across * SIDE - inside * across, v->down * SIDE - inside * down);
        }
        require(counts[0] > 300 && counts[1] > 30);
        assert_near(errors[0] / counts[0], 0, 0.05);
        assert_near(errors[1] / counts[1], 0, 0.4);
    }
}

/* Pixels a second of the disk, which crosses the middle in a second. */
static const double ACROSS = 40, DOWN = -20;

static uint8_t *frames_new(int rate, double pan) {
    uint8_t *frames = g_new(uint8_t, (size_t)rate * SIDE * SIDE * 3);
    for (int i = 0; i < rate; i++) {
        double time = (double)i / rate - 0.5;
        paint((Scene){pan * time, .x = (ACROSS - pan) * time, .y = DOWN * time},
              frames + (size_t)i * SIDE * SIDE * 3);
    }
    return frames;
}

static const char *disk_video(int rate, double pan) {
    const char *raw = scratch("%d-%g.rgb", rate, pan), *path = scratch("%d-%g.mkv", rate, pan);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    g_autofree uint8_t *frames = frames_new(rate, pan);
    require(g_file_set_contents(raw, (char *)frames, (gssize)rate * SIDE * SIDE * 3, NULL));
    return ffmpeg("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", text_of("%dx%d", SIDE, SIDE), "-r",
                  text_of("%d", rate), "-i", raw, "-c:v", "ffv1", path);
}

static const char *const SETTINGS = "size=112x112 fps=4";

/* The mean over rows and cells of one kind of column: 0 and 1 are velocities. */
static double mean_of(Matrix rows, int first) {
    double sum = 0;
    for (int t = 0; t < rows.rows; t++)
        for (int c = first; c < first + MOTION_SIGNED; c += 2)
            sum += matrix_row(rows, t)[STILL + c];
    return 2 * sum / (rows.rows * MOTION_SIGNED);
}

static double motion_cosine(Matrix a, Matrix b) {
    double ab = 0, aa = 0, bb = 0;
    for (int t = 0; t < a.rows; t++)
        for (int c = STILL; c < STILL + MOTION_MEASURED; c++) {
            double x = matrix_row(a, t)[c], y = matrix_row(b, t)[c];
            ab += x * y;
            aa += x * x;
            bb += y * y;
        }
    return ab / sqrt(aa * bb);
}

TEST(velocities_are_true_at_any_frame_rate_under_a_pan_and_backwards) {
    const char *backwards =
        ffmpeg("-i", disk_video(30, 0), "-vf", "reverse", "-c:v", "ffv1", scratch("back.mkv"));
    const char *videos[] = {disk_video(30, 0), disk_video(12, 0), disk_video(30, 60), backwards};
    double share = G_PI * RADIUS * RADIUS / (SIDE * SIDE) / SIDE;
    for (size_t i = 0; i < G_N_ELEMENTS(videos); i++) {
        g_autoptr(Sampling) s = sampled(videos[i], SETTINGS);
        Matrix rows = sampling_rows(s, 0);
        double sign = videos[i] == backwards ? -1 : 1;
        assert_int_equal(rows.cols, STILL + MOTION_COLUMNS);
        assert_near(mean_of(rows, 0) / share, sign * ACROSS, 0.2 * ACROSS);
        assert_near(mean_of(rows, 1) / share, sign * DOWN, 0.2 * ACROSS);
        assert_near(mean_of(rows, MOTION_SIGNED) / share, ACROSS, 0.2 * ACROSS);
    }
}

TEST(motion_is_much_the_same_from_any_encoder) {
    const char *encoders[][3] = {
        {"libx264", "-crf", "28"}, {"mpeg4", "-q:v", "6"}, {"mjpeg", "-q:v", "8"}};
    g_autoptr(Sampling) lossless = sampled(disk_video(30, 0), SETTINGS);
    for (size_t i = 0; i < G_N_ELEMENTS(encoders); i++) {
        const char *const *e = encoders[i];
        g_autoptr(Sampling) s = sampled(
            ffmpeg("-i", disk_video(30, 0), "-c:v", e[0], e[1], e[2], scratch("%s.mkv", e[0])),
            SETTINGS);
        assert_near(motion_cosine(sampling_rows(lossless, 0), sampling_rows(s, 0)), 1, 0.02);
    }
}

static bool compare_block(RowBlock block, void *wanted, GError **error G_GNUC_UNUSED) {
    assert_int_equal(matrix_size(block.rows), matrix_size(*(Matrix *)wanted));
    assert_near(motion_cosine(block.rows, *(Matrix *)wanted), 1, 0.005);
    assert_near(mean_of(block.rows, 0) / mean_of(*(Matrix *)wanted, 0), 1, 0.03);
    return true;
}

TEST(frames_in_memory_move_as_their_video_does) {
    g_autoptr(Sampling) s = sampled(disk_video(30, 0), SETTINGS);
    Matrix rows = sampling_rows(s, 0);
    g_auto(Recipe) recipe = {0};
    assert_ok(recipe_from_json(&recipe, feature_store_recipe(s->store), "", &error));
    g_autoptr(Backbone) backbone = backbone_open("basic", recipe.options, &s->job, NULL);
    g_autofree uint8_t *frames = frames_new(30, 0);
    Held held = {30, 30, .frames = frames, .width = SIDE, .height = SIDE};
    assert_ok(held_scan(held, recordings_at(s->recordings, 0), &recipe, backbone, &s->job,
                        compare_block, &rows, &error));
}

TEST(a_recipe_without_motion_stays_so_and_the_other_columns_are_the_same) {
    g_autoptr(Sampling) old =
        sampled(disk_video(30, 0), text_of("%s motion=off cache=%s", SETTINGS, scratch("old")));
    assert_null(json_object_get(feature_store_recipe(old->store), "motion"));
    g_autoptr(Sampling) later = sampling_new("");
    later->recipe = feature_store_recipe(old->store);
    assert_ok(sampling_prepare(later, disk_video(30, 0), &error));
    g_autoptr(Sampling) moving = sampled(disk_video(30, 0), SETTINGS);
    Matrix still = sampling_rows(old, 0), again = sampling_rows(later, 0);
    assert_int_equal(again.cols, STILL);
    for (int t = 0; t < still.rows; t++) {
        assert_memory_equal(matrix_row(again, t), matrix_row(still, t), STILL * sizeof(float));
        assert_memory_equal(matrix_row(sampling_rows(moving, 0), t), matrix_row(still, t),
                            STILL * sizeof(float));
    }
}

TEST(pictures_far_apart_get_no_motion_and_a_lone_one_is_not_measured) {
    ffmpeg("-i", disk_video(12, 0), scratch("pictures/%%d.png"));
    g_autoptr(Sampling) slow = sampled(scratch("pictures"), "size=112x112 rate=1");
    assert_int_equal(sampling_rows(slow, 0).cols, STILL);
    g_autoptr(Sampling) fast = sampled(scratch("pictures"), text_of("%s rate=12", SETTINGS));
    require(mean_of(sampling_rows(fast, 0), 0) > 0);
    g_autoptr(Sampling) lone = sampling_new("");
    lone->recipe = feature_store_recipe(fast->store);
    assert_ok(sampling_prepare(lone, scratch("pictures/5.png"), &error));
    assert_int_equal(sampling_rows(lone, 0).cols, STILL + MOTION_COLUMNS);
    for (int c = STILL; c < STILL + MOTION_COLUMNS; c++)
        assert_near(sampling_rows(lone, 0).data[c], 0, 0);
}

enum { ROWS = 200, LOOKS = 300 };

static bool read_random(void *data G_GNUC_UNUSED, int index, Matrix *rows,
                        GError **error G_GNUC_UNUSED) {
    Random random = random_seeded(index, 0);
    *rows = random_matrix(&random, ROWS, LOOKS + MOTION_COLUMNS);
    for (int t = 0; t < ROWS; t++)
        matrix_row(*rows, t)[LOOKS + MOTION_MEASURED] = 1;
    return true;
}

TEST(reduced_motion_has_its_share_runs_backwards_and_can_be_left_out) {
    g_autoptr(Settings) settings = settings_new();
    g_autoptr(Tensors) model = tensors_new();
    settings_put(settings, "reduce.columns", "24");
    assert_ok(settings_declare(settings, reduce_settings, &error) &&
              reduce_fit(model, (FeatureSource){1, read_random, NULL, true}, settings, &(Job){1},
                         &error));
    g_auto(Matrix) rows = {0}, reduced = {0}, wanted = {0}, reversed = {0};
    assert_ok(read_random(NULL, 0, &rows, &error) && reduce_apply(model, rows, &reduced, &error));
    double squares[2] = {0};
    for (size_t i = 0; i < matrix_size(reduced); i++)
        squares[i % 24 >= 20] += pow(reduced.data[i], 2);
    assert_near(squares[1] / (squares[0] + squares[1]), 0.25, 0.02);

    for (int t = 0; t < ROWS; t++)
        for (int c = LOOKS; c < LOOKS + MOTION_SIGNED; c++)
            matrix_row(rows, t)[c] *= -1;
    assert_ok(reduce_apply(model, rows, &wanted, &error) &&
              join_reverse(&reversed, reduced, model, &error));
    for (int t = 0; t < ROWS; t++)
        for (int c = 0; c < 24; c++)
            assert_near(matrix_row(reversed, t)[c], matrix_row(wanted, ROWS - 1 - t)[c], 1e-4);

    g_auto(Matrix) still = {0};
    matrix_row(rows, 0)[LOOKS + MOTION_MEASURED] = 0;
    assert_ok(reduce_apply(model, rows, &wanted, &error) &&
              join_without_motion(&still, reduced, model, &error));
    for (int c = 0; c < 24; c++)
        assert_near(still.data[c], wanted.data[c], 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flow_finds_a_disks_own_shift_while_the_camera_moves),
        cmocka_unit_test(velocities_are_true_at_any_frame_rate_under_a_pan_and_backwards),
        cmocka_unit_test(motion_is_much_the_same_from_any_encoder),
        cmocka_unit_test(frames_in_memory_move_as_their_video_does),
        cmocka_unit_test(a_recipe_without_motion_stays_so_and_the_other_columns_are_the_same),
        cmocka_unit_test(pictures_far_apart_get_no_motion_and_a_lone_one_is_not_measured),
        cmocka_unit_test(reduced_motion_has_its_share_runs_backwards_and_can_be_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
