/* Expectation maximisation in which each recording is decoded by a model of the others, so that no
 * guess can confirm itself. */
#include "model/fit.h"

#include "math/linear.h"
#include "math/quantile.h"
#include "model/merit.h"

#include <math.h>
#include <string.h>

enum {
    MOST_EXAMPLES = 400, /* any other recordings are decoded as new ones are */
    MOST_HELD_OUT = 8,
    ROUNDS = 8,
};
/* The rounds go from coarse to fine. At first means have no slopes, and scores have this share of
 * their weight, so that boundaries can travel far; further, where the order of steps is given. */
static const float FIRST_WEIGHT = 0.5F, FIRST_WEIGHT_IN_ORDER = 0.125F;
/* All guesses together count as this many recordings, so that the user's word weighs as much among
 * a hundred recordings as among ten. */
static const float GUESSED_RECORDINGS = 2;
/* Of the time in steps. */
static const double LEAST_BACKGROUND = 0.02;
/* A mark speaks for this share of a step on either side. */
static const float MARK_REACH = 0.12F;

typedef struct {
    int recording;
    TaskRows footage;
    Decoding decoding;
    Decoding rival;   /* only its posterior and guesses, while the other start is tried */
    Matrix told;      /* the start of a Tally, its sums and cells: of the user's word alone */
    GArray *outcomes; /* when it was held out, as is its likeness */
    float likeness;
} Example;

typedef struct {
    StepModel *model;
    FitProblem problem;
    Labelling *labellings;
    const Labelling *start; /* those, or the rival's */
    int *order;             /* the recordings; those with the user's word first */
    Example *examples;
    int count;
    bool background; /* whether the first guess has any to learn from */
    float length, guess_weight;
    float progress; /* through the rounds, from 0 to 1 */
} Fit;

static void fit_clear(Fit *fit) {
    for (int i = 0; i < fit->count; i++) {
        g_free((bool *)fit->examples[i].footage.left_out);
        decoding_clear(&fit->examples[i].decoding);
        decoding_clear(&fit->examples[i].rival);
        matrix_clear(&fit->examples[i].told);
        g_clear_pointer(&fit->examples[i].outcomes, g_array_unref);
    }
    g_free(fit->examples);
    g_free(fit->order);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_clear)

static const Constraints *constraints_of(const Fit *fit, int recording) {
    return constraints_at(fit->problem.constraints, recording);
}

int fit_words(const FitProblem *problem) {
    int words = 0;
    for (int i = 0; problem->constraints && i < problem->count; i++) {
        const Constraints *each = &problem->constraints[i];
        words += (each->marks ? (int)each->marks->len : 0) +
                 (each->transcript ? (int)each->transcript->len : 0);
        for (int row = 0; row < each->given.rows; row++)
            words += each->given.step[row] != ROW_UNKNOWN &&
                     (row == 0 || each->given.step[row] != each->given.step[row - 1]);
    }
    return words;
}

static int rows_with(const Labelling *labelling, int step) {
    int rows = 0;
    for (int row = 0; row < labelling->rows; row++)
        rows += labelling->step[row] == step;
    return rows;
}

static bool has_first_guess(const Fit *fit, int recording) {
    const Labelling *all = fit->labellings;
    return all && rows_with(&all[recording], ROW_UNKNOWN) < all[recording].rows;
}

static void choose_examples(Fit *fit) {
    fit->order = g_new(int, fit->problem.count);
    for (int rank = 0, at = 0; rank < 3; rank++)
        for (int i = 0; i < fit->problem.count; i++)
            if (rank == (constraints_any(constraints_of(fit, i)) ? 0
                         : has_first_guess(fit, i)               ? 1
                                                                 : 2))
                fit->order[at++] = i;
    fit->count = MIN(fit->problem.count, MOST_EXAMPLES);
    fit->examples = g_new0(Example, fit->count);
    for (int i = 0; i < fit->count; i++)
        fit->examples[i] = (Example){fit->order[i], {fit->problem.features[fit->order[i]]}};
}

