#include "review/calibration.h"

#include "math/quantile.h"
#include "review/deviations.h"
#include "review/strange.h"

#include <string.h>

enum { MOST_FOLDS = 6, TRIALS_A_FOLD = 4, EDITS_A_TRIAL = 4, LEVELS = 7 };

/* Between the levels of doubt that are tried, around the usual. */
static const float LEVEL_RATIO = 1.5F;
/* Each level away from it must put right this share of a trial. */
static const float LOYALTY = 0.7F;
static const float LEAST_STRANGE = 0.08F;
static const float CLARITY_SHARE = 0.7F;

/* One held-out demonstration. */
typedef struct {
    bool flagged[LEVELS];
    int found[LEVELS], edits;
    double clarity, strange, timing_error;
} Trial;

typedef struct {
    const Rules *rules;
    const GArray *examples;
    int folds;
    Trial trials[MOST_FOLDS * TRIALS_A_FOLD]; /* that of example i is the i-th */
} Trying;

static float doubt_at(int level) {
    return USUAL_DOUBT * powf(LEVEL_RATIO, (float)level - (LEVELS - 1) / 2.0F);
}

static int step_at(const Example *example, int row) {
    return example->classes[row] / STEP_PARTS;
}

/* Whether a step is found skipped or out of order; for -1 and -1, any. */
static bool finds(const GArray *visits, const Rules *rules, int rows, int a, int b) {
    g_autoptr(GArray) deviations = order_deviations_new(visits, rules, rows);
    for (guint i = 0; i < deviations->len; i++) {
        const Deviation *each = &g_array_index(deviations, Deviation, i);
        if (each->kind != DEVIATION_REPEATED && (a < 0 || each->step == a || each->step == b))
            return true;
    }
    return false;
}

static bool try_levels(const Rules *rules, const Evidence *evidence, int a, int b, bool *hit,
                       GError **error) {
    for (int level = 0; level < LEVELS; level++) {
        g_autoptr(GArray) visits = visits_read(
            evidence->scores, rules, (VisitOptions){doubt_at(level), evidence->tempo}, NULL, error);
        if (!visits)
            return false;
        hit[level] = finds(visits, rules, evidence->scores.rows, a, b);
    }
    return true;
}

/* Copies the rows without step a; unless b is -1, a's rows then follow the last of b's. */
static Matrix edit_rows(Matrix edited, const Example *example, int a, int b) {
    int rows = example->rows.rows, last_of_b = rows - 1;
    size_t size = edited.cols * sizeof(float);
    while (last_of_b >= 0 && step_at(example, last_of_b) != b)
        last_of_b--;
    edited.rows = 0;
    for (int t = 0; t < rows; t++) {
        if (step_at(example, t) != a)
            memcpy(matrix_row(edited, edited.rows++), matrix_row(example->rows, t), size);
        for (int moved = 0; t == last_of_b && moved < rows; moved++)
            if (step_at(example, moved) == a)
                memcpy(matrix_row(edited, edited.rows++), matrix_row(example->rows, moved), size);
    }
    return edited;
}

/* Cuts out the step at a row, or puts it after the next, where that is against the rules. */
static bool try_edit(Trial *trial, const Rules *rules, const Looks *looks, const Example *example,
                     int row, bool swap, GError **error) {
    int a = step_at(example, row), b = -1;
    for (int t = row; swap && b < 0 && t < example->rows.rows; t++)
        b = step_at(example, t) != a && step_at(example, t) < rules->steps ? step_at(example, t)
                                                                           : -1;
    if (a == rules->steps || (swap ? b < 0 || !rules_before(rules, a, b)
                                   : task_graph_step(rules->reference.graph, a)->optional))
        return true;
    g_auto(Matrix) room = {0};
    g_auto(Evidence) evidence = {0};
    bool hit[LEVELS];
    if (!matrix_copy(&room, example->rows, error))
        return false;
    Matrix edited = edit_rows(room, example, a, b);
    if (edited.rows == 0)
        return true;
    if (!evidence_measure(&evidence, looks, rules, edited, (EvidenceOptions){0}, error) ||
        !try_levels(rules, &evidence, a, b, hit, error))
        return false;
    trial->edits++;
    for (int level = 0; level < LEVELS; level++)
        trial->found[level] += hit[level];
    return true;
}

