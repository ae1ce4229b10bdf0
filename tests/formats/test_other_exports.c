/* Labels as other tools and public data sets write them. */
#include "support/support.h"

#include "formats/segment_files.h"
#include "support/segment_rows.h"

typedef struct {
    const char *name, *text;
    const char *wanted; /* the rows, or after a ! part of the error */
    const char *said;   /* part of a note or warning, or NULL */
    SegmentFileOptions options;
    const char *known; /* a recording at 25 frames a second, or NULL */
} Case;

static void hear(void *said, int level G_GNUC_UNUSED, const char *message) {
    g_string_append_printf(said, "%s\n", message);
}

static void check_case(Case one) {
    g_autoptr(GString) said = g_string_new(NULL);
    g_autoptr(GPtrArray) recordings = recordings_new();
    Job job = {1, hear, said};
    one.options.job = &job;
    if (one.known) {
        g_ptr_array_add(recordings, recording_new(one.known, "v.mp4", RECORDING_VIDEO));
        recordings_at(recordings, 0)->frame_rate = 25;
        one.options.recordings = recordings;
    }
    g_autoptr(GError) error = NULL;
    const char *path = one.text ? scratch_file(one.name, one.text) : scratch("%s", one.name);
    g_autoptr(Segments) segments = segments_read(path, one.options, &error);
    const char *got = segments ? rows_text(segments) : error->message;
    if (*one.wanted == '!')
        assert_contains(got, one.wanted + 1);
    else
        assert_string_equal(got, one.wanted);
    if (one.said)
        assert_contains(said->str, one.said);
}

static void check_cases(const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        check_case(cases[i]);
}

