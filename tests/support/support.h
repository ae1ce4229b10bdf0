/* What every test includes. Paths and texts returned here are freed when the program ends. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* the library has its own; tests use fail_msg */

#include "base/json.h"
#include "base/matrix.h"
#include "base/random.h"

/* `TEST(adds_up) { ... }`, listed in main as cmocka_unit_test(adds_up). */
#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* Ends the test. Unlike fail_msg, the compiler and the analyzer know that it does not return. */
G_GNUC_NORETURN G_GNUC_PRINTF(3, 4) void stop_test(const char *file, int line, const char *format,
                                                   ...);
#define require(condition) ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, "%s", #condition))

/* For calls that take a GError: `assert_ok(f(x, &error))`, `assert_fails(f(x, &error), "part")`.
 * Both bring their own `error`. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        GError *error = NULL;                                                                      \
        if (!(call))                                                                               \
            stop_test(__FILE__, __LINE__, "%s", error ? error->message : #call);                   \
    } while (0)
#define assert_fails(call, part)                                                                   \
    do {                                                                                           \
        g_autoptr(GError) error = NULL;                                                            \
        if ((call) || !error)                                                                      \
            stop_test(__FILE__, __LINE__, "no error from %s", #call);                              \
        assert_contains(error->message, part);                                                     \
    } while (0)

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
#define assert_near(value, wanted, within) check_near(value, wanted, within, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);
void check_near(double value, double wanted, double within, const char *file, int line);

/* Text that lives as long as the program. */
G_GNUC_PRINTF(1, 2) const char *text_of(const char *format, ...);

/* A path in this program's own temporary folder, which is removed at the end. The folder that
 * will hold it is made. XDG_CACHE_HOME points there too. */
G_GNUC_PRINTF(1, 2) const char *scratch(const char *format, ...);
/* Writes text to scratch(name), and returns that path. */
const char *scratch_file(const char *name, const char *text);
const char *contents_of(const char *path);

/* A path below tests/fixtures. */
const char *fixture(const char *name);
/* A path below the folder of real data that STEPWISE_DATA names. Without it the test says so and
 * is skipped, so call this before allocating anything. */
const char *real_data(const char *name);

typedef struct {
    int status; /* the exit status, or minus the signal */
    const char *out, *err;
} Run;

/* `run("ffmpeg", "-i", ...)` runs a program; `stepwise("learn", ...)` runs the tool, in tests/cli.
 */
Run run_program(const char *const *arguments);
#define run(...) run_program((const char *const[]){__VA_ARGS__, NULL})
#define stepwise(...) run(g_getenv("STEPWISE_CLI"), __VA_ARGS__)

/* The run must have ended with status 0, or with status 2 and a message that holds the part. */
#define assert_done(result) check_run(result, 0, "", __FILE__, __LINE__)
#define assert_refused(result, part) check_run(result, 2, part, __FILE__, __LINE__)
Run check_run(Run result, int status, const char *part, const char *file, int line);

json_t *parse_json(const char *text);

/* Normal values. */
Matrix random_matrix(Random *random, int rows, int cols);