static bool find_foreign_rows(int index, void *data, GError **error) {
    const Fit *fit = data;
    Example *example = &fit->examples[index];
    if (fit->problem.effort == FIT_ONWARD && has_first_guess(fit, example->recording) &&
        !rows_with(&fit->labellings[example->recording], ROW_BACKGROUND))
        return true; /* the last fit found none */
    example->footage.left_out = foreign_rows_new(&fit->model->landmarks, example->footage.features,
                                                 index, constraints_of(fit, example->recording),
                                                 &example->decoding.resemblance.distance, error);
    return example->footage.left_out != NULL;
}

static bool fit_view(Fit *fit, GError **error) {
    StepModel *model = fit->model;
    g_autofree Matrix *features = g_new(Matrix, fit->count);
    g_autofree TaskRows *footage = g_new(TaskRows, fit->count);
    for (int i = 0; i < fit->count; i++)
        features[i] = fit->examples[i].footage.features;
    if (!landmarks_fit(&model->landmarks, features, fit->count, error) ||
        !job_parallel(fit->problem.job, NULL, fit->count, find_foreign_rows, fit, error))
        return false;
    for (int i = 0; i < fit->count; i++)
        footage[i] = fit->examples[i].footage;
    return model->view.axes.data || view_fit(&model->view, footage, fit->count, error);
}

/* What was only foreign is none, and a few rows are its edges. */
static bool guessed_background(const Fit *fit) {
    double background = 0, all = 0;
    for (const Example *each = fit->examples; each < fit->examples + fit->count; each++) {
        const Labelling *labelling = &fit->start[each->recording];
        int steps = 0, pauses = 0;
        for (int row = 0; row < labelling->rows; row++) {
            steps += labelling->step[row] >= 0;
            pauses += labelling->step[row] == ROW_BACKGROUND &&
                      !(each->footage.left_out && each->footage.left_out[row]);
        }
        background += steps ? pauses : 0;
        all += steps;
    }
    return background > LEAST_BACKGROUND * all;
}

static bool count_told(const Fit *fit, Example *example, GError **error) {
    const Cells *cells = &example->decoding.cells;
    int count = cells->values.rows, width = cells->values.cols, steps = fit->problem.steps;
    if (!matrix_alloc(&example->told, 1, 2 * (steps + 1) * (width + 1), error))
        return false;
    Tally tally = {.sums = {2 * (steps + 1), width, example->told.data}};
    tally.cells = matrix_row(tally.sums, tally.sums.rows);
    for (int t = 0, reach = (int)lroundf(MARK_REACH * fit->length); t < count; t++) {
        int label = cells->pinned[t];
        /* Pauses are brief, so a mark in one speaks for its cell alone. */
        for (int away = 1; away <= 2 * reach && label == NO_LABEL; away++) {
            int at = away % 2 ? t - (away + 1) / 2 : t + away / 2;
            label = at >= 0 && at < count && cells->pinned[at] < steps ? cells->pinned[at] : label;
        }
        if (label == NO_LABEL)
            continue;
        vector_add_scaled(matrix_row(tally.sums, label), 1, matrix_row(cells->values, t), width);
        tally.cells[label]++;
    }
    return true;
}

static bool start_example(int index, void *data, GError **error) {
    const Fit *fit = data;
    Example *example = &fit->examples[index];
    const Constraints *constraints = constraints_of(fit, example->recording);
    Cells *cells = &example->decoding.cells;
    int steps = fit->problem.steps;
    if (!cells->values.data &&
        !(cells_of(cells, &fit->model->view, steps, example->footage, constraints, error) &&
          count_told(fit, example, error)))
        return false;
    g_autofree int *labels = g_new(int, cells->values.rows);
    for (int t = 0; t < cells->values.rows; t++) {
        int row = (cells->spans[t].first + cells->spans[t].end) / 2;
        int guess = label_of_step(fit->start[example->recording].step[row], steps);
        guess = guess == steps && !fit->background ? NO_LABEL : guess;
        bool given =
            constraints && constraints->given.rows && constraints->given.step[row] != ROW_UNKNOWN;
        labels[t] =
            given || (guess != NO_LABEL && cells->pinned[t] != NO_LABEL) ? cells->pinned[t] : guess;
    }
    return posterior_of_labels(&example->decoding.posterior, cells, labels, steps,
                               constraints_give_order(constraints) ? 1 : fit->guess_weight, error);
}

