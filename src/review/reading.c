#include "review/reading.h"

#include "review/deviations.h"

#include <math.h>

/* A logistic regression for a skipped step, fitted to real and made-up skips. Its cues are the odds
 * of the step's likeliest cell, its best lead, and the log of the recording's length over the
 * usual. */
static const float SKIP_ODDS = -1.9F, SKIP_POSTERIOR = -0.26F, SKIP_LEAD = -0.75F,
                   SKIP_LENGTH = -0.4F;
/* The most that a missing step's segments are favoured, and a repeated one's held back, in log
 * odds. More would make up a skipped step, and hide a repeat. The first round moves by the last. */
static const float MOST_BONUS = 2.5F, MOST_PENALTY = 4, BONUS_RATE = 3;
enum { BALANCING_ROUNDS = 3 };
/* A step with this many segments in the usual recording may have any number. */
static const float REPEATING = 1.5F;
/* A go at a step lasts at least this share of its usual time. */
static const float WHOLE = 0.7F;
/* The log odds that a go is real are its lead, less this for each halving of a whole one. */
static const float HALVING = 1.4F;
/* Below these odds it is a scrap. */
static const float SCRAP = -1.7F;
/* See Inference. More would make up a missing step, and less would break steps apart. */
static const float ORDER_WEIGHT = 0.3F;
/* Leads are measured as if a step had this many cells. */
static const float LEAD_CELLS = 16;
/* A visit is no visit when this much of it looks like no known step. */
static const float MOSTLY = 0.9F;
/* A strange stretch weighs this much more when its step does not need it. */
static const float SURPLUS = 3;
/* Labels over this share of a recording name all its steps. */
static const float NEARLY_WHOLE = 0.8F;

Reading reading_empty(int rows, int steps) {
    return (Reading){rows, g_array_new(false, false, sizeof(Visit)),
                     g_array_new(false, false, sizeof(Stretch)),
                     g_array_new(false, false, sizeof(Occurrence)), g_new0(StepReading, steps)};
}

void reading_clear(Reading *reading) {
    g_clear_pointer(&reading->visits, g_array_unref);
    g_clear_pointer(&reading->strange, g_array_unref);
    g_clear_pointer(&reading->occurrences, g_array_unref);
    g_clear_pointer(&reading->steps, g_free);
}

const Visit *reading_best_visit(const Reading *reading, int step, int but_at) {
    const Visit *visits = (const Visit *)reading->visits->data, *best = NULL;
    for (guint i = 0; i < reading->visits->len; i++)
        if (visits[i].step == step && visits[i].first != but_at &&
            (!best || visits[i].confidence > best->confidence))
            best = &visits[i];
    return best;
}

typedef struct {
    const StepModel *model;
    Decoding decoding;
    Matrix leads; /* cells x labels: a label's log likelihood less that of the best other */
    float
        *peaks; /* for each step: the log odds of its likeliest cell, before and after balancing */
    bool *strange;   /* for each row */
    bool told_order; /* the user listed its steps */
    bool told_all;   /* or labelled all of them */
} Evidence;

