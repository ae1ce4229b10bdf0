#include "review/trials.h"

#include "model/fit.h"

#include <string.h>

enum { MOST_FOLDS = 6, MOST_TRIED = 30, EDITS = 24, MOST_EDITS_EACH = 4 };
/* Among this many demonstrations one has little say in the view, which is slow to fit again. */
enum { MANY = 20, FOLDS_OF_MANY = 3 };

/* A trial is a row for its edit, and then one for each part of its reading. */
typedef enum { PART_EDIT, PART_VISIT, PART_STRANGE, PART_OCCURRENCE, PART_STEP } PartKind;

typedef struct {
    float kind;
    float step;       /* -1 where it has none */
    float first, end; /* rows; of an edit, its demonstration and `behind` */
    float odds;       /* or a stretch's weight */
    float amount;     /* an edit's rows, or a step's seconds */
} Part;

enum { PART_COLUMNS = sizeof(Part) / sizeof(float) };

static void add_part(GArray *parts, PartKind kind, int step, int first, int end, float odds,
                     float amount) {
    Part part = {kind, (float)step, (float)first, (float)end, odds, amount};
    g_array_append_val(parts, part);
}

typedef struct {
    const StepModel *model;
    Demonstrations shown;
    int folds;
    GArray *parts[MOST_FOLDS];
} Trying;

