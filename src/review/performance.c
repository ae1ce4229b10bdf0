#include "review/performance.h"

#include "review/effort_meter.h"

/* A go's strength is its summed probability, as a share of its step's usual segment. It counts from
 * the first; a deviation's odds are even at the second, and rise by the third. */
static const float COUNTS = 0.3F, EVEN = 0.45F, SLOPE = 5;
/* What has been seen of a step counts this much against the later ones that say it was skipped. */
static const float SEEN_WEIGHT = 3, MOST_SUPPORT = 2;
/* The log odds of a count that is off by one. */
static const double COUNT_ODDS = 1;
/* Of the task: a first step starts it anew after the first share if it follows a last one, and
 * otherwise after the second. */
static const double HALF = 0.5, MOST = 0.7;
/* Idle steps that end a performance which is complete, and one which is not. */
static const double SHORT_REST = 0.3, LONG_REST = 2;
/* Of a step that is done, to begin again. */
static const float UNFAVOURED = 0.3F;
/* A step is done with this share of its usual effort. */
static const double NEARLY = 0.9;
enum { MOST_OCCURRENCES = 4096 };

typedef struct {
    bool had;     /* a go at it counts */
    bool assumed; /* as done, since the first go that was seen comes after it */
    bool excused; /* and that is no fault */
    bool called_skipped;
    float seen, best; /* the strength of all that was seen of it, and of its best go */
    float support;    /* that of the goes at steps that need it */
    double seconds, effort;
    double since; /* of its first go */
    double due;   /* when a step that needs it began */
} Account;

typedef struct {
    int step; /* or -1 */
    double since;
    float strength;
    float earlier; /* the strength of the step's earlier go, where it may have only one */
    bool first;    /* of its step */
    bool backwards;
    double effort, done;
} Go;

struct Performance {
    const Tracking *tracking;
    PerformanceListener listener;
    int steps;
    Account *accounts;
    float *favour;
    GArray *occurrences;
    Go go, fresh; /* the last that counts, and one that does not yet */
    bool open, interrupted, paused;
    double start, idle, progress;
};

static const Step *step_of(const Performance *performance, int step) {
    return task_graph_step(performance->tracking->rules.reference.graph, step);
}

static bool precedes(const Performance *performance, int a, int b) {
    return rules_before(&performance->tracking->rules, a, b);
}

bool performance_has(const Performance *performance, int step) {
    return performance->accounts[step].had || performance->accounts[step].excused;
}

static bool is_missing(const Performance *performance, int step) {
    return !performance_has(performance, step) && !step_of(performance, step)->optional;
}

static double share_had(const Performance *performance) {
    int had = 0, all = 0;
    for (int step = 0; step < performance->steps; step++) {
        had += performance_has(performance, step);
        all += performance_has(performance, step) || is_missing(performance, step);
    }
    return all ? (double)had / all : 1;
}

static void weigh_steps(Performance *performance) {
    bool ending = share_had(performance) >= MOST;
    for (int step = 0; step < performance->steps; step++) {
        bool done = performance->accounts[step].had && !step_of(performance, step)->repeats &&
                    step != performance->go.step;
        performance->favour[step] = done && !ending ? UNFAVOURED : 1;
    }
}

static void forget(Performance *performance) {
    for (int step = 0; step < performance->steps; step++)
        performance->accounts[step] = (Account){.due = NAN};
    g_array_set_size(performance->occurrences, 0);
    performance->go.step = -1;
    performance->progress = 0;
}

Performance *performance_new(const Tracking *tracking, PerformanceListener listener) {
    Performance *performance = g_new(Performance, 1);
    int steps = tracking->rules.steps;
    *performance = (Performance){tracking,
                                 listener,
                                 steps,
                                 g_new(Account, steps),
                                 g_new(float, steps),
                                 g_array_new(false, false, sizeof(Occurrence)),
                                 .fresh = {-1},
                                 .start = NAN};
    forget(performance);
    weigh_steps(performance);
    return performance;
}

