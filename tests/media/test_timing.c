/* Which frame a player shows at a time, in files as they really come. */
#include "support/counter.h"
#include "support/support.h"

static Video *open_video(const char *path) {
    Video *video = NULL;
    assert_ok(video = video_open(path, (VideoOptions){0}, &error));
    return video;
}

static int number_at(Video *video, double time) {
    g_auto(Picture) picture = {0};
    assert_ok(picture_alloc(&picture, 16, 8, &error) && video_advance(video, time, &error) &&
              video_picture(video, picture, &error));
    return counter_in_picture(picture);
}

static int number_in(const char *path, double time) {
    g_autoptr(Video) video = open_video(path);
    return number_at(video, time);
}

static VideoExtent extent_of(const char *path) {
    VideoExtent extent;
    assert_ok(video_extent(path, (VideoOptions){0}, &extent, &error));
    return extent;
}

static GArray *times_of(const char *path, double start, double end) {
    GArray *times = NULL;
    assert_ok(times = video_frame_times(path, (VideoOptions){0}, start, end, &error));
    return times;
}

/* 25 frames a second for 20 s, with B-frames and a keyframe every 2 s. */
static const char *plain(void) {
    static const char *path;
    if (!path)
        path = counter("25", 20, "-x264-params", "keyint=50:scenecut=0:b-adapt=0:bframes=3", "-qp",
                       "10", "-movflags", "+faststart", scratch("plain.mp4"));
    return path;
}

TEST(any_walk_through_any_format_shows_the_right_frames) {
    const char *open_gop = "keyint=40:scenecut=0:b-adapt=0:open-gop=1";
    const char *paths[] = {
        plain(),
        ffmpeg("-i", plain(), "-c", "copy", scratch("copy.mkv")),
        ffmpeg("-i", plain(), "-c", "copy", scratch("copy.ts")),
        ffmpeg("-i", plain(), "-c", "copy", scratch("bare.h264")),
        counter("25", 20, "-c:v", "flv", "-q:v", "2", scratch("unseekable.swf")),
        counter("25", 20, "-qp", "10", "-x264-params", open_gop, scratch("open.mp4")),
        counter("25", 20, "-qp", "10", "-x264-params", "keyint=40:intra-refresh=1",
                scratch("refresh.mp4")),
        counter("25", 20, "-c:v", "libx265", "-preset", "ultrafast", "-x265-params",
                "log-level=none:keyint=40:qp=10:pools=none", scratch("hevc.mp4")),
        counter("25", 20, "-c:v", "mpeg2video", "-bf", "2", "-q:v", "2", "-sc_threshold", "1e9",
                scratch("old.mpg")),
        counter("25", 20, "-c:v", "mpeg4", "-q:v", "2", scratch("old.avi")),
        counter("25", 20, "-c:v", "libvpx", "-deadline", "realtime", scratch("web.webm")),
    };
    Random random = random_seeded(1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        for (int stride = 3; stride < 500; stride *= 5) {
            g_autoptr(Video) video = open_video(paths[i]);
            for (int frame = random_below(&random, 300); frame < 500;
                 frame += random_below(&random, stride)) {
                int shown = number_at(video, (frame + 0.5) / 25);
                if (shown != frame)
                    stop_test(__FILE__, __LINE__, "%s shows frame %d for %d", paths[i], shown,
                              frame);
            }
            assert_int_equal(number_at(video, 1000), 499);
            assert_false(video_damaged(video));
        }
        VideoExtent extent = extent_of(paths[i]);
        g_autoptr(GArray) times = times_of(paths[i], 4, 6);
        assert_near(extent.end, 20, 1e-3);
        assert_near(extent.frame_rate, 25, 1e-9);
        assert_false(extent.truncated);
        assert_int_equal(times->len, 50);
        assert_near(g_array_index(times, double, 49), 5.96, 1e-6);
    }
}

TEST(ten_minutes_at_29_97_do_not_drift) {
    const char *path =
        counter("30000/1001", 600, "-c:v", "mpeg4", "-q:v", "2", scratch("ntsc.mp4"));
    assert_int_equal(number_in(path, 599), 17952);
    assert_near(extent_of(path).frame_rate, 30000.0 / 1001, 1e-9);
}

