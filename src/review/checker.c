#include "review/checker.h"

#include "base/labelling.h"
#include "review/sentences.h"
#include "review/strange.h"

/* Strictness 0 multiplies the thresholds by this, and 1 divides them. */
static const double LENIENCE_RANGE = 3;
/* Times vary at least this much in their logarithm, however alike a few demonstrations are. */
static const double LEAST_SPREAD = 0.15;
/* How many spreads from the middle a time is too long or too short. */
static const double TIME_LIMIT = 3;
/* The weight of a Stretch that is reported, beyond what the demonstrations have. */
static const double LEAST_STRANGE = 0.1;
/* A visit is no visit when this much of it looks like no known step. */
static const double MOSTLY = 0.9;

static Timing timing_of(const Checker *checker, int step) {
    g_autoptr(GArray) times = reference_times_of(checker->rules.reference, step);
    double count = times->len, middle = 0, variance = 0;
    if (count == 0)
        return (Timing){0};
    for (guint i = 0; i < times->len; i++)
        middle += log(g_array_index(times, double, i)) / count;
    for (guint i = 0; i < times->len; i++)
        variance += pow(log(g_array_index(times, double, i)) - middle, 2) / fmax(count - 1, 1);
    double row =
        log1p(0.5 / (recordings_at(checker->rules.reference.recordings, 0)->rate * exp(middle)));
    double error = hypot(checker->trials.timing_error, row);
    return (Timing){middle,
                    sqrt(fmax(variance + error * error, pow(LEAST_SPREAD, 2)) * (1 + 1 / count))};
}

bool checker_make(Checker *checker, Reference reference, const StepModel *model, double strictness,
                  Job *job, GError **error) {
    checker->model = model;
    if (!rules_make(&checker->rules, reference, error) ||
        !trials_run(&checker->trials, &checker->rules, model, job, error))
        return false;
    checker->lenience = pow(LENIENCE_RANGE, 1 - 2 * strictness);
    checker->timings = g_new(Timing, model->steps);
    for (int step = 0; step < model->steps; step++)
        checker->timings[step] = timing_of(checker, step);
    return true;
}

void checker_clear(Checker *checker) {
    rules_clear(&checker->rules);
    g_free(checker->timings);
}

typedef struct {
    const Checker *checker;
    const Recording *recording;
    Decoding decoding;
    Labelling labelling;
    GArray *visits, *deviations;
} Verdict;

