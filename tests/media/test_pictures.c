/* What a frame looks like: upright, in shape and in colour; and what is refused. */
#include "media/listing.h"
#include "support/counter.h"
#include "support/support.h"

#include <netinet/in.h>
#include <sys/inotify.h>
#include <unistd.h>

static Picture first_frame(const char *path, Crop crop) {
    g_autoptr(Video) video = NULL;
    Picture picture = {0};
    assert_ok((video = video_open(path, (VideoOptions){crop}, &error)) &&
              video_picture_alloc(video, 4096, 4096, &picture, &error) &&
              video_picture(video, picture, &error));
    return picture;
}

static const uint8_t *pixel_at(Picture picture, double x, double y) {
    return picture.rgb + 3 * ((int)(y * picture.height) * picture.width + (int)(x * picture.width));
}

/* The colours of its quarters in reading order, as letters. */
static const char *quarters_of(Picture picture) {
    char letters[5] = "";
    for (int i = 0; i < 4; i++) {
        const uint8_t *rgb = pixel_at(picture, i % 2 ? 0.75 : 0.25, i < 2 ? 0.25 : 0.75);
        letters[i] = "KRGYBMCW"[(rgb[0] > 127) + 2 * (rgb[1] > 127) + 4 * (rgb[2] > 127)];
    }
    return text_of("%s", letters);
}

static void assert_shows(const char *path, Crop crop, int width, int height, const char *quarters) {
    g_auto(Picture) picture = first_frame(path, crop);
    assert_string_equal(text_of("%dx%d %s", picture.width, picture.height, quarters_of(picture)),
                        text_of("%dx%d %s", width, height, quarters));
}

static const char FLAG[] = "color=white:64x32:d=0.2,drawbox=0:0:32:16:red:fill,"
                           "drawbox=32:0:32:16:lime:fill,drawbox=0:16:32:16:blue:fill";
#define flag(...) ffmpeg("-f", "lavfi", "-i", FLAG, __VA_ARGS__)

static GString *bytes_of(const char *path) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_ok(g_file_get_contents(path, &bytes, &size, &error));
    return g_string_new_len(bytes, (gssize)size);
}

static const char *save(const GString *bytes, const char *path) {
    assert_ok(g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, 0, 0666, &error));
    return path;
}

/* Writes the track header's matrix itself, since ffmpeg's flags for it differ between versions. */
static const char *with_matrix(const char *path, int a, int b, int c, int d) {
    g_autoptr(GString) bytes = bytes_of(path);
    char *matrix = (char *)memmem(bytes->str, bytes->len, "tkhd", 4) + 44;
    const int32_t words[] = {GINT32_TO_BE(a * 65536), GINT32_TO_BE(b * 65536), 0,
                             GINT32_TO_BE(c * 65536), GINT32_TO_BE(d * 65536)};
    memcpy(matrix, words, sizeof words);
    return save(bytes, scratch("turned.mp4"));
}

TEST(a_display_matrix_turns_the_video_and_the_crop_follows) {
    const char *path = flag(scratch("flag.mp4"));
    assert_shows(path, (Crop){0}, 64, 32, "RGBW");
    assert_shows(with_matrix(path, -1, 0, 0, -1), (Crop){0}, 64, 32, "WBGR");
    assert_shows(with_matrix(path, 0, -1, 1, 0), (Crop){0}, 32, 64, "GWRB");
    assert_shows(with_matrix(path, -1, 0, 0, 1), (Crop){0}, 64, 32, "GRWB");
    const char *clockwise = with_matrix(path, 0, 1, -1, 0);
    assert_shows(clockwise, (Crop){0}, 32, 64, "BRWG");
    assert_shows(clockwise, (Crop){16, 0, 16, 64}, 16, 64, "RRGG");
    assert_shows(clockwise, (Crop){0, 32, 32, 32}, 32, 32, "WGWG");
}

TEST(a_crop_scales_with_the_video_and_must_fit_it) {
    const char *path = flag(scratch("crop.mp4"));
    assert_shows(path, (Crop){64, 0, 64, 64, 128, 64}, 32, 32, "GGWW");
    assert_fails(video_open(path, (VideoOptions){{40, 0, 32, 32}}, &error),
                 "crop.mp4 is 64x32, and the crop 40,0,32,32 reaches outside it");
}

