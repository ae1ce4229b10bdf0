#include "base/job.h"

#include <locale.h>

G_GNUC_PRINTF(3, 0) static void tell(Job *job, LogLevel level, const char *format, va_list values) {
    if (!job->log)
        return;
    g_autofree char *message = g_strdup_vprintf(format, values);
    g_mutex_lock(&job->listening);
    job->log(job->log_user, (int)level, message);
    g_mutex_unlock(&job->listening);
}

void job_note(Job *job, const char *format, ...) {
    va_list values;
    va_start(values, format);
    tell(job, LOG_NOTE, format, values);
    va_end(values);
}

void job_warn(Job *job, const char *format, ...) {
    va_list values;
    va_start(values, format);
    tell(job, LOG_WARNING, format, values);
    va_end(values);
}

bool job_progress(Job *job, const char *stage, double done, double total, GError **error) {
    if (stage && job->progress) {
        g_mutex_lock(&job->listening);
        if (job->progress(job->progress_user, stage, done, total))
            job->cancelled = true;
        g_mutex_unlock(&job->listening);
    }
    return !job->cancelled || fail(error, ERROR_CANCELLED, "cancelled");
}

bool job_parallel(Job *job, const char *stage, int count, JobWork work, void *data,
                  GError **error) {
    GError *first = NULL;
    atomic_int failed_at = count;
    atomic_int done = 0;
    /* A locale belongs to one thread, and the host program's may write decimal commas. */
    locale_t callers = uselocale((locale_t)0);
#pragma omp parallel for schedule(dynamic) num_threads(MAX(1, job->threads)) if (count > 1)
    for (int i = 0; i < count; i++) {
        GError *own = NULL;
        locale_t before = uselocale(callers);
        bool passed =
            i > failed_at || (work(i, data, &own) && job_progress(job, stage, ++done, count, &own));
        uselocale(before);
        if (passed)
            continue;
#pragma omp critical(job_failure)
        if (i < failed_at) {
            failed_at = i;
            g_clear_error(&first);
            first = g_steal_pointer(&own);
        }
        g_clear_error(&own);
    }
    if (first)
        g_propagate_error(error, first);
    return failed_at == count;
}
