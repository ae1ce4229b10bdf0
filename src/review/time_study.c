#include "review/time_study.h"

#include "formats/csv.h"
#include "math/quantile.h"

static const char *const STATISTICS[] = {"mean",   "deviation",     "least", "low_quartile",
                                         "median", "high_quartile", "most"};

/* A step's time is unsure when its segments' confidence, weighted by length, is below this. */
static const double SURE = 0.7;
/* Tukey's fences, in distances between the quartiles. Steps get the far one, or some step of most
 * cycles would pass it by chance. */
static const double CYCLE_FENCE = 1.5, STEP_FENCE = 3;
enum { LEAST_CYCLES_FOR_FENCES = 5 };

static json_t *seconds(double value) {
    return json_rounded(value, 3);
}

/* Sorts the values. */
static json_t *spread_new(double *values, int count) {
    sort_doubles(values, count);
    double mean = count ? 0 : NAN, squares = 0;
    for (int i = 0; i < count; i++)
        mean += values[i] / count;
    for (int i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    json_t *spread =
        json_pack("{si so so}", "count", count, STATISTICS[0], seconds(mean), STATISTICS[1],
                  seconds(count ? sqrt(squares / MAX(count - 1, 1)) : NAN));
    for (int quarter = 0; quarter <= 4; quarter++)
        json_object_set_new(spread, STATISTICS[2 + quarter],
                            seconds(quantile_of_sorted(values, count, quarter / 4.0)));
    return spread;
}

/* Where rows overlap, the earlier start has the time. */
static json_t *cycle_new(const TaskGraph *graph, const Recording *recording, SegmentRun run,
                         double *times) {
    int size = task_graph_size(graph);
    double *right = times + size; /* the seconds of each that are expected to be right */
    for (int i = 0; i < 2 * size; i++)
        times[i] = 0;
    double reached = recording->start, duration = recording->end - recording->start, busy = 0;
    for (const Segment *row = run.rows; run.count-- > 0; row++) {
        double time = fmax(0, fmin(row->end, recording->end) - fmax(row->start, reached));
        int step = task_graph_find(graph, row->step);
        reached = fmax(reached, row->end);
        if (step >= 0) {
            times[step] += time;
            right[step] += time * (isnan(row->confidence) ? 1 : row->confidence);
            busy += time;
        }
    }
    json_t *steps = json_array(), *unsure = json_array();
    for (int step = 0; step < size; step++) {
        json_array_append_new(steps, seconds(times[step]));
        if (right[step] < SURE * times[step])
            json_array_append_new(unsure, json_string(task_graph_step(graph, step)->name));
    }
    json_t *columns = json_pack("{ss*}", "task", recording->task);
    json_object_update(columns, recording->columns);
    return json_pack("{ss so so so so so so s[] so}", "recording", recording->name, "start",
                     seconds(recording->start), "end", seconds(recording->end), "duration",
                     seconds(duration), "idle", seconds(fmax(0, duration - busy)), "steps", steps,
                     "unsure", unsure, "odd", "columns", columns);
}

/* "long", "short" or NULL. Times are no finer than the resolution, and so neither are fences. */
static const char *outside_fences(double time, const json_t *spread, double fence,
                                  double resolution) {
    double low = json_get_number(spread, "low_quartile"),
           high = json_get_number(spread, "high_quartile");
    double reach = fence * fmax(high - low, resolution);
    if (json_get_number(spread, "count") < LEAST_CYCLES_FOR_FENCES)
        return NULL;
    return time > high + reach ? "long" : time < low - reach ? "short" : NULL;
}

static void mark_if_odd(json_t *cycle, const json_t *study, const TaskGraph *graph) {
    json_t *odd = json_object_get(cycle, "odd");
    double resolution = json_get_number(study, "resolution");
    const char *how = outside_fences(json_get_number(cycle, "duration"),
                                     json_object_get(study, "cycle_time"), CYCLE_FENCE, resolution);
    if (how)
        json_array_append_new(odd, json_sprintf("the cycle is %s", how));
    for (int i = 0; i < task_graph_size(graph); i++) {
        const Step *step = task_graph_step(graph, i);
        const json_t *all = json_array_get(json_object_get(study, "steps"), i);
        double time = json_number_value(json_array_get(json_object_get(cycle, "steps"), i));
        if (time > 0)
            how = outside_fences(time, json_object_get(all, "time"), STEP_FENCE, resolution);
        else
            how = step->optional ? NULL : "missing";
        if (how)
            json_array_append_new(odd, json_sprintf("%s is %s", step->name, how));
    }
}

typedef struct {
    json_t *spread;
    const char *fastest, *slowest; /* recordings; NULL when no cycle has the time */
} Column;

/* Sums up one member of the cycles; of "steps", one step's time where it is not 0. */
static Column column_of(const json_t *cycles, const char *key, int step, double *values) {
    Column column = {0};
    int count = 0;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < json_array_size(cycles); i++) {
        const json_t *cycle = json_array_get(cycles, i), *member = json_object_get(cycle, key);
        double value = json_number_value(step >= 0 ? json_array_get(member, step) : member);
        if (step >= 0 && value == 0)
            continue;
        values[count++] = value;
        column.fastest = value < least ? json_get_text(cycle, "recording") : column.fastest;
        column.slowest = value > most ? json_get_text(cycle, "recording") : column.slowest;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    column.spread = spread_new(values, count);
    return column;
}

/* The step's longest segment in the recording. */
static json_t *example_new(const Segments *segments, const char *recording, const char *step) {
    SegmentRun run = recording ? segments_of(segments, recording) : (SegmentRun){0};
    const Segment *longest = NULL;
    for (const Segment *row = run.rows; run.count-- > 0; row++)
        if (g_str_equal(row->step, step) &&
            (!longest || row->end - row->start > longest->end - longest->start))
            longest = row;
    return longest ? json_pack("{ss so so}", "recording", recording, "start",
                               seconds(longest->start), "end", seconds(longest->end))
                   : json_null();
}

static json_t *pauses_new(const GPtrArray *recordings, double *values) {
    int count = 0;
    for (int i = 1; i < (int)recordings->len; i++) {
        const Recording *before = recordings_at(recordings, i - 1),
                        *after = recordings_at(recordings, i);
        if (g_str_equal(before->path, after->path) && after->start >= before->end - 1e-3)
            values[count++] = fmax(0, after->start - before->end);
    }
    return spread_new(values, count);
}

json_t *time_study_new(const TaskGraph *graph, const GPtrArray *recordings,
                       const Segments *segments, GError **error) {
    g_autofree double *values =
        alloc_new(double, MAX(recordings->len, 2 * graph->steps->len), error);
    if (!values)
        return NULL;
    json_t *cycles = json_array(), *steps = json_array();
    double resolution = 0, widest = 0;
    for (int i = 0; i < (int)recordings->len; i++) {
        const Recording *recording = recordings_at(recordings, i);
        resolution = fmax(resolution, 1 / recording->rate);
        json_array_append_new(
            cycles, cycle_new(graph, recording, segments_of(segments, recording->name), values));
    }
    const char *most_variable = NULL;
    for (int step = 0; step < task_graph_size(graph); step++) {
        const char *name = task_graph_step(graph, step)->name;
        Column column = column_of(cycles, "steps", step, values);
        if (json_get_number(column.spread, "deviation") > widest) {
            widest = json_get_number(column.spread, "deviation");
            most_variable = name;
        }
        json_array_append_new(
            steps, json_pack("{ss ss? so so so}", "name", name, "value",
                             STEP_VALUE_NAMES[task_graph_step(graph, step)->notes.value], "time",
                             column.spread, "fastest", example_new(segments, column.fastest, name),
                             "slowest", example_new(segments, column.slowest, name)));
    }
    Column whole = column_of(cycles, "duration", -1, values);
    json_t *study = json_pack(
        "{so so so so so ss? ss? ss? so}", "resolution", json_rounded(resolution, 4), "cycles",
        cycles, "cycle_time", whole.spread, "idle", column_of(cycles, "idle", -1, values).spread,
        "between", pauses_new(recordings, values), "fastest", whole.fastest, "slowest",
        whole.slowest, "most_variable", most_variable, "steps", steps);
    for (size_t i = 0; i < json_array_size(cycles); i++)
        mark_if_odd(json_array_get(cycles, i), study, graph);
    return study;
}

static void append_number(GString *csv, const json_t *number) {
    g_string_append_c(csv, ',');
    if (json_is_number(number))
        g_string_append_printf(csv, "%.3f", json_number_value(number));
}

static void append_cycle(GString *csv, const json_t *study, const json_t *cycle) {
    static const char *const times[] = {"start", "end", "duration", "idle"};
    const char *name = json_get_text(cycle, "recording");
    csv_append_text(csv, name);
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        append_number(csv, json_object_get(cycle, times[i]));
    const json_t *steps = json_object_get(cycle, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        append_number(csv, json_array_get(steps, i));
    append_number(csv, json_object_get(study, "resolution"));
    g_string_append(csv, g_strcmp0(name, json_get_text(study, "fastest")) == 0   ? ",fastest\n"
                         : g_strcmp0(name, json_get_text(study, "slowest")) == 0 ? ",slowest\n"
                                                                                 : ",\n");
}

static void append_statistic(GString *csv, const json_t *study, const char *name) {
    g_string_append_printf(csv, "(%s),,", name);
    append_number(csv, json_object_get(json_object_get(study, "cycle_time"), name));
    append_number(csv, json_object_get(json_object_get(study, "idle"), name));
    const json_t *steps = json_object_get(study, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        append_number(csv,
                      json_object_get(json_object_get(json_array_get(steps, i), "time"), name));
    append_number(csv, json_object_get(study, "resolution"));
    g_string_append_c(csv, ',');
    const char *most_variable = json_get_text(study, "most_variable");
    if (most_variable && g_str_equal(name, "deviation")) {
        g_autofree char *note = g_strconcat("varies most: ", most_variable, NULL);
        csv_append_text(csv, note);
    }
    g_string_append_c(csv, '\n');
}

char *time_study_to_csv(const json_t *study) {
    const json_t *steps = json_object_get(study, "steps"),
                 *cycles = json_object_get(study, "cycles");
    GString *csv = g_string_new("cycle,start,end,cycle_time,idle");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        g_string_append_c(csv, ',');
        csv_append_text(csv, json_get_text(json_array_get(steps, i), "name"));
    }
    g_string_append(csv, ",resolution,note\n");
    for (size_t i = 0; i < json_array_size(cycles); i++)
        append_cycle(csv, study, json_array_get(cycles, i));
    for (size_t i = 0; i < G_N_ELEMENTS(STATISTICS); i++)
        append_statistic(csv, study, STATISTICS[i]);
    return g_string_free(csv, false);
}
