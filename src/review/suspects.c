#include "review/suspects.h"

#include <math.h>

/* A repeat is likelier than its weaker go, by these odds. */
static const float REPEAT_ODDS = 0.7F;
/* Even odds are at this many deviations from the usual time. With few demonstrations the deviation
 * itself is uncertain, and a fault takes the second. */
static const double TIME_LIMIT = 2.5, GROSS_TIME = 3.5;
/* The odds grow with this power of the excess. */
static const double POWER = 5;

double odds_of_time(double excess) {
    return POWER * log(fabs(excess) / TIME_LIMIT);
}

double odds_of_strange(double weight) {
    return POWER * log(weight / STRANGE_WEIGHT);
}

bool deviation_breaks_rule(const Deviation *deviation, const Rules *rules, const Timing *timings) {
    int first = deviation->early ? deviation->other : deviation->step;
    int second = deviation->early ? deviation->step : deviation->other;
    switch (deviation->kind) {
    case DEVIATION_OUT_OF_ORDER:
        return rules->reference.edges_confirmed ||
               rules_shown(rules, first, second) >= RULE_DEMONSTRATIONS;
    case DEVIATION_TOO_LONG:
    case DEVIATION_TOO_SHORT:
        return timings[deviation->step].count >= RULE_DEMONSTRATIONS ||
               deviation->odds > odds_of_time(GROSS_TIME);
    case DEVIATION_WRONG_COUNT:
        return rules->reference.graph->loops_edited ||
               timings[deviation->step].count >= RULE_DEMONSTRATIONS;
    default:
        return true;
    }
}

/* A wrong order or a repeat is as likely as the weaker of its two goes. */
static GArray *order_suspects_new(const Reading *reading, const Rules *rules) {
    GArray *found = order_deviations_new(reading->visits, rules, reading->rows);
    for (int step = 0; step < rules->steps; step++) {
        const Visit *seen = reading_best_visit(reading, step, -1);
        if (seen && !task_graph_step(rules->reference.graph, step)->optional)
            g_array_append_val(found,
                               ((Deviation){DEVIATION_SKIPPED, step, seen->first, seen->end, -1}));
    }
    for (guint i = 0; i < found->len; i++) {
        Deviation *each = &g_array_index(found, Deviation, i);
        bool repeated = each->kind == DEVIATION_REPEATED;
        if (each->kind == DEVIATION_SKIPPED)
            each->odds = reading->steps[each->step].skipped;
        else
            each->odds =
                fmin(each->odds,
                     reading_best_visit(reading, repeated ? each->step : each->other, each->first)
                         ->confidence) +
                (repeated ? REPEAT_ODDS : 0);
    }
    return found;
}

/* A wrong count is as likely as the loop's steps are plain to see, and likelier when it is far off.
 */
static void suspect_counts(GArray *suspects, const Reading *reading, const Rules *rules) {
    const TaskGraph *graph = rules->reference.graph;
    guint first = suspects->len;
    count_deviations_add(suspects, reading->occurrences, rules);
    for (guint i = first; i < suspects->len; i++) {
        Deviation *each = &g_array_index(suspects, Deviation, i);
        const Loop *loop = task_graph_loop(graph, task_graph_loop_of(graph, each->step));
        each->odds = log(MAX(loop->least - each->count, each->count - loop->most));
        for (int place = 0; place < loop_size(loop); place++) {
            const Visit *best = reading_best_visit(reading, loop_step(loop, place), -1);
            each->odds += (best ? best->confidence : -1.0) / loop_size(loop);
        }
    }
}

GArray *suspects_new(const Reading *reading, const Rules *rules, const Timing *timings,
                     double rate) {
    GArray *suspects = order_suspects_new(reading, rules);
    suspect_counts(suspects, reading, rules);
    for (guint i = 0; i < reading->strange->len; i++) {
        Stretch stretch = g_array_index(reading->strange, Stretch, i);
        Deviation deviation = {DEVIATION_UNKNOWN, -1, stretch.first,
                               stretch.end,       -1, .odds = odds_of_strange(stretch.weight)};
        g_array_append_val(suspects, deviation);
    }
    for (int step = 0; step < rules->steps; step++) {
        const Visit *best = reading_best_visit(reading, step, -1);
        double seconds = reading->steps[step].seconds;
        double excess = timing_excess(timings[step], seconds, rate);
        if (!best || excess == 0)
            continue;
        Deviation deviation = {excess > 0 ? DEVIATION_TOO_LONG : DEVIATION_TOO_SHORT,
                               step,
                               best->first,
                               best->end,
                               -1,
                               .odds = odds_of_time(excess),
                               .time = seconds};
        g_array_append_val(suspects, deviation);
    }
    return suspects;
}
