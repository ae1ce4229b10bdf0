#include "review/checker.h"

#include "base/labelling.h"
#include "review/sentences.h"

/* What is less likely than this is not worth a look. */
static const double LEAST_UNSURE = 0.11;

bool checker_make(Checker *checker, Reference reference, const StepModel *model, Matrix trials,
                  double strictness, GError **error) {
    checker->model = model;
    if (!rules_make(&checker->rules, reference, error))
        return false;
    checker->timings = timings_new(&checker->rules);
    return trials_judge(&checker->thresholds, trials, &checker->rules, checker->timings, strictness,
                        error);
}

void checker_clear(Checker *checker) {
    rules_clear(&checker->rules);
    g_free(checker->timings);
}

static double probability_of(const Checker *checker, const Deviation *deviation) {
    return thresholds_probability(&checker->thresholds, deviation);
}

static bool is_stated(const Checker *checker, const Deviation *deviation) {
    return thresholds_pass(&checker->thresholds, deviation) &&
           deviation_breaks_rule(deviation, &checker->rules, checker->timings);
}

/* A skipped step has no other fault, a repeated one takes longer, and a loop's time goes with its
 * count. */
static bool explains(const Deviation *cause, const Deviation *effect, const TaskGraph *graph) {
    bool of_time = effect->kind == DEVIATION_TOO_LONG || effect->kind == DEVIATION_TOO_SHORT;
    if (cause->kind == DEVIATION_WRONG_COUNT)
        return of_time &&
               task_graph_loop_of(graph, cause->step) == task_graph_loop_of(graph, effect->step);
    return cause->step == effect->step &&
           (cause->kind == DEVIATION_SKIPPED ||
            (cause->kind == DEVIATION_REPEATED && effect->kind == DEVIATION_TOO_LONG));
}

static bool is_explained(const Checker *checker, const GArray *all, const Deviation *deviation) {
    for (guint i = 0; deviation->kind != DEVIATION_SKIPPED && i < all->len; i++) {
        const Deviation *each = &g_array_index(all, Deviation, i);
        if (explains(each, deviation, checker->rules.reference.graph) && is_stated(checker, each))
            return true;
    }
    return false;
}

/* `segment` leans on the usual order. Where a stated deviation says otherwise, its labelling gives
 * way to the one that was read. Returns whether that changed anything. */
static bool show(const Deviation *deviation, const Labelling *read, Labelling *labelling) {
    bool skipped = deviation->kind == DEVIATION_SKIPPED, changed = false;
    if (!skipped && deviation->kind != DEVIATION_OUT_OF_ORDER &&
        deviation->kind != DEVIATION_REPEATED)
        return false;
    for (int row = 0; row < read->rows; row++) {
        bool within = !skipped && row >= deviation->first && row < deviation->end;
        int step = skipped && read->step[row] == deviation->step ? ROW_BACKGROUND : read->step[row];
        if ((!within && labelling->step[row] != deviation->step) || labelling->step[row] == step)
            continue;
        labelling->step[row] = step;
        labelling->confidence[row] = read->confidence[row];
        changed = true;
    }
    return changed;
}

static int compare_deviations(const void *a, const void *b) {
    return ((const Deviation *)a)->first - ((const Deviation *)b)->first;
}

static json_t *deviation_to_json(const Checker *checker, const Recording *recording,
                                 const Deviation *deviation) {
    Reference reference = checker->rules.reference;
    int step = deviation->step;
    double start = recording_time(recording, deviation->first);
    double end = recording_time(recording, deviation->end);
    g_autofree char *sentence =
        deviation_sentence_new(deviation, &checker->rules, checker->timings, start, end,
                               is_stated(checker, deviation) ? SAID_STATED : SAID_UNSURE);
    return json_pack("{ss ss? so so so ss}", "kind", deviation_kind_name(deviation->kind), "step",
                     step < 0 ? NULL : task_graph_step(reference.graph, step)->name, "start",
                     json_rounded(start, 3), "end", json_rounded(end, 3), "confidence",
                     json_rounded(fmin(probability_of(checker, deviation), 0.99), 2), "message",
                     sentence);
}

json_t *checker_judge(const Checker *checker, const Recording *recording,
                      const Constraints *constraints, SegmentRun segmented, Segments *segments,
                      GError **error) {
    const TaskGraph *graph = checker->rules.reference.graph;
    g_auto(Reading) reading = {0};
    g_auto(Labelling) read = {0}, labelling = {0};
    if (!reading_take(&reading, &read, checker->model, recording->features, recording->rate,
                      constraints, error) ||
        !labelling_from_segments(&labelling, recording, segmented, graph, ROW_BACKGROUND, error))
        return NULL;
    /* Loops are counted as in every other command. */
    g_array_unref(reading.occurrences);
    reading.occurrences = occurrences_of_labelling(&labelling, true);
    g_autoptr(GArray) suspects =
        suspects_new(&reading, &checker->rules, checker->timings, recording->rate);
    g_array_sort(suspects, compare_deviations);
    g_autoptr(json_t) stated = json_array(), unsure = json_array();
    bool changed = false;
    for (guint i = 0; i < suspects->len; i++) {
        const Deviation *each = &g_array_index(suspects, Deviation, i);
        bool states = is_stated(checker, each);
        if ((!states && probability_of(checker, each) < LEAST_UNSURE) ||
            is_explained(checker, suspects, each))
            continue;
        json_array_append_new(states ? stated : unsure,
                              deviation_to_json(checker, recording, each));
        changed |= states && show(each, &read, &labelling);
    }
    for (int i = 0; !changed && i < segmented.count; i++)
        if (!segments_add(segments, segmented.rows[i], error))
            return NULL;
    if (changed && !labelling_to_segments(&labelling, recording, graph, segments, error))
        return NULL;
    return json_pack("{ss sb sO sO}", "recording", recording->name, "ok",
                     json_array_size(stated) == 0, "deviations", stated, "unsure", unsure);
}
