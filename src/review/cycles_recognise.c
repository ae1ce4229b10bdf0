/* The steps are read with the task free to start again, and their sequence is then divided into
 * the cycles that break the fewest rules. */
#include "review/cycle_cuts.h"
#include "review/cycles.h"
#include "review/deviations.h"

/* A cycle costs this many deviations, so that equal readings take the fewer cycles. */
static const double CYCLE_COST = 0.25;
/* What a pause of two seconds or more speaks for a new cycle. */
static const double PAUSE_BONUS = 0.4, WHOLE_PAUSE = 2;
/* A break is sought this far into the visits on either side. */
static const double ZONE = 0.75;

typedef struct {
    const Rules *rules;
    const Recording *recording;
    const Visit *visits; /* in the recording's own rows */
    int count;
    const Rest *idle;
} Sequence;

/* The break before a visit, were it to start a cycle. */
static Span break_before(const Sequence *sequence, int index) {
    Visit before = sequence->visits[index - 1], after = sequence->visits[index];
    Span zone = {before.end - (int)(ZONE * (before.end - before.first)),
                 after.first + (int)(ZONE * (after.end - after.first))};
    Span gap = break_within(sequence->recording, sequence->idle, zone, after.first);
    return gap.end > gap.first ? gap : (Span){before.end, after.first};
}

static double cycle_cost(const Sequence *sequence, int first, int end) {
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(Visit));
    g_array_append_vals(visits, sequence->visits + first, end - first);
    g_autoptr(GArray) deviations = order_deviations_new(visits, sequence->rules, 0);
    return CYCLE_COST + deviations->len;
}

/* start_of[end] gets where the best last cycle of the visits before `end` starts. */
static void divide(const Sequence *sequence, int *start_of) {
    int longest = 2 * sequence->rules->steps + 2;
    g_autofree double *cost = g_new0(double, sequence->count + 1);
    for (int end = 1; end <= sequence->count; end++) {
        cost[end] = INFINITY;
        for (int first = MAX(end - longest, 0); first < end; first++) {
            double total = cost[first] + cycle_cost(sequence, first, end);
            if (total < cost[end]) {
                cost[end] = total;
                start_of[end] = first;
            }
        }
        Span gap = end < sequence->count ? break_before(sequence, end) : (Span){0};
        cost[end] -=
            PAUSE_BONUS * fmin((gap.end - gap.first) / sequence->recording->rate / WHOLE_PAUSE, 1);
    }
}

/* Filming starts and stops at any moment, so a scrap at either end is no cycle. */
static bool is_scrap(const Sequence *sequence, int first, int end) {
    int required = 0;
    for (int step = 0; step < sequence->rules->steps; step++)
        required += !task_graph_step(sequence->rules->reference.graph, step)->optional;
    return (first == 0) != (end == sequence->count) && 2 * (end - first) <= required;
}

static GArray *spans_new(const Sequence *sequence) {
    g_autofree int *start_of = g_new0(int, sequence->count + 1);
    divide(sequence, start_of);
    GArray *spans = g_array_new(false, false, sizeof(Span));
    Span busy = busy_span(sequence->recording, sequence->idle);
    for (int end = sequence->count; end > 0; end = start_of[end]) {
        int first = start_of[end];
        Span span = {first > 0 ? break_before(sequence, first).end
                               : MAX(busy.first, sequence->visits[0].first),
                     end < sequence->count ? break_before(sequence, end).first
                                           : MIN(busy.end, sequence->visits[end - 1].end)};
        if (!is_scrap(sequence, first, end))
            g_array_prepend_val(spans, span);
    }
    return spans;
}

static bool recognise(GPtrArray *cycles, const Recording *recording, const Rules *rules,
                      const StepModel *model, Job *job, GError **error) {
    Inference inference = check_inference();
    inference.cyclic = true;
    g_autofree Rest *idle = idle_rows_new(recording, error);
    g_autoptr(GArray) visits =
        idle ? visits_decode(model, recording->features, inference, error) : NULL;
    if (!visits)
        return false;
    Sequence sequence = {rules, recording, (const Visit *)visits->data, (int)visits->len, idle};
    g_autoptr(GArray) spans = spans_new(&sequence);
    return job_progress(job, NULL, 0, 0, error) &&
           cycles_append(cycles, recording, spans, job, error);
}

GPtrArray *cycles_recognise(const GPtrArray *recordings, Reference reference,
                            const StepModel *model, Job *job, GError **error) {
    g_auto(Rules) rules = {0};
    if (!rules_make(&rules, reference, error))
        return NULL;
    g_autoptr(GPtrArray) cycles = recordings_new();
    for (int r = 0; r < (int)recordings->len; r++)
        if (!recognise(cycles, recordings_at(recordings, r), &rules, model, job, error))
            return NULL;
    return cycles_need_some(cycles, recordings, error) ? g_steal_pointer(&cycles) : NULL;
}
