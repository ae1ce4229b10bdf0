#include "guide/guide.h"

#include "base/loops.h"
#include "base/temporary.h"
#include "math/quantile.h"
#include "media/clip.h"
#include "media/playback.h"

enum { PICTURE_SIDE = 960 };
/* It trades the file's size against how much of a long step is shown. */
static const double CLIP_SECONDS = 8;

static char *duration_new(double seconds) {
    long whole = lround(seconds);
    if (whole >= 3600)
        return g_strdup_printf("%ld h %02ld min", whole / 3600, whole / 60 % 60);
    if (whole >= 100)
        return g_strdup_printf("%ld min %02ld s", whole / 60, whole % 60);
    return g_strdup_printf("%.*f s", whole < 10 ? 1 : 0, seconds);
}

/* The median, and the quartiles where they differ. It sorts the times. */
static char *usual_time_new(GArray *times) {
    if (times->len == 0)
        return NULL;
    double *values = (double *)times->data;
    int count = (int)times->len;
    g_autofree char *median = duration_new(median_of(values, count));
    g_autofree char *low = duration_new(quantile_of_sorted(values, count, 0.25));
    g_autofree char *high = duration_new(quantile_of_sorted(values, count, 0.75));
    return g_str_equal(low, high) ? g_steal_pointer(&median)
                                  : g_strdup_printf("%s (mostly %s to %s)", median, low, high);
}

/* Of the recordings that have the step. Without a step, from the first step's start to the last
 * one's end. */
static char *time_of_new(const Segments *segments, const char *step) {
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    for (SegmentRun run = {0}; segments_next_run(segments, &run);) {
        double sum = 0, first = INFINITY, last = -INFINITY;
        for (const Segment *row = run.rows; row < run.rows + run.count; row++) {
            if (segment_is_background(row) || (step && !g_str_equal(row->step, step)))
                continue;
            sum += row->end - row->start;
            first = fmin(first, row->start);
            last = fmax(last, row->end);
        }
        double time = step ? sum : last - first;
        if (time > 0)
            g_array_append_val(times, time);
    }
    return usual_time_new(times);
}

static char *before_new(const TaskGraph *graph, int step) {
    GString *list = g_string_new("");
    for (int other = 0; other < task_graph_size(graph); other++) {
        bool needed = false;
        for (guint i = 0; i < graph->edges->len; i++) {
            Edge edge = g_array_index(graph->edges, Edge, i);
            needed |= edge.before == other && edge.after == step;
        }
        if (needed)
            g_string_append_printf(list, "%s%s (step %d%s)", list->len ? "; " : "",
                                   task_graph_step(graph, other)->name, other + 1,
                                   task_graph_step(graph, other)->optional ? ", if it is done"
                                                                           : "");
    }
    return g_string_free(list, list->len == 0);
}

static char *remarks_new(const TaskGraph *graph, int index) {
    const Step *step = task_graph_step(graph, index);
    int own = task_graph_loop_of(graph, index);
    if (own < 0)
        return g_strdup(!step->optional ? (step->repeats ? "may be repeated" : NULL)
                        : step->repeats ? "optional, and may be repeated"
                                        : "optional");
    const Loop *loop = task_graph_loop(graph, own);
    int size = loop_size(loop);
    GString *text = g_string_new(step->optional ? "optional; do " : "do ");
    g_string_append(text, size > 1 ? "steps " : "this");
    for (int place = 0; size > 1 && place < size; place++)
        g_string_append_printf(text, "%s%d",
                               place == 0         ? ""
                               : place < size - 1 ? ", "
                                                  : " and ",
                               loop_step(loop, place) + 1);
    g_autofree char *counts = loop_counts_text_new(loop);
    g_string_append_printf(text, "%s %s; the time is for all repetitions",
                           size > 1 ? " in turn," : "", counts);
    return g_string_free(text, false);
}

