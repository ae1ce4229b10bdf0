#include "support/support.h"

#include "formats/segments/format.h"
#include "support/segment_rows.h"

#include <unistd.h>

#define HEADER "recording,start,end,step\n"
#define NO_OPTIONS ((SegmentFileOptions){0})

static const char *const AWKWARD[] = {
    "Öl & \"Essig\" <1>", "a --> b", "=SUM(A1)", "</script>", "3 eggs, beaten; or 4", "&amp;", "7",
    "NOTE 料理",          "'=x",     ";",        "-1",
};

static const char *read_with(const char *path, SegmentFileOptions options) {
    g_autoptr(Segments) segments = NULL;
    assert_ok((segments = segments_read(path, options, &error)));
    return rows_text(segments);
}

static const char *read_text(const char *name, const char *text) {
    return read_with(scratch_file(name, text), NO_OPTIONS);
}

static void assert_unread(const char *name, const char *text, const char *part) {
    assert_fails(segments_read(scratch_file(name, text), NO_OPTIONS, &error), part);
}

/* Videos of 10 s at 25 frames a second, from names with a space between. */
static GPtrArray *videos_new(const char *names) {
    GPtrArray *recordings = recordings_new();
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++) {
        Recording *recording =
            recording_new(*name, text_of("/videos/%s.mp4", *name), RECORDING_VIDEO);
        recording->end = 10;
        recording->rate = 2;
        recording->frame_rate = 25;
        g_ptr_array_add(recordings, recording);
    }
    return recordings;
}

/* Rows follow each other in MS-TCN; elsewhere they also leave gaps and overlap. */
static Segments *random_segments(Random *random, bool touching) {
    static const char *const recordings[] = {"12_take", "day 1/Täke & <2>", "day 2/a.b"};
    Segments *segments = segments_new();
    for (size_t r = 0; r < G_N_ELEMENTS(recordings); r++) {
        double start = 0;
        for (size_t i = 0; i <= G_N_ELEMENTS(AWKWARD); i++) {
            double length = 1 + 400 * random_uniform(random);
            const char *step = i ? AWKWARD[(i + r) % G_N_ELEMENTS(AWKWARD)] : BACKGROUND;
            assert_ok(segments_add(
                segments, (Segment){recordings[r], start, start + length, step, NAN}, &error));
            start += length * (touching ? 1 : 0.5 + random_uniform(random));
        }
    }
    return segments;
}

TEST(every_format_survives_a_round_trip_to_its_resolution) {
    g_auto(GStrv) names = g_strsplit(SEGMENT_FORMATS, "|", -1);
    Random random = random_seeded(1, 0);
    for (char **name = names; *name; name++) {
        const SegmentFormat *format = segment_format_named(*name, NULL);
        require(format != NULL);
        bool frames = format == &mstcn_format || format == &label_studio_format;
        const char *path =
            scratch("trip/%s%s", *name, format->one_recording ? "" : format->extension);
        g_autoptr(Segments) written = random_segments(&random, format == &mstcn_format),
                            read = NULL;
        assert_ok(segments_write(written, path, (SegmentFileOptions){*name, .rate = 7.5}, &error));
        assert_ok((read = segments_read(path, (SegmentFileOptions){.rate = 7.5}, &error)));
        assert_int_equal(read->count, written->count);
        for (int i = 0; i < read->count; i++) {
            assert_string_equal(read->rows[i].recording, written->rows[i].recording);
            assert_string_equal(read->rows[i].step, written->rows[i].step);
            assert_near(read->rows[i].start, written->rows[i].start, frames ? 0.5 / 7.5 : 5e-4);
            assert_near(read->rows[i].end, written->rows[i].end, frames ? 0.5 / 7.5 : 5e-4);
        }
    }
}

TEST(a_guess_stays_a_guess_where_the_format_can_say_so) {
    g_autoptr(Segments) segments = segments_from("a 0 1 pour 0.25; b 0 1 pour");
    static const char *const formats[] = {"csv", "json", "label-studio"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        SegmentFileOptions options = {formats[i]};
        g_autoptr(Segments) read = NULL;
        assert_ok(segments_write(segments, scratch("guess"), options, &error));
        assert_ok((read = segments_read(scratch("guess"), options, &error)));
        assert_near(read->rows[0].confidence, 0.25, 0);
        assert_true(isnan(read->rows[1].confidence));
    }
}

