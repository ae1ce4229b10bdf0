/* `stepwise features`, alone, beside another run, and as ranks on two hosts. */
#include "formats/npy.h"
#include "support/counter.h"
#include "support/sampling.h"
#include "support/support.h"

#include <signal.h>
#include <sys/wait.h>

#define RECIPE "--backbone", "basic", "--size", "32x16", "--fps", "16"

enum { CHUNKS = 3 * 4, ROWS = CHUNKS * 32 };

static const char *videos(void) {
    static bool made;
    for (int i = 0; i < 3 && !made; i++)
        counter(text_of("%d", 20 + i), 8, "-qp", "10", scratch("videos/%d.mp4", i));
    made = true;
    return scratch("videos");
}

/* What one undisturbed process makes. */
static Sampling *reference_new(void) {
    return sampled(videos(), "size=32x16 fps=16");
}

static void assert_as_reference(const char *folder) {
    g_autoptr(Sampling) reference = reference_new();
    for (int i = 0; i < 3; i++) {
        g_auto(Matrix) table = {0}, motion = {0};
        Matrix wanted = sampling_rows(reference, i);
        assert_ok(npy_read(text_of("%s/%d.npy", folder, i), false, &table, &error) &&
                  npy_read(text_of("%s/%d.npy.motion", folder, i), false, &motion, &error));
        require(table.rows == ROWS / 3 && motion.rows == table.rows && table.cols == 768 &&
                table.cols + motion.cols == wanted.cols);
        for (int t = 0; t < table.rows; t++) {
            assert_memory_equal(matrix_row(table, t), matrix_row(wanted, t),
                                table.cols * sizeof(float));
            assert_memory_equal(matrix_row(motion, t), matrix_row(wanted, t) + table.cols,
                                motion.cols * sizeof(float));
        }
    }
}

static int sampled_in(Run result) {
    g_autoptr(json_t) json = parse_json(assert_done(result).out);
    return (int)json_get_number(json, "sampled");
}

static int count_chunks(const char *cache) {
    g_autoptr(GPtrArray) chunks = cached_chunks_new(cache);
    return (int)chunks->len;
}

static void wait_for_chunks(const char *cache, int count) {
    for (int tries = 0; count_chunks(cache) < count; tries++) {
        require(tries < 20000);
        g_usleep(5000);
    }
}

static GPid start_program(const char *const *arguments) {
    GPid child = 0;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    assert_ok(g_spawn_async(NULL, (char **)arguments, NULL, flags, NULL, NULL, &child, &error));
    return child;
}
#define start(...) start_program((const char *const[]){__VA_ARGS__, NULL})

static bool succeeds(GPid child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

TEST(learning_from_the_tables_is_learning_from_the_videos) {
    const char *tables = scratch("tables"), *direct = scratch("direct"), *via = scratch("via");
    assert_done(stepwise("features", videos(), RECIPE, "-o", tables));
    assert_as_reference(tables);
    assert_done(stepwise("learn", videos(), RECIPE, "--steps", "3", "-o", direct));
    assert_done(stepwise("learn", tables, "--steps", "3", "-o", via));
    assert_string_equal(contents_of(scratch("via/segments.csv")),
                        contents_of(scratch("direct/segments.csv")));
    assert_string_equal(assert_done(stepwise("segment", via, videos())).out,
                        assert_done(stepwise("segment", direct, tables)).out);

    assert_done(stepwise("features", videos(), "--procedure", direct, "-o", scratch("embedded")));
    int rows = 0, cols = 0;
    assert_ok(npy_shape(scratch("embedded/2.npy"), &rows, &cols, &error));
    assert_int_equal(rows, ROWS / 3);
    assert_in_range(cols, 1, 256);
    assert_refused(stepwise("features", videos(), RECIPE, "--procedure", direct, "-o", tables),
                   "its own recipe");

    require(rename(scratch("tables/1.npy.motion"), scratch("tables/elsewhere")) == 0);
    assert_contains(assert_done(stepwise("segment", direct, tables)).err, "1.npy has no motion");
    require(rename(scratch("embedded/1.npy"), scratch("tables/1.npy.motion")) == 0);
    assert_refused(stepwise("segment", direct, tables), "1.npy.motion does not fit");
    assert_done(stepwise("features", videos(), RECIPE, "--motion", "off", "-o", tables));
    assert_false(g_file_test(scratch("tables/1.npy.motion"), G_FILE_TEST_EXISTS));
    assert_contains(assert_done(stepwise("segment", direct, tables)).err, "2.npy has no motion");
}

TEST(no_input_is_replaced_and_nothing_is_written_outside_the_folder) {
    g_auto(Matrix) table = random_matrix(&(Random){1}, 5, 2);
    assert_ok(npy_write(scratch("own/a.npy"), table, &error));
    assert_refused(stepwise("features", scratch("own"), "-o", scratch("own")), "is an input");
    const char *list = scratch_file("own/list.csv", "recording,file\n../b,a.npy\n");
    assert_refused(stepwise("features", list, "-o", scratch("own/out")), "leads out of");
    const char *aliases[] = {"./b", "/b", "b/"};
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        scratch_file("own/list.csv", text_of("recording,file\nb,a.npy\n%s,a.npy\n", aliases[i]));
        assert_refused(stepwise("features", list, "-o", scratch("own/out")), "replace another");
    }
}

