/* Each kind of fault has a severity, which is 1 where it becomes a reason. The score falls with all
 * of them, so that it also ranks the recordings that are kept. */
#include "review/curator.h"

#include "math/quantile.h"
#include "media/video.h"
#include "review/activity.h"
#include "review/lag.h"
#include "review/progress.h"

#include <stdlib.h>

enum { MOST_MEASURED = 32 };

/* What a severity of 1 is. */
static const double UNFINISHED = 0.15; /* of the progress */
static const double LATE_START = 0.5;  /* the same */
static const double REDONE = 0.08;     /* the same */
static const double IDLE = 0.15;       /* of the usual length, beyond the usual longest pause */
static const double FROZEN = 0.08;     /* the same */
static const double UNLIKE = 0.5;      /* of the usual likeness */
static const double LAG = 0.02;        /* of the usual length, and at least two samples */
static const double LAG_GAIN = 0.015;  /* which that lag must also have; see Lag */
static const double JUMP = 1;          /* more than the usual sharpest change, as a share of that */
static const double LONG = 1;          /* more effort than usual, as a share of that */

static const double IDLE_EFFORT = 0.5;
/* A camera is frozen below this share of its usual change from row to row; a sensor, which may well
 * rest while others move, only where it does not change at all. */
static const double FROZEN_CAMERA = 0.05, FROZEN_SENSOR = 1e-6;
static const double DARK = 24; /* of 255 */

typedef struct {
    const Curator *curator;
    const Recording *recording;
    const double *effort; /* whatever the step */
    json_t *reasons, *findings;
    bool is_dark;
    double squares; /* of all severities */
} Judging;

static int length_of(Rows rows) {
    return rows.end - rows.first;
}

static double usual_rows(const Curator *curator) {
    return curator->pace->model->view.rows;
}

static const char *stream_name(const Curator *curator, int stream) {
    return json_get_text(json_array_get(curator->streams, stream), "name");
}

/* Its first file of that stream, or NULL. */
static const Recording *part_of(const Curator *curator, const Recording *recording, int stream) {
    for (int p = 0; recording->parts && p < (int)recording->parts->len; p++)
        if (g_strcmp0(recordings_at(recording->parts, p)->stream, stream_name(curator, stream)) ==
            0)
            return recordings_at(recording->parts, p);
    return recording->parts ? NULL : recording;
}

static Columns columns_of(const Curator *curator, const Recording *recording, int stream) {
    return join_columns(curator->reducer, stream, recording->features.cols);
}

/* A slow stream repeats its rows, so its change is taken over as many as it holds one. */
static double *flicker_new(const Curator *curator, const Recording *recording, int stream,
                           GError **error) {
    int reach = (int)CLAMP(ceil(recording->rate / part_of(curator, recording, stream)->rate), 1,
                           recording->features.rows);
    return activity_new(recording->features, columns_of(curator, recording, stream), reach, error);
}

static Rows longest_frozen(const Curator *curator, const Recording *recording, int stream,
                           const double *flicker) {
    bool is_camera = part_of(curator, recording, stream)->kind != RECORDING_TABLE;
    return longest_below(flicker, recording->features.rows,
                         (is_camera ? FROZEN_CAMERA : FROZEN_SENSOR) * curator->flicker[stream]);
}

static bool find_lag(const Curator *curator, const Recording *recording, int stream, Lag *lag,
                     GError **error) {
    return lag_find(
        recording->features, columns_of(curator, recording, stream), curator->lag_weights[stream],
        (LagSearch){curator->pace->reach, curator->lag[stream], (int)usual_rows(curator) / 3}, lag,
        error);
}

static double sum_of(const double *values, Rows rows) {
    double sum = 0;
    for (int t = rows.first; t < rows.end; t++)
        sum += values[t];
    return sum;
}

/* The sharpest change from one row to the next. */
static bool find_jump(const Recording *recording, int *row, double *size, GError **error) {
    Matrix features = recording->features;
    g_autofree double *change = activity_new(features, (Columns){0, features.cols}, 1, error);
    if (!change)
        return false;
    *row = 0;
    for (int t = 0; t < features.rows; t++)
        *row = change[t] > change[*row] ? t : *row;
    *size = change[*row];
    return true;
}

