#include "guide/pictures.h"

#include "media/playback.h"

/* The share of a segment at either end that may still show its neighbour. */
static const double MARGIN = 0.25;
/* The frames that are compared for sharpness: so many, so far apart, in so many recordings. */
enum { FRAMES_TRIED = 5, EXAMPLES_TRIED = 3, JUDGED_SIDE = 480 };
static const double FRAME_GAP = 0.1;

typedef struct {
    const Recording *recording;
    SegmentRun run;
    float *scene; /* the mean of its rows, which says more of the place than of any step */
} Source;

static void source_clear(void *source) {
    g_free(((Source *)source)->scene);
}

static GArray *sources_new(const Procedure *procedure) {
    GArray *sources = g_array_new(false, true, sizeof(Source));
    g_array_set_clear_func(sources, source_clear);
    for (int i = 0; i < (int)procedure->recordings->len; i++) {
        const Recording *recording = recordings_at(procedure->recordings, i);
        Matrix rows = recording->features;
        if (recording->kind == RECORDING_TABLE || rows.rows == 0)
            continue;
        Source source = {recording, segments_of(procedure->segments, recording->name),
                         g_new0(float, rows.cols)};
        for (int row = 0; row < rows.rows; row++)
            for (int col = 0; col < rows.cols; col++)
                source.scene[col] += matrix_row(rows, row)[col] / (float)rows.rows;
        g_array_append_val(sources, source);
    }
    return sources;
}

/* centres is steps x columns; a step without rows gets NAN. */
static void find_centres(Matrix centres, const TaskGraph *graph, const GArray *sources) {
    g_autofree int *counts = g_new0(int, centres.rows);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        for (int j = 0; j < source->run.count; j++) {
            const Segment *segment = &source->run.rows[j];
            int step = task_graph_find(graph, segment->step), first = 0, end = 0;
            recording_rows(source->recording, segment->start, segment->end, &first, &end);
            for (int row = first; row < end && step >= 0; row++, counts[step]++)
                for (int col = 0; col < centres.cols; col++)
                    matrix_row(centres, step)[col] +=
                        matrix_row(source->recording->features, row)[col] - source->scene[col];
        }
    }
    for (int step = 0; step < centres.rows; step++)
        for (int col = 0; col < centres.cols; col++)
            matrix_row(centres, step)[col] *= counts[step] ? 1.0f / (float)counts[step] : NAN;
}

/* From 0, for a row at its step's centre, to 1, for a row at another step's. */
static double strangeness(const Source *source, int row, Matrix centres, int step) {
    double own = 0, other = INFINITY;
    const float *values = matrix_row(source->recording->features, row);
    for (int each = 0; each < centres.rows; each++) {
        double squares = 0;
        for (int col = 0; col < centres.cols; col++) {
            double gap = values[col] - source->scene[col] - matrix_row(centres, each)[col];
            squares += gap * gap;
        }
        own = each == step ? squares : own;
        other = each == step ? other : fmin(other, squares);
    }
    return own > 0 ? own / (own + other) : 0;
}

static Example best_moment(const Source *source, const Segment *segment, Matrix centres, int step) {
    const Recording *recording = source->recording;
    double start = fmax(segment->start, recording->start), end = fmin(segment->end, recording->end);
    double doubt = isnan(segment->confidence) ? 0 : 1 - segment->confidence;
    /* A video that has moved has only its small thumbnails, so it comes after all others. */
    double penalty = doubt + (g_file_test(recording->path, G_FILE_TEST_EXISTS) ? 0 : 2);
    Example best = {recording, start, end, (start + end) / 2, 1 + penalty};
    int first = 0, last = 0;
    recording_rows(recording, start + MARGIN * (end - start), end - MARGIN * (end - start), &first,
                   &last);
    for (int row = first; row < last; row++) {
        double rank = strangeness(source, row, centres, step) + penalty;
        if (rank < best.rank) {
            best.rank = rank;
            best.time = (recording_time(recording, row) + recording_time(recording, row + 1)) / 2;
        }
    }
    return best;
}

static void offer(GArray *examples, Example example) {
    Example *last = examples->len ? &g_array_index(examples, Example, examples->len - 1) : NULL;
    if (!last || last->recording != example.recording)
        g_array_append_val(examples, example);
    else if (example.rank < last->rank)
        *last = example;
}

static int by_rank(const void *left, const void *right) {
    const Example *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

GPtrArray *typical_examples_new(const Procedure *procedure, GError **error) {
    int steps = task_graph_size(procedure->graph);
    g_autoptr(GArray) sources = sources_new(procedure);
    g_auto(Matrix) centres = {0};
    if (sources->len &&
        !matrix_alloc(&centres, steps, g_array_index(sources, Source, 0).recording->features.cols,
                      error))
        return NULL;
    find_centres(centres, procedure->graph, sources);
    GPtrArray *by_step = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int step = 0; step < steps; step++)
        g_ptr_array_add(by_step, g_array_new(false, false, sizeof(Example)));
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        for (int j = 0; j < source->run.count; j++) {
            const Segment *segment = &source->run.rows[j];
            int step = task_graph_find(procedure->graph, segment->step);
            if (step >= 0 && segment->start < source->recording->end &&
                segment->end > source->recording->start)
                offer(by_step->pdata[step], best_moment(source, segment, centres, step));
        }
    }
    for (int step = 0; step < steps; step++)
        g_array_sort(by_step->pdata[step], by_rank);
    return by_step;
}

