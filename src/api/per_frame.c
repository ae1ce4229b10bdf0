#include "api/per_frame.h"

#include "formats/csv.h"
#include "media/video.h"
#include "review/progress.h"

typedef struct {
    GString *csv; /* either may be NULL */
    json_t *json;
    json_int_t *count;
} Frames;

static GArray *frame_times_new(const Recording *recording, Job *job, GError **error) {
    if (recording->kind != RECORDING_TABLE)
        return video_frame_times(recording->path, video_options_of(recording, job),
                                 recording->start, recording->end, error);
    GArray *times = g_array_new(false, false, sizeof(double));
    for (int row = 0; row < recording->features.rows; row++) {
        double time = recording_time(recording, row);
        g_array_append_val(times, time);
    }
    return times;
}

static void add_frame(Frames frames, const char *name, int frame, double time, Progress at) {
    const char *step = at.step ? at.step : BACKGROUND;
    ++*frames.count;
    if (frames.json)
        json_array_append_new(frames.json,
                              json_pack("{ss si so ss so so}", "recording", name, "frame", frame,
                                        "time", json_rounded(time, 6), "step", step, "progress",
                                        json_rounded(at.progress, 5), "step_progress",
                                        json_rounded(at.step_progress, 5)));
    if (!frames.csv)
        return;
    csv_append_text(frames.csv, name);
    g_string_append_printf(frames.csv, ",%d,%.6f,", frame, time);
    csv_append_text(frames.csv, step);
    g_string_append_printf(frames.csv, at.step ? ",%.5f,%.5f\n" : ",%.5f,\n", at.progress,
                           at.step_progress);
}

static bool add_frames(Frames frames, Reference reference, const GPtrArray *recordings,
                       const Segments *segments, Job *job, GError **error) {
    g_autofree double *usual = reference_step_times_new(reference);
    for (int r = 0; r < (int)recordings->len; r++) {
        const Recording *recording = recordings_at(recordings, r);
        g_autoptr(GArray) times = frame_times_new(recording, job, error);
        g_autofree Progress *progress = times ? alloc_new(Progress, times->len, error) : NULL;
        if (!progress || !job_progress(job, "Timing frames", r + 1, recordings->len, error))
            return false;
        progress_at_times(progress, (double *)times->data, (int)times->len,
                          segments_of(segments, recording->name), reference.graph, usual);
        for (int i = 0; i < (int)times->len; i++)
            add_frame(frames, recording->name, i, g_array_index(times, double, i), progress[i]);
    }
    return true;
}

bool per_frame_write(Output output, Call *call, Reference reference, const GPtrArray *recordings,
                     const Segments *segments, GError **error) {
    bool as_json = output_is(output, "json");
    g_autoptr(json_t) list = as_json || !output.path ? json_array() : NULL;
    g_autoptr(GString) csv =
        as_json ? NULL : g_string_new("recording,frame,time,step,progress,step_progress\n");
    json_int_t count = 0;
    if (!add_frames((Frames){csv, list, &count}, reference, recordings, segments, call->job, error))
        return false;
    json_object_set_new(call->json, "frame_count", json_integer(count));
    if (list)
        json_object_set(call->json, "frames", list);
    return as_json ? output_json(output, call, call->json, error)
                   : output_text(output, call, g_string_free(g_steal_pointer(&csv), false), error);
}