TEST(a_spreadsheet_runs_no_name_as_a_formula) {
    g_autoptr(Segments) segments = segments_from("@a 0 1.5 =SUM(A1) 0.5");
    g_autofree char *text = segments_to_text(segments, NO_OPTIONS, NULL);
    assert_string_equal(text,
                        "recording,start,end,step,confidence\n'@a,0.000,1.500,'=SUM(A1),0.500\n");
}

TEST(labels_as_people_save_them_read_like_a_clean_file) {
    static const char *const files[] = {
        HEADER "a,0.5,72.25,pour\na,80,90,background\nb,1,2,stir\n",
        "\xef\xbb\xbfrecording;start;end;step\r\na;0,5;72,25;pour\r\na;80;90;background\r\nb;1;2;"
        "stir\r\n",
        "My labels,,,\n\nStep,END,Start "
        "(s),Recording\npour,72.25,0.5,a\n,,,\nBackground,90,80,a\nstir,2,1,b",
        HEADER "a,0:00.5,01:12.25,pour\na,1:20,0:01:30,background\nb,00:01,00:02,stir\n",
        HEADER "a.mp4,80,90,\" background \"\nb.MOV,1,2,stir\na,0.5,72.25,pour\n",
        "video\tfrom\tto\tlabel\tnotes\nclips\\a.mp4\t0.5\t72.25\tpour\tlate\nclips\\a."
        "mp4\t80\t90\tbackground\nB\t1\t2\tstir\n",
    };
    g_autoptr(GPtrArray) recordings = videos_new("a b");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_string_equal(read_with(scratch_file("saved.csv", files[i]),
                                      (SegmentFileOptions){.recordings = recordings}),
                            "a 0.5 72.25 pour; a 80 90 background; b 1 2 stir");
}

TEST(a_bad_row_is_named_with_its_line_and_cause) {
    assert_unread("bad.csv", HEADER "a,0,1,pour\n\na,5,2,stir\n",
                  "bad.csv:4: 'stir' ends at 2 s, before");
    assert_unread("bad.csv", HEADER "a,soon,2,stir\n", "bad.csv:2: the start 'soon'");
    assert_unread("bad.csv", "recording,start,end,step,confidence\na,0,2,stir,85\n",
                  "bad.csv:2: the confidence 85");
    assert_unread("bad.csv", "recording,start,until,step\na,0,2,stir\n",
                  "bad.csv:1: there is no column 'end'");
    assert_unread("bad.csv", "0,1,1 pour\n2,x,2 stir\n", "bad.csv:2: the end 'x'");
    assert_unread("bad.json",
                  "{\"segments\": [{\"recording\": \"a\", \"start\": 0, \"step\": \"x\"}]}",
                  "number 1 has no usable \"end\"");
    assert_unread("bad.csv", "n/a,1,1 pour\n", "bad.csv:1: the start 'n/a'");
    assert_unread("bad.json", "[{\"video\": \"a\", \"fps\": \"n/a\", \"x\": [{\"ranges\": []}]}]",
                  "is no frame rate");
    assert_unread("bad.vtt", "WEBVTT\n\n00:01.000 -> 00:02.000\npour\n",
                  "bad.vtt:3: this text belongs to no cue");
    assert_unread("bad.vtt", "WEBVTT\n\n00:01.000 --> end\npour\n",
                  "bad.vtt:3: these are not a cue's times");
    assert_unread("bad.eaf", "<ANNOTATION_DOCUMENT>\n<TIER>\n</ANNOTATION_DOCUMENT>",
                  "bad.eaf:3: this is not an ELAN file");
}