void still_clear(Still *still) {
    g_clear_pointer(&still->jpeg, g_bytes_unref);
}

static bool has_moved(const Recording *recording) {
    return !g_file_test(recording->path, G_FILE_TEST_EXISTS);
}

static bool open_at_size(Playback *playback, const Recording *recording, int side, Picture *picture,
                         Job *job, GError **error) {
    return playback_open(playback, recording, job, error) &&
           video_picture_alloc(playback->video, side, side, picture, error);
}

bool still_take(Still *still, Example example, int side, Job *job, GError **error) {
    g_auto(Playback) playback = {0};
    g_auto(Picture) picture = {0};
    *still = (Still){example};
    if (has_moved(example.recording)) {
        const Thumbnail *thumbnail = recording_thumbnail(example.recording, example.time);
        if (!thumbnail)
            return true;
        if (picture_from_jpeg(&picture, thumbnail->jpeg, error))
            still->jpeg = g_bytes_ref(thumbnail->jpeg);
    } else if (open_at_size(&playback, example.recording, side, &picture, job, error) &&
               playback_show(&playback, example.time, picture, error)) {
        still->jpeg = picture_to_jpeg(picture, error);
    }
    still->width = picture.width;
    still->height = picture.height;
    return still->jpeg != NULL;
}

/* The mean square of the green channel's Laplacian, which blur takes away. */
static double sharpness(Picture picture) {
    ptrdiff_t line = (ptrdiff_t)picture.width * 3;
    double squares = 0;
    for (int y = 1; y + 1 < picture.height; y++) {
        for (int x = 1; x + 1 < picture.width; x++) {
            const uint8_t *at = picture.rgb + y * line + x * 3 + 1;
            int edge = 4 * *at - at[-3] - at[3] - at[-line] - at[line];
            squares += edge * edge;
        }
    }
    return squares / ((double)picture.width * picture.height);
}

/* Replaces *best with a frame near the example, if one is sharper than *most. */
static bool try_frames(Example example, Example *best, double *most, Job *job, GError **error) {
    g_auto(Playback) playback = {0};
    g_auto(Picture) picture = {0};
    if (!open_at_size(&playback, example.recording, JUDGED_SIDE, &picture, job, error))
        return false;
    double first = example.time - FRAME_GAP * (FRAMES_TRIED - 1) / 2;
    for (int i = 0; i < FRAMES_TRIED; i++) {
        example.time = first + i * FRAME_GAP;
        if (example.time < example.start || example.time >= example.end)
            continue;
        if (!playback_show(&playback, example.time, picture, error))
            return false;
        double found = sharpness(picture);
        *best = found > *most ? example : *best;
        *most = fmax(*most, found);
    }
    return true;
}

static bool find_chosen(const Procedure *procedure, const Step *step, Example *example, Job *job) {
    if (!step->notes.picture)
        return false;
    int index = recordings_index(procedure->recordings, step->notes.picture);
    const Recording *recording = index < 0 ? NULL : recordings_at(procedure->recordings, index);
    double time = step->notes.picture_time;
    if (!recording || recording->kind == RECORDING_TABLE || time < recording->start ||
        time > recording->end) {
        job_warn(
            job,
            "the picture of '%s', %s@%g, is in none of the videos of %s, so another stands in; "
            "choose one with `stepwise edit`",
            step->name, step->notes.picture, time, procedure->folder);
        return false;
    }
    *example = (Example){recording, recording->start, recording->end, time};
    SegmentRun run = segments_of(procedure->segments, recording->name);
    for (int i = 0; i < run.count; i++)
        if (run.rows[i].start <= time && time < run.rows[i].end)
            *example = (Example){recording, run.rows[i].start, run.rows[i].end, time};
    return true;
}

bool still_of_step(Still *still, const Procedure *procedure, int step, const GArray *examples,
                   int side, Job *job, GError **error) {
    Example best = {0};
    *still = (Still){0};
    if (find_chosen(procedure, task_graph_step(procedure->graph, step), &best, job))
        return still_take(still, best, side, job, error);
    if (examples->len == 0)
        return true;
    best = g_array_index(examples, Example, 0);
    double most = 0;
    for (guint i = 0; i < MIN(examples->len, EXAMPLES_TRIED); i++) {
        Example example = g_array_index(examples, Example, i);
        if (!has_moved(example.recording) && !try_frames(example, &best, &most, job, error))
            return false;
    }
    return still_take(still, best, side, job, error);
}
