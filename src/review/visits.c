/* Viterbi over a chain of least_rows places for each step. Every place must be entered with a row
 * that looks like its part of the step, and may then be held by such rows or by pauses. */
#include "review/visits.h"

#include "math/linear.h"
#include "review/tune.h"

/* What starting any step costs, for its size. More passes over brief repeats. */
#define ENTRY T(C_ENTRY, 0.08F)
/* Where the evidence is equal, a row is rather a step than a pause. */
#define PAUSE T(C_PAUSE, 0.1F)

typedef struct {
    Matrix scores;
    const Rules *rules;
    VisitOptions options;
    int places;
    int *first_place; /* of each step, and then `places`: the wait before the first step */
    bool *entered;    /* rows x places: whether the best path came into the place at that row */
    int16_t *source;  /* rows x steps: the step that it came from into a first place */
} Trellis;

static void trellis_clear(Trellis *trellis) {
    g_free(trellis->first_place);
    g_free(trellis->entered);
    g_free(trellis->source);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trellis, trellis_clear)

/* The best column, of the parts that a place stands for. */
static int class_at(const Trellis *trellis, int row, int step, int place) {
    int length = trellis->rules->least_rows[step], index = place - trellis->first_place[step];
    int first = step * STEP_PARTS + index * STEP_PARTS / length;
    int end = step * STEP_PARTS + ((index + 1) * STEP_PARTS + length - 1) / length;
    return first + vector_argmax(matrix_row(trellis->scores, row) + first, end - first);
}

static float pause_score(const Trellis *trellis, int row) {
    return matrix_row(trellis->scores, row)[trellis->scores.cols - 1] - PAUSE;
}

static float move_cost(const Trellis *trellis, int from, int to) {
    const Rules *rules = trellis->rules;
    int ends = rules->steps;
    float surprise = matrix_row(rules->surprise, from)[to];
    if (trellis->options.cyclic)
        surprise = fminf(surprise, matrix_row(rules->surprise, from)[ends] +
                                       matrix_row(rules->surprise, ends)[to]);
    /* Doing a step again straight away must show more than a long go at it would. */
    float entry = to == ends ? 0 : (from == to ? 3 : 1) * ENTRY * rules->size[to];
    return rules->usual * (entry + trellis->options.doubt * surprise);
}

static int last_place(const Trellis *trellis, int step) {
    return step == trellis->rules->steps ? trellis->places : trellis->first_place[step + 1] - 1;
}

static int best_source(const Trellis *trellis, const double *totals, const float *costs,
                       double *total) {
    int best = trellis->rules->steps;
    *total = totals[trellis->places] - costs[best];
    for (int from = 0; from < trellis->rules->steps; from++) {
        double by = totals[last_place(trellis, from)] - costs[from];
        if (by > *total) {
            *total = by;
            best = from;
        }
    }
    return best;
}

static void advance(Trellis *trellis, int row, Matrix costs, const double *totals, double *next) {
    const float *scores = matrix_row(trellis->scores, row);
    float pause = pause_score(trellis, row);
    next[trellis->places] = totals[trellis->places] + pause;
    for (int step = 0; step < trellis->rules->steps; step++) {
        double entering = 0;
        trellis->source[(size_t)row * trellis->rules->steps + step] =
            (int16_t)best_source(trellis, totals, matrix_row(costs, step), &entering);
        for (int place = trellis->first_place[step]; place <= last_place(trellis, step); place++) {
            float score = scores[class_at(trellis, row, step, place)];
            double holding = totals[place] + fmaxf(score, pause);
            trellis->entered[(size_t)row * trellis->places + place] = entering + score > holding;
            next[place] = fmax(entering + score, holding);
            entering = totals[place];
        }
    }
}

static GArray *trace_back(const Trellis *trellis, int step, int *classes) {
    int steps = trellis->rules->steps, place = last_place(trellis, step), end = 0;
    GArray *visits = g_array_new(false, false, sizeof(Visit));
    for (int row = trellis->scores.rows - 1; row >= 0; row--) {
        bool entered = step < steps && trellis->entered[(size_t)row * trellis->places + place];
        int column = step < steps ? class_at(trellis, row, step, place) : -1;
        if (column < 0 ||
            (!entered && matrix_row(trellis->scores, row)[column] < pause_score(trellis, row)))
            column = trellis->scores.cols - 1;
        else if (end == 0)
            end = row + 1;
        if (classes)
            classes[row] = column;
        if (entered && place-- == trellis->first_place[step]) {
            Visit visit = {step, row, end};
            g_array_prepend_val(visits, visit);
            step = trellis->source[(size_t)row * steps + step];
            place = last_place(trellis, step);
            end = 0;
        }
    }
    return visits;
}

GArray *visits_read(Matrix scores, const Rules *rules, VisitOptions options, int *classes,
                    GError **error) {
    int steps = rules->steps;
    g_auto(Trellis) trellis = {scores, rules, options, .first_place = g_new0(int, steps + 1)};
    for (int step = 0; step < steps; step++)
        trellis.first_place[step + 1] = trellis.places += rules->least_rows[step];
    g_auto(Matrix) costs = {0}; /* a row for each step that is entered */
    trellis.entered = alloc_new(bool, (size_t)scores.rows *trellis.places, error);
    trellis.source =
        trellis.entered ? alloc_new(int16_t, (size_t)scores.rows * steps, error) : NULL;
    if (!trellis.source || !matrix_alloc(&costs, steps + 1, steps + 1, error))
        return NULL;
    for (int to = 0; to <= steps; to++)
        for (int from = 0; from <= steps; from++)
            matrix_row(costs, to)[from] = move_cost(&trellis, from, to);

    g_autofree double *both = g_new0(double, 2 * (trellis.places + 1));
    double *totals = both, *next = both + trellis.places + 1, total = 0;
    for (int place = 0; place < trellis.places; place++)
        totals[place] = -INFINITY;
    for (int row = 0; row < scores.rows; row++) {
        advance(&trellis, row, costs, totals, next);
        double *swap = totals;
        totals = next;
        next = swap;
    }
    return trace_back(&trellis, best_source(&trellis, totals, matrix_row(costs, steps), &total),
                      classes);
}
