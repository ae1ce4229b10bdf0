#include "review/tracking.h"

#include "math/logistic.h"
#include "review/tracker.h"

enum { MOST_FOLDS = 4, MOST_TRIED = 30, EDITS = 16 };

void tracking_free(Tracking *tracking) {
    if (!tracking)
        return;
    rules_clear(&tracking->rules);
    g_free(tracking->timings);
    pace_clear(&tracking->pace);
    causal_model_clear(&tracking->causal);
    g_array_unref(tracking->attempts);
    g_free(tracking);
}

/* To all demonstrations but those of one fold, which may be -1. */
static bool fit_without(CausalModel *causal, const StepModel *model, const Demonstrations *shown,
                        int fold, int folds, GError **error) {
    Matrix features[MOST_DEMONSTRATIONS];
    Labelling labellings[MOST_DEMONSTRATIONS];
    int count = 0;
    for (int i = 0; i < shown->count; i++)
        if (i % folds != fold) {
            features[count] = shown->recordings[i]->features;
            labellings[count++] = shown->labellings[i];
        }
    return causal_model_fit(causal, model, features, labellings, count, error);
}

typedef struct {
    Tracking *tracking;
    Demonstrations shown;
    GArray *odds, *right; /* of float and int: of the step that was given, at held-out cells */
} Trying;

static void trying_clear(Trying *trying) {
    demonstrations_clear(&trying->shown);
    g_array_unref(trying->odds);
    g_array_unref(trying->right);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trying, trying_clear)

static bool try_edit(Trying *trying, const Tracking *others, Edit edit, GError **error) {
    g_auto(Matrix) rows = {0};
    g_autoptr(Tracker) tracker =
        edit_apply(&rows, edit, &trying->shown, error) ? tracker_new(others, NULL, 0, error) : NULL;
    if (!tracker)
        return false;
    for (int row = 0; row < rows.rows; row++) {
        tracker_push(tracker, matrix_row(rows, row));
        if (edit.step >= 0 || (row + 1) % others->causal.cell_rows)
            continue;
        TrackerState state = tracker_state(tracker);
        float odds = odds_of_probability(state.confidence);
        int right = state.step == trying->shown.labellings[edit.demonstration].step[row];
        g_array_append_val(trying->odds, odds);
        g_array_append_val(trying->right, right);
    }
    attempts_add(trying->tracking->attempts, edit, tracker_suspects(tracker), &trying->shown,
                 &others->rules);
    return true;
}

static bool try_fold(Trying *trying, int fold, int folds, GError **error) {
    const Demonstrations *shown = &trying->shown;
    g_auto(CausalModel) causal = {0};
    if (!fit_without(&causal, trying->tracking->causal.model, shown, fold, folds, error))
        return false;
    int tried = MIN(shown->count, MOST_TRIED), each = CLAMP(EDITS / tried, 1, 4);
    for (int i = fold; i < tried; i += folds) {
        if (recording_is_faulty(shown->recordings[i]))
            continue;
        Tracking others = *trying->tracking;
        g_autofree Timing *timings = others.timings =
            timings_without_new(others.timings, others.rules.steps, shown, i);
        others.causal = causal;
        Edit edit = {i, -1, -1};
        if (!try_edit(trying, &others, edit, error))
            return false;
        for (int number = i * each; number < (i + 1) * each; number++)
            if (edit_choose(&edit, shown, i, number) && !try_edit(trying, &others, edit, error))
                return false;
    }
    return true;
}

static bool fit_confidence(const Trying *trying, Job *job, GError **error) {
    LogisticProblem problem = {{(int)trying->odds->len, 1, (float *)trying->odds->data},
                               (const int *)trying->right->data,
                               .classes = 2,
                               .penalty = 1};
    g_auto(Matrix) fitted = {0};
    if (problem.rows.rows == 0)
        return true;
    if (!logistic_fit(problem, &fitted, job, error))
        return false;
    trying->tracking->slope = fmaxf(fitted.data[2] - fitted.data[0], 0);
    trying->tracking->offset = fitted.data[3] - fitted.data[1];
    return true;
}

Tracking *tracking_new(Reference reference, const StepModel *model, Job *job, GError **error) {
    g_autoptr(Tracking) tracking = g_new0(Tracking, 1);
    tracking->attempts = g_array_new(false, false, sizeof(Attempt));
    tracking->slope = 1;
    g_auto(Trying) trying = {tracking, .odds = g_array_new(false, false, sizeof(float)),
                             g_array_new(false, false, sizeof(int))};
    if (!rules_make(&tracking->rules, reference, error) ||
        !pace_measure(&tracking->pace, reference, model, error) ||
        !demonstrations_open(&trying.shown, reference, error) ||
        !fit_without(&tracking->causal, model, &trying.shown, -1, 1, error))
        return NULL;
    tracking->timings = timings_new(&tracking->rules);
    tracking->rate = trying.shown.recordings[0]->rate;
    int folds = MIN(trying.shown.count, MOST_FOLDS);
    for (int fold = 0; folds > 1 && fold < folds; fold++)
        if (!job_progress(job, NULL, 0, 0, error) || !try_fold(&trying, fold, folds, error))
            return NULL;
    return fit_confidence(&trying, job, error) ? g_steal_pointer(&tracking) : NULL;
}
