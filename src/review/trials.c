#include "review/trials.h"

#include "base/labelling.h"
#include "math/quantile.h"
#include "model/fit.h"
#include "review/strange.h"

#include <string.h>

enum { MOST_DEMONSTRATIONS = 48, MOST_FOLDS = 6, MOST_TRIED = 24, EDITS_A_TRIAL = 4 };

/* One held-out demonstration. */
typedef struct {
    bool flagged;
    int found, edits;
    double strange, timing_error;
} Trial;

typedef struct {
    const Rules *rules;
    const StepModel *model;
    int count, folds;
    Matrix features[MOST_DEMONSTRATIONS];
    Labelling labellings[MOST_DEMONSTRATIONS];
    Trial trials[MOST_TRIED]; /* of the first demonstrations */
} Trying;

static void trying_clear(Trying *trying) {
    for (int i = 0; i < trying->count; i++)
        labelling_clear(&trying->labellings[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trying, trying_clear)

/* Whether one of two steps is found skipped or out of order; for -1 and -1, any. */
static bool finds(const GArray *visits, const Rules *rules, int a, int b) {
    g_autoptr(GArray) deviations = order_deviations_new(visits, rules, 0);
    for (guint i = 0; i < deviations->len; i++) {
        const Deviation *each = &g_array_index(deviations, Deviation, i);
        if (each->kind != DEVIATION_REPEATED && (a < 0 || each->step == a || each->step == b))
            return true;
    }
    return false;
}

/* Copies the rows without step a; unless b is -1, a's rows then follow the last of b's. */
static Matrix edit_rows(Matrix edited, Matrix features, const int *step, int a, int b) {
    int last_of_b = b < 0 ? -1 : features.rows - 1;
    size_t size = edited.cols * sizeof(float);
    while (last_of_b >= 0 && step[last_of_b] != b)
        last_of_b--;
    edited.rows = 0;
    for (int t = 0; t < features.rows; t++) {
        if (step[t] != a)
            memcpy(matrix_row(edited, edited.rows++), matrix_row(features, t), size);
        for (int moved = 0; t == last_of_b && moved < features.rows; moved++)
            if (step[moved] == a)
                memcpy(matrix_row(edited, edited.rows++), matrix_row(features, moved), size);
    }
    return edited;
}

/* Cuts out the step at a row, or puts it after the next, where that is against the rules. */
static bool try_edit(Trying *trying, int index, const StepModel *model, int row, bool swap,
                     GError **error) {
    const Rules *rules = trying->rules;
    Matrix features = trying->features[index];
    const int *step = trying->labellings[index].step;
    int a = step[row], b = -1;
    for (int t = row; swap && b < 0 && t < features.rows; t++)
        b = step[t] != a ? step[t] : -1;
    if (a < 0 || (swap ? b < 0 || !rules_before(rules, a, b)
                       : task_graph_step(rules->reference.graph, a)->optional))
        return true;
    g_auto(Matrix) room = {0};
    if (!matrix_copy(&room, features, error))
        return false;
    Matrix edited = edit_rows(room, features, step, a, b);
    if (edited.rows == 0)
        return true;
    g_autoptr(GArray) visits = visits_decode(model, edited, check_inference(), error);
    trying->trials[index].edits++;
    trying->trials[index].found += visits && finds(visits, rules, a, b);
    return visits != NULL;
}

/* The mean distance between the logarithms of each step's rows as decoded and as segmented. */
static double timing_error_of(int steps, const Labelling *decoded, const Labelling *given) {
    double sum = 0;
    int count = 0;
    for (int step = 0; step < steps; step++) {
        int ours = 0, theirs = 0;
        for (int row = 0; row < given->rows; row++) {
            ours += decoded->step[row] == step;
            theirs += given->step[row] == step;
        }
        sum += ours && theirs ? fabs(log((double)ours / theirs)) : 0;
        count += ours && theirs;
    }
    return sum / MAX(count, 1);
}

static bool try_demonstration(Trying *trying, int index, const StepModel *model, GError **error) {
    Trial *trial = &trying->trials[index];
    Matrix features = trying->features[index];
    g_auto(Decoding) decoding = {0};
    g_auto(Labelling) decoded = {0};
    if (!labelling_alloc(&decoded, features.rows, error) ||
        !decode(&decoding, model, features, NULL, check_inference(), error))
        return false;
    decoding_label(&decoding, model, NULL, &decoded);
    g_autoptr(GArray) visits = visits_of_labelling(&decoded);
    g_autoptr(GArray) stretches = strange_stretches_new(&decoding, model, features.rows);
    trial->flagged = finds(visits, trying->rules, -1, -1);
    trial->timing_error = timing_error_of(model->steps, &decoded, &trying->labellings[index]);
    for (guint i = 0; i < stretches->len; i++)
        trial->strange = fmax(trial->strange, g_array_index(stretches, Stretch, i).weight);
    for (int edit = 0; edit < EDITS_A_TRIAL; edit++) {
        /* Golden-ratio steps spread the edits of all trials over the task. */
        double place = fmod(0.1 + 0.618034 * (index * EDITS_A_TRIAL + edit), 1);
        if (!try_edit(trying, index, model, (int)(place * features.rows), edit % 2, error))
            return false;
    }
    return true;
}

static bool try_fold(int fold, void *data, GError **error) {
    Trying *trying = data;
    Matrix features[MOST_DEMONSTRATIONS];
    Labelling labellings[MOST_DEMONSTRATIONS];
    Job quiet = {0};
    FitProblem others = {0, features, trying->model->steps, .effort = FIT_AS_GIVEN, &quiet};
    for (int i = 0; i < trying->count; i++)
        if (i % trying->folds != fold) {
            features[others.count] = trying->features[i];
            labellings[others.count++] = trying->labellings[i];
        }
    g_auto(StepModel) model = {0};
    if (!step_model_fit(&model, others, labellings, error))
        return false;
    for (int i = fold; i < MIN(trying->count, MOST_TRIED); i += trying->folds)
        if (!try_demonstration(trying, i, &model, error))
            return false;
    return true;
}

static void summarise(Trials *trials, const Trial *each, int count) {
    double strange[MOST_TRIED], timing_errors[MOST_TRIED];
    int flagged = 0, found = 0, edits = 0;
    for (int i = 0; i < count; i++) {
        flagged += each[i].flagged;
        found += each[i].found;
        edits += each[i].edits;
        strange[i] = each[i].strange;
        timing_errors[i] = each[i].timing_error;
    }
    /* A normal deviation is a quarter more than the mean distance. */
    *trials = (Trials){count, (double)flagged / count, edits ? (double)found / edits : NAN,
                       (float)quantile_of(strange, count, 0.9),
                       1.25F * (float)median_of(timing_errors, count)};
}

bool trials_run(Trials *trials, const Rules *rules, const StepModel *model, Job *job,
                GError **error) {
    Reference reference = rules->reference;
    g_autoptr(GArray) sample = reference_sample(reference, MOST_DEMONSTRATIONS);
    g_auto(Trying) trying = {rules, model, (int)sample->len, MIN((int)sample->len, MOST_FOLDS)};
    *trials = (Trials){.flagged = NAN, .found = NAN};
    if (trying.folds < 2)
        return true;
    for (int i = 0; i < trying.count; i++) {
        const Recording *recording =
            recordings_at(reference.recordings, g_array_index(sample, int, i));
        trying.features[i] = recording->features;
        if (!labelling_from_segments(&trying.labellings[i], recording,
                                     segments_of(reference.segments, recording->name),
                                     reference.graph, ROW_BACKGROUND, error))
            return false;
    }
    if (!job_parallel(job, "Calibrating", trying.folds, try_fold, &trying, error))
        return false;
    summarise(trials, trying.trials, MIN(trying.count, MOST_TRIED));
    return true;
}
