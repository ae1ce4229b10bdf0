#include "review/checker.h"

#include "math/linear.h"
#include "review/sentences.h"
#include "review/strange.h"

enum { CONFIDENCE_LEVELS = 4 };

/* Strictness 0 multiplies the thresholds by this, and 1 divides them. */
static const double LENIENCE_RANGE = 3;
/* Times vary at least this much in their logarithm, however alike a few demonstrations are. */
static const double LEAST_SPREAD = 0.15;
/* How many spreads from the middle a time is too long or too short. */
static const double TIME_LIMIT = 3;
/* A visit is no visit when this much of it looks like no known step. */
static const double MOSTLY = 0.9;

static Timing timing_of(const Checker *checker, int step) {
    g_autoptr(GArray) times = reference_times_of(checker->model.rules.reference, step);
    double count = times->len, middle = 0, variance = 0;
    if (count == 0)
        return (Timing){0};
    for (guint i = 0; i < times->len; i++)
        middle += log(g_array_index(times, double, i)) / count;
    for (guint i = 0; i < times->len; i++)
        variance += pow(log(g_array_index(times, double, i)) - middle, 2) / fmax(count - 1, 1);
    double row = log1p(0.5 / (checker->model.rules.rate * exp(middle)));
    double error = hypot(checker->calibration.timing_error, row);
    return (Timing){middle,
                    sqrt(fmax(variance + error * error, pow(LEAST_SPREAD, 2)) * (1 + 1 / count))};
}

bool checker_make(Checker *checker, Reference reference, double strictness, Job *job,
                  GError **error) {
    const Rules *rules = &checker->model.rules;
    g_autoptr(GArray) examples = NULL;
    if (!step_model_fit(&checker->model, reference, &examples, error) ||
        !calibrate(&checker->calibration, rules, examples, job, error))
        return false;
    checker->lenience = pow(LENIENCE_RANGE, 1 - 2 * strictness);
    checker->timings = g_new(Timing, rules->steps);
    for (int step = 0; step < rules->steps; step++)
        checker->timings[step] = timing_of(checker, step);
    return true;
}

void checker_clear(Checker *checker) {
    step_model_clear(&checker->model);
    g_free(checker->timings);
}

typedef struct {
    const Checker *checker;
    const Recording *recording;
    Evidence evidence;
    GArray *visits, *deviations;
} Verdict;

