/* The model knows which way each step runs. So a recording is also decoded from its end, and where
 * it is more like the steps that way, they are being undone. */
#include "review/course.h"

#include "math/quantile.h"
#include "model/decode.h"
#include "review/activity.h"

enum { MOST_MEASURED = 64, REACHES_IN_RECORDING = 100 };
/* Shares of the usual activity: effort rises between them. */
static const double STILL = 0.25, MOVING = 0.5;
/* A segment without any movement must still take its time. */
static const double LEAST_EFFORT = 0.01;
/* In likeness: what running backwards must gain at each row, and for each turn, over this share of
 * the usual recording. Lower finds shorter undoing, and more that is none. */
static const double BACKWARDS_COST = 0.03, TURN_COST = 0.02;
/* In the turn's units, for a change of step: one pair of swapped steps does not make a turn. */
static const double DISORDER = 0.0075;

static double *activity_at_new(const Pace *pace, Matrix features, int scale, GError **error) {
    return activity_new(features, (Columns){0, features.cols},
                        pace->reach * (scale ? WIDE_REACHES : 1), error);
}

double effort_of(const Pace *pace, int step, double near, double wide) {
    const Usual *usual = &pace->usual[step >= 0 ? step : task_graph_size(pace->reference.graph)];
    double share = fmin((near + 1e-9) / (usual->activity[0] + 1e-9),
                        (wide + 1e-9) / (usual->activity[1] + 1e-9));
    return CLAMP((share - STILL) / (MOVING - STILL), LEAST_EFFORT, 1);
}

double *effort_new(const Pace *pace, Matrix features, const int *steps, GError **error) {
    g_autofree double *wide = activity_at_new(pace, features, 1, error);
    double *effort = wide ? activity_at_new(pace, features, 0, error) : NULL;
    for (int t = 0; effort && t < features.rows; t++)
        effort[t] = effort_of(pace, steps ? steps[t] : ROW_BACKGROUND, effort[t], wide[t]);
    return effort;
}

/* Of a few recordings: each has a figure for every step, and last for the whole, or NAN. */
typedef struct {
    int count, steps;
    const Recording *recordings[MOST_MEASURED];
    Labelling labellings[MOST_MEASURED];
    double (*figures)[MOST_MEASURED];
} Sample;