/* The picture's segment, or as much of it as lies around the picture. */
static bool cut_clip(GuideStep *step, Job *job, GError **error) {
    Example example = step->picture.example;
    if (!example.recording || !recording_has_motion(example.recording) ||
        !g_file_test(example.recording->path, G_FILE_TEST_EXISTS))
        return true;
    double from =
        fmax(example.start, fmin(example.time - CLIP_SECONDS / 2, example.end - CLIP_SECONDS));
    g_auto(Temporary) file = {0};
    if (temporary_make(&file, error) &&
        clip_write(example.recording, from, fmin(from + CLIP_SECONDS, example.end), CLIP_PREVIEW,
                   file.path, job, error))
        step->clip = temporary_read(&file, error);
    return step->clip != NULL;
}

typedef struct {
    Guide *guide;
    const Procedure *procedure;
    const GPtrArray *examples;
    bool clips;
    Job *job;
} Gathering;

static bool gather_step(int index, void *data, GError **error) {
    const Gathering *work = data;
    const Procedure *procedure = work->procedure;
    GuideStep *step = &work->guide->steps[index];
    step->step = task_graph_step(procedure->graph, index);
    step->time = time_of_new(procedure->segments, step->step->name);
    step->before = before_new(procedure->graph, index);
    step->remarks = remarks_new(procedure->graph, index);
    return still_of_step(&step->picture, procedure, index, work->examples->pdata[index],
                         PICTURE_SIDE, work->job, error) &&
           (!work->clips || cut_clip(step, work->job, error));
}

static char *summary_new(const Procedure *procedure) {
    int steps = task_graph_size(procedure->graph), recordings = 0;
    for (SegmentRun run = {0}; segments_next_run(procedure->segments, &run);)
        recordings++;
    g_autofree char *time = time_of_new(procedure->segments, NULL);
    GString *text = g_string_new("");
    g_string_printf(text, "%d step%s.", steps, steps == 1 ? "" : "s");
    if (time)
        g_string_append_printf(text, " The task takes %s, measured on %d recording%s.", time,
                               recordings, recordings == 1 ? "" : "s");
    return g_string_free(text, false);
}

static void warn_of_small_pictures(const Guide *guide, const Procedure *procedure, Job *job) {
    for (int i = 0; i < guide->count; i++) {
        const Recording *recording = guide->steps[i].picture.example.recording;
        if (recording && !g_file_test(recording->path, G_FILE_TEST_EXISTS)) {
            job_warn(job,
                     "%s has moved, so the guide has only its thumbnails; say where it is with "
                     "`stepwise report %s --recordings DIR`",
                     recording->path, procedure->folder);
            return;
        }
    }
}

Guide *guide_new(const Procedure *procedure, GuideOptions options, Job *job, GError **error) {
    g_autoptr(GPtrArray) examples = typical_examples_new(procedure, error);
    if (!examples)
        return NULL;
    g_autofree char *folder = g_canonicalize_filename(procedure->folder, NULL);
    g_autofree char *name = g_path_get_basename(folder);
    g_autoptr(Guide) guide = g_new0(Guide, 1);
    guide->title = g_utf8_make_valid(options.title ? options.title : name, -1);
    guide->summary = summary_new(procedure);
    guide->count = task_graph_size(procedure->graph);
    guide->steps = g_new0(GuideStep, guide->count);
    Gathering work = {guide, procedure, examples, options.clips, job};
    if (!job_parallel(job, "Choosing pictures", guide->count, gather_step, &work, error))
        return NULL;
    warn_of_small_pictures(guide, procedure, job);
    return g_steal_pointer(&guide);
}

void guide_free(Guide *guide) {
    if (!guide)
        return;
    for (GuideStep *step = guide->steps; step < guide->steps + guide->count; step++) {
        g_free(step->time);
        g_free(step->before);
        g_free(step->remarks);
        still_clear(&step->picture);
        g_bytes_unref(step->clip);
    }
    g_free(guide->steps);
    g_free(guide->title);
    g_free(guide->summary);
    g_free(guide);
}

#ifndef STEPWISE_HAVE_ZIP
GBytes *guide_to_docx(const Guide *guide G_GNUC_UNUSED, GError **error) {
    g_set_error(error, STEPWISE_ERROR, ERROR_USAGE,
                "this stepwise was built without libzip, so it writes no .docx; install libzip-dev "
                "and build it again, or write the guide as .html or .md");
    return NULL;
}
#endif