/* First the usual lag, and then what others gain over it by chance. */
static bool measure_lag(Curator *curator, const GPtrArray *having, int stream, GError **error) {
    double lags[MOST_MEASURED], gains[MOST_MEASURED];
    if (!lag_weights(curator->pace->reference.recordings,
                     columns_of(curator, having->pdata[0], stream), curator->pace->reach,
                     &curator->lag_weights[stream], error))
        return false;
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < having->len; i++) {
            Lag lag;
            if (!find_lag(curator, having->pdata[i], stream, &lag, error))
                return false;
            lags[i] = lag.rows;
            gains[i] = lag.gain;
        }
        curator->lag[stream] += (int)median_of(lags, (int)having->len);
    }
    curator->lag_gain[stream] = median_of(gains, (int)having->len);
    return true;
}

static bool measure_stream(Curator *curator, const GPtrArray *sample, int stream, GError **error) {
    double levels[MOST_MEASURED], stills[MOST_MEASURED];
    g_autoptr(GPtrArray) having = g_ptr_array_new(),
                         flickers = g_ptr_array_new_with_free_func(g_free);
    if (columns_of(curator, recordings_at(sample, 0), stream).count == 0)
        return fail(error, ERROR_INPUT,
                    "the procedure's streams do not fit its model; learn it again");
    for (int i = 0; i < (int)sample->len; i++) {
        Recording *recording = recordings_at(sample, i);
        if (!part_of(curator, recording, stream))
            continue;
        double *flicker = flicker_new(curator, recording, stream, error);
        if (!flicker)
            return false;
        levels[having->len] = activity_level(flicker, recording->features.rows, NULL, 0, 0.75);
        g_ptr_array_add(having, recording);
        g_ptr_array_add(flickers, flicker);
    }
    int count = (int)having->len;
    if (count == 0)
        return true;
    curator->flicker[stream] = median_of(levels, count);
    for (int i = 0; i < count; i++)
        stills[i] =
            length_of(longest_frozen(curator, having->pdata[i], stream, flickers->pdata[i]));
    curator->still[stream] = median_of(stills, count);
    return curator->count == 1 || measure_lag(curator, having, stream, error);
}

/* The one that more than half of them name. */
static const char *usual_task(const GPtrArray *sample) {
    for (int i = 0; i < (int)sample->len; i++) {
        guint same = 0;
        for (int j = 0; j < (int)sample->len; j++)
            same += g_strcmp0(recordings_at(sample, i)->task, recordings_at(sample, j)->task) == 0;
        if (2 * same > sample->len)
            return recordings_at(sample, i)->task;
    }
    return NULL;
}

bool curator_prepare(Curator *curator, const Pace *pace, const Tensors *reducer,
                     const json_t *streams, const GPtrArray *judged, GError **error) {
    *curator = (Curator){pace, reducer, streams, join_count(reducer)};
    g_autoptr(GArray) indexes = reference_sample(pace->reference, MOST_MEASURED);
    g_autoptr(GPtrArray) sample = g_ptr_array_new();
    double idles[MOST_MEASURED], jumps[MOST_MEASURED], efforts[MOST_MEASURED];
    for (guint i = 0; i < indexes->len; i++) {
        Recording *recording =
            recordings_at(pace->reference.recordings, g_array_index(indexes, int, i));
        g_autofree double *effort = effort_new(pace, recording->features, NULL, error);
        if (!effort || !find_jump(recording, &(int){0}, &jumps[i], error))
            return false;
        idles[i] = length_of(longest_below(effort, recording->features.rows, IDLE_EFFORT));
        efforts[i] = sum_of(effort, (Rows){0, recording->features.rows});
        g_ptr_array_add(sample, recording);
    }
    curator->idle = median_of(idles, (int)sample->len);
    curator->jump = fmax(median_of(jumps, (int)sample->len), 1e-9);
    curator->effort = median_of(efforts, (int)sample->len);
    curator->likeness = fmax(pace->model->usual.likeness, 1e-3);
    curator->task = usual_task(sample);
    for (int s = 0; s < curator->count; s++) {
        for (int i = 0; i < (int)judged->len; i++)
            curator->expected[s] |= part_of(curator, recordings_at(judged, i), s) != NULL;
        if (!measure_stream(curator, sample, s, error))
            return false;
    }
    return true;
}

