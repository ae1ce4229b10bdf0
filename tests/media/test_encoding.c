/* What we encode, read back by the ffmpeg program. A frame's brightness tells its number. */
#include "support/support.h"

#include "media/canvas.h"
#include "media/clip.h"
#include "media/contact_sheet.h"
#include "media/mp4_writer.h"
#include "media/side_by_side.h"

#include <sys/stat.h>
#include <unistd.h>

enum { FRAMES = 24, RATE = 8, SHADE = 10, WIDTH = 64, HEIGHT = 48 };

static void shade(Picture picture, int frame) {
    canvas_fill(picture, 0x010101 * SHADE * frame);
}

static Recording *counting_video_new(const char *name, int width, int height) {
    Recording *recording = recording_new(name, scratch("%s.mp4", name), RECORDING_VIDEO);
    recording->end = (double)FRAMES / RATE;
    recording->frame_rate = RATE;
    g_auto(Picture) picture = {0};
    g_autoptr(Mp4Writer) writer = NULL;
    assert_ok(picture_alloc(&picture, width, height, &error));
    assert_ok(writer = mp4_writer_new(recording->path, (Mp4Options){width, height, RATE}, &error));
    for (int i = 0; i < FRAMES; i++) {
        shade(picture, i);
        assert_ok(mp4_writer_add(writer, picture, (double)i / RATE, (i + 1.0) / RATE, &error));
    }
    assert_ok(mp4_writer_finish(writer, &error));
    return recording;
}

/* The grey values of every frame, after a filter. */
static GBytes *greys_new(const char *path, const char *filter) {
    const char *raw = scratch("greys");
    assert_done(run("ffmpeg", "-y", "-i", path, "-vf", text_of("format=rgb24,%s", filter), "-vsync",
                    "passthrough", "-f", "rawvideo", "-pix_fmt", "gray", raw));
    char *bytes = NULL;
    size_t size = 0;
    assert_ok(g_file_get_contents(raw, &bytes, &size, &error));
    return g_bytes_new_take(bytes, size);
}

/* The numbers of the frames that show at one point, such as "3 4 5". */
static const char *frames_at(const char *path, int x, int y) {
    g_autoptr(GBytes) greys = greys_new(path, text_of("crop=1:1:%d:%d", x, y));
    size_t size = 0;
    const uint8_t *values = g_bytes_get_data(greys, &size);
    const char *text = "";
    for (size_t i = 0; i < size; i++)
        text = text_of("%s%s%d", text, i ? " " : "", (values[i] + SHADE / 2) / SHADE);
    return text;
}

static const char *probe(const char *path) {
    return assert_done(run("ffprobe", "-v", "error", "-of", "csv=p=0", "-show_entries",
                           "stream=codec_name,width,height,pix_fmt,duration", path))
        .out;
}

TEST(a_clip_holds_exactly_the_frames_of_its_stretch) {
    g_autoptr(Recording) video = counting_video_new("odd: size", WIDTH - 1, HEIGHT - 1);
    const char *path = scratch("clip.mp4");
    assert_ok(clip_write(video, 1, 1.75, CLIP_FULL, path, &(Job){0}, &error));
    assert_string_equal(frames_at(path, 9, 9), "8 9 10 11 12 13");
    assert_string_equal(probe(path), "h264,64,48,yuv420p,0.750000\n");
    assert_ok(clip_write(video, 2.7, 3, CLIP_FULL, path, &(Job){0}, &error));
    assert_string_equal(frames_at(path, 9, 9), "21 22 23");
    assert_string_equal(probe(path), "h264,64,48,yuv420p,0.300000\n");
}

TEST(a_preview_is_small_and_as_long_as_its_stretch) {
    g_autoptr(Recording) video = counting_video_new("wide", 960, 32);
    const char *path = scratch("preview.mp4");
    assert_ok(clip_write(video, 1, 3, CLIP_PREVIEW, path, &(Job){0}, &error));
    assert_string_equal(probe(path), "h264,480,16,yuv420p,2.000000\n");
}

TEST(a_cancelled_clip_leaves_the_old_file_and_no_other) {
    g_autoptr(Recording) video = counting_video_new("video", WIDTH, HEIGHT);
    const char *path = scratch_file("cancelled/clip.mp4", "old");
    assert_fails(clip_write(video, 0, 3, CLIP_FULL, path, &(Job){.cancelled = true}, &error), "");
    assert_string_equal(contents_of(path), "old");
    assert_string_equal(run("ls", "-A", scratch("cancelled")).out, "clip.mp4\n");
}

TEST(a_clip_goes_through_a_link_and_never_replaces_a_pipe) {
    g_autoptr(Recording) video = counting_video_new("linked", WIDTH, HEIGHT);
    const char *target = scratch_file("target.mp4", "old"), *link = scratch("link.mp4");
    const char *fifo = scratch("pipe.mp4");
    require(symlink(target, link) == 0 && mkfifo(fifo, 0600) == 0);
    assert_ok(clip_write(video, 1, 1.25, CLIP_FULL, link, &(Job){0}, &error));
    assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    assert_string_equal(frames_at(target, 9, 9), "8 9");
    assert_fails(clip_write(video, 1, 1.25, CLIP_FULL, fifo, &(Job){0}, &error), "no regular file");
}

