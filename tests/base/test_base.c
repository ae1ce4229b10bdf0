#include "support/support.h"

#include "base/files.h"
#include "base/graph.h"
#include "base/half.h"
#include "base/job.h"
#include "base/labelling.h"
#include "base/settings.h"

#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

static const Setting table[] = {
    {"steps", SETTING_INT, NULL, "K", "", 1, 10},
    {"rate", SETTING_REAL, "1", "HZ", "", 0.5, 100},
    {"precision", SETTING_TEXT, "fast", "exact|fast", ""},
    {"force", SETTING_FLAG, NULL, NULL, ""},
    {0},
};

static bool accepts(const char *name, const char *value, GError **error) {
    g_autoptr(Settings) settings = settings_new();
    settings_put(settings, name, value);
    return settings_declare(settings, table, error) && settings_check_names(settings, error);
}

TEST(a_wrong_setting_is_named_with_what_it_takes) {
    assert_ok(accepts("steps", "10", &error));
    assert_fails(accepts("steps", "11", &error), "10");
    assert_fails(accepts("steps", "2.5", &error), "steps");
    assert_fails(accepts("steps", "", &error), "steps");
    assert_fails(accepts("rate", "nan", &error), "rate");
    assert_fails(accepts("precision", "exac", &error), "fast");
    assert_fails(accepts("force", "perhaps", &error), "force");
    assert_fails(accepts("stepz", "3", &error), "did you mean 'steps'");
}

TEST(settings_come_back_from_json_with_their_defaults) {
    g_autoptr(Settings) settings = settings_new();
    settings_put(settings, "rate", "29.97");
    assert_ok(settings_declare(settings, table, &error));
    g_autoptr(json_t) saved = json_object();
    settings_save(settings, table, saved);
    g_autoptr(Settings) loaded = settings_load(saved);
    assert_near(settings_real(loaded, "rate"), 29.97, 0);
    assert_true(settings_given(loaded, "precision"));
    assert_false(settings_given(loaded, "steps"));
}

static bool reads_graph(const char *steps, const char *edges, GError **error) {
    g_autoptr(json_t) json =
        parse_json(text_of("{\"steps\": [%s], \"edges\": [%s]}", steps, edges));
    g_autoptr(TaskGraph) graph = task_graph_from_json(json, "mine.json", error);
    return graph != NULL;
}

TEST(an_edited_graph_must_make_sense) {
    const char *two = "{\"id\": 1, \"name\": \"a\"}, {\"id\": 2, \"name\": \"b\"}";
    assert_ok(reads_graph(two, "[\"a\", \"b\"]", &error));
    assert_fails(reads_graph(two, "[\"a\", \"b\"], [\"b\", \"a\"]", &error), "mine.json");
    assert_fails(reads_graph(two, "[\"a\", \"c\"]", &error), "'c'");
    assert_fails(reads_graph("{\"id\": 1, \"name\": \"background\"}", "", &error), "background");
    assert_fails(reads_graph(text_of("%s, {\"id\": 3, \"name\": \"a\"}", two), "", &error), "'a'");
}

TEST(a_step_added_in_the_middle_gets_an_id_that_no_other_has) {
    g_autoptr(json_t) edited = json_pack("{s[{si ss} {ss} {si ss}] s[]}", "steps", "id", 1, "name",
                                         "a", "name", "new", "id", 2, "name", "b", "edges");
    g_autoptr(TaskGraph) graph = NULL;
    assert_ok(graph = task_graph_from_json(edited, "mine.json", &error));
    assert_int_equal(task_graph_step(graph, 1)->id, 3);
    assert_int_equal(task_graph_step(graph, 2)->id, 2);
}

TEST(the_earlier_start_wins_where_rows_overlap) {
    g_autoptr(Recording) recording = recording_new("r", "r.npy", RECORDING_TABLE);
    recording->rate = 1;
    recording->end = 6;
    assert_ok(matrix_alloc(&recording->features, 6, 1, &error));
    g_autoptr(TaskGraph) graph = task_graph_new();
    task_graph_add_step(graph, "a");
    task_graph_add_step(graph, "b");
    const Segment rows[] = {{"r", 0, 3, "a", NAN}, {"r", 2, 4, "b", NAN}, {"r", 5, 9, BACKGROUND}};
    g_auto(Labelling) labelling = {0};
    assert_ok(labelling_from_segments(&labelling, recording, (SegmentRun){rows, 3}, graph,
                                      ROW_UNKNOWN, &error));
    const int wanted[] = {0, 0, 0, 1, ROW_UNKNOWN, ROW_BACKGROUND};
    assert_memory_equal(labelling.step, wanted, sizeof wanted);
}