static void verdict_clear(Verdict *verdict) {
    evidence_clear(&verdict->evidence);
    g_clear_pointer(&verdict->visits, g_array_unref);
    g_clear_pointer(&verdict->deviations, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

static double time_at(const Verdict *verdict, int row) {
    const Recording *recording = verdict->recording;
    return recording->start +
           (recording->end - recording->start) * row / verdict->evidence.scores.rows;
}

/* One half at the threshold, and toward 1 beyond it. */
static double confidence_past(double value, double threshold) {
    return 1 - 0.5 * pow(threshold / value, 2);
}

static void judge_strangeness(Verdict *verdict) {
    double threshold = verdict->checker->calibration.strange * verdict->checker->lenience;
    g_autoptr(GArray) stretches =
        strange_stretches_new(&verdict->evidence, &verdict->checker->model.rules);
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

/* A reading passes through steps even where it sees none. Those visits are not the recording's. */
static GArray *known_visits_new(const Verdict *verdict, VisitOptions options, GError **error) {
    GArray *visits =
        visits_read(verdict->evidence.scores, &verdict->checker->model.rules, options, NULL, error);
    for (int i = visits ? (int)visits->len - 1 : -1; i >= 0; i--) {
        Visit visit = g_array_index(visits, Visit, i);
        int unknown = 0;
        for (int row = visit.first; row < visit.end; row++)
            unknown += is_unknown(verdict, row);
        if (unknown >= MOSTLY * (visit.end - visit.first))
            g_array_remove_index(visits, i);
    }
    return visits;
}

/* A finding is the surer, the more doubt it survives. */
static bool judge_order(Verdict *verdict, GError **error) {
    const Rules *rules = &verdict->checker->model.rules;
    int rows = verdict->evidence.scores.rows;
    VisitOptions options = {
        (float)(verdict->checker->calibration.doubt * verdict->checker->lenience),
        verdict->evidence.tempo};
    verdict->visits = known_visits_new(verdict, options, error);
    if (!verdict->visits)
        return false;
    g_autoptr(GArray) deviations = order_deviations_new(verdict->visits, rules, rows);
    Deviation *found = (Deviation *)deviations->data;
    for (guint i = 0; i < deviations->len; i++)
        found[i].confidence = 0.5;
    for (int level = 0; deviations->len && level < CONFIDENCE_LEVELS; level++) {
        options.doubt *= 1.3F;
        g_autoptr(GArray) visits = known_visits_new(verdict, options, error);
        if (!visits)
            return false;
        g_autoptr(GArray) again = order_deviations_new(visits, rules, rows);
        for (guint i = 0; i < deviations->len; i++)
            for (guint j = 0; j < again->len; j++)
                if (g_array_index(again, Deviation, j).kind == found[i].kind &&
                    g_array_index(again, Deviation, j).step == found[i].step) {
                    found[i].confidence += (1 - found[i].confidence) * 0.45;
                    break;
                }
    }
    g_array_prepend_vals(verdict->deviations, found, deviations->len);
    return true;
}

static bool is_repeated(const Verdict *verdict, int step) {
    for (guint i = 0; i < verdict->deviations->len; i++) {
        const Deviation *each = &g_array_index(verdict->deviations, Deviation, i);
        if (each->kind == DEVIATION_REPEATED && each->step == step)
            return true;
    }
    return false;
}

/* A step's time is that of all its visits, less what is unknown in them. */
static void judge_time(Verdict *verdict, int step) {
    Timing timing = verdict->checker->timings[step];
    Deviation deviation = {.step = step, .other = -1};
    for (guint i = 0; i < verdict->visits->len; i++) {
        Visit visit = g_array_index(verdict->visits, Visit, i);
        if (visit.step != step)
            continue;
        for (int row = visit.first; row < visit.end; row++)
            deviation.time +=
                is_unknown(verdict, row) ? 0 : time_at(verdict, row + 1) - time_at(verdict, row);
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

static bool add_segments(const Verdict *verdict, Segments *segments, GError **error) {
    for (guint i = 0; i < verdict->visits->len; i++) {
        Visit visit = g_array_index(verdict->visits, Visit, i);
        double support = 0;
        for (int row = visit.first; row < visit.end; row++) {
            const float *parts =
                matrix_row(verdict->evidence.scores, row) + visit.step * STEP_PARTS;
            support += 1 + parts[vector_argmax(parts, STEP_PARTS)];
        }
        Segment segment = {
            verdict->recording->name, time_at(verdict, visit.first), time_at(verdict, visit.end),
            task_graph_step(verdict->checker->model.rules.reference.graph, visit.step)->name,
            support / (visit.end - visit.first)};
        if (!segments_add(segments, segment, error))
            return false;
    }
    return true;
}

static int compare_deviations(const void *a, const void *b) {
    return ((const Deviation *)a)->first - ((const Deviation *)b)->first;
}

static json_t *deviation_to_json(const Verdict *verdict, const Deviation *deviation) {
    Reference reference = verdict->checker->model.rules.reference;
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
                      GError **error) {
    g_auto(Verdict) verdict = {checker, recording,
                               .deviations = g_array_new(false, false, sizeof(Deviation))};
    g_auto(Matrix) rows = {0};
    if (!evidence_rows(&checker->model.rules, recording, &rows, error) ||
        !evidence_measure(&verdict.evidence, &checker->model.looks, &checker->model.rules, rows,
                          (EvidenceOptions){checker->calibration.least_clarity}, error))
        return NULL;
    judge_strangeness(&verdict);
    if (!judge_order(&verdict, error) || !add_segments(&verdict, segments, error))
        return NULL;
    for (int step = 0; step < checker->model.rules.steps; step++)
        judge_time(&verdict, step);
    g_array_sort(verdict.deviations, compare_deviations);
    json_t *list = json_array();
    for (guint i = 0; i < verdict.deviations->len; i++)
        json_array_append_new(
            list, deviation_to_json(&verdict, &g_array_index(verdict.deviations, Deviation, i)));
    return json_pack("{ss sb so}", "recording", recording->name, "ok", verdict.deviations->len == 0,
                     "deviations", list);
}