static void sample_clear(Sample *sample) {
    for (int i = 0; i < sample->count; i++)
        labelling_clear(&sample->labellings[i]);
    g_free(sample->figures);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static double usual_figure(const Sample *sample, int step) {
    double *figures = sample->figures[step];
    int having = 0;
    for (int i = 0; i < sample->count; i++)
        if (!isnan(figures[i]))
            figures[having++] = figures[i];
    return having ? median_of(figures, having) : 0;
}

static bool measure_activities(Pace *pace, Sample *sample, int scale, GError **error) {
    for (int i = 0; i < sample->count; i++) {
        const Labelling *labelling = &sample->labellings[i];
        g_autofree double *activity =
            activity_at_new(pace, sample->recordings[i]->features, scale, error);
        if (!activity)
            return false;
        for (int step = 0; step <= sample->steps; step++)
            sample->figures[step][i] =
                activity_level(activity, labelling->rows,
                               step < sample->steps ? labelling->step : NULL, step, 0.5);
    }
    for (int step = 0; step <= sample->steps; step++)
        pace->usual[step].activity[scale] = usual_figure(sample, step);
    return true;
}

static bool measure_efforts(Pace *pace, Sample *sample, GError **error) {
    for (int i = 0; i < sample->count; i++) {
        const int *steps = sample->labellings[i].step;
        g_autofree double *effort = effort_new(pace, sample->recordings[i]->features, steps, error);
        if (!effort)
            return false;
        for (int step = 0; step < sample->steps; step++)
            sample->figures[step][i] = NAN;
        for (int t = 0; t < sample->labellings[i].rows; t++)
            if (steps[t] >= 0)
                sample->figures[steps[t]][i] = fmax(sample->figures[steps[t]][i], 0) + effort[t];
    }
    for (int step = 0; step < sample->steps; step++)
        pace->usual[step].effort = usual_figure(sample, step);
    return true;
}

bool pace_measure(Pace *pace, Reference reference, const StepModel *model, GError **error) {
    int steps = task_graph_size(reference.graph);
    *pace = (Pace){reference, model, MAX(1, (int)lroundf(model->view.rows / REACHES_IN_RECORDING)),
                   g_new0(Usual, steps + 1)};
    g_autoptr(GArray) chosen = reference_sample(reference, MOST_MEASURED);
    g_auto(Sample) sample = {(int)chosen->len, steps};
    sample.figures = g_malloc0_n(steps + 1, sizeof *sample.figures);
    for (int i = 0; i < sample.count; i++) {
        const Recording *recording = sample.recordings[i] =
            recordings_at(reference.recordings, g_array_index(chosen, int, i));
        if (!labelling_from_segments(&sample.labellings[i], recording,
                                     segments_of(reference.segments, recording->name),
                                     reference.graph, ROW_BACKGROUND, error))
            return false;
    }
    pace->before = task_graph_closure_new(reference.graph, error);
    return pace->before && measure_activities(pace, &sample, 0, error) &&
           measure_activities(pace, &sample, 1, error) && measure_efforts(pace, &sample, error);
}

void pace_clear(Pace *pace) {
    g_free(pace->usual);
    g_free(pace->before);
}

void course_clear(Course *course) {
    labelling_clear(&course->steps);
    g_free(course->backwards);
    g_free(course->effort);
}

/* Adds each cell's likeness to its rows; a decoding from the end counts for, the other against. */
static void add_likeness(double *gain, int rows, const Decoding *decoding, bool from_end) {
    for (int c = 0; c < decoding->cells.values.rows; c++)
        for (int t = decoding->cells.spans[c].first; t < decoding->cells.spans[c].end; t++)
            gain[from_end ? rows - 1 - t : t] +=
                from_end ? decoding->likeness[c] : -decoding->likeness[c];
}

/* Each change of step counts for the reading that has it if it follows the graph, and else against.
 */
static void add_disorder(double *gain, const Pace *pace, const Labelling *labelling,
                         bool from_end) {
    int steps = task_graph_size(pace->reference.graph);
    double weight = (from_end ? -DISORDER : DISORDER) * pace->model->view.rows;
    for (int t = 0, before = -1; t < labelling->rows; t++) {
        int step = labelling->step[t];
        int against = step < 0 || before < 0 ? 0
                                             : pace->before[step * steps + before] -
                                                   pace->before[before * steps + step];
        gain[from_end ? labelling->rows - 1 - t : t] += against * weight;
        before = step >= 0 ? step : before;
    }
}

/* The best path through two states. `lead` is how far the backward one is ahead, and replaces the
 * gains. Starting backwards counts as half a turn. */
static void choose_directions(bool *backwards, double *lead, int rows, double turn) {
    for (int t = 0; t < rows; t++)
        lead[t] += t == 0 ? -turn / 2 : CLAMP(lead[t - 1], -turn, turn);
    for (int t = rows - 1; t >= 0; t--)
        backwards[t] = t == rows - 1 ? lead[t] > 0 : lead[t] > (backwards[t + 1] ? -turn : turn);
}

bool course_follow(Course *course, const Pace *pace, const Recording *recording, SegmentRun run,
                   GError **error) {
    const StepModel *model = pace->model;
    int rows = recording->features.rows;
    g_auto(Decoding) onward = {0}, from_end = {0};
    g_auto(Matrix) reversed = {0};
    g_auto(Labelling) undone = {0};
    g_autofree double *gain = alloc_new(double, rows, error);
    if (!gain || !(course->backwards = alloc_new(bool, rows, error)) ||
        !labelling_from_segments(&course->steps, recording, run, pace->reference.graph,
                                 ROW_BACKGROUND, error) ||
        !(course->effort = effort_new(pace, recording->features, course->steps.step, error)) ||
        !labelling_alloc(&undone, rows, error) ||
        !join_reverse(&reversed, recording->features, pace->reference.reducer, error) ||
        !decode(&onward, model, recording->features, NULL, usual_inference(), error) ||
        !decode(&from_end, model, reversed, NULL, usual_inference(), error))
        return false;
    course->resemblance = onward.resemblance;
    decoding_label(&from_end, model, NULL, &undone);
    add_likeness(gain, rows, &onward, false);
    add_likeness(gain, rows, &from_end, true);
    for (int t = 0; t < rows; t++)
        gain[t] = (gain[t] - BACKWARDS_COST) * course->effort[t];
    add_disorder(gain, pace, &course->steps, false);
    add_disorder(gain, pace, &undone, true);
    for (int i = 0, first = 0, end = 0; i < run.count; i++) {
        recording_rows(recording, run.rows[i].start, run.rows[i].end, &first, &end);
        for (int t = first; isnan(run.rows[i].confidence) && t < end; t++)
            gain[t] = -INFINITY; /* the user's word */
    }
    choose_directions(course->backwards, gain, rows, TURN_COST * model->view.rows);
    for (int t = 0; t < rows; t++)
        if (course->backwards[t])
            course->steps.step[t] = undone.step[rows - 1 - t];
    g_free(course->effort);
    course->effort = effort_new(pace, recording->features, course->steps.step, error);
    return course->effort != NULL;
}