TEST(a_name_is_matched_only_to_the_one_recording_that_it_can_mean) {
    g_autoptr(GPtrArray) recordings = videos_new("take_7 day1/x day2/x day2/y 0003 c.mp4 c.mov");
    SegmentFileOptions options = {.recordings = recordings};
    assert_string_equal(
        read_with(scratch_file("n.csv",
                               HEADER "y.mp4,0,1,s\n3,0,1,s\n/all/day1/x.avi,0,1,s\nc.mov,0,1,s\n"),
                  options),
        "day2/y 0 1 s; 0003 0 1 s; day1/x 0 1 s; c.mov 0 1 s");
    static const char *const unknown[] = {"x", "c", "day1/y", "c.avi", "old/take_7"};
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++) {
        const char *path =
            scratch_file("n.csv", text_of(HEADER "take_7,0,1,s\n%s,0,1,s\n", unknown[i]));
        assert_fails(segments_read(path, options, &error),
                     text_of("n.csv:3: '%s' is not among", unknown[i]));
    }
    const char *path = scratch_file("n.csv", HEADER "take 7,0,1,s\ny,0,1,s\n");
    assert_fails(segments_read(path, options, &error), "(did you mean 'take_7'?)");
    options.subset = true;
    assert_string_equal(read_with(path, options), "day2/y 0 1 s");
}

TEST(subtitles_from_other_tools_give_what_a_player_shows) {
    assert_string_equal(read_text("tea.vtt",
                                  "WEBVTT - tea\r\nKind: captions\r\n\r\nSTYLE\r\n::cue { color: "
                                  "red }\r\n\r\nNOTE\r\nrough\r\n\r\n"
                                  "first\r\n00:01.500 --> 01:00:02.000 align:start\r\n<v "
                                  "Cook><b>&Ouml;l</b> &amp;\r\n&#x3c;3 < 4\r\n\r\n"
                                  "00:03.000 --> 00:04.000\r\n\r\n00:05.000 --> 00:06.000\r\nstir"),
                        "tea 1.5 3602 Öl & <3 < 4; tea 5 6 stir");
}

TEST(a_single_file_keeps_its_recording_under_another_name) {
    g_autoptr(Segments) one = segments_from("day/take 0 1 pour"),
                        two = segments_from("a 0 1 pour; b 0 1 pour");
    static const char *const names[] = {"out.vtt", "out.eaf"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_ok(segments_write(one, scratch("%s", names[i]), NO_OPTIONS, &error));
        assert_fails(segments_write(two, scratch("%s", names[i]), NO_OPTIONS, &error),
                     "-o FOLDER --format");
        assert_string_equal(read_with(scratch("%s", names[i]), NO_OPTIONS), "day/take 0 1 pour");
    }
}

static const char *elan_text(const char *first_tier, const char *second_tier) {
#define TIER                                                                                       \
    "<TIER TIER_ID='%s'><ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1='a' TIME_SLOT_REF2='b'>"  \
    "<ANNOTATION_VALUE>%s</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
    return text_of("<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR "
                   "MEDIA_URL='file:///v/my%%20take.mp4' TIME_ORIGIN='500'/></HEADER>"
                   "<TIME_ORDER><TIME_SLOT TIME_SLOT_ID='a' TIME_VALUE='1000'/><TIME_SLOT "
                   "TIME_SLOT_ID='b' TIME_VALUE='2250'/></TIME_ORDER>" TIER TIER
                   "</ANNOTATION_DOCUMENT>",
                   first_tier, "hello", second_tier, "pour");
}

TEST(elan_gives_the_tier_of_steps_in_the_time_of_its_video) {
    assert_string_equal(read_text("notes.eaf", elan_text("speech", "Steps")),
                        "my take 1.5 2.75 pour");
    assert_unread("notes.eaf", elan_text("speech", "hands"), "'speech', 'hands'");
    assert_string_equal(read_with(scratch("notes.eaf"), (SegmentFileOptions){.tier = "hands"}),
                        "my take 1.5 2.75 pour");
}

TEST(elan_expands_no_entities) {
    const char *other = scratch_file("other.txt", "text of another file");
    assert_unread(
        "entity.eaf",
        text_of(
            "<!DOCTYPE a [<!ENTITY e SYSTEM '%s'>]><ANNOTATION_DOCUMENT>&e;</ANNOTATION_DOCUMENT>",
            other),
        "not an ELAN file");
}

#define REGION(first, last, step)                                                                  \
    "{\"ranges\": [{\"start\": " #first ", \"end\": " #last "}], \"timelinelabels\": [\"" step     \
    "\"]}"