TEST(a_variable_frame_rate_is_followed) {
    /* Every frame for a second, and then every tenth. */
    const char *path = counter("30", 4, "-vf", "select='lt(n,30)+not(mod(n,10))'", "-vsync", "vfr",
                               "-qp", "10", scratch("variable.mp4"));
    g_autoptr(Video) video = open_video(path);
    assert_int_equal(number_at(video, 0.52), 15);
    assert_int_equal(number_at(video, 1.3), 30);
    assert_int_equal(number_at(video, 3.1), 90);
    g_autoptr(GArray) times = times_of(path, 0, INFINITY);
    assert_int_equal(times->len, 39);
    assert_near(g_array_index(times, double, 38), 110 / 30.0, 1e-6);
}

TEST(time_starts_with_the_container_whatever_its_first_timestamp) {
    const char *names[] = {"late.mp4", "late.mkv", "late.ts"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = ffmpeg("-i", plain(), "-c", "copy", "-output_ts_offset", "100",
                                  scratch("%s", names[i]));
        assert_int_equal(number_in(path, 10.02), 250);
        assert_near(extent_of(path).end, 20, 1e-3);
        assert_false(extent_of(path).truncated);
    }
}

TEST(a_cut_off_a_keyframe_has_only_the_frames_that_are_shown) {
    const char *path = ffmpeg("-ss", "17", "-i", plain(), "-c", "copy", scratch("cut.mp4"));
    g_autoptr(GArray) times = times_of(path, 0, INFINITY);
    assert_int_equal(times->len, 75); /* its header counts 100 */
    assert_int_equal(number_in(path, 0), 425);
    assert_int_equal(number_in(path, 2.02), 475);
    assert_near(extent_of(path).end, 3, 1e-3);
    assert_false(extent_of(path).truncated);
}

TEST(sound_that_outlasts_the_video_does_not_lengthen_it) {
    const char *path = counter("25", 2, "-f", "lavfi", "-i", "sine=d=6:r=8000", "-c:a", "pcm_s16le",
                               scratch("sound.mkv"));
    assert_near(extent_of(path).end, 2, 1e-3);
    assert_false(extent_of(path).truncated);
}

TEST(a_webm_without_a_duration_is_measured) {
    const char *path = counter("10", 3, "-c:v", "libvpx", "-live", "1", scratch("live.webm"));
    assert_near(extent_of(path).end, 3, 1e-3);
    assert_int_equal(number_in(path, 2.55), 25);
}

TEST(cover_art_is_not_the_video) {
    const char *cover =
        ffmpeg("-f", "lavfi", "-i", "color=white:640x480", "-frames:v", "1", scratch("cover.jpg"));
    const char *path = ffmpeg("-i", cover, "-i", plain(), "-map", "0", "-map", "1", "-c", "copy",
                              "-disposition:v:0", "attached_pic", scratch("cover.mp4"));
    assert_int_equal(number_in(path, 3.02), 75);
}

TEST(joined_streams_run_on_through_a_change_of_size_and_clock) {
    const char *small = counter("25", 2, "-qp", "10", scratch("small.ts"));
    const char *large = counter("25", 2, "-qp", "10", "-s", "128x64", scratch("large.ts"));
    const char *path = scratch("joined.ts");
    assert_done(run("sh", "-c", "cat \"$0\" \"$1\" >\"$2\"", small, large, path));
    g_autoptr(Video) video = open_video(path);
    assert_int_equal(number_at(video, 1.02), 25);
    assert_int_equal(number_at(video, 3.22), 30);
    assert_near(extent_of(path).end, 4, 1e-3);
}

TEST(a_clip_may_have_one_frame) {
    const char *path = counter("25", 0.04, scratch("one.mp4"));
    g_autoptr(Video) video = open_video(path);
    assert_true(video_frame(video).last);
    assert_int_equal(number_at(video, 5), 0);
    assert_near(extent_of(path).end, 0.04, 1e-6);
}