TEST(a_full_disk_spoils_neither_the_cache_nor_the_tables) {
    const char *cache = scratch("full-cache"), *out = scratch("full");
#define ON_SMALL_DISK "sh", "-c", "ulimit -f 20 && exec \"$STEPWISE_CLI\" \"$@\"", "-"
    assert_refused(
        run(ON_SMALL_DISK, "features", videos(), RECIPE, "--cache", cache, "-o", out, "--skip-bad"),
        "cannot write to the cache");
    assert_done(stepwise("features", videos(), RECIPE, "--cache", cache, "-o", out));
    assert_refused(run(ON_SMALL_DISK, "features", videos(), RECIPE, "--cache", cache, "-o", out),
                   text_of("%s/0.npy: cannot write", out));
    assert_as_reference(out);
}

TEST(a_killed_run_loses_only_what_it_was_working_on) {
    const char *cache = scratch("killed-cache"), *out = scratch("killed");
    g_autoptr(Sampling) reference = reference_new();
    g_auto(Claim) last = sampling_claim(reference, 2, 3, cache); /* so that it cannot finish */
    GPid child =
        start(g_getenv("STEPWISE_CLI"), "features", videos(), RECIPE, "--cache", cache, "-o", out);
    wait_for_chunks(cache, 2);
    kill(child, SIGKILL);
    assert_false(succeeds(child));
    claim_release(&last);
    int missing = ROWS - 32 * count_chunks(cache);
    assert_int_equal(
        sampled_in(stepwise("features", videos(), RECIPE, "--cache", cache, "-o", out, "--json")),
        missing);
    assert_as_reference(out);
}

TEST(two_runs_share_a_cache_and_an_output_and_take_over_an_abandoned_claim) {
    const char *cache = scratch("shared-cache"), *out = scratch("shared");
    g_autoptr(Sampling) reference = reference_new();
    g_auto(Claim) held = sampling_claim(reference, 1, 1, cache);
    GPid children[2];
    for (int i = 0; i < 2; i++)
        children[i] = start(g_getenv("STEPWISE_CLI"), "features", videos(), RECIPE, "--cache",
                            cache, "-o", out);
    wait_for_chunks(cache, CHUNKS - 1);
    assert_int_equal(count_chunks(cache), CHUNKS - 1);
    claim_release(&held);
    assert_true(succeeds(children[0]));
    assert_true(succeeds(children[1]));
    assert_as_reference(out);
}

static double cache_number(Run result, const char *part, const char *key) {
    g_autoptr(json_t) json = parse_json(assert_done(result).out);
    return json_get_number(part ? json_object_get(json, part) : json, key);
}

static void make_old(const char *cache) {
    assert_done(run("find", cache, "-type", "f", "-exec", "touch", "-d", "3 days ago", "{}", "+"));
}

TEST(pruning_keeps_what_was_used_last_and_what_is_not_ours) {
    const char *cache = scratch("pruned"), *out = scratch("pruned-out");
    const char *last = text_of("%s/1.mp4", videos());
    assert_done(stepwise("features", videos(), RECIPE, "--cache", cache, "-o", out));
    const char *foreign = scratch_file("pruned/features-1/ab/notes.txt", "mine");
    const char *left =
        scratch_file("pruned/features-1/ab/0123456789abcdef0123456789abcd.X1Y2Z3", "");
    make_old(cache);
    double all = cache_number(stepwise("cache", "--cache", cache, "--json"), NULL, "bytes");
    assert_contains(assert_done(stepwise("cache", "--cache", cache)).out, "1 to 7 days ago");
    assert_done(stepwise("features", last, RECIPE, "--cache", cache, "-o", out));
    const char *half = text_of("%.0fkB", all / 2000);
    double kept =
        cache_number(stepwise("cache", "--cache", cache, "--prune", half, "--json"), NULL, "bytes");
    assert_in_range(kept, 0.4 * all, 0.51 * all);
    assert_false(g_file_test(left, G_FILE_TEST_EXISTS));
    assert_int_equal(
        sampled_in(stepwise("features", last, RECIPE, "--cache", cache, "-o", out, "--json")), 0);
    assert_contains(stepwise("cache", "--cache", cache, "--prune", "0").out, "holds nothing");
    assert_string_equal(contents_of(foreign), "mine");
    assert_refused(stepwise("cache", "--prune", "5 apples"), "such as 5G");
    assert_refused(stepwise("cache", "--cache", scratch("nowhere")), "is no folder");
}

