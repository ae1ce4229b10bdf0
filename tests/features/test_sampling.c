/* Videos and pictures through the store: which frames become rows, and the cache. */
#include "features/recipe.h"
#include "support/counter.h"
#include "support/sampling.h"
#include "support/support.h"

#include <unistd.h>

static const char *with_cache(const char *cache, const char *settings) {
    return text_of("size=32x16 cache=%s %s", scratch("caches/%s", cache), settings);
}

/* 25 frames a second for 20 s. */
static const char *video(void) {
    static const char *path;
    if (!path)
        path = counter("25", 20, "-g", "30", "-qp", "10", "-movflags", "+faststart",
                       scratch("video.mp4"));
    return path;
}

static void assert_frames(Matrix rows, int count, double first, double stride) {
    assert_int_equal(rows.rows, count);
    for (int i = 0; i < count; i++)
        assert_int_equal(counter_in_row(matrix_row(rows, i)), (int)(first + i * stride));
}

static void assert_same(Matrix a, Matrix b) {
    assert_int_equal(matrix_size(a), matrix_size(b));
    assert_memory_equal(a.data, b.data, matrix_size(a) * sizeof(float));
}

TEST(a_row_is_the_frame_shown_in_the_middle_of_its_time) {
    g_autoptr(Sampling) s = sampled(video(), with_cache("middle", "fps=4"));
    assert_frames(sampling_rows(s, 0), 80, 3.125, 6.25);
    Recording *recording = recordings_at(s->recordings, 0);
    assert_ok(feature_store_read_thumbnails(s->store, recording, &error));
    const Thumbnail *thumbnail = recording_thumbnail(recording, 17.1);
    g_auto(Picture) picture = {0};
    assert_ok(picture_from_jpeg(&picture, thumbnail->jpeg, &error));
    assert_near(thumbnail->time, 17.125, 0);
    assert_int_equal(counter_in_picture(picture), 428);
}

TEST(a_long_recording_is_read_in_blocks_or_thinned) {
    g_autoptr(Sampling) s = sampled(video(), with_cache("long", "fps=50"));
    assert_frames(sampling_rows(s, 0), 1000, 0.25, 0.5);
    g_auto(Matrix) thinned = {0};
    assert_ok(feature_store_read(s->store, recordings_at(s->recordings, 0), 20, &thinned, &error));
    assert_frames(thinned, 20, 0, 25);
}

TEST(stretches_keep_the_videos_own_times) {
    const char *list = text_of("recording,file,start,end\na,%s,12,17\nb,%s,3,3.1\nc,%s,3,3.3\n",
                               video(), video(), video());
    g_autoptr(Sampling) s = sampled(scratch_file("list.csv", list), with_cache("list", "fps=2"));
    assert_frames(sampling_rows(s, 0), 10, 306.25, 12.5);
    assert_frames(sampling_rows(s, 1), 1, 76, 0);
    assert_frames(sampling_rows(s, 2), 1, 78, 0);
    assert_near(recordings_at(s->recordings, 0)->start, 12, 0);
}

TEST(pictures_come_in_natural_order_and_a_lone_one_is_a_row) {
    counter("1", 12, "-start_number", "0", scratch("pictures/%%d.png"));
    g_autoptr(Sampling) s = sampled(scratch("pictures"), with_cache("pictures", "rate=3"));
    assert_frames(sampling_rows(s, 0), 12, 0, 1);
    assert_near(recordings_at(s->recordings, 0)->end, 4, 1e-9);
    g_autoptr(Sampling) lone = sampling_new("");
    lone->recipe = feature_store_recipe(s->store);
    assert_ok(sampling_prepare(lone, scratch("pictures/10.png"), &error));
    assert_frames(sampling_rows(lone, 0), 1, 10, 0);
    scratch_file("pictures/7.png", "broken");
    assert_fails(sampling_prepare(s, scratch("pictures"), &error), "7.png");
}

