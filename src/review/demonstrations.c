#include "review/demonstrations.h"

#include "base/labelling.h"

#include <string.h>

bool demonstrations_open(Demonstrations *shown, Reference reference, GError **error) {
    g_autoptr(GArray) sample = reference_sample(reference, MOST_DEMONSTRATIONS);
    *shown = (Demonstrations){(int)sample->len};
    for (int i = 0; i < shown->count; i++) {
        const Recording *recording = shown->recordings[i] =
            recordings_at(reference.recordings, g_array_index(sample, int, i));
        if (!labelling_from_segments(&shown->labellings[i], recording,
                                     segments_of(reference.segments, recording->name),
                                     reference.graph, ROW_BACKGROUND, error))
            return false;
    }
    return true;
}

void demonstrations_clear(Demonstrations *shown) {
    for (int i = 0; i < shown->count; i++)
        labelling_clear(&shown->labellings[i]);
}

bool edit_choose(Edit *edit, const Demonstrations *shown, int demonstration, int number) {
    enum { CUT, SWAP, REPEAT };
    static const int kinds[] = {CUT, SWAP, CUT, SWAP, REPEAT};
    const Labelling *given = &shown->labellings[demonstration];
    int row = (int)(fmod(0.1 + 0.618034 * number, 1) * given->rows), next = -1, others = 0;
    int step = given->step[row], kind = kinds[number % G_N_ELEMENTS(kinds)];
    for (int t = 0; t < given->rows; t++) {
        others += given->step[t] != step;
        if (t > row && next < 0 && given->step[t] != step)
            next = given->step[t];
    }
    *edit = (Edit){demonstration, step, kind == CUT ? -1 : kind == SWAP ? next : step};
    return step >= 0 && (kind == CUT ? others > 0 : next >= 0);
}

static DeviationKind edit_kind(Edit edit) {
    return edit.behind < 0            ? DEVIATION_SKIPPED
           : edit.behind == edit.step ? DEVIATION_REPEATED
                                      : DEVIATION_OUT_OF_ORDER;
}

bool edit_apply(Matrix *rows, Edit edit, const Demonstrations *shown, GError **error) {
    Matrix features = shown->recordings[edit.demonstration]->features;
    const int *step = shown->labellings[edit.demonstration].step;
    if (edit.step < 0)
        return matrix_copy(rows, features, error);
    bool again = edit_kind(edit) == DEVIATION_REPEATED;
    int last = edit.behind < 0 ? -1 : features.rows - 1;
    size_t size = features.cols * sizeof(float);
    if (!matrix_alloc(rows, (1 + again) * features.rows, features.cols, error))
        return false;
    while (!again && last >= 0 && step[last] != edit.behind)
        last--;
    rows->rows = 0;
    for (int t = 0; t < features.rows; t++) {
        if (again || step[t] != edit.step)
            memcpy(matrix_row(*rows, rows->rows++), matrix_row(features, t), size);
        for (int moved = 0; t == last && moved < features.rows; moved++)
            if (step[moved] == edit.step)
                memcpy(matrix_row(*rows, rows->rows++), matrix_row(features, moved), size);
    }
    return true;
}

static bool is_fault(Edit edit, const Rules *rules) {
    const Step *step = task_graph_step(rules->reference.graph, edit.step);
    return edit_kind(edit) == DEVIATION_SKIPPED    ? !step->optional
           : edit_kind(edit) == DEVIATION_REPEATED ? !step->repeats
                                                   : rules_before(rules, edit.step, edit.behind);
}

Timing *timings_without_new(const Timing *timings, int steps, const Demonstrations *shown,
                            int demonstration) {
    const Labelling *given = &shown->labellings[demonstration];
    Timing *others = g_memdup2(timings, (steps + 1) * sizeof *timings);
    g_autofree int *rows = g_new0(int, steps);
    for (int row = 0; row < given->rows; row++)
        if (given->step[row] >= 0)
            rows[given->step[row]]++;
    for (int step = 0; step < steps; step++)
        timing_add(&others[step], rows[step] / shown->recordings[demonstration]->rate, -1);
    return others;
}

/* The highest odds that one of two steps has a deviation of that kind; b may be -1. */
static double highest_odds(const GArray *deviations, DeviationKind kind, int a, int b) {
    double odds = -INFINITY;
    for (guint i = 0; i < deviations->len; i++) {
        const Deviation *each = &g_array_index(deviations, Deviation, i);
        if (each->kind == kind && (each->step == a || each->step == b))
            odds = fmax(odds, each->odds);
    }
    return odds;
}

void attempts_add(GArray *attempts, Edit edit, const GArray *suspects, const Demonstrations *shown,
                  const Rules *rules) {
    if (edit.step >= 0) {
        DeviationKind kind = edit_kind(edit);
        Attempt attempt = {edit.demonstration, kind,
                           highest_odds(suspects, kind, edit.step, edit.behind), true, true};
        if (is_fault(edit, rules))
            g_array_append_val(attempts, attempt);
        return;
    }
    const Labelling *given = &shown->labellings[edit.demonstration];
    g_autoptr(GArray) visits = visits_of_labelling(given);
    g_autoptr(GArray) faults = order_deviations_new(visits, rules, given->rows);
    g_autoptr(GArray) occurrences = occurrences_of_labelling(given, true);
    count_deviations_add(faults, occurrences, rules);
    Attempt none = {edit.demonstration, DEVIATION_UNKNOWN, -INFINITY};
    g_array_append_val(attempts, none);
    for (guint i = 0; i < suspects->len; i++) {
        Deviation each = g_array_index(suspects, Deviation, i);
        int other = each.kind == DEVIATION_OUT_OF_ORDER ? each.other : -1;
        Attempt attempt = {edit.demonstration, each.kind, each.odds,
                           highest_odds(faults, each.kind, each.step, other) > -INFINITY};
        g_array_append_val(attempts, attempt);
    }
}