/* Adds the scatter of an example's cells around their expected means, and their weight to the
 * total. */
static bool add_scatter(const Fit *fit, const Decoding *decoding, Matrix means, Matrix scatter,
                        double *total, GError **error) {
    Matrix values = decoding->cells.values;
    int span = MAX(1, (int)lroundf(SCATTER_SPAN * fit->length));
    g_auto(Matrix) residuals = {0}, shares = {0}, sums = {0};
    g_autofree float *weights = g_new0(float, values.rows);
    if (!matrix_copy(&residuals, values, error) ||
        !matrix_copy(&shares, decoding->posterior.weights, error) ||
        !matrix_alloc(&sums, (values.rows + span - 1) / span, values.cols, error))
        return false;
    for (int t = 0; t < values.rows; t++) {
        float *row = matrix_row(shares, t);
        for (int label = 0; label < shares.cols / 2; label++)
            weights[t] += row[label];
        weights[t] = fmaxf(weights[t], fit->guess_weight);
        for (int i = 0; i < shares.cols; i++)
            row[i] /= weights[t];
    }
    /* Early means are rough, and would hide the scatter that they came from. */
    matrix_multiply(residuals, -fit->progress, shares, AS_IS, means, AS_IS, 1);
    for (int t = 0; t < values.rows; t++) {
        vector_add_scaled(matrix_row(sums, t / span), sqrtf(weights[t]), matrix_row(residuals, t),
                          values.cols);
        *total += weights[t] * (float)span;
    }
    matrix_multiply(scatter, 1, sums, TRANSPOSED, sums, AS_IS, 1);
    return true;
}

/* An outline counts as the transitions of one recording. */
static void count_outline(const GArray *outline, Tally tally) {
    int outside = tally.transitions.rows - 1;
    for (guint i = 0; outline && outline->len && i <= outline->len; i++)
        matrix_row(tally.transitions,
                   i > 0 ? g_array_index(outline, int, i - 1)
                         : outside)[i < outline->len ? g_array_index(outline, int, i) : outside]++;
}

static bool maximise(const Fit *fit, GError **error) {
    StepModel *model = fit->model;
    int labels = model->steps + 1, width = view_width(&model->view);
    g_auto(Matrix) means = {0}, scatter = {0};
    if (!matrix_alloc(&model->counts, 1, tally_size(labels, width), error) ||
        !matrix_alloc(&scatter, width, width, error))
        return false;
    for (const Example *each = fit->examples; each < fit->examples + fit->count; each++) {
        vector_add_scaled(model->counts.data, 1, each->told.data, each->told.cols);
        vector_add_scaled(model->counts.data, 1, each->decoding.posterior.counts.data,
                          model->counts.cols);
    }
    Tally tally = step_model_tally(model, model->counts);
    count_outline(fit->problem.outline, tally);
    if (fit->problem.effort == FIT_ONWARD)
        return true; /* the scatter hardly moves */
    if (!emissions_means(tally, fit->length, &means, error))
        return false;
    double total = 0;
    for (int i = 0; i < fit->count; i++)
        if (!add_scatter(fit, &fit->examples[i].decoding, means, scatter, &total, error))
            return false;
    for (size_t i = 0; i < matrix_size(scatter); i++)
        scatter.data[i] /= (float)total;
    return emissions_precision(scatter, &model->precision, error);
}

/* The parameters without what was guessed of an example and, unless `told`, what was said of it. */
static bool estimate_without(const Fit *fit, const Example *example, bool told,
                             Parameters *parameters, GError **error) {
    g_auto(Matrix) others = {0};
    if (!matrix_copy(&others, fit->model->counts, error))
        return false;
    if (fit->count > 1)
        vector_add_scaled(others.data, -1, example->decoding.posterior.counts.data, others.cols);
    if (fit->count > 1 && !told)
        vector_add_scaled(others.data, -1, example->told.data, example->told.cols);
    Tally tally = step_model_tally(fit->model, others);
    Matrix slopes = matrix_rows(tally.sums, tally.sums.rows / 2, tally.sums.rows / 2);
    if (fit->progress < 0.5F)
        memset(slopes.data, 0, matrix_size(slopes) * sizeof(float));
    return parameters_estimate(parameters, tally, fit->model->precision, fit->length, error);
}

