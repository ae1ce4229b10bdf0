#include "eval/timeline.h"

#include "base/limits.h"
#include "math/hungarian.h"

/* Times are written to the millisecond, so anything this short is rounding. */
static const double SLIVER = 2e-3;

Classes classes_new(void) {
    return (Classes){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
}

void classes_clear(Classes *classes) {
    g_clear_pointer(&classes->names, g_ptr_array_unref);
    g_clear_pointer(&classes->numbers, g_hash_table_unref);
}

int classes_find(const Classes *classes, const char *name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(classes->numbers, name)) - 1;
}

static int classes_add(Classes *classes, const char *name) {
    if (classes_find(classes, name) < 0) {
        g_ptr_array_add(classes->names, (char *)name);
        g_hash_table_insert(classes->numbers, (char *)name, GUINT_TO_POINTER(classes->names->len));
    }
    return classes_find(classes, name);
}

static void extend(GArray *timeline, double first, double until, const char *step,
                   Classes *classes) {
    Stretch *last = timeline->len ? &g_array_index(timeline, Stretch, timeline->len - 1) : NULL;
    double now = last ? last->end : first;
    if (until - now < SLIVER)
        return;
    Stretch next = {now, until, classes_add(classes, step)};
    if (last && last->class == next.class)
        last->end = until;
    else
        g_array_append_val(timeline, next);
}

GArray *timeline_new(SegmentRun run, double first, double last, Classes *classes) {
    GArray *timeline = g_array_new(false, false, sizeof(Stretch));
    for (int i = 0; i < run.count; i++) {
        extend(timeline, first, fmin(run.rows[i].start, last), BACKGROUND, classes);
        extend(timeline, first, fmin(run.rows[i].end, last), run.rows[i].step, classes);
    }
    extend(timeline, first, last, BACKGROUND, classes);
    return timeline;
}

static guint count_steps(const Classes *classes) {
    return classes->names->len -
           g_ptr_array_find_with_equal_func(classes->names, BACKGROUND, g_str_equal, NULL);
}

bool confusion_alloc(Confusion *confusion, const Classes *found, const Classes *real,
                     GError **error) {
    size_t rows = found->names->len, cols = real->names->len;
    if (MAX(count_steps(found), count_steps(real)) > LIMIT_STEPS)
        return fail(
            error, ERROR_LIMIT,
            "the %s segments name more than the limit of %d steps; score one task at a time",
            count_steps(found) > LIMIT_STEPS ? "predicted" : "true", LIMIT_STEPS);
    *confusion =
        (Confusion){(int)rows, (int)cols, alloc_new(double, rows *cols + rows + cols, error)};
    if (!confusion->seconds)
        return false;
    confusion->of_found = confusion->seconds + rows * cols;
    confusion->of_real = confusion->of_found + rows;
    confusion->meaning = alloc_new(int, rows, error);
    return confusion->meaning != NULL;
}

void confusion_clear(Confusion *confusion) {
    g_clear_pointer(&confusion->seconds, g_free);
    g_clear_pointer(&confusion->meaning, g_free);
}

void confusion_add(Confusion *confusion, const GArray *predicted, const GArray *truth) {
    for (guint i = 0, j = 0; i < predicted->len && j < truth->len;) {
        Stretch a = g_array_index(predicted, Stretch, i), b = g_array_index(truth, Stretch, j);
        double shared = stretch_overlap(a, b);
        confusion->seconds[(size_t)a.class * confusion->real + b.class] += shared;
        confusion->of_found[a.class] += shared;
        confusion->of_real[b.class] += shared;
        i += a.end <= b.end;
        j += b.end <= a.end;
    }
}

bool confusion_match(Confusion *confusion, GError **error) {
    size_t cells = (size_t)confusion->found * confusion->real;
    g_autofree double *cost = alloc_new(double, cells, error);
    if (!cost)
        return false;
    for (size_t i = 0; i < cells; i++)
        cost[i] = -confusion->seconds[i];
    return hungarian_solve(cost, confusion->found, confusion->real, confusion->meaning, error);
}