static void trying_clear(Trying *trying) {
    demonstrations_clear(&trying->shown);
    for (int i = 0; i < MOST_FOLDS; i++)
        g_clear_pointer(&trying->parts[i], g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trying, trying_clear)

static bool try_edit(GArray *parts, Edit edit, const Demonstrations *shown, const StepModel *model,
                     GError **error) {
    g_auto(Matrix) rows = {0};
    g_auto(Reading) reading = {0};
    g_auto(Labelling) labelling = {0};
    if (!edit_apply(&rows, edit, shown, error) ||
        !reading_take(&reading, &labelling, model, rows,
                      shown->recordings[edit.demonstration]->rate, NULL, error))
        return false;
    add_part(parts, PART_EDIT, edit.step, edit.demonstration, edit.behind, 0, (float)rows.rows);
    for (guint i = 0; i < reading.visits->len; i++) {
        Visit each = g_array_index(reading.visits, Visit, i);
        add_part(parts, PART_VISIT, each.step, each.first, each.end, each.confidence, 0);
    }
    for (guint i = 0; edit.step < 0 && i < reading.strange->len; i++) {
        Stretch each = g_array_index(reading.strange, Stretch, i);
        add_part(parts, PART_STRANGE, -1, each.first, each.end, each.weight, 0);
    }
    for (guint i = 0; edit.step < 0 && i < reading.occurrences->len; i++) {
        Occurrence each = g_array_index(reading.occurrences, Occurrence, i);
        add_part(parts, PART_OCCURRENCE, each.step, (int)each.start, (int)each.end, 0, 0);
    }
    for (int step = 0; step < model->steps; step++)
        if (edit.step < 0 || step == edit.step)
            add_part(parts, PART_STEP, step, 0, 0, reading.steps[step].skipped,
                     reading.steps[step].seconds);
    return true;
}

static bool share_view(View *view, View whole, GError **error) {
    *view = whole;
    view->axes = view->scene = (Matrix){0};
    return matrix_copy(&view->axes, whole.axes, error) &&
           matrix_copy(&view->scene, whole.scene, error);
}

static bool try_fold(int fold, void *data, GError **error) {
    Trying *trying = data;
    const Demonstrations *shown = &trying->shown;
    Matrix features[MOST_DEMONSTRATIONS];
    Labelling labellings[MOST_DEMONSTRATIONS];
    Job quiet = {0};
    FitProblem others = {0, features, trying->model->steps, .effort = FIT_AS_GIVEN, &quiet};
    for (int i = 0; i < shown->count; i++)
        if (i % trying->folds != fold) {
            features[others.count] = shown->recordings[i]->features;
            labellings[others.count++] = shown->labellings[i];
        }
    g_auto(StepModel) model = {0};
    if ((shown->count >= MANY && !share_view(&model.view, trying->model->view, error)) ||
        !step_model_fit(&model, others, labellings, error))
        return false;
    GArray *parts = trying->parts[fold] = g_array_new(false, false, sizeof(Part));
    int tried = MIN(shown->count, MOST_TRIED), each = CLAMP(EDITS / tried, 1, MOST_EDITS_EACH);
    for (int i = fold; i < tried; i += trying->folds) {
        Edit edit = {i, -1, -1};
        if (!try_edit(parts, edit, shown, &model, error))
            return false;
        for (int number = i * each; number < (i + 1) * each; number++)
            if (edit_choose(&edit, shown, i, number) &&
                !try_edit(parts, edit, shown, &model, error))
                return false;
    }
    return true;
}

bool trials_run(Matrix *trials, Reference reference, const StepModel *model, Job *job,
                GError **error) {
    g_auto(Trying) trying = {model};
    if (!demonstrations_open(&trying.shown, reference, error))
        return false;
    trying.folds = MIN(trying.shown.count, trying.shown.count < MANY ? MOST_FOLDS : FOLDS_OF_MANY);
    if (trying.folds < 2)
        return true;
    if (!job_parallel(job, "Calibrating", trying.folds, try_fold, &trying, error))
        return false;
    GArray *all = trying.parts[0];
    for (int fold = 1; fold < trying.folds; fold++)
        g_array_append_vals(all, trying.parts[fold]->data, trying.parts[fold]->len);
    return matrix_copy(trials, (Matrix){(int)all->len, PART_COLUMNS, (float *)all->data}, error);
}

static bool within(float value, int least, int end) {
    return value >= (float)least && value < (float)end;
}

static bool parts_fit(Matrix trials, int steps, int tried) {
    const Part *parts = (const Part *)trials.data;
    bool fit = trials.rows == 0 || (trials.cols == PART_COLUMNS && parts->kind == PART_EDIT);
    for (int i = 0; fit && i < trials.rows; i++) {
        Part part = parts[i];
        bool stepless = part.kind == PART_EDIT || part.kind == PART_STRANGE;
        bool follows = part.kind == PART_VISIT && parts[i - 1].kind == PART_VISIT;
        fit = within(part.step, stepless ? -1 : 0, steps) && within(part.amount, 0, G_MAXINT) &&
              isfinite(part.odds) && within(part.first, 0, G_MAXINT) &&
              (part.kind == PART_EDIT
                   ? within(part.first, 0, tried) && within(part.end, -1, steps)
                   : within(part.end, 0, G_MAXINT) && within(part.kind, 1, PART_STEP + 1)) &&
              (part.kind != PART_VISIT ||
               (follows ? part.first >= parts[i - 1].first + 1 : parts[i - 1].kind == PART_EDIT));
    }
    return fit;
}

/* Returns the part after the trial's last. */
static const Part *read_trial(Reading *reading, const Part *part, const Part *end) {
    for (; part < end && part->kind != PART_EDIT; part++) {
        int step = (int)part->step, first = (int)part->first, after = (int)part->end;
        if (part->kind == PART_VISIT)
            g_array_append_val(reading->visits, ((Visit){step, first, after, part->odds}));
        else if (part->kind == PART_STRANGE)
            g_array_append_val(reading->strange, ((Stretch){first, after, part->odds}));
        else if (part->kind == PART_OCCURRENCE)
            g_array_append_val(reading->occurrences, ((Occurrence){step, first, after, true}));
        else
            reading->steps[step] = (StepReading){part->odds, part->amount};
    }
    return part;
}

bool trials_judge(Thresholds *thresholds, Matrix trials, const Rules *rules, const Timing *timings,
                  double strictness, GError **error) {
    g_auto(Demonstrations) shown = {0};
    if (!demonstrations_open(&shown, rules->reference, error))
        return false;
    int tried = trials.rows ? MIN(shown.count, MOST_TRIED) : 0;
    if (!parts_fit(trials, rules->steps, tried))
        return fail(error, ERROR_INPUT,
                    "the stored calibration is damaged; restore the procedure from a copy, or "
                    "learn it again");
    g_autoptr(GArray) attempts = g_array_new(false, false, sizeof(Attempt));
    const Part *part = (const Part *)trials.data;
    for (const Part *end = part ? part + trials.rows : NULL; part != end;) {
        Edit edit = {(int)part->first, (int)part->step, (int)part->end};
        g_auto(Reading) reading = reading_empty((int)part->amount, rules->steps);
        part = read_trial(&reading, part + 1, end);
        if (recording_is_faulty(shown.recordings[edit.demonstration]))
            continue;
        g_autofree Timing *others =
            timings_without_new(timings, rules->steps, &shown, edit.demonstration);
        g_autoptr(GArray) suspects =
            suspects_new(&reading, rules, others, shown.recordings[edit.demonstration]->rate);
        attempts_add(attempts, edit, suspects, &shown, rules);
    }
    *thresholds = thresholds_fit(attempts, strictness);
    return true;
}