static bool expect(int index, void *data, GError **error) {
    const Fit *fit = data;
    Example *example = &fit->examples[index];
    const Constraints *constraints = constraints_of(fit, example->recording);
    Inference inference = usual_inference();
    float share = powf(constraints_give_order(constraints) ? FIRST_WEIGHT_IN_ORDER : FIRST_WEIGHT,
                       1 - fit->progress);
    inference.evidence *= share;
    inference.order_weight *= share;
    inference.guess_weight = fit->guess_weight;
    inference.counts_only = fit->progress < 1;
    g_auto(Parameters) parameters = {0};
    return estimate_without(fit, example, true, &parameters, error) &&
           decode_cells(&example->decoding, fit->model, &parameters, constraints, inference, error);
}

/* Decodes an example as if it were new, and compares that with what the user said of it. */
static bool hold_out(int index, void *data, GError **error) {
    const Fit *fit = data;
    Example *example = &fit->examples[index];
    Cells cells = example->decoding.cells;
    const int *pinned = cells.pinned;
    g_autofree int *none = cells.pinned = g_new(int, cells.values.rows);
    for (int t = 0; t < cells.values.rows; t++)
        none[t] = NO_LABEL;
    g_auto(Parameters) parameters = {0};
    g_auto(Decoding) trial = {cells};
    bool done =
        estimate_without(fit, example, false, &parameters, error) &&
        decode_cells(&trial, fit->model, &parameters, NULL, usual_inference(), error) &&
        decoding_measure_likeness(&trial, &parameters.emissions, fit->model->precision, error);
    trial.cells = (Cells){0};
    if (!done)
        return false;
    example->likeness = trial.resemblance.likeness;
    example->outcomes = g_array_new(false, false, sizeof(Outcome));
    for (guint i = 0; i < trial.guesses->len; i++) {
        Outcome outcome = {g_array_index(trial.guesses, Guess, i)};
        int known = 0, label = trial.posterior.labels[outcome.guess.first];
        for (int t = outcome.guess.first; t < outcome.guess.end; t++) {
            known += pinned[t] != NO_LABEL;
            outcome.right += (float)(pinned[t] == label);
        }
        outcome.right /= (float)MAX(known, 1);
        if (known && label < fit->problem.steps)
            g_array_append_val(example->outcomes, outcome);
    }
    return true;
}

static bool calibrate(Fit *fit, GError **error) {
    int count = MIN(fit->count, MOST_HELD_OUT), told = 0;
    if (!job_parallel(fit->problem.job, NULL, count, hold_out, fit, error))
        return false;
    double distances[MOST_HELD_OUT], likenesses[MOST_HELD_OUT];
    g_autoptr(GArray) outcomes = g_array_new(false, false, sizeof(Outcome));
    for (int i = 0; i < count; i++) {
        const Example *example = &fit->examples[i];
        distances[i] = example->decoding.resemblance.distance;
        likenesses[i] = example->likeness;
        told += example->outcomes->len > 0;
        g_array_append_vals(outcomes, example->outcomes->data, example->outcomes->len);
    }
    fit->model->usual =
        (Resemblance){(float)median_of(distances, count), (float)median_of(likenesses, count)};
    /* Every guess descends from the user's word, so a lone example of it cannot be held out. */
    fit->model->offset = told > 1 ? calibration_offset(outcomes) : 0;
    return true;
}