TEST(pruning_spares_what_a_running_job_has_used) {
    const char *cache = scratch("busy-cache"), *out = scratch("busy");
    assert_done(stepwise("features", videos(), RECIPE, "--fps", "4", "--cache", cache, "-o", out));
    make_old(cache);
    int old = count_chunks(cache);
    g_autoptr(Sampling) reference = reference_new();
    g_auto(Claim) held = sampling_claim(reference, 1, 1, cache);
    GPid job =
        start(g_getenv("STEPWISE_CLI"), "features", videos(), RECIPE, "--cache", cache, "-o", out);
    wait_for_chunks(cache, old + CHUNKS - 1);
    Run pruned = stepwise("cache", "--cache", cache, "--prune", "0", "--json");
    int spared = count_chunks(cache);
    claim_release(&held);
    assert_true(succeeds(job));
    assert_int_equal(spared, CHUNKS - 1);
    assert_true(cache_number(pruned, "in_use", "entries") >= CHUNKS - 1);
    assert_as_reference(out);
    assert_contains(stepwise("cache", "--cache", cache, "--prune", "0").out, "holds nothing");
}

#define ON_TWO_HOSTS "sh", fixture("../cli/two_hosts.sh"), scratch("."), g_getenv("STEPWISE_CLI")

static Run unless_no_cluster(Run result) {
    if (result.status == 77 || strstr(result.err, "this build has no MPI")) {
        print_message("this test needs Open MPI, and the right to make network namespaces\n");
        skip();
    }
    return assert_done(result);
}

TEST(ranks_on_two_hosts_learn_what_one_process_does) {
    Run ranks = unless_no_cluster(run(ON_TWO_HOSTS, "learn", videos(), RECIPE, "--steps", "3",
                                      "--cache", scratch("ranks-cache"), "-o", scratch("ranks")));
    assert_contains(ranks.err, "Rank 0 on one made");
    assert_contains(ranks.err, "Rank 1 on two made");
    assert_null(strstr(ranks.err, "repeated"));
    assert_done(stepwise("learn", videos(), RECIPE, "--steps", "3", "-o", scratch("alone")));
    assert_string_equal(contents_of(scratch("ranks/segments.csv")),
                        contents_of(scratch("alone/segments.csv")));
}

TEST(after_a_rank_is_killed_the_rerun_makes_only_what_is_missing) {
    const char *cache = scratch("dead-cache"), *out = scratch("dead");
    unless_no_cluster(run(ON_TWO_HOSTS, "features", scratch_file("tiny.txt", "1\n"), "-o", out));
    g_autoptr(Sampling) reference = reference_new();
    g_auto(Claim) last = sampling_claim(reference, 2, 3, cache);
    GPid launcher = start(ON_TWO_HOSTS, "features", videos(), RECIPE, "--cache", cache, "-o", out);
    wait_for_chunks(cache, 2);
    GPid rank = (GPid)g_ascii_strtoll(contents_of(scratch("rank-1")), NULL, 10);
    require(rank > 1 && kill(rank, SIGKILL) == 0);
    assert_false(succeeds(launcher));
    claim_release(&last);
    int missing = ROWS - 32 * count_chunks(cache), made = 0;
    Run rerun =
        assert_done(run(ON_TWO_HOSTS, "features", videos(), RECIPE, "--cache", cache, "-o", out));
    for (const char *at = rerun.err; (at = strstr(at, " made ")); at++)
        made += (int)g_ascii_strtoll(at + strlen(" made "), NULL, 10);
    assert_int_equal(made, missing);
    assert_as_reference(out);
}

TEST(slurms_tasks_share_the_work_without_mpi) {
    const char *outputs[] = {"tasks", "tasks", "own-task"};
    for (int task = 0; task < 3; task++) {
        Run result =
            assert_done(run("env", "SLURM_STEP_NUM_TASKS=3", "SLURM_JOB_ID=7",
                            text_of("SLURM_PROCID=%d", task), g_getenv("STEPWISE_CLI"), "learn",
                            videos(), RECIPE, "--steps", "3", "-o", scratch("%s", outputs[task])));
        assert_int_equal(*result.out == '\0', task == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(learning_from_the_tables_is_learning_from_the_videos),
        cmocka_unit_test(no_input_is_replaced_and_nothing_is_written_outside_the_folder),
        cmocka_unit_test(a_full_disk_spoils_neither_the_cache_nor_the_tables),
        cmocka_unit_test(a_killed_run_loses_only_what_it_was_working_on),
        cmocka_unit_test(two_runs_share_a_cache_and_an_output_and_take_over_an_abandoned_claim),
        cmocka_unit_test(pruning_keeps_what_was_used_last_and_what_is_not_ours),
        cmocka_unit_test(pruning_spares_what_a_running_job_has_used),
        cmocka_unit_test(ranks_on_two_hosts_learn_what_one_process_does),
        cmocka_unit_test(after_a_rank_is_killed_the_rerun_makes_only_what_is_missing),
        cmocka_unit_test(slurms_tasks_share_the_work_without_mpi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