static void evidence_clear(Evidence *evidence) {
    decoding_clear(&evidence->decoding);
    matrix_clear(&evidence->leads);
    g_free(evidence->strange);
    g_free(evidence->peaks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)

static void add_peaks(Evidence *evidence, float weight) {
    Matrix occupancy = evidence->decoding.posterior.occupancy;
    g_autofree float *highest = g_new0(float, occupancy.cols);
    for (int t = 0; t < occupancy.rows; t++)
        for (int label = 0; label < occupancy.cols; label++)
            highest[label] = MAX(highest[label], matrix_row(occupancy, t)[label]);
    for (int step = 0; step < evidence->model->steps; step++)
        evidence->peaks[step] += weight * logf((highest[step] + 0.01F) / (1.01F - highest[step]));
}

/* The model knows what follows what, but not that a step is done once, so of two steps that look
 * alike it may see one twice. Lagrange multipliers draw each step's expected count toward 1. */
static bool balance_counts(Evidence *evidence, const Constraints *constraints, Inference inference,
                           GError **error) {
    const StepModel *model = evidence->model;
    Decoding *decoding = &evidence->decoding;
    g_autofree float *bonus = g_new0(float, model->steps);
    inference.bonus = bonus;
    evidence->peaks = g_new0(float, model->steps);
    add_peaks(evidence, 0.5F);
    int round = 0;
    for (; round < BALANCING_ROUNDS; round++) {
        Matrix counts = step_model_tally(model, decoding->posterior.counts).durations;
        float moved = 0, rate = BONUS_RATE / (1 + (float)round / 2);
        for (int step = 0; step < model->steps; step++) {
            float usual = model->parameters.dynamics.durations[step].segments;
            float count = matrix_row(counts, step)[0];
            float wanted = CLAMP(count, 1, usual < REPEATING ? fmaxf(usual, 1) : INFINITY);
            float next = CLAMP(bonus[step] + rate * (wanted - count), -MOST_PENALTY, MOST_BONUS);
            moved = fmaxf(moved, fabsf(next - bonus[step]));
            bonus[step] = next;
        }
        if (moved < 0.5F)
            break;
        if (!decode_cells(decoding, model, &model->parameters, constraints, inference, error))
            return false;
    }
    add_peaks(evidence, 0.5F);
    return round == 0 || decoding_measure_likeness(decoding, &model->parameters.emissions,
                                                   model->precision, error);
}

static bool measure_leads(Evidence *evidence, GError **error) {
    Matrix level = evidence->decoding.posterior.level;
    float scale = evidence->model->parameters.length / LEAD_CELLS;
    if (!matrix_alloc(&evidence->leads, level.rows, level.cols, error))
        return false;
    for (int t = 0; t < level.rows; t++) {
        const float *row = matrix_row(level, t);
        float best = -INFINITY, second = -INFINITY;
        for (int label = 0; label < level.cols; label++) {
            second = MAX(second, MIN(best, row[label]));
            best = MAX(best, row[label]);
        }
        for (int label = 0; label < level.cols; label++)
            matrix_row(evidence->leads, t)[label] =
                scale * (row[label] - (row[label] == best ? second : best));
    }
    return true;
}

static float usual_cells(const Evidence *evidence, int step) {
    return expf(evidence->model->parameters.dynamics.durations[step].middle);
}

/* The log odds that a visit is a go at its step. *cell moves on to the cell after it. */
static float odds_of_visit(const Evidence *evidence, Visit visit, int *cell) {
    const Cells *cells = &evidence->decoding.cells;
    float lead = 0, count = 0, strange = 0;
    bool told = evidence->told_order;
    for (; *cell < cells->values.rows && cells->spans[*cell].first < visit.end; ++*cell)
        if (cells->spans[*cell].first >= visit.first &&
            evidence->decoding.posterior.labels[*cell] == visit.step) {
            lead += matrix_row(evidence->leads, *cell)[visit.step];
            told |= cells->pinned[*cell] == visit.step;
            strange += (float)evidence->strange[cells->spans[*cell].first];
            count++;
        }
    if (told)
        return CERTAIN;
    if (evidence->told_all || strange >= MOSTLY * count)
        return -CERTAIN;
    return lead / count +
           HALVING * fminf(log2f(count / (WHOLE * usual_cells(evidence, visit.step))), 0);
}

/* Decoding passes through steps even where it sees none, and a scrap would hide a missing step or
 * stand for one that came elsewhere. So those are dropped. */
static void find_visits(GArray *kept, const Evidence *evidence, const Labelling *labelling) {
    g_autoptr(GArray) all = visits_of_labelling(labelling);
    int cell = 0;
    for (guint i = 0; i < all->len; i++) {
        Visit visit = g_array_index(all, Visit, i);
        Visit *last = kept->len ? &g_array_index(kept, Visit, kept->len - 1) : NULL;
        visit.confidence = odds_of_visit(evidence, visit, &cell);
        if (visit.confidence < SCRAP)
            continue;
        if (last && last->step == visit.step)
            *last = (Visit){visit.step, last->first, visit.end,
                            fmaxf(last->confidence, visit.confidence)};
        else
            g_array_append_val(kept, visit);
    }
}

static float odds_of_skip(const Evidence *evidence, int step, const Visit *best) {
    if (best ? best->confidence == CERTAIN : evidence->told_all)
        return best ? -CERTAIN : CERTAIN;
    const StepModel *model = evidence->model;
    int count = evidence->leads.rows;
    int window = CLAMP((int)lroundf(WHOLE * usual_cells(evidence, step)), 1, count);
    float sum = 0, lead = -INFINITY, length = model->parameters.length;
    for (int t = 0; t < count; t++) {
        sum += matrix_row(evidence->leads, t)[step] -
               (t >= window ? matrix_row(evidence->leads, t - window)[step] : 0);
        lead = t + 1 >= window ? MAX(lead, sum / (float)window) : lead;
    }
    return SKIP_ODDS + SKIP_POSTERIOR * evidence->peaks[step] + SKIP_LEAD * lead +
           SKIP_LENGTH * CLAMP(logf((float)count / ((float)model->steps * length)), -1, 1);
}

/* Whether the stretch lies in a visit whose step has another, at least half as long. */
static bool is_surplus(Stretch stretch, const GArray *visits) {
    const Visit *all = (const Visit *)visits->data;
    int middle = (stretch.first + stretch.end) / 2;
    for (guint i = 0; i < visits->len; i++)
        for (guint j = 0; all[i].first <= middle && middle < all[i].end && j < visits->len; j++)
            if (j != i && all[j].step == all[i].step &&
                2 * (all[j].end - all[j].first) >= all[i].end - all[i].first)
                return true;
    return false;
}

/* What the user labelled is known. */
static void find_strange(GArray *kept, Evidence *evidence, const Constraints *constraints,
                         const Labelling *labelling) {
    g_autoptr(GArray) visits = visits_of_labelling(labelling);
    g_autoptr(GArray) all =
        strange_stretches_new(&evidence->decoding, evidence->model, labelling->rows);
    for (guint i = 0; i < all->len; i++) {
        Stretch stretch = g_array_index(all, Stretch, i);
        int middle = (stretch.first + stretch.end) / 2;
        if (constraints && constraints->given.rows &&
            constraints->given.step[middle] != ROW_UNKNOWN)
            continue;
        stretch.weight *= is_surplus(stretch, visits) ? SURPLUS : 1;
        g_array_append_val(kept, stretch);
        for (int row = stretch.first; row < stretch.end; row++)
            evidence->strange[row] = stretch.weight > STRANGE_WEIGHT;
    }
}

static bool labels_nearly_all(const Constraints *constraints) {
    int given = 0;
    for (int row = 0; constraints && row < constraints->given.rows; row++)
        given += constraints->given.step[row] != ROW_UNKNOWN;
    return given > 0 && (float)given >= NEARLY_WHOLE * (float)constraints->given.rows;
}

bool reading_take(Reading *reading, Labelling *labelling, const StepModel *model, Matrix features,
                  double rate, const Constraints *constraints, GError **error) {
    g_auto(Evidence) evidence = {model, .told_order = constraints_give_order(constraints)};
    evidence.told_all = evidence.told_order || labels_nearly_all(constraints);
    *reading = reading_empty(features.rows, model->steps);
    Inference inference = usual_inference();
    inference.order_weight = ORDER_WEIGHT;
    if (!labelling_alloc(labelling, features.rows, error) ||
        !(evidence.strange = alloc_new(bool, features.rows, error)) ||
        !decode(&evidence.decoding, model, features, constraints, inference, error) ||
        !balance_counts(&evidence, constraints, inference, error) ||
        !measure_leads(&evidence, error))
        return false;
    decoding_label(&evidence.decoding, model, constraints, labelling);
    find_strange(reading->strange, &evidence, constraints, labelling);
    find_visits(reading->visits, &evidence, labelling);
    g_array_unref(reading->occurrences);
    reading->occurrences = occurrences_of_labelling(labelling, true);
    bool foreign = decoding_is_foreign(&evidence.decoding, model, constraints);
    for (int step = 0; step < model->steps; step++)
        reading->steps[step].skipped =
            foreign ? CERTAIN
                    : odds_of_skip(&evidence, step, reading_best_visit(reading, step, -1));
    for (guint i = 0; i < reading->visits->len; i++) {
        Visit visit = g_array_index(reading->visits, Visit, i);
        int rows = 0;
        for (int row = visit.first; row < visit.end; row++)
            rows += labelling->step[row] >= 0 && !evidence.strange[row];
        reading->steps[visit.step].seconds += (float)(rows / rate);
    }
    return true;
}
