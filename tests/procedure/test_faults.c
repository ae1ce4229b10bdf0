/* Kills and a full disk, injected at each moment that an update reaches the disk. */
#include "support/takes.h"

#include "base/files.h"
#include "procedure/procedure.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stepwise/stepwise.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int countdown; /* to the call that meets the fault; 0 is never */
static bool killing;

static bool meets_fault(void) {
    if (countdown == 0 || --countdown > 0)
        return false;
    if (killing)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

/* These stand in for the C library's in the whole process. */
int fsync(int fd) {
    return meets_fault() ? -1 : (int)syscall(SYS_fsync, fd);
}

int rename(const char *old, const char *new) {
    return meets_fault() ? -1 : renameat(AT_FDCWD, old, AT_FDCWD, new);
}

static StwStatus learn(const char *folder, const char *steps, const char **message) {
    static const char *recordings;
    recordings = recordings ? recordings : takes_folder("takes", "ABC", 3);
    StwContext *context = stw_context_new();
    StwOptions *options = stw_options_new();
    stw_options_set(options, "steps", steps);
    stw_options_set(options, "threads", "1");
    stw_options_set(options, "method", "equal");
    StwStatus status =
        stw_learn(context, (const char *[]){recordings, NULL}, folder, options, NULL);
    if (message)
        *message = text_of("%s", stw_context_error(context));
    stw_options_free(options);
    stw_context_free(context);
    return status;
}

/* The number of steps, on which every part of the procedure must agree. */
static int whole_steps(const char *folder) {
    g_autoptr(Procedure) procedure = NULL;
    assert_ok(procedure = procedure_open(folder, PROCEDURE_READ, &error));
    int steps = task_graph_size(procedure->graph);
    assert_int_equal(procedure->step_of_state->len, steps);
    assert_int_equal(procedure->segments->count, 3 * steps);
    for (int i = 0; i < procedure->segments->count; i++)
        assert_false(isnan(procedure->segments->rows[i].confidence)); /* none passes for an edit */
    return steps;
}

static bool killed_learning(const char *folder, int moment) {
    pid_t child = fork();
    if (child == 0) {
        countdown = moment;
        killing = true;
        _exit((int)learn(folder, "3", NULL));
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child);
    require(WIFSIGNALED(status) || WEXITSTATUS(status) == STW_OK);
    return WIFSIGNALED(status);
}

TEST(a_kill_leaves_the_old_procedure_or_the_new) {
    int kept = 0, replaced = 0;
    for (bool killed = true; killed;) {
        const char *folder = scratch("killed-%d", kept + replaced);
        assert_int_equal(learn(folder, "2", NULL), STW_OK);
        killed = killed_learning(folder, kept + replaced + 1);
        if (whole_steps(folder) == 2)
            assert_int_equal(replaced * ++kept, 0);
        else
            replaced++;
        assert_int_equal(learn(folder, "4", NULL), STW_OK);
        assert_int_equal(whole_steps(folder), 4);
    }
    assert_true(kept >= 4 && replaced >= 2);
}

TEST(a_kill_in_a_first_run_does_not_block_the_next) {
    for (int moment = 1; killed_learning(scratch("first-%d", moment), moment); moment++) {
        assert_int_equal(learn(scratch("first-%d", moment), "2", NULL), STW_OK);
        assert_int_equal(whole_steps(scratch("first-%d", moment)), 2);
    }
}

TEST(a_full_disk_is_reported_and_loses_nothing) {
    int refusals = 0;
    for (int moment = 1; countdown == 0; moment++) {
        const char *folder = scratch("full-%d", moment), *message = NULL;
        assert_int_equal(learn(folder, "2", NULL), STW_OK);
        countdown = moment;
        if (learn(folder, "3", &message) == STW_OK) {
            assert_int_equal(whole_steps(folder), 3);
            continue;
        }
        refusals++;
        assert_contains(message, "No space left");
        assert_in_range(whole_steps(folder), 2, 3);
    }
    countdown = 0;
    assert_true(refusals >= 6);
}

TEST(two_runs_never_write_one_procedure_at_once) {
    const char *folder = scratch("shared"), *message = NULL;
    assert_int_equal(learn(folder, "2", NULL), STW_OK);
    g_autoptr(Procedure) first = procedure_open(folder, PROCEDURE_UPDATE, NULL);
    assert_int_equal(learn(folder, "3", &message), STW_ERROR_IO);
    assert_contains(message, "another run");
    assert_int_equal(whole_steps(folder), 2);
}

TEST(an_edit_made_during_an_update_is_not_overwritten) {
    const char *folder = scratch("raced"), *segments = scratch("raced/segments.csv");
    assert_int_equal(learn(folder, "2", NULL), STW_OK);
    g_autoptr(Procedure) procedure = procedure_open(folder, PROCEDURE_UPDATE, NULL);
    edit_file(segments, "step-1", "mine");
    assert_fails(procedure_save(procedure, &error), "was edited");
    assert_contains(contents_of(segments), "mine");
}

TEST(damage_to_any_stored_file_is_noticed) {
    const char *folder = scratch("damaged");
    assert_int_equal(learn(folder, "2", NULL), STW_OK);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int tried = 0;
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".safetensors") && !g_str_equal(name, "procedure.json"))
            continue;
        const char *path = scratch("damaged/%s", name);
        size_t size = 0;
        g_autofree char *bytes = file_read(path, 1 << 24, &size, NULL);
        require(bytes);
        for (int flipped = 1; flipped >= 0; flipped--) {
            bytes[size - 2] ^= 1;
            assert_ok(file_write(path, bytes, flipped ? size : size / 2, &error));
            assert_fails(procedure_open(folder, PROCEDURE_READ, &error), name);
        }
        assert_ok(file_write(path, bytes, size, &error));
        tried++;
    }
    assert_true(tried >= 3);
    edit_file(scratch("damaged/procedure.json"), "\"format_version\": 2", "\"format_version\": 3");
    assert_fails(procedure_open(folder, PROCEDURE_READ, &error), "format version 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kill_leaves_the_old_procedure_or_the_new),
        cmocka_unit_test(a_kill_in_a_first_run_does_not_block_the_next),
        cmocka_unit_test(a_full_disk_is_reported_and_loses_nothing),
        cmocka_unit_test(two_runs_never_write_one_procedure_at_once),
        cmocka_unit_test(an_edit_made_during_an_update_is_not_overwritten),
        cmocka_unit_test(damage_to_any_stored_file_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
