/* Which recordings the inputs name, and what they are called. */
#include "support/sampling.h"
#include "support/support.h"

#include <unistd.h>

/* Finding goes by names, so these files need no content. */
static const char *make(const char *folder, const char *names) {
    g_auto(GStrv) each = g_strsplit(names, "|", -1);
    for (char **name = each; *name; name++)
        scratch_file(text_of("%s/%s", folder, *name), "");
    return scratch("%s", folder);
}

static GPtrArray *find_all(Sampling *sampling, const char *const *inputs, GError **error) {
    g_clear_pointer(&sampling->recordings, g_ptr_array_unref);
    return sampling->recordings =
               recordings_find(inputs, sampling->settings, &sampling->job, error);
}
#define find(sampling, ...) find_all(sampling, (const char *const[]){__VA_ARGS__, NULL}, &error)

static const char *names_of(const Sampling *sampling) {
    const char *names = "";
    for (int i = 0; i < (int)sampling->recordings->len; i++)
        names =
            text_of("%s%s%s", names, i ? "|" : "", recordings_at(sampling->recordings, i)->name);
    return names;
}

#define assert_finds(sampling, names, ...)                                                         \
    do {                                                                                           \
        assert_ok(find(sampling, __VA_ARGS__));                                                    \
        assert_string_equal(names_of(sampling), names);                                            \
    } while (0)

TEST(names_are_paths_below_the_folder_in_natural_order) {
    g_autoptr(Sampling) s = sampling_new("");
    const char *folder = make("plain", "take_10.mp4|take_1.mp4|take_2.MOV|day 1/é: a@2.5.mkv|"
                                       "day 2/é: a@2.5.mkv|\xe9.avi");
    assert_finds(s, "day 1/é: a@2.5|day 2/é: a@2.5|take_1|take_2|take_10|\xef\xbf\xbd", folder);
    assert_finds(s, "é: a@2.5", scratch("plain/day 1/é: a@2.5.mkv"));
    assert_finds(s, "é: a@2.5", scratch("plain/day 1/"));
}

TEST(equal_names_keep_their_extension_and_then_their_folders) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_finds(s, "a.mov|a.mp4|b", make("twins", "a.mp4|a.mov|b.mp4"));
    make("deep", "x/in/a.mp4|y/in/a.mp4|z/a.mp4|z/b.mp4");
    assert_finds(s, "x/in/a.mp4|y/in/a.mp4|z/a.mp4|b", scratch("deep/x/in"), scratch("deep/y/in"),
                 scratch("deep/z"));
    assert_finds(s, "a.mov|a.mp4.avi|twins/a.mp4", scratch("twins/a.mov"),
                 text_of("%s/a.mp4.avi", make("twins", "a.mp4.avi")), scratch("twins/a.mp4"));
}

TEST(a_file_given_twice_is_used_once) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_finds(s, "a|b", make("twice", "a.mp4|b.mp4"), scratch("twice/./a.mp4"));
    assert_contains(s->said->str, "a.mp4 is given twice");
}

TEST(what_is_plainly_something_else_is_passed_over) {
    g_autoptr(Sampling) s = sampling_new("");
    const char *folder = make("mixed", "a.mp4|b.mp4|.DS_Store|._a.mp4|poster.jpg|poster2.jpg|"
                                       "docs/logo.png|__MACOSX/a.mp4|out/procedure.json|"
                                       "out/previews/a.mp4");
    const char *readme = scratch_file("mixed/README", "Two takes.\n2024\n");
    const char *labels = scratch_file("mixed/labels.csv", "recording,start,end,step\n1,0,2,3\n");
    scratch_file("mixed/groundTruth/a.txt", "1\n1\n2\n");
    scratch_file("mixed/list.csv", "recording,file\nc,a.mp4\n");
    assert_finds(s, "a|b", folder);
    assert_string_equal(s->said->str, "");
    assert_finds(s, "a", scratch("mixed/a.mp4"), labels);
    assert_contains(s->said->str, "labels.csv is no recording");
    assert_fails(find(s, labels), "labels.csv is no recording");
    scratch_file("mixed/sensors.csv", "1,2\n3,4\n");
    assert_finds(s, "a|b", folder);
    assert_contains(s->said->str, "passing over the tables, such as");
    assert_fails(find(s, readme), "README is no recording");
}