void performance_free(Performance *performance) {
    if (!performance)
        return;
    g_free(performance->accounts);
    g_free(performance->favour);
    g_array_unref(performance->occurrences);
    g_free(performance);
}

static void suspect(const Performance *performance, Deviation deviation, double since) {
    const Tracking *tracking = performance->tracking;
    if (deviation_breaks_rule(&deviation, &tracking->rules, tracking->timings) &&
        performance->listener.suspect(performance->listener.data, deviation, since) &&
        deviation.kind == DEVIATION_SKIPPED)
        performance->accounts[deviation.step].called_skipped = true;
}

static double odds_of_strength(float strength) {
    return SLOPE * (strength - EVEN);
}

static void suspect_skip(const Performance *performance, int step, float support, int other,
                         double since) {
    float seen = performance->accounts[step].seen;
    suspect(
        performance,
        (Deviation){DEVIATION_SKIPPED, step, .other = other,
                    .odds = odds_of_strength(fminf(support, MOST_SUPPORT) - SEEN_WEIGHT * seen)},
        since);
}

static void suspect_time(const Performance *performance, int step, DeviationKind kind) {
    const Tracking *tracking = performance->tracking;
    Account account = performance->accounts[step];
    double excess = timing_excess(tracking->timings[step], account.seconds, tracking->rate);
    if (kind == DEVIATION_TOO_LONG ? excess > 0 : excess < 0)
        suspect(performance,
                (Deviation){kind, step, .other = -1, .odds = odds_of_time(excess),
                            .time = account.seconds},
                account.since);
}

/* Too many show at once, and too few when the work has moved on: to `next`, or with -1 to its end.
 */
static void suspect_counts(const Performance *performance, int next) {
    const Rules *rules = &performance->tracking->rules;
    const TaskGraph *graph = rules->reference.graph;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Deviation));
    count_deviations_add(found, performance->occurrences, rules);
    for (guint i = 0; i < found->len; i++) {
        Deviation each = g_array_index(found, Deviation, i);
        const Loop *loop = task_graph_loop(graph, task_graph_loop_of(graph, each.step));
        bool left =
            next < 0 || (loop_place(loop, next) < 0 && precedes(performance, each.step, next));
        each.odds = COUNT_ODDS + log(MAX(loop->least - each.count, each.count - loop->most));
        if (each.count > loop->most || (left && !performance->accounts[each.step].excused))
            suspect(performance, each, performance->accounts[each.step].since);
    }
}

/* `gained` is what the present cell added to its strength. */
static void suspect_go(Performance *performance, float gained) {
    const Tracking *tracking = performance->tracking;
    Go go = performance->go;
    int overtaken = -1;
    for (int step = 0; step < performance->steps; step++) {
        Account *account = &performance->accounts[step];
        if (account->had && precedes(performance, go.step, step) &&
            (overtaken < 0 || account->best > performance->accounts[overtaken].best))
            overtaken = step;
        if (!is_missing(performance, step) || !precedes(performance, step, go.step))
            continue;
        account->due = fmin(account->due, go.since);
        Deviation order = {DEVIATION_OUT_OF_ORDER, step, .other = go.step};
        if (!deviation_breaks_rule(&order, &tracking->rules, tracking->timings))
            continue; /* it may still come */
        account->support += go.strength - gained < 1 ? gained : 0;
        suspect_skip(performance, step, account->support, go.step, account->due);
    }
    if (go.first && overtaken >= 0)
        suspect(performance,
                (Deviation){DEVIATION_OUT_OF_ORDER, go.step, .other = overtaken,
                            .odds = odds_of_strength(
                                fminf(go.strength, performance->accounts[overtaken].best))},
                go.since);
    if (go.earlier > 0)
        suspect(performance,
                (Deviation){DEVIATION_REPEATED, go.step, .other = -1,
                            .odds = odds_of_strength(fminf(go.strength, go.earlier))},
                go.since);
    else
        suspect_time(performance, go.step, DEVIATION_TOO_LONG);
}