TEST(the_default_rate_follows_the_task_in_powers_of_two) {
    const double cases[][3] = {{5, 30, 16},  {5, 15, 8},      {20, 30, 8},
                               {120, 30, 2}, {1200, 30, 0.5}, {36000, 30, 0.5}};
    g_autoptr(Sampling) s = sampling_new("");
    g_auto(Recipe) recipe = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Footage footage[] = {{64, 32, 1, 60}, {64, 32, cases[i][0], cases[i][1]}, {64, 32, 1e5, 1}};
        assert_ok(recipe_choose(&recipe, s->settings, footage, 3, &error));
        assert_near(recipe.rate, cases[i][2], 0);
    }
    settings_put(s->settings, "cycles", "true");
    assert_ok(recipe_choose(&recipe, s->settings, &(Footage){64, 32, 28800, 30}, 1, &error));
    assert_near(recipe.rate, 4, 0);
}

TEST(the_cache_goes_by_content_and_recipe) {
    const char *path = copy_share(video(), scratch("content/a.mp4"), 1);
    g_autoptr(Sampling) first = sampled(video(), with_cache("content", "fps=10/3"));
    g_autoptr(Sampling) copy = sampling_new(with_cache("content", "crop=0,0,8,8"));
    copy->recipe = feature_store_recipe(first->store);
    assert_ok(sampling_prepare(copy, path, &error));
    assert_int_equal(feature_store_sampled(first->store), 67);
    assert_int_equal(feature_store_sampled(copy->store), 0);
    assert_same(sampling_rows(first, 0), sampling_rows(copy, 0));

    g_autoptr(Sampling) cropped = sampled(path, with_cache("content", "fps=10/3 crop=0,0,32,32"));
    assert_int_equal(feature_store_sampled(cropped->store), 67);
    ffmpeg("-ss", "10", "-i", video(), "-qp", "10", path);
    assert_ok(sampling_prepare(copy, path, &error));
    assert_frames(sampling_rows(copy, 0), 33, 253.75, 7.5);
}

/* Both backbones look back: one for motion, the other to reuse patches that have not changed. */
TEST(features_are_the_same_whatever_the_threads) {
    const char *backbones[] = {"basic", fixture("dinov2")};
    for (size_t i = 0; i < G_N_ELEMENTS(backbones); i++) {
        const char *settings = text_of("fps=16 backbone=%s", backbones[i]);
        g_autoptr(Sampling) one = sampled(video(), with_cache("one", settings));
        for (int threads = 2; threads < 9; threads += 5) {
            g_autoptr(Sampling) many = sampling_new(with_cache(text_of("%d", threads), settings));
            many->job.threads = threads;
            assert_ok(sampling_prepare(many, video(), &error));
            assert_int_equal(feature_store_sampled(many->store), 320);
            assert_same(sampling_rows(one, 0), sampling_rows(many, 0));
        }
    }
}

static int stop_halfway(void *user G_GNUC_UNUSED, const char *stage, double done, double total) {
    return g_str_has_prefix(stage, "Sampling") && done >= total / 2;
}

TEST(an_interrupted_run_resumes) {
    g_autoptr(Sampling) stopped = sampling_new(with_cache("resumed", "fps=16"));
    stopped->job.progress = stop_halfway;
    assert_fails(sampling_prepare(stopped, video(), &error), "cancelled");
    g_autoptr(Sampling) resumed = sampled(video(), with_cache("resumed", "fps=16"));
    g_autoptr(Sampling) whole = sampled(video(), with_cache("whole", "fps=16"));
    assert_int_equal(feature_store_sampled(resumed->store), 160);
    assert_same(sampling_rows(resumed, 0), sampling_rows(whole, 0));
}

TEST(damaged_cache_entries_are_made_again) {
    g_autoptr(Sampling) first = sampled(video(), with_cache("damaged", "fps=8"));
    sampling_rows(first, 0);
    g_autoptr(GPtrArray) chunks = cached_chunks_new(scratch("caches/damaged"));
    assert_int_equal(chunks->len, 5);
    require(truncate(chunks->pdata[0], 0) == 0 && truncate(chunks->pdata[1], 5000) == 0);
    copy_share(chunks->pdata[4], chunks->pdata[2], 1);
    assert_done(run("dd", "if=/dev/urandom", text_of("of=%s", (char *)chunks->pdata[3]), "bs=8",
                    "seek=900", "count=1", "conv=notrunc"));
    g_autoptr(Sampling) again = sampled(video(), with_cache("damaged", "fps=8"));
    assert_same(sampling_rows(first, 0), sampling_rows(again, 0));
    assert_int_equal(feature_store_sampled(again->store), 4 * 32);
}

