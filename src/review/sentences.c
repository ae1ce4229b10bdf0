#include "review/sentences.h"

#include "learn/task_graph.h"

const char *deviation_kind_name(DeviationKind kind) {
    static const char *const names[] = {
        [DEVIATION_SKIPPED] = "skipped",   [DEVIATION_OUT_OF_ORDER] = "out-of-order",
        [DEVIATION_REPEATED] = "repeated", [DEVIATION_UNKNOWN] = "unknown",
        [DEVIATION_TOO_LONG] = "too-long", [DEVIATION_TOO_SHORT] = "too-short"};
    return names[kind];
}

static char *clock_new(double seconds) {
    int whole = (int)seconds;
    return whole < 3600
               ? g_strdup_printf("%02d:%02d", whole / 60, whole % 60)
               : g_strdup_printf("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

typedef struct {
    int all, doing, once; /* demonstrations */
} Habit;

static Habit habit_of(const Segments *segments, const char *step) {
    Habit habit = {0};
    for (SegmentRun run = {0}; segments_next_run(segments, &run); habit.all++) {
        int goes = 0;
        for (int i = 0; i < run.count; i++)
            goes += g_str_equal(run.rows[i].step, step) &&
                    (i == 0 || run.rows[i - 1].step != run.rows[i].step);
        habit.doing += goes > 0;
        habit.once += goes == 1;
    }
    return habit;
}

static char *order_sentence_new(const Deviation *deviation, Reference reference, const char *at) {
    const char *step = task_graph_step(reference.graph, deviation->step)->name;
    const char *other = task_graph_step(reference.graph, deviation->other)->name;
    Precedence usual = deviation->early ? precedence_count(reference.segments, other, step)
                                        : precedence_count(reference.segments, step, other);
    const char *did = deviation->early ? "before" : "after";
    const char *should = deviation->early ? "after" : "before";
    if (2 * usual.before <= usual.both)
        return g_strdup_printf("%s at %s came %s %s; the task graph puts it %s", step, at, did,
                               other, should);
    return g_strdup_printf("%s at %s came %s %s; %d of %d recordings do it %s", step, at, did,
                           other, usual.before, usual.both, should);
}

char *deviation_sentence_new(const Deviation *deviation, Reference reference, double start,
                             double end, double usual) {
    g_autofree char *at = clock_new(start);
    if (deviation->kind == DEVIATION_UNKNOWN)
        return g_strdup_printf("%.1f s from %s look like no known step", end - start, at);
    if (deviation->kind == DEVIATION_OUT_OF_ORDER)
        return order_sentence_new(deviation, reference, at);
    const char *step = task_graph_step(reference.graph, deviation->step)->name;
    Habit habit = habit_of(reference.segments, step);
    if (deviation->kind == DEVIATION_REPEATED)
        return g_strdup_printf("%s at %s is done more than once; %d of %d recordings do it once",
                               step, at, habit.once, habit.doing);
    if (deviation->kind == DEVIATION_SKIPPED)
        return g_strdup_printf(
            "%s was skipped at %s%s%s; %d of %d recordings do it", step, at,
            deviation->other < 0 ? "" : ", after ",
            deviation->other < 0 ? "" : task_graph_step(reference.graph, deviation->other)->name,
            habit.doing, habit.all);
    return g_strdup_printf("%s at %s took %s %.1f s; it usually takes %.1f s", step, at,
                           deviation->kind == DEVIATION_TOO_LONG ? "all of" : "only",
                           deviation->time, usual);
}
