/* The commands that take labels alone: convert, graph and eval steps. */
#include "support/support.h"

#define HEADER "recording,start,end,step\n"

static const char *tea(void) {
    return scratch_file(
        "tea.csv",
        HEADER "a,0,1,boil\na,1,2,\"\"\"milk\"\" & <b>\"\na,2,3,sugar\na,3,4,drink\n"
               "b,0,1,boil\nb,1,2,sugar\nb,2,3,\"\"\"milk\"\" & <b>\"\nb,3,4,drink\nb,5,6,drink\n"
               "c,0,1,boil\nc,1,2,\"\"\"milk\"\" & <b>\"\nc,2,3,drink\n");
}

TEST(convert_gives_a_saved_file_its_clean_form) {
    const char *saved =
        scratch_file("saved.csv", "Step;Recording;Start;End\r\nstir;a.MP4;1:02,5;1:04\r\npour;a."
                                  "MP4;0;1,5\r\nfry;b.mp4;0;1\r\nfry;b.mov;0;1\r\n");
    assert_done(stepwise("convert", saved, "-o", scratch("clean.csv")));
    assert_string_equal(
        contents_of(scratch("clean.csv")),
        "recording,start,end,step,confidence\na,0.000,1.500,pour,\na,62.500,64.000,stir,\n"
        "b.mp4,0.000,1.000,fry,\nb.mov,0.000,1.000,fry,\n");
}

TEST(steps_that_differ_only_in_case_get_a_warning) {
    Run done =
        assert_done(stepwise("graph", scratch_file("case.csv", HEADER "a,0,1,Stir\nb,0,1,stir\n")));
    assert_contains(done.err, "both 'Stir' and 'stir'");
}

TEST(the_graph_reads_as_text) {
    assert_string_equal(
        assert_done(stepwise("graph", tea())).out,
        "  1. boil\n"
        "  2. \"milk\" & <b>\n       after 1. boil\n       may swap with 3\n"
        "  3. sugar (optional)\n       after 1. boil\n       may swap with 2\n"
        "  4. drink (repeats)\n       after 2. \"milk\" & <b>\n       after 3. sugar\n");
}

TEST(names_stay_text_in_every_graph_format) {
    assert_done(stepwise("graph", tea(), "-o", scratch("tea.dot")));
    assert_contains(contents_of(scratch("tea.dot")), "s2 [label=\"\\\"milk\\\" &amp; <b>\"];");
    assert_contains(contents_of(scratch("tea.dot")), "s3 -> s4;");
    const char *mermaid = assert_done(stepwise("graph", tea(), "--format", "mermaid")).out;
    assert_contains(mermaid, "s2[\"#34;milk#34; #38; #60;b#62;\"]");
    assert_contains(mermaid, "s3 --> s4");
    g_autoptr(json_t) printed = parse_json(assert_done(stepwise("graph", tea(), "--json")).out);
    g_autoptr(json_t) edges = json_pack("[[ss][ss][ss][ss]]", "boil", "\"milk\" & <b>", "boil",
                                        "sugar", "\"milk\" & <b>", "drink", "sugar", "drink");
    assert_true(json_equal(json_object_get(printed, "edges"), edges));
    assert_refused(stepwise("graph", tea(), "-o", scratch("tea.png")), "tells no format");
}

TEST(eval_scores_across_formats_and_draws_the_timelines) {
    const char *truth =
        scratch_file("truth.csv", HEADER "a.mp4,0,2,pour\na.mp4,2,4,</script>\nb.mp4,0,4,pour\n");
    const char *predicted = scratch_file(
        "a.vtt", "WEBVTT\n\n00:00.000 --> 00:01.000\nx\n\n00:01.000 --> 00:04.000\ny\n");
    Run done = assert_done(
        stepwise("eval", "steps", predicted, truth, "--json", "-o", scratch("compare.html")));
    assert_contains(done.err, "nothing for 1 of the 2 true recordings");
    g_autoptr(json_t) scores = parse_json(done.out);
    assert_string_equal(json_get_text(scores, "protocol"), "task");
    assert_near(json_get_number(scores, "mof"), 75, 1e-6);
    assert_string_equal(json_get_text(json_object_get(scores, "matching"), "y"), "</script>");
    assert_contains(contents_of(scratch("compare.html")), "pour");
    assert_done(
        stepwise("eval", "steps", predicted, truth, "-o", scratch("scores"), "--format", "json"));
    assert_contains(contents_of(scratch("scores")), "\"mof\": 75");
    assert_contains(assert_done(stepwise("eval", "steps", predicted, truth, "--by-name")).out,
                    "mof            0.00");
    assert_contains(
        assert_done(stepwise("eval", "steps", truth, truth, "--protocol", "egoprocel")).out,
        "f1             100.00");
}

TEST(eval_refuses_what_it_cannot_compare) {
    const char *other = scratch_file("other.csv", HEADER "x,0,1,boil\ny,0,1,boil\n");
    assert_refused(stepwise("eval", "steps", other, tea()), "share no recording");
    assert_refused(stepwise("eval", "steps", tea(), scratch_file("none.csv", HEADER)),
                   "none.csv holds no segment");
    assert_refused(stepwise("eval", "steps", tea(), tea(), "--by-name", "--protocol", "egoprocel"),
                   "always matches");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convert_gives_a_saved_file_its_clean_form),
        cmocka_unit_test(steps_that_differ_only_in_case_get_a_warning),
        cmocka_unit_test(the_graph_reads_as_text),
        cmocka_unit_test(names_stay_text_in_every_graph_format),
        cmocka_unit_test(eval_scores_across_formats_and_draws_the_timelines),
        cmocka_unit_test(eval_refuses_what_it_cannot_compare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