static bool fail_from_third(int index, void *data G_GNUC_UNUSED, GError **error) {
    g_usleep(index == 3 ? 20000 : 0);
    return index < 3 || fail(error, ERROR_INPUT, "item %d", index);
}

TEST(parallel_work_reports_its_first_failure) {
    Job job = {.threads = 4};
    assert_fails(job_parallel(&job, NULL, 16, fail_from_third, NULL, &error), "item 3");
    job.cancelled = true;
    assert_fails(job_parallel(&job, NULL, 2, fail_from_third, NULL, &error), "");
}

typedef struct {
    atomic_int arrived;
    locale_t locales[2];
} Meeting;

/* It waits a while for the other, so that the two run on different threads. */
static bool note_locale(int index, void *data, GError **error G_GNUC_UNUSED) {
    Meeting *meeting = data;
    meeting->locales[index] = uselocale((locale_t)0);
    meeting->arrived++;
    for (int i = 0; i < 1000 && meeting->arrived < 2; i++)
        g_usleep(1000);
    return true;
}

TEST(parallel_work_keeps_the_callers_locale) {
    locale_t own = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(own);
    Meeting meeting = {0};
    assert_ok(job_parallel(&(Job){.threads = 2}, NULL, 2, note_locale, &meeting, &error));
    uselocale(before);
    assert_true(meeting.locales[0] == own && meeting.locales[1] == own);
    freelocale(own);
}

TEST(text_loses_its_mark_and_must_be_text) {
    const char *path = scratch("marked.txt");
    assert_ok(file_write(path, "\xff\xfe\xd6\0l\0", 6, &error));
    g_autofree char *wide = file_read_text(path, NULL);
    assert_string_equal(wide, "Öl");
    g_autofree char *marked = file_read_text(scratch_file("marked.txt", "\xef\xbb\xbfÖl"), NULL);
    assert_string_equal(marked, "Öl");
    assert_fails(file_read_text(scratch_file("latin.txt", "ok\n\xd6l"), &error), "latin.txt:2");
    assert_fails(file_read(path, 2, NULL, &error), "marked.txt");
}

TEST(writing_goes_through_a_link_and_leaves_it_one) {
    const char *target = scratch_file("target.txt", "old"), *link = scratch("link.txt");
    require(symlink(target, link) == 0);
    assert_ok(file_write_text(link, "new", &error));
    assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    assert_string_equal(contents_of(target), "new");

    int descriptor = open(target, O_WRONLY | O_APPEND);
    assert_ok(file_write_text(text_of("/proc/self/fd/%d", descriptor), "er", &error));
    close(descriptor);
    assert_string_equal(contents_of(target), "newer");
}

TEST(a_relative_path_leads_back_to_its_file) {
    const char *const cases[][3] = {{"/a/b/c.mp4", "/a/p", "../b/c.mp4"},
                                    {"/a/pq/c.mp4", "/a/p", "../pq/c.mp4"},
                                    {"/a/p/c.mp4", "/a/p/", "c.mp4"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *relative = path_relative_new(cases[i][0], cases[i][1]);
        assert_string_equal(relative, cases[i][2]);
    }
}

TEST(every_half_has_the_value_that_its_fields_define) {
    for (int bits = 0; bits < 0x7c00; bits++) {
        int exponent = bits >> 10, fraction = bits & 0x3ff;
        double wanted = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
        assert_near(half_to_float((uint16_t)(bits | 0x8000)), -wanted, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_setting_is_named_with_what_it_takes),
        cmocka_unit_test(settings_come_back_from_json_with_their_defaults),
        cmocka_unit_test(an_edited_graph_must_make_sense),
        cmocka_unit_test(a_step_added_in_the_middle_gets_an_id_that_no_other_has),
        cmocka_unit_test(the_earlier_start_wins_where_rows_overlap),
        cmocka_unit_test(parallel_work_reports_its_first_failure),
        cmocka_unit_test(parallel_work_keeps_the_callers_locale),
        cmocka_unit_test(text_loses_its_mark_and_must_be_text),
        cmocka_unit_test(writing_goes_through_a_link_and_leaves_it_one),
        cmocka_unit_test(a_relative_path_leads_back_to_its_file),
        cmocka_unit_test(every_half_has_the_value_that_its_fields_define),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