TEST(exif_turns_a_jpeg_in_all_eight_ways) {
    const char *plain = flag("-frames:v", "1", scratch("flag.jpg"));
    const char *shown[] = {"RGBW", "GRWB", "WBGR", "BWRG", "RBGW", "BRWG", "WGBR", "GWRB"};
    for (int way = 1; way <= 8; way++) {
        char exif[] = "\xff\xe1\0\x22"
                      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0";
        exif[29] = (char)way;
        g_autoptr(GString) bytes = bytes_of(plain);
        g_string_insert_len(bytes, 2, exif, sizeof exif - 1);
        assert_shows(save(bytes, scratch("exif.jpg")), (Crop){0}, way < 5 ? 64 : 32,
                     way < 5 ? 32 : 64, shown[way - 1]);
    }
}

TEST(what_is_transparent_is_black) {
    const char *path =
        flag("-vf", "format=rgba,geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='255*lt(X,32)'",
             "-frames:v", "1", scratch("alpha.png"));
    assert_shows(path, (Crop){0}, 64, 32, "RKBK");
}

TEST(wide_pixels_and_odd_sizes_keep_their_shape) {
    assert_shows(flag("-vf", "setsar=2", scratch("wide.mp4")), (Crop){0}, 128, 32, "RGBW");
    assert_shows(flag("-vf", "scale=63:31,setsar=1", "-c:v", "ffv1", scratch("odd.mkv")), (Crop){0},
                 63, 31, "RGBW");
}

TEST(interlaced_fields_are_not_mixed) {
    const char *path = ffmpeg("-f", "lavfi", "-i", "nullsrc=64x32:d=2", "-vf",
                              "geq=lum='235-219*mod(Y,2)':cb=128:cr=128,setfield=tff", "-c:v",
                              "mpeg2video", "-flags", "+ildct+ilme", scratch("fields.ts"));
    g_auto(Picture) picture = first_frame(path, (Crop){0});
    for (int y = 0; y < 32; y++)
        assert_in_range(pixel_at(picture, 0.5, y / 32.0)[1], 245, 255);
}

/* Its left and right halves have those luma codes. */
static Picture hdr_picture(const char *transfer, int left, int right, int cb, int cr) {
    const char *path =
        ffmpeg("-f", "lavfi", "-i", "nullsrc=64x32:d=0.1", "-vf",
               text_of("format=yuv420p10le,geq=lum='if(lt(X,32),%d,%d)':cb=%d:cr=%d,setparams="
                       "color_trc=%s:color_primaries=bt2020:colorspace=bt2020nc",
                       left, right, cb, cr, transfer),
               "-c:v", "ffv1", "-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace",
               "bt2020nc", scratch("%s-%d.mkv", transfer, left));
    return first_frame(path, (Crop){0});
}

/* 18% of reference white is code 424 of 10-bit PQ and 446 of HLG; unmapped, 105 and 111. */
TEST(hdr_grey_looks_as_ordinary_grey_does) {
    g_auto(Picture) pq = hdr_picture("smpte2084", 424, 722, 512, 512);
    g_auto(Picture) hlg = hdr_picture("arib-std-b67", 446, 940, 512, 512);
    for (int channel = 0; channel < 3; channel++) {
        assert_near(pixel_at(pq, 0.25, 0.5)[channel], 255 * pow(0.18, 1 / 2.4), 4);
        assert_near(pixel_at(hlg, 0.25, 0.5)[channel], 255 * pow(0.18, 1 / 2.4), 4);
        assert_in_range(pixel_at(pq, 0.75, 0.5)[channel], 250, 255); /* 1000 cd/m2 */
        assert_in_range(pixel_at(hlg, 0.75, 0.5)[channel], 250, 255);
    }
}

/* The answers are those of FFmpeg's zscale and tonemap filters. */
TEST(hdr_colours_come_into_the_ordinary_gamut) {
    g_auto(Picture) picture = hdr_picture("smpte2084", 400, 600, 480, 540);
    const int dim[] = {153, 99, 75}, bright[] = {245, 169, 134};
    for (int channel = 0; channel < 3; channel++) {
        assert_near(pixel_at(picture, 0.25, 0.5)[channel], dim[channel], 3);
        assert_near(pixel_at(picture, 0.75, 0.5)[channel], bright[channel], 3);
    }
}

