#include "review/cycle_cuts.h"

static bool cut(Recording *cycle, const Recording *whole, Span span, GError **error) {
    cycle->task = g_strdup(whole->task);
    cycle->columns = json_incref(whole->columns);
    cycle->start = recording_time(whole, span.first);
    cycle->end = recording_time(whole, span.end);
    cycle->rate = whole->rate;
    for (guint i = 0; i < whole->thumbnails->len; i++) {
        Thumbnail thumbnail = g_array_index(whole->thumbnails, Thumbnail, i);
        if (thumbnail.time < cycle->start || thumbnail.time >= cycle->end)
            continue;
        g_bytes_ref(thumbnail.jpeg);
        g_array_append_val(cycle->thumbnails, thumbnail);
    }
    return matrix_copy(&cycle->features,
                       matrix_rows(whole->features, span.first, span.end - span.first), error);
}

bool cycles_append(GPtrArray *cycles, const Recording *whole, const GArray *spans, Job *job,
                   GError **error) {
    int count = 0;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        if (span.end - span.first < 2)
            continue;
        g_autofree char *name = g_strdup_printf("%s#%d", whole->name, ++count);
        Recording *cycle = recording_new(name, whole->path, whole->kind);
        recording_take_file(cycle, whole);
        cycle->parts = whole->parts ? g_ptr_array_ref(whole->parts) : NULL;
        g_ptr_array_add(cycles, cycle);
        if (!cut(cycle, whole, span, error))
            return false;
    }
    if (count == 0)
        job_warn(job, "%s: no cycle was found in it", whole->path);
    else
        job_note(job, "%s: %d cycle%s.", whole->name, count, count == 1 ? "" : "s");
    return true;
}

bool cycles_need_some(const GPtrArray *cycles, const GPtrArray *recordings, GError **error) {
    return cycles->len > 0 ||
           fail(error, ERROR_INPUT,
                "%s%s: no repetition of a task was found; leave out --cycles, --crop to the "
                "station, or name the cycles in a list with the columns recording,file,start,end",
                recordings_at(recordings, 0)->path, recordings->len > 1 ? " and the others" : "");
}