TEST(label_studio_frames_start_at_one_and_include_the_end) {
    const char *full = scratch_file(
        "export.json", "[{\"data\": {\"video\": \"/data/upload/3/0a1b2c3d-take.mp4\"}, "
                       "\"predictions\": [7], \"annotations\": ["
                       "{\"result\": [{\"value\": " REGION(1, 25, "pour") "}, {\"value\": " REGION(
                           26, 26, "stir") "}]},"
                                           "{\"was_cancelled\": true, \"result\": []}]}]");
    assert_string_equal(read_with(full, (SegmentFileOptions){.rate = 25}),
                        "take.mp4 0 1 pour; take.mp4 1 1.04 stir");
    assert_fails(segments_read(full, NO_OPTIONS, &error), "--rate");
    assert_string_equal(read_text("min.json",
                                  "[{\"video\": \"/data/local-files/?d=v/a%20b.mp4\", \"fps\": 10, "
                                  "\"id\": 1, \"any\": [" REGION(11, 30, "pour") "]}]"),
                        "a b.mp4 1 3 pour");

    g_autoptr(Segments) segments = segments_from("take 0 1 a<b; take 1 1.04 stir");
    assert_ok(segments_write(segments, scratch("tasks.json"),
                             (SegmentFileOptions){"label-studio", .rate = 25}, &error));
    g_autoptr(json_t) tasks = parse_json(contents_of(scratch("tasks.json")));
    int frames[4] = {0};
    require(json_unpack(tasks, "[{s[{s[{s{s[{sisi}]}}{s{s[{sisi}]}}]}]}]", "annotations", "result",
                        "value", "ranges", "start", &frames[0], "end", &frames[1], "value",
                        "ranges", "start", &frames[2], "end", &frames[3]) == 0);
    assert_memory_equal(frames, ((int[]){1, 25, 26, 26}), sizeof frames);
    assert_contains(contents_of(scratch("tasks.config.xml")), "<Label value=\"a&lt;b\"/>");
}

TEST(mstcn_has_a_line_for_every_frame_and_keeps_known_numbers) {
    g_autoptr(Segments) segments = segments_from("a 0.5 1.5 pour; a 1 2 stir");
    scratch_file("tcn/mapping.txt", "0 stir\n4 fry");
    assert_ok(segments_write(segments, scratch("tcn/groundTruth"), (SegmentFileOptions){.rate = 2},
                             &error));
    assert_string_equal(contents_of(scratch("tcn/groundTruth/a.txt")),
                        "background\npour\npour\nstir\n");
    assert_string_equal(contents_of(scratch("tcn/mapping.txt")),
                        "0 stir\n4 fry\n5 background\n6 pour\n");
    const char *numbered = scratch_file("tcn/groundTruth/b", "4\r\n4\r\n0\r\n");
    assert_string_equal(read_with(numbered, (SegmentFileOptions){.rate = 2}),
                        "b 0 1 fry; b 1 1.5 stir");
    assert_fails(segments_read(scratch("tcn"), NO_OPTIONS, &error), "--rate");
}

TEST(mstcn_takes_rate_and_length_from_the_recordings) {
    g_autoptr(GPtrArray) recordings = videos_new("a idle");
    SegmentFileOptions options = {"mstcn", .recordings = recordings};
    g_autoptr(Segments) segments = segments_from("a 1 2 pour");
    assert_ok(segments_write(segments, scratch("frames"), options, &error));
    scratch_file("frames/groundTruth/other.txt", "fry\n");
    assert_string_equal(read_with(scratch("frames"), options),
                        "a 0 1 background; a 1 2 pour; a 2 10 background; idle 0 10 background");
    scratch_file("frames/groundTruth/a.txt", "pour\npour\n");
    assert_fails(segments_read(scratch("frames"), options, &error),
                 "has 2 labels, but 'a' has 250 frames");
}