TEST(a_table_and_a_moved_video_are_refused_with_the_way_out) {
    g_autoptr(Recording) table = recording_new("a", "a.npy", RECORDING_TABLE);
    g_autoptr(Recording) moved = recording_new("b", scratch("gone.mp4"), RECORDING_VIDEO);
    const char *path = scratch("none.mp4");
    assert_fails(clip_write(table, 0, 1, CLIP_FULL, path, &(Job){0}, &error), "a.npy is a feature");
    assert_fails(clip_write(moved, 0, 1, CLIP_FULL, path, &(Job){0}, &error), "--recordings DIR");
}

TEST(the_second_video_follows_the_pairs_and_dims_without_a_partner) {
    g_autoptr(Recording) a = counting_video_new("a", WIDTH, HEIGHT);
    g_autoptr(Recording) b = counting_video_new("b", WIDTH, HEIGHT);
    a->start = 1;
    a->end = 2.25;
    /* Twice as fast, then no partner, then a cut back to the beginning. */
    const TimePair pairs[] = {{1, 1.06}, {1.5, 2.06}, {1.75, NAN}, {2, 0.3}};
    const char *path = scratch("pair.mp4");
    assert_ok(side_by_side_write(a, b, pairs, G_N_ELEMENTS(pairs), path, &(Job){0}, &error));
    assert_string_equal(frames_at(path, 100, 90), "8 9 10 11 12 13 14 15 16 17");
    assert_string_equal(frames_at(path, 400, 90), "9 11 13 15 16 16 6 6 2 2");
}

TEST(a_sheet_shows_each_moment_and_falls_back_on_thumbnails) {
    g_autoptr(Recording) video = counting_video_new("here", WIDTH, HEIGHT);
    g_autoptr(Recording) moved = recording_new("moved", scratch("gone.mp4"), RECORDING_VIDEO);
    g_auto(Picture) picture = {0};
    Thumbnail thumbnail = {1};
    assert_ok(picture_alloc(&picture, WIDTH, HEIGHT, &error));
    shade(picture, 17);
    assert_ok(thumbnail.jpeg = picture_to_jpeg(picture, &error));
    g_array_append_val(moved->thumbnails, thumbnail);
    const Moment moments[] = {{video, 2.8}, {moved, 1}, {video, NAN}};
    const char *path = scratch("sheet.png"), *wanted[] = {"22", "17", "12"};
    assert_ok(contact_sheet_write(moments, 3, path, &(Job){0}, &error));
    for (int i = 0; i < 3; i++)
        assert_string_equal(frames_at(path, 40 + 332 * i, 50), wanted[i]);
}

static void count_warning(void *count, int level G_GNUC_UNUSED, const char *text G_GNUC_UNUSED) {
    ++*(int *)count;
}

/* The columns up to the last bright one below a sheet's only picture. */
static int caption_length(const Recording *video, const char *caption, Job *job) {
    enum { SHEET_WIDTH = 344 };
    const char *path = scratch("caption.png");
    assert_ok(contact_sheet_write(&(Moment){video, 0, caption}, 1, path, job, &error));
    g_autoptr(GBytes) greys = greys_new(path, "null");
    size_t size = 0;
    const uint8_t *values = g_bytes_get_data(greys, &size);
    int length = 0;
    for (size_t i = 0; i < size; i++)
        if (values[i] > 128)
            length = MAX(length, (int)(i % SHEET_WIDTH));
    return length;
}

TEST(a_caption_is_drawn_as_it_is_written) {
    g_autoptr(Recording) video = counting_video_new("captioned", WIDTH, HEIGHT);
    int warnings = 0;
    Job job = {.log = count_warning, .log_user = &warnings};
    int one_digit = caption_length(video, "0", &job);
    if (warnings) {
        print_message("no font, or no drawtext filter\n");
        return;
    }
    assert_in_range(one_digit, 15, 25);
    /* drawtext would turn this into the frame's number. */
    assert_in_range(caption_length(video, "%{frame_num}", &job), 80, 140);
    assert_in_range(caption_length(video, "a':b,[c];\\ Öl \xff", &job), 80, 140);
    assert_int_equal(warnings, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clip_holds_exactly_the_frames_of_its_stretch),
        cmocka_unit_test(a_preview_is_small_and_as_long_as_its_stretch),
        cmocka_unit_test(a_cancelled_clip_leaves_the_old_file_and_no_other),
        cmocka_unit_test(a_clip_goes_through_a_link_and_never_replaces_a_pipe),
        cmocka_unit_test(a_table_and_a_moved_video_are_refused_with_the_way_out),
        cmocka_unit_test(the_second_video_follows_the_pairs_and_dims_without_a_partner),
        cmocka_unit_test(a_sheet_shows_each_moment_and_falls_back_on_thumbnails),
        cmocka_unit_test(a_caption_is_drawn_as_it_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