void curator_clear(Curator *curator) {
    for (int s = 0; s < curator->count; s++)
        matrix_clear(&curator->lag_weights[s]);
}

typedef struct {
    const char *kind;
    double severity;
    Rows rows; /* none for a fault of the whole */
    const char *stream;
} Fault;

G_GNUC_PRINTF(3, 4) static void note(Judging *judging, Fault fault, const char *format, ...) {
    judging->squares += fault.severity > 0 ? fault.severity * fault.severity : 0;
    if (!(fault.severity >= 1))
        return;
    const Recording *recording = judging->recording;
    bool is_whole = length_of(fault.rows) == 0;
    double start = recording_time(recording, fault.rows.first);
    double end = is_whole ? recording->end : recording_time(recording, fault.rows.end);
    g_autoptr(GString) text = g_string_new(fault.kind);
    g_string_append(text, ": ");
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(text, format, values);
    va_end(values);
    if (!is_whole)
        g_string_append_printf(text, " from %.1f s to %.1f s", start, end);
    size_t place = 0;
    while (json_get_number(json_array_get(judging->findings, place), "severity") >= fault.severity)
        place++;
    json_array_insert_new(judging->reasons, place, json_text(text->str));
    json_array_insert_new(judging->findings, place,
                          json_pack("{ss so so ss? so}", "kind", fault.kind, "start",
                                    json_rounded(start, 3), "end", json_rounded(end, 3), "stream",
                                    fault.stream, "severity", json_rounded(fault.severity, 2)));
}

static void judge_progress(Judging *judging, const double *progress) {
    int rows = judging->recording->features.rows, peak = 0;
    double end = progress[rows - 1], deepest = 0;
    note(judging, (Fault){"unfinished", (1 - end) / UNFINISHED},
         "it ends with %.0f%% of the task done", 100 * end);
    note(judging, (Fault){"unfinished", progress[0] / LATE_START},
         "it begins with %.0f%% of the task done", 100 * progress[0]);
    Rows redone = {0};
    for (int t = 0; t < rows; t++) {
        peak = progress[t] >= progress[peak] ? t : peak;
        if (progress[peak] - progress[t] > deepest) {
            deepest = progress[peak] - progress[t];
            redone = (Rows){peak, t};
        }
    }
    while (deepest > 0 && redone.end < rows && progress[redone.end] < progress[redone.first])
        redone.end++;
    note(judging, (Fault){"retry", deepest / REDONE, redone},
         "%.0f%% of the task is undone or done again", 100 * deepest);
    double more = sum_of(judging->effort, (Rows){0, rows}) / judging->curator->effort - 1;
    note(judging, (Fault){"long", more / LONG}, "it works %.0f%% longer than usual", 100 * more);
}

static void judge_task(Judging *judging, const Course *course, bool has_steps) {
    const char *own = judging->recording->task, *usual = judging->curator->task;
    double likeness = course->resemblance.likeness / judging->curator->likeness;
    if (!has_steps)
        note(judging, (Fault){"other-task", 1 / UNFINISHED}, "it shows none of the steps");
    else
        note(judging, (Fault){"other-task", (1 - likeness) / (1 - UNLIKE)},
             "it is only %.0f%% as like the steps as the usual recording", 100 * fmax(0, likeness));
    if (own && usual && !g_str_equal(own, usual))
        note(judging, (Fault){"other-task", 1}, "its task is '%s', and that of most is '%s'", own,
             usual);
}

/* False also where the video has gone, since then only the reason's name is in doubt. */
static bool is_dark(const Recording *part, double time) {
    g_auto(Picture) picture = {0};
    g_autoptr(Video) video = video_open(part->path, video_options_of(part, NULL), NULL);
    if (!video || !video_advance(video, time, NULL) || !picture_alloc(&picture, 16, 16, NULL) ||
        !video_picture(video, picture, NULL))
        return false;
    double sum = 0;
    for (size_t i = 0; i < picture_bytes(picture); i++)
        sum += picture.rgb[i];
    return sum < DARK * (double)picture_bytes(picture);
}