static void verdict_clear(Verdict *verdict) {
    decoding_clear(&verdict->decoding);
    labelling_clear(&verdict->labelling);
    g_clear_pointer(&verdict->visits, g_array_unref);
    g_clear_pointer(&verdict->deviations, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

static double time_at(const Verdict *verdict, int row) {
    return recording_time(verdict->recording, row);
}

/* One half at the threshold, and toward 1 beyond it. */
static double confidence_past(double value, double threshold) {
    return 1 - 0.5 * pow(threshold / value, 2);
}

static void judge_strangeness(Verdict *verdict) {
    double threshold =
        (LEAST_STRANGE + verdict->checker->trials.strange) * verdict->checker->lenience;
    g_autoptr(GArray) stretches =
        strange_stretches_new(&verdict->decoding, verdict->checker->model, verdict->labelling.rows);
    for (guint i = 0; i < stretches->len; i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        Deviation deviation = {
            DEVIATION_UNKNOWN, -1, stretch.first,
            stretch.end,       -1, .confidence = confidence_past(stretch.weight, threshold)};
        if (stretch.weight > threshold)
            g_array_append_val(verdict->deviations, deviation);
    }
}

static bool is_unknown(const Verdict *verdict, int row) {
    for (guint i = 0; i < verdict->deviations->len; i++) {
        const Deviation *each = &g_array_index(verdict->deviations, Deviation, i);
        if (each->kind == DEVIATION_UNKNOWN && each->first <= row && row < each->end)
            return true;
    }
    return false;
}

/* Decoding passes through steps even where it sees none. Those visits are not the recording's. */
static void find_visits(Verdict *verdict) {
    Labelling *labelling = &verdict->labelling;
    g_autoptr(GArray) visits = visits_of_labelling(labelling);
    for (guint i = 0; i < visits->len; i++) {
        Visit visit = g_array_index(visits, Visit, i);
        int unknown = 0, own = 0;
        for (int row = visit.first; row < visit.end; row++) {
            own += labelling->step[row] >= 0;
            unknown += labelling->step[row] >= 0 && is_unknown(verdict, row);
        }
        for (int row = visit.first; unknown >= MOSTLY * own && row < visit.end; row++)
            labelling->step[row] = ROW_BACKGROUND;
    }
    verdict->visits = visits_of_labelling(labelling);
}

/* The most that any cell is believed to be of a step. */
static double highest_posterior(const Decoding *decoding, int step) {
    float highest = 0;
    for (int t = 0; t < decoding->posterior.occupancy.rows; t++)
        highest = fmaxf(highest, matrix_row(decoding->posterior.occupancy, t)[step]);
    return highest;
}

static void judge_order(Verdict *verdict) {
    g_autoptr(GArray) deviations =
        order_deviations_new(verdict->visits, &verdict->checker->rules, verdict->labelling.rows);
    Deviation *found = (Deviation *)deviations->data;
    for (guint i = 0; i < deviations->len; i++) {
        if (found[i].kind == DEVIATION_SKIPPED)
            found[i].confidence = 1 - highest_posterior(&verdict->decoding, found[i].step);
        found[i].confidence = (1 + found[i].confidence) / 2;
    }
    g_array_prepend_vals(verdict->deviations, found, deviations->len);
}

static bool is_repeated(const Verdict *verdict, int step) {
    for (guint i = 0; i < verdict->deviations->len; i++) {
        const Deviation *each = &g_array_index(verdict->deviations, Deviation, i);
        if (each->kind == DEVIATION_REPEATED && each->step == step)
            return true;
    }
    return false;
}

/* A step's time is that of all its visits, less their pauses and what is unknown in them. */
static void judge_time(Verdict *verdict, int step) {
    Timing timing = verdict->checker->timings[step];
    Deviation deviation = {.step = step, .other = -1};
    for (guint i = 0; i < verdict->visits->len; i++) {
        Visit visit = g_array_index(verdict->visits, Visit, i);
        if (visit.step != step)
            continue;
        for (int row = visit.first; row < visit.end; row++)
            deviation.time += verdict->labelling.step[row] < 0 || is_unknown(verdict, row)
                                  ? 0
                                  : time_at(verdict, row + 1) - time_at(verdict, row);
        if (visit.end - visit.first > deviation.end - deviation.first) {
            deviation.first = visit.first;
            deviation.end = visit.end;
        }
    }
    if (deviation.time == 0 || timing.spread == 0 || is_repeated(verdict, step))
        return;
    double spreads = (log(deviation.time) - timing.middle) / timing.spread;
    double limit = TIME_LIMIT * sqrt(verdict->checker->lenience);
    deviation.kind = spreads > 0 ? DEVIATION_TOO_LONG : DEVIATION_TOO_SHORT;
    deviation.confidence = confidence_past(fabs(spreads), limit);
    if (fabs(spreads) > limit)
        g_array_append_val(verdict->deviations, deviation);
}

static int compare_deviations(const void *a, const void *b) {
    return ((const Deviation *)a)->first - ((const Deviation *)b)->first;
}

static json_t *deviation_to_json(const Verdict *verdict, const Deviation *deviation) {
    Reference reference = verdict->checker->rules.reference;
    int step = deviation->step;
    double start = time_at(verdict, deviation->first), end = time_at(verdict, deviation->end);
    g_autofree char *sentence =
        deviation_sentence_new(deviation, reference, start, end,
                               step < 0 ? 0 : exp(verdict->checker->timings[step].middle));
    return json_pack("{ss ss? so so so ss}", "kind", deviation_kind_name(deviation->kind), "step",
                     step < 0 ? NULL : task_graph_step(reference.graph, step)->name, "start",
                     json_rounded(start, 3), "end", json_rounded(end, 3), "confidence",
                     json_rounded(deviation->confidence, 2), "message", sentence);
}

json_t *checker_judge(const Checker *checker, const Recording *recording, Segments *segments,
                      Job *job, GError **error) {
    g_auto(Verdict) verdict = {checker, recording,
                               .deviations = g_array_new(false, false, sizeof(Deviation))};
    Inference inference = check_inference();
    inference.order_weight *= (float)checker->lenience;
    if (!labelling_alloc(&verdict.labelling, recording->features.rows, error) ||
        !decode(&verdict.decoding, checker->model, recording->features, NULL, inference, error))
        return NULL;
    if (decoding_is_foreign(&verdict.decoding, checker->model, NULL))
        warn_of_foreign(job, recording->name);
    decoding_label(&verdict.decoding, checker->model, NULL, &verdict.labelling);
    judge_strangeness(&verdict);
    find_visits(&verdict);
    judge_order(&verdict);
    if (!labelling_to_segments(&verdict.labelling, recording, checker->rules.reference.graph,
                               segments, error))
        return NULL;
    for (int step = 0; step < checker->rules.steps; step++)
        judge_time(&verdict, step);
    g_array_sort(verdict.deviations, compare_deviations);
    json_t *list = json_array();
    for (guint i = 0; i < verdict.deviations->len; i++)
        json_array_append_new(
            list, deviation_to_json(&verdict, &g_array_index(verdict.deviations, Deviation, i)));
    return json_pack("{ss sb so}", "recording", recording->name, "ok", verdict.deviations->len == 0,
                     "deviations", list);
}
