#include "features/parquet.h"

#include "base/files.h"
#include "base/temporary.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#define PARQUET_ADVICE                                                                             \
    "run `pip install '.[lerobot]'` in stepwise's source folder, and use the command that it "     \
    "installs"

enum { LOOK_EVERY = 10000 /* microseconds */ };

/* A cancelled module is interrupted, so that it removes what it had begun. */
static bool wait_for(GPid child, Job *job, GError **error) {
    bool going = true;
    for (pid_t ended = 0; ended == 0 || (ended < 0 && errno == EINTR);
         ended = waitpid(child, NULL, WNOHANG)) {
        g_usleep(LOOK_EVERY);
        if (going && !(going = job_progress(job, NULL, 0, 0, error)))
            kill(child, SIGTERM);
    }
    return going && job_progress(job, NULL, 0, 0, error);
}

static bool spawn(const char *python, const char *const *arguments, const char *answer, Job *job,
                  GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, python, "-m", "stepwise.parquet", answer, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GError) why = NULL;
    GPid child = 0;
    /* Python looks for modules where it starts, and a downloaded data set must not supply any. */
    if (!g_spawn_async("/", command, NULL,
                       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                           G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                       NULL, NULL, &child, &why))
        return fail(error, ERROR_USAGE, "%s; correct STEPWISE_PYTHON", why->message);
    return wait_for(child, job, error);
}

json_t *parquet_run(const char *const *arguments, Job *job, GError **error) {
    const char *python = g_getenv("STEPWISE_PYTHON");
    if (!python || !*python) {
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "Parquet needs pyarrow; " PARQUET_ADVICE);
        return NULL;
    }
    g_auto(Temporary) file = {0};
    if (!temporary_make(&file, error))
        return NULL;
    g_autofree char *place = g_canonicalize_filename(file.path, NULL);
    if (!spawn(python, arguments, place, job, error))
        return NULL;
    g_autoptr(json_t) answer = file_read_json(place, NULL);
    const char *fault = json_get_text(answer, "fault");
    if (!answer)
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                    "`%s -m stepwise.parquet` gave no answer; " PARQUET_ADVICE, python);
    else if (json_is_true(json_object_get(answer, "needs_pyarrow")))
        g_set_error(error, STEPWISE_ERROR, ERROR_USAGE, "Parquet needs pyarrow; " PARQUET_ADVICE);
    else if (fault)
        g_set_error_literal(error, STEPWISE_ERROR, ERROR_INPUT, fault);
    else
        return g_steal_pointer(&answer);
    return NULL;
}