/* The mean distance between the logarithms of each step's rows as read and as segmented. */
static double timing_error_of(const Rules *rules, const Example *example, const GArray *visits) {
    g_autofree int *read = g_new0(int, rules->steps), *given = g_new0(int, rules->steps + 1);
    for (guint i = 0; i < visits->len; i++) {
        Visit visit = g_array_index(visits, Visit, i);
        read[visit.step] += visit.end - visit.first;
    }
    for (int t = 0; t < example->rows.rows; t++)
        given[step_at(example, t)]++;
    double sum = 0;
    int count = 0;
    for (int step = 0; step < rules->steps; step++)
        if (read[step] && given[step]) {
            sum += fabs(log((double)read[step] / given[step]));
            count++;
        }
    return sum / MAX(count, 1);
}

static bool try_example(Trial *trial, int index, const Rules *rules, const Looks *looks,
                        const Example *example, GError **error) {
    g_auto(Evidence) evidence = {0};
    if (!evidence_measure(&evidence, looks, rules, example->rows, (EvidenceOptions){0}, error) ||
        !try_levels(rules, &evidence, -1, -1, trial->flagged, error))
        return false;
    g_autoptr(GArray) visits = visits_read(
        evidence.scores, rules, (VisitOptions){USUAL_DOUBT, evidence.tempo}, NULL, error);
    if (!visits)
        return false;
    trial->timing_error = timing_error_of(rules, example, visits);
    trial->clarity = evidence.clarity;
    g_autoptr(GArray) stretches = strange_stretches_new(&evidence, rules);
    for (guint i = 0; i < stretches->len; i++)
        trial->strange = fmax(trial->strange, g_array_index(stretches, Stretch, i).weight);
    for (int edit = 0; edit < EDITS_A_TRIAL; edit++) {
        /* Golden-ratio steps spread the edits of all trials over the task. */
        double place = fmod(0.1 + 0.618034 * (index * EDITS_A_TRIAL + edit), 1);
        if (!try_edit(trial, rules, looks, example, (int)(place * example->rows.rows), edit % 2,
                      error))
            return false;
    }
    return true;
}

static bool try_fold(int fold, void *data, GError **error) {
    Trying *trying = data;
    const Example *examples = (const Example *)trying->examples->data;
    int count = (int)trying->examples->len, kept = 0;
    g_autofree Example *others = g_new(Example, count);
    for (int i = 0; i < count; i++)
        if (i % trying->folds != fold)
            others[kept++] = examples[i];
    g_auto(Looks) looks = {0};
    if (!evidence_fit(&looks, trying->rules, others, kept, error))
        return false;
    for (int i = fold; i < MIN(count, trying->folds * TRIALS_A_FOLD); i += trying->folds)
        if (!try_example(&trying->trials[i], i, trying->rules, &looks, &examples[i], error))
            return false;
    return true;
}

static void choose_doubt(Calibration *calibration, const Trial *trials, int count) {
    double least = INFINITY;
    for (int level = 0; level < LEVELS; level++) {
        int flagged = 0, found = 0, edits = 0;
        for (int i = 0; i < count; i++) {
            flagged += trials[i].flagged[level];
            found += trials[i].found[level];
            edits += trials[i].edits;
        }
        double loss = (flagged + LOYALTY * abs(level - LEVELS / 2)) / count +
                      (double)(edits - found) / MAX(edits, 1);
        if (loss >= least)
            continue;
        least = loss;
        calibration->doubt = doubt_at(level);
        calibration->flagged = (double)flagged / count;
        calibration->found = edits ? (double)found / edits : NAN;
    }
}

static double quantile_of_trials(const Trial *trials, int count, size_t offset, double share) {
    double values[MOST_FOLDS * TRIALS_A_FOLD];
    for (int i = 0; i < count; i++)
        values[i] = G_STRUCT_MEMBER(double, &trials[i], offset);
    return quantile_of(values, count, share);
}

bool calibrate(Calibration *calibration, const Rules *rules, const GArray *examples, Job *job,
               GError **error) {
    *calibration = (Calibration){USUAL_DOUBT, 0, LEAST_STRANGE, .flagged = NAN, .found = NAN};
    Trying trying = {rules, examples, MIN((int)examples->len, MOST_FOLDS)};
    if (trying.folds < 2)
        return true;
    if (!job_parallel(job, "Calibrating", trying.folds, try_fold, &trying, error))
        return false;
    const Trial *trials = trying.trials;
    int count = calibration->held_out = MIN((int)examples->len, trying.folds * TRIALS_A_FOLD);
    choose_doubt(calibration, trials, count);
    calibration->least_clarity =
        CLARITY_SHARE * (float)quantile_of_trials(trials, count, offsetof(Trial, clarity), 0.1);
    calibration->strange += (float)quantile_of_trials(trials, count, offsetof(Trial, strange), 0.9);
    /* A normal deviation is a quarter more than the mean distance. */
    calibration->timing_error =
        1.25F * (float)quantile_of_trials(trials, count, offsetof(Trial, timing_error), 0.5);
    return true;
}