static void finish(Performance *performance, double end) {
    double seen = 0;
    int count = 0;
    for (int step = 0; step < performance->steps; step++) {
        Account account = performance->accounts[step];
        if (is_missing(performance, step))
            suspect_skip(performance, step, fmaxf(account.support, 1), -1, fmin(account.due, end));
        else if (account.had && !account.excused && step != performance->go.step &&
                 !step_of(performance, step)->repeats)
            suspect_time(performance, step, DEVIATION_TOO_SHORT);
        seen += fminf(account.seen / COUNTS / 2, 1);
        count += account.had || !step_of(performance, step)->optional;
    }
    suspect_counts(performance, -1);
    performance->open = false;
    performance->listener.finished(performance->listener.data, performance->start, end,
                                   fmin(seen / MAX(count, 1), 1));
}

static float transition(const Performance *performance, int from, int to) {
    return expf(
        matrix_row(performance->tracking->causal.model->parameters.dynamics.transitions, from)[to]);
}

/* Whether recordings often go that way, beside the commonest start or end. */
static bool is_usual(const Performance *performance, int step, bool as_start) {
    int outside = performance->steps;
    float most = 0;
    for (int other = 0; other < outside; other++)
        most = fmaxf(most, as_start ? transition(performance, outside, other)
                                    : transition(performance, other, outside));
    return 4 * (as_start ? transition(performance, outside, step)
                         : transition(performance, step, outside)) >=
           most;
}

static bool starts_anew(const Performance *performance, int step) {
    int last = performance->go.step;
    bool had = performance->accounts[step].had, repeats = step_of(performance, step)->repeats;
    if (!performance->open)
        return last < 0 || had || !step_of(performance, step)->optional;
    double share = share_had(performance);
    bool first = is_usual(performance, step, true), ended = is_usual(performance, last, false);
    bool as_usual =
        transition(performance, last, step) > transition(performance, last, performance->steps) *
                                                  transition(performance, performance->steps, step);
    if (share == 1 && had && !repeats && ended)
        return true;
    if (!first || (as_usual && (repeats || !had)))
        return false;
    return share >= (ended ? HALF : MOST) && (had || precedes(performance, step, last));
}

static void add_occurrence(Performance *performance, int step, double since) {
    if (performance->occurrences->len < MOST_OCCURRENCES)
        g_array_append_val(performance->occurrences, ((Occurrence){step, since, since}));
    suspect_counts(performance, step);
}

static void begin(Performance *performance, Go go) {
    bool first_of_all = isnan(performance->start);
    if (performance->open)
        finish(performance, go.since);
    forget(performance);
    performance->open = true;
    performance->start = go.since;
    performance->accounts[go.step].seen = go.strength;
    for (int step = 0; first_of_all && step < performance->steps; step++)
        performance->accounts[step].assumed = precedes(performance, step, go.step);
    performance->listener.begun(performance->listener.data);
}

static void count_go(Performance *performance, Go go) {
    Account *accounts = performance->accounts, *own = &accounts[go.step];
    bool undoing = go.backwards && performance->go.step >= 0;
    if (!undoing && starts_anew(performance, go.step))
        begin(performance, go);
    for (int step = 0; step < performance->steps; step++) {
        bool unseen = performance->interrupted || go.backwards;
        if (unseen && precedes(performance, step, go.step) && !accounts[step].had)
            accounts[step].excused = true;
        if (go.backwards && (precedes(performance, go.step, step) || step == performance->go.step))
            accounts[step] = (Account){.due = NAN};
    }
    own->excused |= performance->interrupted;
    performance->interrupted = false;
    go.first = !own->had;
    go.earlier = step_of(performance, go.step)->repeats ? 0 : own->best;
    own->since = own->had ? own->since : go.since;
    own->had = true;
    performance->go = go;
    if (performance->open && !go.backwards)
        add_occurrence(performance, go.step, go.since);
    weigh_steps(performance);
}

