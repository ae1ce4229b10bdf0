/* watch and the tracker, on takes whose steps are known. */
#include "support/takes.h"

#include "formats/npy.h"

#include <poll.h>
#include <signal.h>
#include <stepwise/stepwise.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwContext, stw_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwProcedure, stw_procedure_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StwTracker, stw_tracker_free)

static StwProcedure *opened_new(StwContext *context, const char *folder) {
    StwProcedure *opened = NULL;
    require(stw_procedure_open(context, folder, NULL, &opened) == STW_OK);
    return opened;
}

static const char *with_events(const char *story, StwState state) {
    for (const StwEvent *each = state.events; each < state.events + state.event_count; each++) {
        const char *number = each->step ? strrchr(each->step, '-') : NULL;
        if (each->kind)
            story = text_of("%s%s%s ", story, each->kind, number ? number : "");
        else if (g_str_equal(each->event, "cycle"))
            story = text_of("%s%s ", story, each->ok ? "ok" : "faulty");
    }
    return story;
}

/* The numbers of the steps that are given for a second, and the deviations and cycles between them.
 * progress, unless NULL, gets that after each row. */
static const char *story_of(StwProcedure *opened, Matrix take, double *progress) {
    g_autoptr(StwContext) context = stw_context_new();
    g_autoptr(StwTracker) tracker = NULL;
    require(stw_tracker_new(context, opened, 0, NULL, &tracker) == STW_OK);
    const char *story = "", *step = "";
    StwState now;
    for (int t = 0, held = 0; t < take.rows; t++) {
        require(stw_tracker_push_row(context, tracker, matrix_row(take, t), take.cols, &now) ==
                STW_OK);
        held = g_str_equal(now.step, step) ? held + 1 : 1;
        step = now.step;
        if (held == TAKE_RATE && strchr(step, '-'))
            story = text_of("%s%s ", story, strchr(step, '-') + 1);
        story = with_events(story, now);
        if (progress)
            progress[t] = now.progress;
    }
    require(stw_tracker_end(context, tracker, &now) == STW_OK);
    assert_int_equal(stw_tracker_push_row(context, tracker, take.data, take.cols, NULL),
                     STW_ERROR_USAGE);
    return with_events(story, now);
}

static void assert_stories(const char *folder, const char *const (*cases)[2], size_t count) {
    g_autoptr(StwContext) context = stw_context_new();
    g_autoptr(StwProcedure) opened = opened_new(context, folder);
    for (size_t i = 0; i < count; i++) {
        g_auto(Matrix) take = take_new(cases[i][0], 0);
        assert_string_equal(story_of(opened, take, NULL), cases[i][1]);
    }
}

TEST(each_deviation_is_said_before_the_next_step_begins) {
    static const char *const cases[][2] = {
        {"ABCED", "1 2 3 5 4 ok "},
        {"ABC", "1 2 3 "},
        {"ABDE", "1 2 4 skipped-3 5 faulty "},
        {"ACBDE", "1 3 skipped-2 2 out-of-order-2 4 5 faulty "},
        {"ABCBDE", "1 2 3 2 repeated-2 4 5 faulty "},
        {"AB??CDE", "1 2 unknown 3 4 5 faulty "},
        {"AB...CDE", "1 2 too-long-2 3 4 5 faulty "},
        {"ABCDE..ACDE..ABCDE", "1 2 3 4 5 ok 1 3 skipped-2 4 5 faulty 1 2 3 4 5 ok "},
    };
    assert_stories(five_steps(), cases, G_N_ELEMENTS(cases));
}

TEST(a_loop_that_is_done_too_few_or_too_many_times_has_a_wrong_count) {
    assert_done(stepwise("learn", takes_folder("loops", "ABCBCBCD", 5), "-o", scratch("looping"),
                         "--steps", "4", "--rate", "4"));
    static const char *const cases[][2] = {
        {"ABCBCBCD", "1 2 3 2 3 2 3 4 ok "},
        {"ABCBCD", "1 2 3 2 3 4 wrong-count-2 faulty "},
        {"ABCBCBCBCD", "1 2 3 2 3 2 3 2 3 wrong-count-2 4 faulty "},
    };
    assert_stories(scratch("looping"), cases, G_N_ELEMENTS(cases));
}