TEST(one_unreadable_file_among_500_costs_no_work) {
    for (int i = 0; i < 499; i++)
        require(symlink(video(), scratch("many/%d.mp4", i)) == 0);
    scratch_file("many/250-bad.mp4", "no video");
    g_autoptr(Sampling) s = sampling_new(with_cache("many", "fps=1"));
    assert_fails(sampling_prepare(s, scratch("many"), &error), "250-bad.mp4 is not a video");
    assert_int_equal(feature_store_sampled(s->store), 20);
    settings_put(s->settings, "skip-bad", "true");
    assert_ok(sampling_prepare(s, scratch("many"), &error));
    assert_int_equal(feature_store_sampled(s->store), 0);
    assert_int_equal(s->recordings->len, 499);
    assert_contains(s->said->str, "the recordings 0 and 1 are the same video");
}

TEST(a_truncated_video_is_used_and_says_so_each_time) {
    const char *path = copy_share(video(), scratch("truncated.mp4"), 0.7);
    for (int run = 0; run < 2; run++) {
        g_autoptr(Sampling) s = sampled(path, with_cache("truncated", "fps=1"));
        assert_contains(s->said->str, "truncated.mp4 is truncated");
        assert_in_range(sampling_rows(s, 0).rows, 5, 15);
        assert_frames(matrix_rows(sampling_rows(s, 0), 0, 5), 5, 12.5, 25);
    }
}

TEST(damage_in_the_middle_of_a_video_is_passed_and_reported) {
    const char *path = copy_share(video(), scratch("hole.mp4"), 1);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_ok(g_file_get_contents(path, &bytes, &size, &error));
    memset(bytes + size * 7 / 10, 0x55, size / 50);
    assert_ok(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0666, &error));
    g_autoptr(Sampling) s = sampled(path, with_cache("hole", "fps=25"));
    assert_contains(s->said->str, "hole.mp4 is damaged in places");
    assert_frames(matrix_rows(sampling_rows(s, 0), 450, 50), 50, 450, 1);
}

TEST(a_black_video_has_features_of_zero) {
    const char *path = ffmpeg("-f", "lavfi", "-i", "color=black:64x32:d=1", scratch("black.mp4"));
    g_autoptr(Sampling) s = sampled(path, with_cache("black", "fps=4"));
    Matrix rows = sampling_rows(s, 0);
    assert_int_equal(rows.rows, 4);
    for (size_t i = 0; i < matrix_size(rows); i++) /* but for the flag of measured motion */
        assert_near(rows.data[i], (i + 1) % rows.cols == 0, 0);
}

TEST(a_procedure_refuses_another_backbone) {
    g_autoptr(Sampling) learned = sampled(video(), with_cache("other", "fps=1"));
    g_autoptr(Sampling) later = sampling_new("backbone=dinov2-small");
    later->recipe = feature_store_recipe(learned->store);
    assert_fails(sampling_prepare(later, video(), &error), "not the one that the procedure");
}

TEST(wrong_sizes_and_crops_and_too_many_samples_are_refused) {
    const char *slow = counter("1/1000", 4000, "-c:v", "ffv1", scratch("slow.mkv"));
    const char *cases[][2] = {{"size=224", "--size is '224'"},
                              {"crop=0,0,0,5", "--crop is '0,0,0,5'"},
                              {"crop=60,0,8,8", "reaches outside"},
                              {"fps=1000", "past the limit of 2000000 samples"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sampling) s = sampling_new(cases[i][0]);
        assert_fails(sampling_prepare(s, slow, &error), cases[i][1]);
    }
}

TEST(chapters_follow_one_another) {
    ffmpeg("-i", video(), "-t", "6", "-qp", "10", scratch("split/one.mp4"));
    ffmpeg("-i", video(), "-ss", "6", "-qp", "10", scratch("split/later/two.mp4"));
    const char *list = scratch_file(
        "split/list.csv", "recording,file\nall,one.mp4\nfirst,one.mp4\nall,later/two.mp4\n");
    g_autoptr(Sampling) s = sampled(list, with_cache("split", "fps=4"));
    assert_frames(sampling_rows(s, 0), 80, 3.125, 6.25);
    assert_frames(sampling_rows(s, 1), 24, 3.125, 6.25);
    const Recording *all = recordings_at(s->recordings, 0);
    g_autoptr(GArray) times = video_frame_times(all->path, video_options_of(all, NULL), 5, 7, NULL);
    assert_int_equal(times->len, 50);
    assert_near(g_array_index(times, double, 49), 6.96, 1e-6);
}