/* By effort and by phase, which keeps a slow worker from finishing early. */
static void advance_go(const Performance *performance, Go *go, TrackedCell cell, float gained) {
    const Tracking *tracking = performance->tracking;
    Belief belief = cell.beliefs[go->step];
    double half_phase = 0.5 / tracking->causal.phases;
    double through = CLAMP((belief.through - half_phase) / fmax(1 - 2 * half_phase, 0.1), 0, 1);
    bool backwards = belief.backwards > (go->backwards ? 0.3F : 0.7F);
    double usual = fmax(NEARLY * tracking->pace.usual[go->step].effort / tracking->rate, 1e-9);
    double effort = cell.effort * cell.seconds;
    go->strength += gained;
    if (backwards) {
        go->done = go->backwards ? fmin(go->done, through) : through;
        go->effort = go->done * usual;
    } else if (step_of(performance, go->step)->repeats) {
        go->done = fmin((performance->accounts[go->step].effort + effort) / usual, 1);
    } else {
        go->effort += effort;
        double spent = fmin(go->effort / usual, 1);
        go->done = fmax(go->done, tracking->causal.phases > 1 ? (spent + through) / 2 : spent);
    }
    go->backwards = backwards;
}

static void follow_step(Performance *performance, TrackedCell cell) {
    const Tracking *tracking = performance->tracking;
    float usual = fmaxf(tracking->causal.lengths[cell.step], 1);
    float gained = cell.beliefs[cell.step].probability * (float)cell.effort / usual;
    Go *go = cell.step == performance->go.step ? &performance->go : &performance->fresh;
    if (go->step != cell.step)
        *go = (Go){cell.step, cell.since,
                   .effort = (cell.time - cell.seconds - cell.since) * cell.effort};
    advance_go(performance, go, cell, gained);
    if (go == &performance->fresh && go->strength >= COUNTS) {
        count_go(performance, *go);
        gained = go->strength;
        go = &performance->go;
    } else if (go == &performance->go && performance->paused && performance->open) {
        add_occurrence(performance, cell.step, cell.since);
    }
    Account *account = &performance->accounts[cell.step];
    account->effort += cell.effort * cell.seconds;
    if (go != &performance->go)
        return;
    performance->fresh.step = -1;
    account->seconds += gained == go->strength ? cell.time - go->since : cell.seconds;
    account->best = go->backwards ? 0 : fmaxf(account->best, go->strength);
    if (performance->open && !go->backwards)
        suspect_go(performance, gained);
}

/* Going back to a step gives up those that come after it, until the work passes them again. */
static double done_of(const Performance *performance, int step) {
    const Account *account = &performance->accounts[step];
    Go go = performance->go, fresh = performance->fresh;
    bool onward = fresh.step >= 0 && !performance->accounts[fresh.step].had && !fresh.backwards &&
                  (performance->open || go.step < 0);
    if (onward && step == fresh.step)
        return fresh.done;
    if (step == go.step)
        return go.done;
    if (!account->had)
        return account->assumed || account->excused;
    if (step_of(performance, step)->repeats && step_of(performance, go.step)->repeats)
        return fmin(account->effort * performance->tracking->rate /
                        fmax(NEARLY * performance->tracking->pace.usual[step].effort, 1e-9),
                    1);
    return !(precedes(performance, go.step, step) && (go.backwards || go.earlier > 0));
}

/* It closes this share of its distance in a cell of full effort, so it neither jumps nor moves
 * while the work stands still. */