TEST(a_truncated_file_ends_where_its_frames_do) {
    const char *wholes[] = {plain(), ffmpeg("-i", plain(), "-c", "copy", scratch("whole.mkv")),
                            counter("25", 20, "-c:v", "mpeg4", "-q:v", "2", scratch("whole.avi"))};
    for (size_t i = 0; i < G_N_ELEMENTS(wholes); i++) {
        const char *path = copy_share(wholes[i], scratch("short%s", strrchr(wholes[i], '.')), 0.7);
        VideoExtent extent = extent_of(path);
        assert_true(extent.truncated);
        assert_in_range((int)extent.end, 4, 18);
        assert_int_equal(number_in(path, 3.02), 75);
        assert_near(number_in(path, 1000), extent.end * 25, 6);
    }
}

/* Lengths and sizes are those of the frames that ffprobe lists. */
TEST(files_from_cameras_and_editors_have_their_true_length_and_shape) {
    const struct {
        const char *name;
        int width, height, frames;
        double end;
    } files[] = {
        {"BelatedComplexJerboa-small.gif", 854, 480, 4, 0.400},
        {"fixture-mjpeg.mov", 640, 480, 15, 1.500},
        {"fixture-raw.mts", 1920, 1080, 31, 1.018},
        {"fixture.3gp", 504, 288, 166, 5.533},
        {"nasa_13013_hdr.mp4", 320, 180, 325, 13.000},
        {"no_duration.webm", 1280, 720, 74, 4.938},
        {"sideways movie.mov", 480, 640, 25, 1.017},
        {"test_non_zero_start.mp4", 199, 112, 12, 0.400},
        {"testsrc2_odd_height_and_width_vp9.mp4", 321, 241, 25, 1.000},
        {"weird_aspect.small.mpg", 501, 288, 36, 1.480},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *path = real_data(text_of("videos/ordinary/%s", files[i].name));
        g_autoptr(Video) video = open_video(path);
        g_autoptr(GArray) times = times_of(path, 0, INFINITY);
        assert_int_equal(video_info(video).width, files[i].width);
        assert_int_equal(video_info(video).height, files[i].height);
        assert_int_equal(times->len, files[i].frames);
        assert_near(extent_of(path).end, files[i].end, 0.02);
    }
}

TEST(a_transport_stream_keeps_its_gaps) {
    for (int b_frames = 0; b_frames <= 2; b_frames += 2) {
        const char *path =
            counter("10", 40, "-vf", "select='not(between(t,2,36.95))'", "-vsync", "vfr", "-qp",
                    "10", "-bf", text_of("%d", b_frames), scratch("gap-%d.ts", b_frames));
        g_autoptr(Video) video = open_video(path);
        assert_int_equal(number_at(video, 20), 19);
        assert_int_equal(number_at(video, 38.55), 385);
        assert_near(extent_of(path).end, 40, 1e-3);
    }
}

TEST(the_frame_rate_is_that_of_the_frames_in_every_container) {
    const char *names[] = {"uneven.mp4", "uneven.mov", "uneven.mkv"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = counter("30", 4, "-vf", "select='lt(n,30)+not(mod(n,10))'", "-vsync",
                                   "vfr", "-qp", "10", scratch("%s", names[i]));
        assert_near(extent_of(path).frame_rate, 38 / (110 / 30.0), 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_walk_through_any_format_shows_the_right_frames),
        cmocka_unit_test(ten_minutes_at_29_97_do_not_drift),
        cmocka_unit_test(a_variable_frame_rate_is_followed),
        cmocka_unit_test(time_starts_with_the_container_whatever_its_first_timestamp),
        cmocka_unit_test(a_cut_off_a_keyframe_has_only_the_frames_that_are_shown),
        cmocka_unit_test(sound_that_outlasts_the_video_does_not_lengthen_it),
        cmocka_unit_test(a_webm_without_a_duration_is_measured),
        cmocka_unit_test(cover_art_is_not_the_video),
        cmocka_unit_test(joined_streams_run_on_through_a_change_of_size_and_clock),
        cmocka_unit_test(a_clip_may_have_one_frame),
        cmocka_unit_test(a_truncated_file_ends_where_its_frames_do),
        cmocka_unit_test(files_from_cameras_and_editors_have_their_true_length_and_shape),
        cmocka_unit_test(a_transport_stream_keeps_its_gaps),
        cmocka_unit_test(the_frame_rate_is_that_of_the_frames_in_every_container),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