static bool label_recording(int index, void *data, GError **error) {
    const Fit *fit = data;
    int recording = fit->order[index];
    const Constraints *constraints = constraints_of(fit, recording);
    g_auto(Decoding) fresh = {0};
    if (index >= fit->count && !decode(&fresh, fit->model, fit->problem.features[recording],
                                       constraints, usual_inference(), error))
        return false;
    Decoding *decoding = index < fit->count ? &fit->examples[index].decoding : &fresh;
    if (index < fit->count && decoding_is_far(decoding, fit->model) &&
        !decoding_measure_likeness(decoding, &fit->model->parameters.emissions,
                                   fit->model->precision, error))
        return false;
    decoding_label(decoding, fit->model, constraints, &fit->labellings[recording]);
    if (fit->problem.decoded)
        fit->problem.decoded(fit->problem.data, recording, decoding);
    return true;
}

static bool run_rounds(Fit *fit, const Labelling *start, int rounds, GError **error) {
    fit->start = start;
    fit->background = guessed_background(fit);
    if (!job_parallel(fit->problem.job, NULL, fit->count, start_example, fit, error))
        return false;
    for (int round = 0; round < rounds; round++) {
        fit->progress = rounds > 1 ? (float)round / (float)(rounds - 1) : 1;
        if (!job_progress(fit->problem.job, "Fitting the steps", round, rounds, error) ||
            !maximise(fit, error) ||
            !job_parallel(fit->problem.job, NULL, fit->count, expect, fit, error))
            return false;
    }
    return true;
}

static bool measure_merit(const Fit *fit, double *merit, GError **error) {
    g_autofree const Decoding **decodings = g_new(const Decoding *, fit->count);
    for (int i = 0; i < fit->count; i++)
        decodings[i] = &fit->examples[i].decoding;
    return merit_of_decodings(decodings, fit->count, fit->problem.steps, fit->model->view.axes.rows,
                              merit, error);
}

static void swap_with_rival(const Fit *fit) {
    for (Example *each = fit->examples; each < fit->examples + fit->count; each++) {
        Decoding aside = {.posterior = each->decoding.posterior, .guesses = each->decoding.guesses};
        each->decoding.posterior = each->rival.posterior;
        each->decoding.guesses = each->rival.guesses;
        each->rival = aside;
    }
}

static bool try_rival(Fit *fit, GError **error) {
    double first = 0, second = 0;
    if (!measure_merit(fit, &first, error))
        return false;
    swap_with_rival(fit);
    if (!run_rounds(fit, fit->problem.rival, ROUNDS, error) || !measure_merit(fit, &second, error))
        return false;
    if (second <= first)
        swap_with_rival(fit);
    return true;
}

static bool find_outlined(StepModel *model, FitProblem problem, GError **error) {
    if (!matrix_alloc(&model->outlined, 1, problem.steps + 1, error))
        return false;
    for (guint i = 0; problem.outline && i < problem.outline->len; i++) {
        int step = g_array_index(problem.outline, int, i);
        model->outlined.data[step] =
            !constraints_name_step(problem.constraints, problem.count, step);
    }
    return true;
}

bool step_model_fit_view(StepModel *model, FitProblem problem, GError **error) {
    g_auto(Fit) fit = {model, problem};
    choose_examples(&fit);
    return fit_view(&fit, error);
}

bool step_model_fit(StepModel *model, FitProblem problem, Labelling *labellings, GError **error) {
    g_auto(Fit) fit = {model, problem, labellings};
    choose_examples(&fit);
    model->steps = problem.steps;
    if (problem.effort != FIT_ONWARD || model->taught == 0)
        model->taught = (float)fit_words(&problem);
    if (!find_outlined(model, problem, error) || !fit_view(&fit, error))
        return false;
    fit.length = view_step_cells(&model->view, problem.steps);
    fit.guess_weight = model->taught > 0 ? fminf(GUESSED_RECORDINGS / (float)fit.count, 1) : 1;
    int rounds = problem.effort == FIT_IN_FULL ? ROUNDS : problem.effort == FIT_ONWARD;
    if (!run_rounds(&fit, labellings, rounds, error) ||
        (problem.rival && problem.effort == FIT_IN_FULL && !try_rival(&fit, error)))
        return false;
    fit.progress = 1;
    return maximise(&fit, error) && step_model_estimate(model, error) &&
           (problem.effort == FIT_ONWARD || calibrate(&fit, error)) &&
           (rounds == 0 ||
            job_parallel(problem.job, "Segmenting", problem.count, label_recording, &fit, error));
}