TEST(files_without_a_header_are_told_apart) {
    assert_string_equal(
        read_text("ego/01.tent.egoprocel.ann.csv", "1,2.5,3. fit pole\n4,5,12 peg\n"),
        "01.tent 1 2.5 fit pole; 01.tent 4 5 peg");
    assert_string_equal(read_text("ego/b.csv", "Tent\r\n1,5;2,5;3 peg\r\n"), "b 1.5 2.5 peg");
    assert_string_equal(read_text("ego/c.csv", "1.5,2.5,\"1 ;\"\n"), "c 1.5 2.5 ;");
    const char *video = scratch_file("cross/annotations/77_x-y.csv", "2,1.5,3\n1,4,5\n");
    assert_string_equal(read_with(video, NO_OPTIONS), "77_x-y 1.5 3 77-2; 77_x-y 4 5 77-1");
    scratch_file("cross/tasks_primary.txt",
                 "5\nFry\n-\n1\nfry\n\n77\nMake tea\n-\n2\nboil water,pour\n\n");
    assert_string_equal(read_with(scratch("cross/annotations"), NO_OPTIONS),
                        "77_x-y 1.5 3 pour; 77_x-y 4 5 boil water");
    assert_unread("cross/annotations/77_z.csv", "1,0,1\n3,1,2\n",
                  "77_z.csv:2: '3' is not the number of a step");
}

TEST(published_labels_equal_their_conversions) {
    const char *published = real_data("features/coffee");
    g_autoptr(Segments) frames = segments_read(published, (SegmentFileOptions){.rate = 15}, NULL);
    g_autoptr(Segments) table =
        segments_read(text_of("%s/labels.csv", published), NO_OPTIONS, NULL);
    require(frames && table);
    g_autofree char *ours = segments_to_text(frames, NO_OPTIONS, NULL),
                    *theirs = segments_to_text(table, NO_OPTIONS, NULL);
    assert_string_equal(ours, theirs);
}

TEST(no_name_leads_out_of_the_folder_or_breaks_a_line) {
    g_autoptr(Segments) outside = segments_from("a 0 1 s; ../b 0 1 s"),
                        broken = segments_from("a 0 1 two\nlines");
    assert_fails(segments_write(outside, scratch("safe/in"), (SegmentFileOptions){"vtt"}, &error),
                 "'../b' cannot be");
    assert_false(g_file_test(scratch("safe/in"), G_FILE_TEST_EXISTS));
    assert_fails(segments_write(broken, scratch("a.vtt"), NO_OPTIONS, &error), "line break");
    assert_fails(segments_check_output("a.xlsx", NULL, &error), "a.xlsx: its name tells no format");
}

TEST(input_past_the_limits_is_refused_at_once) {
    const char *huge = scratch_file("huge.csv", HEADER);
    require(truncate(huge, 3LL << 30) == 0);
    assert_fails(segments_read(huge, NO_OPTIONS, &error), "over the limit");
    assert_unread("late.vtt", "WEBVTT\n\n0 --> 1e300\npour\n", "no time in a recording");
    g_autoptr(Segments) years = segments_from("a 0 90000000 s");
    assert_fails(
        segments_write(years, scratch("years"), (SegmentFileOptions){"mstcn", .rate = 30}, &error),
        "over the limit");
    require(symlink(".", scratch("loop/back")) == 0);
    assert_fails(segments_read(scratch("loop"), NO_OPTIONS, &error), "folders deep");
    unlink(scratch("loop/back"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_survives_a_round_trip_to_its_resolution),
        cmocka_unit_test(a_guess_stays_a_guess_where_the_format_can_say_so),
        cmocka_unit_test(a_spreadsheet_runs_no_name_as_a_formula),
        cmocka_unit_test(labels_as_people_save_them_read_like_a_clean_file),
        cmocka_unit_test(a_bad_row_is_named_with_its_line_and_cause),
        cmocka_unit_test(a_name_is_matched_only_to_the_one_recording_that_it_can_mean),
        cmocka_unit_test(subtitles_from_other_tools_give_what_a_player_shows),
        cmocka_unit_test(a_single_file_keeps_its_recording_under_another_name),
        cmocka_unit_test(elan_gives_the_tier_of_steps_in_the_time_of_its_video),
        cmocka_unit_test(elan_expands_no_entities),
        cmocka_unit_test(label_studio_frames_start_at_one_and_include_the_end),
        cmocka_unit_test(mstcn_has_a_line_for_every_frame_and_keeps_known_numbers),
        cmocka_unit_test(mstcn_takes_rate_and_length_from_the_recordings),
        cmocka_unit_test(files_without_a_header_are_told_apart),
        cmocka_unit_test(published_labels_equal_their_conversions),
        cmocka_unit_test(no_name_leads_out_of_the_folder_or_breaks_a_line),
        cmocka_unit_test(input_past_the_limits_is_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