TEST(progress_rises_stalls_and_falls_with_the_work) {
    g_autoptr(StwContext) context = stw_context_new();
    g_autoptr(StwProcedure) opened = opened_new(context, five_steps());
    g_auto(Matrix) take = take_new("AB..CDE", 0), back = take_new("ABCDE", 0),
                   whole = take_new("ABCDE", 0);
    double progress[7 * STEP_ROWS] = {0};
    story_of(opened, take, progress);
    assert_near(progress[2 * STEP_ROWS], 0.4, 0.1);
    assert_near(progress[4 * STEP_ROWS - 1], progress[2 * STEP_ROWS + 4], 0.02);
    assert_near(progress[take.rows - 1], 1, 0.1);
    for (int t = 0; t < back.rows; t++)
        memcpy(matrix_row(back, t), matrix_row(whole, back.rows - 1 - t),
               back.cols * sizeof(float));
    story_of(opened, back, progress);
    assert_true(progress[2 * STEP_ROWS] > 0.5 && progress[back.rows - 1] < 0.2);
}

static const char *watched(const char *folder, const char *source) {
    return stepwise("watch", folder, source, "--json").out;
}

/* The lines of the events before that time, and before the end. */
static const char *said_before(const char *printed, double time) {
    const char *line = printed;
    while (*line && g_ascii_strtod(strchr(line, ':') + 1, NULL) < time &&
           !g_strstr_len(line, strchr(line, '\n') - line, "\"event\": \"end\""))
        line = strchr(line, '\n') + 1;
    return text_of("%.*s", (int)(line - printed), printed);
}

TEST(cutting_a_recording_short_changes_no_earlier_event) {
    g_auto(Matrix) take = take_new("ACBDE.AB?DE", 9);
    const char *whole = watched(five_steps(), take_file("whole", "ACBDE.AB?DE", 9));
    assert_contains(whole, "\"kind\": \"out-of-order\"");
    Random random = random_seeded(1, 0);
    for (int cut = 0; cut < 4; cut++) {
        int rows = 1 + cut * take.rows / 4 + random_below(&random, take.rows / 4);
        assert_ok(npy_write(scratch("cut.npy"), matrix_rows(take, 0, rows), &error));
        double end = (double)rows / TAKE_RATE;
        assert_string_equal(said_before(watched(five_steps(), scratch("cut.npy")), end),
                            said_before(whole, end));
    }
}

static const char *csv_of(const char *name, const char *script) {
    g_auto(Matrix) take = take_new(script, 0);
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < matrix_size(take); i++)
        g_string_append_printf(text, "%.9g%c", take.data[i], (i + 1) % take.cols ? ',' : '\n');
    return scratch_file(name, text->str);
}

static Run piped(const char *folder, const char *file) {
    return run("sh", "-c", "cat \"$2\" | \"$0\" watch \"$1\" - --json", g_getenv("STEPWISE_CLI"),
               folder, file);
}

TEST(rows_on_standard_input_give_what_their_file_gives) {
    Run done = piped(five_steps(), csv_of("piped.csv", "ABDE"));
    assert_int_equal(done.status, 1);
    assert_string_equal(done.out, watched(five_steps(), take_file("piped", "ABDE", 0)));
    assert_refused(piped(five_steps(), scratch_file("narrow.csv", "1,2\n")), "has 2 columns");
    assert_refused(piped(five_steps(), scratch("piped.npy")), "must be CSV");
    assert_refused(piped(five_steps(), "/dev/null"), "has no rows");
}

/* Until the text holds that part, or with NULL to the end. */
static void read_until(int file, GString *text, const char *part) {
    char bytes[4096];
    for (gssize count = 1; count > 0 && !(part && strstr(text->str, part));) {
        require(poll(&(struct pollfd){file, POLLIN}, 1, 120000) == 1);
        count = read(file, bytes, sizeof bytes);
        g_string_append_len(text, bytes, MAX(count, 0));
    }
    assert_contains(text->str, part ? part : "");
}

TEST(a_growing_file_is_followed_until_a_signal_ends_it) {
    const char *all = contents_of(csv_of("all.csv", "ABDE"));
    size_t part = strlen(all) / 3 + 5; /* in the middle of a line */
    const char *growing = scratch_file("growing.csv", text_of("%.*s", (int)part, all));
    const char *command[] = {
        g_getenv("STEPWISE_CLI"), "watch", five_steps(), growing, "--follow", "--json", NULL};
    GPid child = 0;
    int out = -1, status = 0;
    assert_ok(g_spawn_async_with_pipes(NULL, (char **)command, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                       NULL, NULL, &child, NULL, &out, NULL, &error));
    g_autoptr(GString) printed = g_string_new("");
    read_until(out, printed, "\"step\": \"step-2\"");
    FILE *file = fopen(growing, "a");
    require(file && fputs(all + part, file) >= 0 && fclose(file) == 0);
    read_until(out, printed, "\"step\": \"step-5\"");
    kill(child, SIGTERM);
    read_until(out, printed, NULL);
    close(out);
    require(waitpid(child, &status, 0) == child && WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 1);
    assert_contains(printed->str, "\"event\": \"end\"");
    assert_string_equal(said_before(printed->str, 18),
                        said_before(watched(five_steps(), scratch("all.csv")), 18));
}

