/* What a long piece of work needs from its caller: threads, a listener, and a way to be stopped. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

typedef enum { LOG_NOTE, LOG_WARNING } LogLevel;

/* All zeros is a valid job: one thread, and nobody listening. */
typedef struct {
    int threads;
    void (*log)(void *user, int level, const char *message);
    void *log_user;
    int (*progress)(void *user, const char *stage, double done, double total);
    void *progress_user;
    atomic_bool cancelled;
    GMutex listening;
} Job;

/* These three may be called from any thread. */
void job_note(Job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
void job_warn(Job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* False when the caller has cancelled. A NULL stage only asks that. */
bool job_progress(Job *job, const char *stage, double done, double total, GError **error);

typedef bool (*JobWork)(int index, void *data, GError **error);

/* Runs work(0) to work(count - 1) on the job's threads, with progress unless stage is NULL.
 * It reports the failure with the lowest index, so errors do not depend on the thread count.
 * Every thread works in the caller's locale. */
bool job_parallel(Job *job, const char *stage, int count, JobWork work, void *data, GError **error);