static bool judge_stream(Judging *judging, int stream, GError **error) {
    const Curator *curator = judging->curator;
    const Recording *recording = judging->recording, *part = part_of(curator, recording, stream);
    const char *name = stream_name(curator, stream);
    const char *called = name                                 ? name
                         : recording->kind == RECORDING_TABLE ? "the table"
                                                              : "the picture";
    if (!part) {
        note(judging, (Fault){"missing-stream", curator->expected[stream], .stream = name},
             "it has no %s", called);
        return true;
    }
    g_autofree double *flicker = flicker_new(curator, recording, stream, error);
    if (!flicker)
        return false;
    /* Where all streams rest, it is the work that has stopped. */
    Rows rows = longest_frozen(curator, recording, stream, flicker);
    double excess = (length_of(rows) - curator->still[stream]) / (FROZEN * usual_rows(curator));
    bool black = excess >= 1 && part->kind != RECORDING_TABLE &&
                 is_dark(part, recording_time(recording, (rows.first + rows.end) / 2));
    judging->is_dark |= black;
    if (!black && curator->count > 1)
        excess *= fmin(1, 2 * sum_of(judging->effort, rows) / MAX(length_of(rows), 1));
    note(judging, (Fault){black ? "black" : "frozen", excess, rows, name},
         black ? "%s is dark" : "%s does not change", called);
    return true;
}

/* One stream that is late makes the others seem early, so only the clearest case counts. */
static bool judge_timing(Judging *judging, GError **error) {
    const Curator *curator = judging->curator;
    const Recording *recording = judging->recording;
    Fault worst = {"out-of-step"};
    Lag clearest = {0}, lag;
    for (int s = 0; s < curator->count; s++) {
        const Recording *part = part_of(curator, recording, s);
        if (!part || !curator->lag_weights[s].data)
            continue;
        if (!find_lag(curator, recording, s, &lag, error))
            return false;
        double least = fmax(LAG * usual_rows(curator), 2 * recording->rate / part->rate);
        double severity =
            fmin(abs(lag.rows) / least, lag.gain / (LAG_GAIN + 4 * curator->lag_gain[s]));
        if (severity > worst.severity) {
            worst = (Fault){worst.kind, severity, .stream = stream_name(curator, s)};
            clearest = lag;
        }
    }
    if (worst.stream)
        note(judging, worst, "%s is %.2f s %s the other streams", worst.stream,
             abs(clearest.rows) / recording->rate, clearest.rows > 0 ? "behind" : "ahead of");
    int row = 0;
    double size = 0;
    if (!find_jump(recording, &row, &size, error))
        return false;
    note(judging, (Fault){"jump", (size / curator->jump - 1) / JUMP, {MAX(row - 1, 0), row + 1}},
         "it changes as at a cut or lost frames");
    return true;
}

json_t *curator_judge(const Curator *curator, const Recording *recording, SegmentRun run,
                      GError **error) {
    g_auto(Course) course = {0};
    g_autofree double *progress = course_follow(&course, curator->pace, recording, run, error)
                                      ? progress_new(&course, curator->pace, error)
                                      : NULL;
    g_autofree double *effort =
        progress ? effort_new(curator->pace, recording->features, NULL, error) : NULL;
    if (!effort)
        return NULL;
    g_autoptr(json_t) reasons = json_array(), findings = json_array();
    Judging judging = {curator, recording, effort, reasons, findings};
    for (int s = 0; s < curator->count; s++)
        if (!judge_stream(&judging, s, error))
            return NULL;
    /* In the dark, nothing more can be said of the work. */
    bool has_steps = sum_of(progress, (Rows){0, course.steps.rows}) > 0;
    if (!judging.is_dark) {
        Rows idle = longest_below(effort, course.steps.rows, IDLE_EFFORT);
        note(&judging,
             (Fault){"idle",
                     (length_of(idle) - curator->idle) /
                         (IDLE * usual_rows(curator) + curator->idle / 2),
                     idle},
             "nothing happens");
        judge_task(&judging, &course, has_steps);
        if (has_steps)
            judge_progress(&judging, progress);
        if (has_steps && !judge_timing(&judging, error))
            return NULL;
    }
    return json_pack("{ss so sb sO sO so}", "recording", recording->name, "score",
                     json_rounded(1 / (1 + sqrt(judging.squares)), 4), "keep",
                     json_array_size(reasons) == 0, "reasons", reasons, "findings", findings,
                     "progress", json_rounded(progress[course.steps.rows - 1], 3));
}