TEST(pictures_are_in_the_order_of_their_numbers) {
    const char *orders[] = {
        "0.png|001.png|2.png|003.png|10.png|011.png",
        "img_1.jpg|IMG_2.JPG|img_3.png|IMG_10.JPG",
        "shot.png|shot (1).png|shot (2).png|shot (10).png",
        "t0.png|t0.05.png|t0.25.png|t0.5.png|t1.0.png|t1.125.png|t9.75.png|t10.0.png",
        "9.900.png|10.000.png|10.050.png|10.100.png",
        "cam1.2.png|cam1.9.png|cam1.10.png|cam1.11.png|cam2.1.png",
        "99999999999999999999.png|100000000000000000000.png",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_auto(GStrv) names = g_strsplit(orders[i], "|", -1);
        for (char **name = names; *name; name++)
            scratch_file(text_of("order-%zu.10/%s", i, *name), "");
        g_autoptr(GPtrArray) paths = listing_pictures_new(scratch("order-%zu.10", i), NULL);
        assert_int_equal(paths->len, g_strv_length(names));
        for (guint j = 0; j < paths->len; j++)
            assert_string_equal(strrchr(paths->pdata[j], '/') + 1, names[j]);
    }
}

TEST(names_are_never_read_as_addresses_or_patterns) {
    const char *plain = flag("-frames:v", "1", scratch("named.png"));
    const char *names[] = {"http:a b@2.5 é.PNG", "frame%03d.png", "what?*.png"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_shows(copy_share(plain, scratch("%s", names[i]), 1), (Crop){0}, 64, 32, "RGBW");
}

TEST(what_is_no_video_is_refused_by_name) {
    VideoOptions none = {0};
    assert_fails(video_open(scratch_file("page.mp4", "<html>Not found</html>"), none, &error),
                 "page.mp4 is not a video");
    assert_fails(video_open(scratch_file("empty.mp4", ""), none, &error), "empty.mp4 is empty");
    assert_fails(
        video_open(ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", scratch("sound.mp4")), none, &error),
        "sound.mp4 holds no video");
    assert_fails(video_open(scratch_file("huge.ppm", "P6 16000 16000 255 abc"), none, &error),
                 "limit");
}

TEST(a_playlist_opens_no_other_file_and_no_address) {
    const char *other = flag(scratch("other.ts"));
    int watch = inotify_init1(IN_NONBLOCK);
    require(inotify_add_watch(watch, other, IN_OPEN) >= 0);
    int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    require(bind(server, (struct sockaddr *)&address, size) == 0 && listen(server, 8) == 0 &&
            getsockname(server, (struct sockaddr *)&address, &size) == 0);
    const char *list = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n";
    const char *texts[] = {
        text_of("%s%s\n#EXT-X-ENDLIST\n", list, other),
        text_of("%shttp://127.0.0.1:%d/a.ts\n#EXT-X-ENDLIST\n", list, ntohs(address.sin_port)),
        "ffconcat version 1.0\nfile other.ts\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_fails(video_open(scratch_file("list.mp4", texts[i]), (VideoOptions){0}, &error),
                     "list.mp4");
        assert_false(video_recognise(scratch_file("list.m3u8", texts[i])));
    }
    char event[256];
    assert_true(read(watch, event, sizeof event) < 0);
    assert_true(accept(server, NULL, NULL) < 0);
    close(server);
    close(watch);
}

TEST(a_thumbnail_comes_back_as_it_went_in) {
    g_auto(Picture) picture = first_frame(flag(scratch("thumbnail.mp4")), (Crop){0});
    g_auto(Picture) back = {0};
    g_autoptr(GBytes) jpeg = NULL;
    assert_ok((jpeg = picture_to_jpeg(picture, &error)) && picture_from_jpeg(&back, jpeg, &error));
    assert_int_equal(back.width, 64);
    for (int channel = 0; channel < 3; channel++)
        assert_near(pixel_at(back, 0.25, 0.25)[channel], pixel_at(picture, 0.25, 0.25)[channel], 4);
}

TEST(video_without_colour_tags_goes_by_its_size) {
    const char *cases[][2] = {{"1280x720", "bt709"}, {"720x576", "bt601"}, {"480x640", "bt601"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *path = ffmpeg(
            "-f", "lavfi", "-i", text_of("color=0x28c81e:%s:d=0.04,format=rgb24", cases[i][0]),
            "-vf", text_of("scale=out_color_matrix=%s,format=yuv420p", cases[i][1]),
            scratch("untagged-%zu.y4m", i));
        g_auto(Picture) picture = first_frame(path, (Crop){0});
        for (int c = 0; c < 3; c++)
            assert_near(pixel_at(picture, 0.5, 0.5)[c], ((int[]){0x28, 0xc8, 0x1e})[c], 4);
    }
}

TEST(of_several_series_in_a_folder_one_is_the_recording) {
    const char *folders[][2] = {
        {"flow_0.jpg|flow_1.jpg|flow_2.jpg|flow_3.jpg|f1.jpg|f2.jpg|f3.jpg|poster.jpg",
         "f1.jpg|f2.jpg|f3.jpg"},
        {"1.jpg|2.jpg|3.jpg|1.png|2.png|3.png", "1.jpg|2.jpg|3.jpg"},
        {"1_depth.png|1_rgb.png|2_depth.png|2_rgb.png|3_depth.png|3_rgb.png",
         "1_rgb.png|2_rgb.png|3_rgb.png"},
        {"cam0_1.png|cam0_2.png|cam0_3.png|cam1_1.png|cam1_2.png|cam1_3.png",
         "cam0_1.png|cam0_2.png|cam0_3.png"},
        {"1.jpg|2.png|3.jpg|4.png|5.jpg|6.png", "1.jpg|2.png|3.jpg|4.png|5.jpg|6.png"},
        {"a1.png|a2.png|a3.png|b4.png|b5.png|b6.png", "a1.png|a2.png|a3.png|b4.png|b5.png|b6.png"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_auto(GStrv) names = g_strsplit(folders[i][0], "|", -1);
        for (char **name = names; *name; name++)
            scratch_file(text_of("series-%zu/%s", i, *name), "");
        g_autoptr(GPtrArray) paths = listing_pictures_new(scratch("series-%zu", i), NULL);
        const char *kept = "";
        for (guint j = 0; j < paths->len; j++)
            kept = text_of("%s|%s", kept, strrchr(paths->pdata[j], '/') + 1);
        assert_string_equal(kept + 1, folders[i][1]);
    }
}

TEST(a_picture_in_tiles_is_refused_with_a_way_out) {
    assert_fails(video_open(scratch_file("phone.heic", "no picture that FFmpeg joins"),
                            (VideoOptions){0}, &error),
                 "convert it to JPEG");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_display_matrix_turns_the_video_and_the_crop_follows),
        cmocka_unit_test(a_crop_scales_with_the_video_and_must_fit_it),
        cmocka_unit_test(exif_turns_a_jpeg_in_all_eight_ways),
        cmocka_unit_test(what_is_transparent_is_black),
        cmocka_unit_test(wide_pixels_and_odd_sizes_keep_their_shape),
        cmocka_unit_test(interlaced_fields_are_not_mixed),
        cmocka_unit_test(hdr_grey_looks_as_ordinary_grey_does),
        cmocka_unit_test(hdr_colours_come_into_the_ordinary_gamut),
        cmocka_unit_test(pictures_are_in_the_order_of_their_numbers),
        cmocka_unit_test(names_are_never_read_as_addresses_or_patterns),
        cmocka_unit_test(what_is_no_video_is_refused_by_name),
        cmocka_unit_test(a_playlist_opens_no_other_file_and_no_address),
        cmocka_unit_test(a_thumbnail_comes_back_as_it_went_in),
        cmocka_unit_test(video_without_colour_tags_goes_by_its_size),
        cmocka_unit_test(of_several_series_in_a_folder_one_is_the_recording),
        cmocka_unit_test(a_picture_in_tiles_is_refused_with_a_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
