#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch_folder;
static GPtrArray *kept;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    return remove(path);
}

static const char *keep(char *text) {
    g_ptr_array_add(kept, text);
    return text;
}

__attribute__((constructor)) static void set_up(void) {
    kept = g_ptr_array_new_with_free_func(g_free);
    owner = getpid();
    scratch_folder = g_dir_make_tmp("stepwise-test-XXXXXX", NULL);
    g_setenv("XDG_CACHE_HOME", scratch("user-cache"), true);
}

__attribute__((destructor)) static void tear_down(void) {
    if (getpid() == owner)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(scratch_folder);
    g_ptr_array_unref(kept);
}

#define FORMATTED(format)                                                                          \
    va_list values;                                                                                \
    va_start(values, format);                                                                      \
    const char *formatted = keep(g_strdup_vprintf(format, values));                                \
    va_end(values)

void stop_test(const char *file, int line, const char *format, ...) {
    FORMATTED(format);
    print_error("%s\n", formatted);
    _fail(file, line);
    abort();
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part))
        stop_test(file, line, "'%s' is not in: %s", part, text ? text : "(null)");
}

void check_near(double value, double wanted, double within, const char *file, int line) {
    if (!(fabs(value - wanted) <= within))
        stop_test(file, line, "%.9g is not within %g of %.9g", value, within, wanted);
}

const char *text_of(const char *format, ...) {
    FORMATTED(format);
    return formatted;
}

const char *scratch(const char *format, ...) {
    FORMATTED(format);
    const char *path = keep(g_build_filename(scratch_folder, formatted, NULL));
    g_mkdir_with_parents(keep(g_path_get_dirname(path)), 0777);
    return path;
}

const char *scratch_file(const char *name, const char *text) {
    const char *path = scratch("%s", name);
    assert_ok(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error));
    return path;
}

const char *contents_of(const char *path) {
    char *text = NULL;
    assert_ok(g_file_get_contents(path, &text, NULL, &error));
    return keep(text);
}

const char *fixture(const char *name) {
    return text_of("%s/tests/fixtures/%s", g_getenv("STEPWISE_SOURCE"), name);
}

const char *real_data(const char *name) {
    const char *folder = g_getenv("STEPWISE_DATA");
    const char *path = text_of("%s/%s", folder ? folder : "", name);
    if (!folder || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        print_message("this test needs %s in the folder that STEPWISE_DATA names\n", name);
        skip();
    }
    return path;
}

Run run_program(const char *const *arguments) {
    char *out = NULL, *err = NULL;
    int status = 0;
    assert_ok(g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                           &err, &status, &error));
    return (Run){WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), keep(out), keep(err)};
}

Run check_run(Run result, int status, const char *part, const char *file, int line) {
    if (result.status != status)
        stop_test(file, line, "exit status %d, not %d:\n%s", result.status, status, result.err);
    check_contains(result.err, part, file, line);
    return result;
}

json_t *parse_json(const char *text) {
    json_error_t fault;
    json_t *value = json_loads(text, 0, &fault);
    if (!value)
        stop_test(__FILE__, __LINE__, "not JSON (%s): %s", fault.text, text);
    return value;
}

Matrix random_matrix(Random *random, int rows, int cols) {
    Matrix matrix = {0};
    assert_ok(matrix_alloc(&matrix, rows, cols, &error));
    for (size_t i = 0; i < matrix_size(matrix); i++)
        matrix.data[i] = (float)random_normal(random);
    return matrix;
}