static void move_progress(Performance *performance, double effort) {
    static const double CLOSING = 0.5;
    double done = 0, whole = 0;
    for (int step = 0; step < performance->steps; step++) {
        bool counts = performance->accounts[step].had || !step_of(performance, step)->optional;
        double worth = counts ? performance->tracking->pace.usual[step].effort : 0;
        done += worth * done_of(performance, step);
        whole += worth;
    }
    if (whole > 0 && effort >= EFFORT_STILL)
        performance->progress += CLOSING * effort * (done / whole - performance->progress);
}

/* A step that has been called skipped is not waited for once a last step is done. */
static bool is_complete(const Performance *performance) {
    Go go = performance->go;
    if (!performance->open || go.backwards)
        return false;
    for (int step = 0; step < performance->steps; step++)
        if (is_missing(performance, step) &&
            !(performance->accounts[step].called_skipped && is_usual(performance, go.step, false)))
            return false;
    return go.done >= HALF || step_of(performance, go.step)->repeats;
}

void performance_add(Performance *performance, TrackedCell cell) {
    const Tracking *tracking = performance->tracking;
    bool working = cell.beliefs && cell.step >= 0;
    for (int step = 0; cell.beliefs && step < performance->steps; step++)
        performance->accounts[step].seen += cell.beliefs[step].probability * (float)cell.effort /
                                            fmaxf(tracking->causal.lengths[step], 1);
    if (working) {
        follow_step(performance, cell);
        move_progress(performance, cell.effort);
    }
    performance->paused = !working;
    performance->idle =
        working && cell.effort >= EFFORT_STILL ? 0 : performance->idle + cell.seconds;
    if (!performance->open)
        return;
    double rest = performance->idle / tracking_step_seconds(tracking);
    int last = performance->go.step;
    if (rest >= SHORT_REST && ((is_complete(performance) && !step_of(performance, last)->repeats) ||
                               (rest >= LONG_REST && share_had(performance) >= MOST &&
                                is_usual(performance, last, false))))
        finish(performance, cell.time - performance->idle);
}

void performance_interrupt(Performance *performance) {
    forget(performance);
    performance->open = false;
    performance->interrupted = true;
    performance->fresh.step = -1;
    weigh_steps(performance);
}

void performance_end(Performance *performance, double time) {
    if (is_complete(performance))
        finish(performance, time - performance->idle);
}

bool performance_is_open(const Performance *performance) {
    return performance->open;
}

double performance_idle(const Performance *performance) {
    return performance->idle;
}

double performance_progress(const Performance *performance) {
    return performance->progress;
}

double performance_step_progress(const Performance *performance, int step) {
    return step < 0                          ? 0
           : step == performance->go.step    ? performance->go.done
           : step == performance->fresh.step ? performance->fresh.done
                                             : 0;
}

bool performance_allows_next(const Performance *performance, int given, int step) {
    const TaskGraph *graph = performance->tracking->rules.reference.graph;
    int present = given >= 0 ? given : performance->go.step;
    if (!performance->open && (given < 0 || given == performance->go.step))
        return is_usual(performance, step, true);
    int loop = task_graph_loop_of(graph, present);
    if (loop >= 0) {
        const Loop *own = task_graph_loop(graph, loop);
        int onward = (loop_place(own, present) + 1) % loop_size(own);
        if (onward > 0 || loop_place(own, step) >= 0)
            return loop_place(own, step) == onward;
    }
    bool goes_on = performance->open &&
                   (present == performance->go.step || !starts_anew(performance, present));
    bool had = goes_on && performance_has(performance, step);
    if (had || (precedes(performance, step, present) &&
                (step_of(performance, step)->optional || performance->accounts[step].assumed)))
        return false;
    /* A step that was passed over is no longer waited for. */
    for (int other = 0; other < performance->steps; other++)
        if (precedes(performance, other, step) && other != present &&
            !step_of(performance, other)->optional && !precedes(performance, other, present) &&
            !(goes_on && performance_has(performance, other)))
            return false;
    return true;
}

const float *performance_favour(const Performance *performance) {
    return performance->favour;
}
