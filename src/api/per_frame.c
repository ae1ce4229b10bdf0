#include "api/per_frame.h"

#include "formats/csv.h"
#include "media/video.h"
#include "procedure/rules.h"
#include "procedure/step_model.h"
#include "review/progress.h"

static const double ROUNDING = 5e-4; /* segments are timed to the millisecond */

typedef struct {
    const char *step;     /* NULL for background */
    double progress;      /* through the task */
    double step_progress; /* through the segment; NAN for background */
} Progress;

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

/* A segment's first frame is at 0 and its last at 1, however few there are. */
static void add_recording(Frames frames, const Recording *recording, SegmentRun run,
                          const GArray *frame_times, const double *progress) {
    const double *times = (const double *)(void *)frame_times->data;
    int count = (int)frame_times->len, at = 0;
    for (int i = 0; i <= run.count; i++) {
        for (; at < count && (i == run.count || times[at] + ROUNDING < run.rows[i].start); at++)
            add_frame(frames, recording->name, at, times[at],
                      (Progress){NULL, progress_at(progress, recording, times[at]), NAN});
        int first = at;
        while (at < count && times[at] + ROUNDING < run.rows[i].end)
            at++;
        for (int frame = first; frame < at; frame++) {
            double span = times[at - 1] - times[first];
            add_frame(frames, recording->name, frame, times[frame],
                      (Progress){run.rows[i].step, progress_at(progress, recording, times[frame]),
                                 span > 0 ? (times[frame] - times[first]) / span : 1});
        }
    }
}

static bool add_frames(Frames frames, const Procedure *procedure, const GPtrArray *recordings,
                       const Segments *segments, Job *job, GError **error) {
    g_auto(StepModel) model = {0};
    g_auto(Pace) pace = {0};
    Reference reference = procedure_reference(procedure);
    if (!procedure_step_model(procedure, &model, job, error) ||
        !pace_measure(&pace, reference, &model, error))
        return false;
    for (int r = 0; r < (int)recordings->len; r++) {
        const Recording *recording = recordings_at(recordings, r);
        SegmentRun run = segments_of(segments, recording->name);
        g_auto(Course) course = {0};
        g_autoptr(GArray) times = frame_times_new(recording, job, error);
        g_autofree double *progress = times && course_follow(&course, &pace, recording, run, error)
                                          ? progress_new(&course, &pace, error)
                                          : NULL;
        if (!progress || !job_progress(job, "Timing frames", r + 1, recordings->len, error))
            return false;
        add_recording(frames, recording, run, times, progress);
    }
    return true;
}

bool per_frame_write(Output output, Call *call, const Procedure *procedure,
                     const GPtrArray *recordings, const Segments *segments, GError **error) {
    bool as_json = output_is(output, "json");
    g_autoptr(json_t) list = as_json || !output.path ? json_array() : NULL;
    g_autoptr(GString) csv =
        as_json ? NULL : g_string_new("recording,frame,time,step,progress,step_progress\n");
    json_int_t count = 0;
    if (!add_frames((Frames){csv, list, &count}, procedure, recordings, segments, call->job, error))
        return false;
    json_object_set_new(call->json, "frame_count", json_integer(count));
    if (list)
        json_object_set(call->json, "frames", list);
    return as_json ? output_json(output, call, call->json, error)
                   : output_text(output, call, g_string_free(g_steal_pointer(&csv), false), error);
}
