#include "review/sentences.h"

const char *deviation_kind_name(DeviationKind kind) {
    static const char *const names[] = {
        [DEVIATION_SKIPPED] = "skipped",        [DEVIATION_OUT_OF_ORDER] = "out-of-order",
        [DEVIATION_REPEATED] = "repeated",      [DEVIATION_UNKNOWN] = "unknown",
        [DEVIATION_TOO_LONG] = "too-long",      [DEVIATION_TOO_SHORT] = "too-short",
        [DEVIATION_WRONG_COUNT] = "wrong-count"};
    return names[kind];
}

static char *clock_new(double seconds) {
    int whole = (int)seconds;
    return whole < 3600
               ? g_strdup_printf("%02d:%02d", whole / 60, whole % 60)
               : g_strdup_printf("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

static char *order_sentence_new(const Deviation *deviation, const Rules *rules, const char *at) {
    Reference reference = rules->reference;
    const char *step = task_graph_step(reference.graph, deviation->step)->name;
    const char *other = task_graph_step(reference.graph, deviation->other)->name;
    int step_first = rules_shown(rules, deviation->step, deviation->other);
    int both = step_first + rules_shown(rules, deviation->other, deviation->step);
    int usual = deviation->early ? both - step_first : step_first;
    const char *did = deviation->early ? "before" : "after";
    const char *should = deviation->early ? "after" : "before";
    if (2 * usual <= both)
        return g_strdup_printf("%s at %s came %s %s; the task graph puts it %s", step, at, did,
                               other, should);
    return g_strdup_printf("%s at %s came %s %s; %d of %d recordings do it %s", step, at, did,
                           other, usual, both, should);
}

static char *count_sentence_new(const Deviation *deviation, const TaskGraph *graph,
                                const char *at) {
    const Loop *loop = task_graph_loop(graph, task_graph_loop_of(graph, deviation->step));
    g_autoptr(GString) steps = g_string_new("");
    for (int place = 0; place < loop_size(loop); place++)
        g_string_append_printf(steps, "%s%s", place ? ", " : "",
                               task_graph_step(graph, loop_step(loop, place))->name);
    g_autofree char *counts = loop_counts_text_new(loop);
    return g_strdup_printf("the loop of %s from %s was done %d time%s; it should be %s", steps->str,
                           at, deviation->count, deviation->count == 1 ? "" : "s", counts);
}

char *deviation_sentence_new(const Deviation *deviation, const Rules *rules, const Timing *timings,
                             double start, double end, Saying saying) {
    Reference reference = rules->reference;
    g_autofree char *at = clock_new(start);
    if (deviation->kind == DEVIATION_UNKNOWN)
        return g_strdup_printf("%.1f s from %s look like no known step", end - start, at);
    if (deviation->kind == DEVIATION_OUT_OF_ORDER)
        return order_sentence_new(deviation, rules, at);
    if (deviation->kind == DEVIATION_WRONG_COUNT)
        return count_sentence_new(deviation, reference.graph, at);
    const char *step = task_graph_step(reference.graph, deviation->step)->name;
    Timing timing = timings[deviation->step];
    if (deviation->kind == DEVIATION_REPEATED)
        return g_strdup_printf("%s at %s is done more than once; %d of %d recordings do it once",
                               step, at, timing.once, (int)timing.count);
    if (deviation->kind == DEVIATION_SKIPPED)
        return g_strdup_printf(
            "%s %s skipped at %s%s%s; %d of %d recordings do it", step,
            saying == SAID_UNSURE ? "may have been" : "was", at,
            deviation->other < 0  ? ""
            : saying == SAID_LIVE ? ", before "
                                  : ", after ",
            deviation->other < 0 ? "" : task_graph_step(reference.graph, deviation->other)->name,
            (int)timing.count, (int)timings[task_graph_size(reference.graph)].count);
    return g_strdup_printf("%s at %s %s %.1f s; it usually takes %.1f s", step, at,
                           deviation->kind == DEVIATION_TOO_SHORT ? "took only"
                           : saying == SAID_LIVE                  ? "is still going on after"
                                                                  : "took all of",
                           deviation->time, timing_usual(timing));
}