static const char *filmed(void) {
    static const char *folder;
    if (folder)
        return folder;
    folder = scratch("truck");
    assert_done(
        stepwise("demo", scratch("demo"), "--recordings", "2", "--size", "64x48", "--fps", "6"));
    assert_done(stepwise("learn", scratch("demo/recordings"), "-o", folder, "--backbone", "basic",
                         "--fps", "2", "--labels", scratch("demo/labels.csv")));
    return folder;
}

/* Each event's time, kind and step. The cache rounds features, which moves the other numbers. */
static const char *outline_of(const char *printed) {
    g_autoptr(GRegex) rest = g_regex_new("\"since\".*", 0, 0, NULL);
    g_autofree char *text = g_regex_replace(rest, said_before(printed, 15), -1, 0, "", 0, NULL);
    return text_of("%s", text);
}

TEST(a_video_its_stream_and_its_cached_features_give_the_same_events) {
    const char *folder = filmed(), *video = scratch("demo/recordings/take-01.mp4");
    const char *said = outline_of(watched(folder, video));
    assert_contains(said, "\"step\": \"tighten-screws\"");
    assert_done(run("ffmpeg", "-v", "error", "-i", video, "-c", "copy", scratch("take.mkv")));
    /* From a pipe, a busy machine would drop frames. */
    Run stream = run("sh", "-c", "\"$0\" watch \"$1\" - --json <\"$2\"", g_getenv("STEPWISE_CLI"),
                     folder, scratch("take.mkv"));
    assert_string_equal(outline_of(stream.out), said);
    const char *list = scratch_file("one.csv", text_of("recording,file\none,%s\n", video));
    assert_string_equal(outline_of(watched(folder, list)), said);
    assert_refused(piped(folder, list), "no video that can be read as it comes");
}

/* FFmpeg knows no such scheme, so nothing is connected to. */
TEST(no_message_holds_a_password) {
    const char *address = "nothing://anna:se@cr/et@camera/live?token=secret";
    Run runs[] = {stepwise("watch", filmed(), address),
                  stepwise("watch", five_steps(), address),
                  stepwise("watch", address, filmed()),
                  stepwise("watch", filmed(), "-", address),
                  stepwise("check", filmed(), address),
                  stepwise("watch", filmed(), "nothing://anna@work:secret word@camera"),
                  stepwise("watch", filmed(), "nothing:/anna:secret@camera")};
    assert_refused(runs[2], "stepwise learn");
    assert_refused(runs[0], "nothing://anna:***@camera/live?token=***");
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        assert_int_equal(runs[i].status, 2);
        assert_false(strstr(runs[i].err, "se@cr") || strstr(runs[i].err, "secret"));
    }
}

/* Six sensors, with each row written that many times. */
static const char *sensor_table(const char *name, int seed, const char *header, int copies) {
    g_auto(Matrix) take = take_new("ABCDE", seed);
    g_autoptr(GString) text = g_string_new(header);
    for (int t = 0; t < copies * take.rows; t++) {
        g_string_append_printf(text, "\n%d", 1000 * t / (copies * TAKE_RATE));
        for (int c = 0; c < 6; c++)
            g_string_append(text, t == 7 && c == 2
                                      ? ",n/a"
                                      : text_of(",%.3f", matrix_row(take, t / copies)[c]));
    }
    return scratch_file(name, text->str);
}

TEST(few_sensors_are_followed_by_their_own_clock) {
    for (int seed = 1; seed <= 4; seed++)
        sensor_table(text_of("sensors/take-%d.csv", seed), seed, "time_ms,a,b,c,d,e,f", 1);
    assert_done(stepwise("learn", scratch("sensors"), "-o", scratch("narrow"), "--steps", "5"));
    Run fast = piped(scratch("narrow"), sensor_table("fast.csv", 0, "Time (ms),A,B,C,D,E,F", 5));
    assert_contains(assert_done(fast).out, "{\"time\": 30.0, \"event\": \"end\"");
    assert_contains(fast.out, "1 cycle, 0 deviations");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_deviation_is_said_before_the_next_step_begins),
        cmocka_unit_test(a_loop_that_is_done_too_few_or_too_many_times_has_a_wrong_count),
        cmocka_unit_test(progress_rises_stalls_and_falls_with_the_work),
        cmocka_unit_test(cutting_a_recording_short_changes_no_earlier_event),
        cmocka_unit_test(rows_on_standard_input_give_what_their_file_gives),
        cmocka_unit_test(a_growing_file_is_followed_until_a_signal_ends_it),
        cmocka_unit_test(a_video_its_stream_and_its_cached_features_give_the_same_events),
        cmocka_unit_test(no_message_holds_a_password),
        cmocka_unit_test(few_sensors_are_followed_by_their_own_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