TEST(a_folder_of_tables_keeps_them_and_says_what_it_leaves) {
    g_autoptr(Sampling) s = sampling_new("");
    const char *folder = make("tables", "b.txt|plots/1.png|plots/2.png|all.npz");
    scratch_file("tables/a.txt", "1 2\n");
    scratch_file("tables/c.txt", "1 2\n");
    assert_finds(s, "a|c", folder);
    assert_contains(s->said->str, "b.txt, which is no table of numbers");
    assert_contains(s->said->str, "plots");
    assert_fails(find(s, scratch("tables/all.npz")), "numpy.save");
}

TEST(nothing_to_find_is_an_error_that_names_the_input) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_fails(find(s, make("empty", ".keep")), "empty holds no recordings");
    assert_fails(find(s, scratch("missing.mp4")), "missing.mp4: No such file");
}

TEST(a_folder_of_pictures_is_one_recording) {
    g_autoptr(Sampling) s = sampling_new("");
    const char *folder = make("pictures", "run.1/1.png|run.1/2.png|run.2/1.JPG|run.2/2.JPG");
    scratch_file("pictures/run.1/times.txt", "0.0\n0.1\n");
    assert_finds(s, "run.1|run.2", folder);
    assert_finds(s, "run.2", scratch("pictures/run.2/"));
    assert_int_equal(recordings_at(s->recordings, 0)->kind, RECORDING_PICTURES);
}

TEST(links_are_followed_but_not_round_a_ring) {
    g_autoptr(Sampling) s = sampling_new("");
    const char *folder = make("linked", "a.mp4");
    require(symlink(make("elsewhere", "b.mp4"), scratch("linked/more")) == 0);
    require(symlink(folder, scratch("linked/ring")) == 0);
    assert_finds(s, "a|more/b", folder);
}

TEST(a_list_names_trims_and_splits) {
    g_autoptr(Sampling) s = sampling_new("");
    const char *list = scratch_file("lists/all.csv", "File;Recording;Start;End;Task\r\n"
                                                     "v/long.mp4;one;;1:02,5;tea\r\n"
                                                     "v/long.mp4;two;70;;\r\n");
    assert_finds(s, "one|two", list);
    const Recording *one = recordings_at(s->recordings, 0), *two = recordings_at(s->recordings, 1);
    assert_string_equal(one->path, scratch("lists/v/long.mp4"));
    assert_string_equal(one->task, "tea");
    assert_true(one->start == 0 && one->end == 62.5 && two->start == 70 && isinf(two->end));
    assert_fails(find(s, list, list), "are both named");
}

TEST(a_wrong_list_is_refused_at_its_line) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_fails(find(s, scratch_file("a.csv", "recording,file\na,1.mp4\na,1.mp4\n")),
                 "a.csv:3: 'a' is on line 2 too");
    assert_fails(find(s, scratch_file("b.csv", "recording,file,start,end\na,1.mp4,5,4\n")),
                 "b.csv:2: the end (4 s) is not after the start (5 s)");
}

static const char *make_lerobot(const char *folder, const char *version) {
    scratch_file(text_of("%s/meta/info.json", folder),
                 text_of("{\"codebase_version\": \"%s\", \"features\": {\"action\": {\"dtype\": "
                         "\"float32\"}, \"observation.images.wrist\": {\"dtype\": \"video\"}, "
                         "\"observation.images.top\": {\"dtype\": \"video\"}}}",
                         version));
    return make(folder, "videos/chunk-000/observation.images.top/episode_000000.mp4|"
                        "videos/chunk-001/observation.images.top/episode_001000.mp4|"
                        "videos/chunk-000/observation.images.wrist/episode_000000.mp4|"
                        "videos/chunk-001/observation.images.wrist/episode_001000.mp4|teaser.mp4");
}