TEST(tables_under_other_headings) {
    const Case cases[] = {
        {"a.tsv",
         "Observation id\tMedia file name\tBehavior\tBehavior type\tStart (s)\tStop (s)\tDuration "
         "(s)\n"
         "obs\tv.mp4\tdig\tSTATE\t1.5\t4\t2.5\n",
         "v.mp4 1.5 4 dig", "'Behavior' as step"},
        {"a.csv",
         "narration_id,video_id,start_timestamp,stop_timestamp,start_frame,stop_frame,narration,"
         "verb\n"
         "P_1_0,P_1,00:00:01.50,00:01:03.00,90,3780,open tap,open\n",
         "P_1 1.5 63 open tap"},
        {"a.csv",
         "id,video,start_frame,end_frame,action_id,action_cls\n0,v,10,20,4,screw\n1,v,20,35,5,"
         "turn\n",
         "v 1 2 screw; v 2 3.5 turn",
         NULL,
         {.rate = 10}},
        {"a.csv", "video,start_frame,end_frame,label\nv,1,25,a\nv,26,75,b\n", "v 0 1 a; v 1 3 b",
         "count from 1", .known = "v"},
        {"a.csv", "video,start_frame,end_frame,label\nv,0,24,a\nv,25,74,b\n", "v 0 1 a; v 1 3 b",
         .known = "v"},
        {"a.csv", "video,start_frame,end_frame,label\nv,0,24,a\n", "!counts frames"},
        {"a.csv", "Clip,In,Out,Label\nv,00:00:01:05,00:00:02:00,a\n", "v 1.2 2 a", .known = "v"},
        {"v.tsv", "onset\tduration\ttrial_type\n2\t0.5\tgo\n", "v 2 2.5 go",
         "the file's name as recording"},
        {"v.txt",
         "Begin Time - hh:mm:ss.ms\tBegin Time - ss.msec\tEnd Time - "
         "ss.msec\tAnnotation\n00:00:01.000\t1.0\t2.5\tcut\n",
         "v 1 2.5 cut"},
        {"v.txt", "0.500000\t3.250000\tpour milk\n", "v 0.5 3.25 pour milk"},
        {"a.csv", "Film,start,end,step\nx,0,5,a\nx,5,9,b\ny,0,4,a\n",
         "!--columns 'recording=Film'"},
        {"a.csv",
         "Film;Von;Bis;Was\nx;500;1500;R\xfchren\n",
         "x 0.5 1.5 R\u00fchren",
         NULL,
         {.text = {"latin1", "recording=Film,start=Von:ms,end=Bis:ms,step=Was"}}},
        {"a.csv", "Film;Von;Bis;Was\nx;500;1500;a\n", "!say which of 'Film', 'Von', 'Bis', 'Was'"},
        {"v.txt",
         "80 219 G1 \n220 369 G5 \n",
         "v 8 22 G1; v 22 37 G5",
         NULL,
         {.rate = 10, .text.columns = "start=1:frames,end=2:frames,step=3"}},
        {"a.csv",
         "Observation id,o\n\nTime,Media file "
         "path,Subject,Behavior,Status\n1,v,,dig,START\n2,v,,bark,POINT\n"
         "3,v,,run,START\n4,v,,dig,STOP\n6,v,,run,STOP\n",
         "v 1 4 dig; v 3 6 run", "1 point events"},
        {"a.csv", "Time,Behavior,Status\n1,dig,START\n", "!a.csv:2: 'dig' starts and never stops"},
        {"a.csv", "video,start,end,step,label\nv,0,1,3,cut\n", "v 0 1 3", "--columns 'step=label'"},
        {"a.csv", "video,start,end,label,fps\nv,0,300,cut,30\n", "v 0 300 cut",
         "start=start:frames"},
        {"a.csv", "video,coder,start,end,label\nv,p,0,1,a\nv,q,0,2,a\n", "v 0 1 a; v 0 2 a",
         "more than one 'coder'"},
        {"a.csv",
         "recording,start,end,step\nv,0,1,a\n",
         "v 0 1 a",
         "its own headings",
         {.text.columns = "step=Was"}},
        {"a.xlsx", "PK\3\4", "!save its table as CSV"},
        {"v.srt",
         "1\n00:00:01,500 --> 00:00:02,000\n<i>cut</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nfry\n",
         "v 1.5 2 cut; v 3 4 fry"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

TEST(rows_anywhere_in_json) {
    const Case cases[] = {
        {"a.json", "[{\"video\": \"v\", \"label\": \"cut\", \"start\": 1, \"end\": \"01:02.5\"}]",
         "v 1 62.5 cut"},
        {"a.json",
         "{\"version\": 1, \"database\": {\"v\": {\"class\": \"Tea\", \"start\": 0, \"end\": 9, "
         "\"annotation\": [{\"id\": 3, \"segment\": [1, 2.5], \"label\": \"pour\"}]}}}",
         "v 1 2.5 pour"},
        {"a.json",
         "[{\"video_id\": \"v\", \"events\": [{\"startTimeMs\": 500, \"duration\": 2, \"action\": "
         "\"cut\"}]}]",
         "v 0.5 2.5 cut"},
        {"a.jsonl", "{\"video\": \"v\", \"start\": 0, \"end\": 1, \"label\": \"a\"}\n\n",
         "v 0 1 a"},
        {"v.json",
         "[{\"von\": 25, \"bis\": 50, \"was\": \"cut\"}]",
         "v 1 2 cut",
         NULL,
         {.text.columns = "start=von:frames,end=bis:frames,step=was"},
         "v"},
        {"a.json",
         "{\"v\": {\"coarse\": [{\"start\": 0, \"end\": 4, \"label\": \"a\"}], \"fine\": "
         "[{\"start\": 0, \"end\": 1, \"label\": \"b\"}]}}",
         "!both \"coarse\" and \"fine\""},
        {"a.json", NULL, "v 0 1 b", NULL, {.tier = "fine"}},
        {"a.json",
         "[{\"video\": \"v\", \"label\": \"a\", \"start\": 1, \"end\": 2}, {\"video\": \"v\", "
         "\"label\": \"b\"}]",
         "!number 2 has no usable \"start\""},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

TEST(a_file_that_gives_nothing_says_so) {
    const Case cases[] = {
        {"a.csv", "recording,start,end,step\n", "!a.csv gives no segment"},
        {"a.json", "[]", "!gives no segment"},
        {"a.json", "[{\"video\": \"v\", \"rating\": 3}]", "!no objects with a start"},
        {"a.vtt", "WEBVTT\n", "!gives no segment"},
        {"a.eaf", "<ANNOTATION_DOCUMENT><TIER TIER_ID='steps'/></ANNOTATION_DOCUMENT>",
         "!gives no segment"},
        {"some/a.vtt", "WEBVTT\n", "!gives no segment"},
        {"some/b.vtt", "WEBVTT\n\n0:01 --> 0:02\n \nfirst\n \nline\n \nid\n0:02 --> 0:03\nnext\n",
         "b 1 2 first line; b 2 3 next"},
        {"some", NULL, "b 1 2 first line; b 2 3 next", "a.vtt: it gives no segment"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

TEST(labels_for_each_frame) {
    const SegmentFileOptions two = {.rate = 2};
    const Case cases[] = {
        {"results/v", "### Frame level recognition: ###\ncut cut cut fry",
         "v 0 1.5 cut; v 1.5 2 fry", NULL, two},
        {"results", NULL, "v 0 1.5 cut; v 1.5 2 fry", NULL, two},
        {"groundTruth/v.txt", "Labels of take 3\ncut\ncut\nfry\n", "v 0 1 cut; v 1 1.5 fry",
         "for a title", two},
        {"v.csv", "frame,label\n0,a\n1,a\n2,b\n", "v 0 1 a; v 1 1.5 b", NULL, two},
        {"v.coarse", "1-3 SIL \n4-8 pour_milk \n", "v 0 1.5 SIL; v 1.5 4 pour_milk", NULL, two},
        {"v.txt", "Frame\tPhase\n0\tPrepare\n1\tPrepare\n2\tClip\n", "v 0 1 Prepare; v 1 1.5 Clip",
         NULL, two},
        {"v.txt", "cut\ncut\ncut\ncut\nfry\n", "v 0 2 cut; v 2 2.5 fry", NULL, two},
        {"groundTruth/v.txt", "80 219 G1\n220 370 G5\n", "!another label on every line", NULL, two},
        {"cross/5_v.csv", "1,2,3\n", "v 2 3 5-1", .known = "v"},
        {"a.csv", "recording,start,end,step\n5_abcdefghijk,0,1,a\n", "abcdefghijk 0 1 a",
         .known = "abcdefghijk"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

#define SECONDS(end) "{\"start\": 0.5, \"end\": " #end ", \"labels\": [\"cut\"]}"
#define RECORD(id, day, end)                                                                       \
    "{\"id\": 1, \"clip\": \"v.mp4\", \"annotation_id\": " #id                                     \
    ", \"created_at\": \"2024-01-0" #day "\", \"x\": [" SECONDS(end) "]}"
#define TASK(video, rest) "{\"data\": {\"video_url\": \"" video "\"}, " rest "}"
#define ANNOTATED(value)                                                                           \
    "\"annotations\": [{\"result\": [{\"from_name\": \"x\", \"value\": " value "}]}]"

TEST(label_studio_in_its_other_templates) {
    const Case cases[] = {
        {"a.json", "[" TASK("/data/upload/1/0a1b2c3d-my_take_2.mp4", ANNOTATED(SECONDS(3))) "]",
         "my take (2) 0.5 3 cut", .known = "my take (2)"},
        {"a.json", "[" RECORD(9, 5, 2) "," RECORD(8, 4, 7) "]", "v.mp4 0.5 2 cut",
         "2 annotations; taking the newest"},
        {"a.json",
         "[" TASK("v.mp4", ANNOTATED(SECONDS(3))) "," TASK(
             "w.mp4", "\"annotations\": [], \"predictions\": [4]") "]",
         "v.mp4 0.5 3 cut", "'w.mp4' gives no segment"},
        {"a.json", "[" TASK("v.mp4", ANNOTATED("{\"choices\": [\"good\"]}")) "]",
         "!no labels with a start and an end"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

#define MEDIUM(name, type, origin)                                                                 \
    "<MEDIA_DESCRIPTOR MEDIA_URL='file:///" name "' MIME_TYPE='" type "' TIME_ORIGIN='" #origin    \
    "'/>"
#define SLOT(id, rest) "<TIME_SLOT TIME_SLOT_ID='" id "' " rest "/>"
#define NOTE(kind, rest, value)                                                                    \
    "<ANNOTATION><" kind " ANNOTATION_ID='" value "' " rest "><ANNOTATION_VALUE>" value            \
    "</ANNOTATION_VALUE></" kind "></ANNOTATION>"
#define ALIGNED(from, to, value)                                                                   \
    NOTE("ALIGNABLE_ANNOTATION", "TIME_SLOT_REF1='" from "' TIME_SLOT_REF2='" to "'", value)
#define REFERRING(parent, rest, value)                                                             \
    NOTE("REF_ANNOTATION", "ANNOTATION_REF='" parent "' " rest, value)

TEST(elan_with_several_media_and_dependent_tiers) {
    const char *text = text_of(
        "<ANNOTATION_DOCUMENT><HEADER>%s</HEADER><TIME_ORDER>%s</TIME_ORDER>"
        "<TIER TIER_ID='moves' PARENT_REF='parts'>%s</TIER><TIER TIER_ID='parts' "
        "PARENT_REF='whole'>%s</TIER>"
        "<TIER TIER_ID='whole'>%s</TIER></ANNOTATION_DOCUMENT>",
        MEDIUM("side.wav", "audio/x-wav", 9000) MEDIUM("top.mp4", "video/mp4", 0)
            MEDIUM("side.mp4", "video/mp4", 1000),
        SLOT("a", "TIME_VALUE='0'") SLOT("b", "") SLOT("c", "") SLOT("d", "TIME_VALUE='6000'"),
        REFERRING("stir", "PREVIOUS_ANNOTATION='left'", "right") REFERRING("stir", "", "left"),
        ALIGNED("a", "b", "pour") ALIGNED("b", "c", "stir") ALIGNED("c", "d", "wait"),
        ALIGNED("a", "d", "tea"));
    const Case cases[] = {
        {"side.eaf", text, "side 1 3 pour; side 3 5 stir; side 5 7 wait", NULL, {.tier = "parts"}},
        {"side.eaf", text, "side 3 4 left; side 4 5 right", NULL, {.tier = "moves"}},
        {"notes.eaf", text, "side 1 7 tea", NULL, {.tier = "whole"}, "side"},
        {"notes.eaf", text, "top 0 6 tea", "of its 2 media", {.tier = "whole"}},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_under_other_headings),
        cmocka_unit_test(rows_anywhere_in_json),
        cmocka_unit_test(a_file_that_gives_nothing_says_so),
        cmocka_unit_test(labels_for_each_frame),
        cmocka_unit_test(label_studio_in_its_other_templates),
        cmocka_unit_test(elan_with_several_media_and_dependent_tiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