static void append_number(GString *out, uint32_t number, int size) {
    while (size-- > 0)
        g_string_append_c(out, (char)(number >> 8 * size));
}

/* Big-endian pages of 4 x 1 grey pixels, each 20 brighter than the last. */
static const char *tiff_stack(const char *name, int pages) {
    enum { TAGS = 7, PAGE = 4 + 2 + 12 * TAGS + 4 };
    g_autoptr(GString) out = g_string_new_len("MM\0*\0\0\0\14", 8);
    for (int page = 0; page < pages; page++) {
        uint32_t at = (uint32_t)out->len;
        const uint32_t tags[TAGS][2] = {{256, 4}, {257, 1},  {258, 8}, {259, 1},
                                        {262, 1}, {273, at}, {279, 4}};
        append_number(out, (uint32_t)(20 * page) * 0x01010101, 4);
        append_number(out, TAGS, 2);
        for (int i = 0; i < TAGS; i++) {
            append_number(out, tags[i][0] << 16 | 4, 4);
            append_number(out, 1, 4);
            append_number(out, tags[i][1], 4);
        }
        append_number(out, page + 1 < pages ? at + PAGE + 4 : 0, 4);
    }
    require(g_file_set_contents(scratch("%s", name), out->str, (gssize)out->len, NULL));
    return scratch("%s", name);
}

TEST(the_pages_of_a_tiff_file_are_its_frames) {
    const char *path = tiff_stack("stacks/a.tif", 7);
    tiff_stack("stacks/b.tiff", 9);
    g_autoptr(Sampling) s = sampled(scratch("stacks"), with_cache("stacks", "rate=2"));
    assert_int_equal(sampling_rows(s, 1).rows, 9);
    assert_near(recordings_at(s->recordings, 0)->end, 3.5, 0);
    g_autoptr(Video) stack = video_open(path, (VideoOptions){0}, NULL);
    g_auto(Picture) picture = {0};
    assert_ok(picture_alloc(&picture, 4, 1, &error));
    for (int page = 0; page < 7; page += 2) {
        assert_ok(video_advance(stack, page, &error) && video_picture(stack, picture, &error));
        assert_int_equal(picture.rgb[0], 20 * page);
    }
}

TEST(a_second_video_in_a_file_is_mentioned) {
    const char *path = ffmpeg("-i", video(), "-t", "1", "-map", "0", "-map", "0", "-c", "copy",
                              scratch("lenses.mkv"));
    g_autoptr(Sampling) s = sampled(path, with_cache("lenses", "fps=1"));
    assert_contains(s->said->str, "lenses.mkv holds 2 videos");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_the_frame_shown_in_the_middle_of_its_time),
        cmocka_unit_test(a_long_recording_is_read_in_blocks_or_thinned),
        cmocka_unit_test(stretches_keep_the_videos_own_times),
        cmocka_unit_test(pictures_come_in_natural_order_and_a_lone_one_is_a_row),
        cmocka_unit_test(the_default_rate_follows_the_task_in_powers_of_two),
        cmocka_unit_test(the_cache_goes_by_content_and_recipe),
        cmocka_unit_test(features_are_the_same_whatever_the_threads),
        cmocka_unit_test(an_interrupted_run_resumes),
        cmocka_unit_test(damaged_cache_entries_are_made_again),
        cmocka_unit_test(one_unreadable_file_among_500_costs_no_work),
        cmocka_unit_test(a_truncated_video_is_used_and_says_so_each_time),
        cmocka_unit_test(damage_in_the_middle_of_a_video_is_passed_and_reported),
        cmocka_unit_test(a_black_video_has_features_of_zero),
        cmocka_unit_test(a_procedure_refuses_another_backbone),
        cmocka_unit_test(wrong_sizes_and_crops_and_too_many_samples_are_refused),
        cmocka_unit_test(chapters_follow_one_another),
        cmocka_unit_test(the_pages_of_a_tiff_file_are_its_frames),
        cmocka_unit_test(a_second_video_in_a_file_is_mentioned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