TEST(the_cameras_of_a_lerobot_set_never_pass_for_performances) {
    g_unsetenv("STEPWISE_PYTHON");
    const char *root = make_lerobot("robots/arm", "v2.1");
    g_autoptr(Sampling) s = sampling_new("");
    assert_finds(s, "episode_000000|episode_001000", root);
    assert_contains(recordings_at(s->recordings, 1)->path, "wrist");
    assert_int_equal(recordings_at(s->recordings, 1)->parts->len, 2);
    assert_contains(s->said->str, "without its state, actions and tasks");
    assert_finds(s, "arm/episode_000000|arm/episode_001000", scratch("robots"));
    assert_finds(s, "episode_001000", scratch("robots/arm/videos/chunk-001"));
    assert_finds(s, "episode_000000",
                 scratch("robots/arm/videos/chunk-000/observation.images.top"));
}

TEST(lerobot_version_3_points_to_its_helper) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_fails(find(s, make_lerobot("three", "v3.0")), "python -m stepwise.lerobot");
}

TEST(what_only_accompanies_recordings_is_passed_over) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_finds(
        s, "a_rgb|b_rgb",
        make("extracted",
             "a_rgb.npy|a_flow.npy|a_fps.npy|a_timestamps_ms.npy|b_rgb.npy|b_flow.npy|mean.npy"));
    assert_contains(s->said->str, "passing over 5");
    assert_finds(
        s, "a|apply_glue|apply_label|labeled/b",
        make("filmed",
             "a.mp4|a_depth.mp4|proxies/a.mp4|apply_glue.mp4|apply_label.mp4|labeled/b.mp4"));
    assert_finds(s, "a/rgb",
                 make("frames", "a/rgb/1.png|a/rgb/2.png|a/flow_x/1.png|a/flow_x/2.png"));
    assert_finds(s, "a_flow|b_flow", make("only", "a_flow.npy|b_flow.npy"));
    scratch_file("logs/a.csv", "time,x,y\n0,1,2\n"),
        scratch_file("logs/b.csv", "time,x,y\n0,1,2\n");
    scratch_file("logs/people.csv", "name,age,height,weight\nA,30,170,60\n");
    assert_finds(s, "a|b", scratch("logs"));
    assert_fails(find(s, scratch_file("words/a.csv", "who,what,x\nA,b,1\n")), "2 columns of text");
}

TEST(a_cameras_chapters_are_one_recording) {
    g_autoptr(Sampling) s = sampling_new("");
    assert_finds(s, "DJI_0004_001|DJI_0005_001|GH010021|GH010022|GH030022|GOPR0003",
                 make("card",
                      "GH010021.MP4|GH020021.MP4|GH030021.MP4|GH010022.MP4|GH030022.MP4|GOPR0003."
                      "MP4|GP010003.MP4|DJI_0004_001.MP4|DJI_0004_002.MP4|DJI_0005_001.MP4"));
    const json_t *chapters = recordings_at(s->recordings, 2)->chapters;
    assert_int_equal(json_array_size(chapters), 2);
    assert_string_equal(json_get_text(json_array_get(chapters, 1), "file"), "GH030021.MP4");
    assert_contains(s->said->str, "GH030022.MP4 is missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_paths_below_the_folder_in_natural_order),
        cmocka_unit_test(equal_names_keep_their_extension_and_then_their_folders),
        cmocka_unit_test(a_file_given_twice_is_used_once),
        cmocka_unit_test(what_is_plainly_something_else_is_passed_over),
        cmocka_unit_test(a_folder_of_tables_keeps_them_and_says_what_it_leaves),
        cmocka_unit_test(nothing_to_find_is_an_error_that_names_the_input),
        cmocka_unit_test(a_folder_of_pictures_is_one_recording),
        cmocka_unit_test(links_are_followed_but_not_round_a_ring),
        cmocka_unit_test(a_list_names_trims_and_splits),
        cmocka_unit_test(a_wrong_list_is_refused_at_its_line),
        cmocka_unit_test(the_cameras_of_a_lerobot_set_never_pass_for_performances),
        cmocka_unit_test(lerobot_version_3_points_to_its_helper),
        cmocka_unit_test(what_only_accompanies_recordings_is_passed_over),
        cmocka_unit_test(a_cameras_chapters_are_one_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
