/* Viterbi over a chain of places for each step. A place must be entered with a row that looks like
 * its part of the step, and may then be held by such rows or by pauses. Passing over places costs
 * what skipping the step would, so a scrap of a step gains nothing from being expected. */
#include "review/visits.h"

#include "math/linear.h"

#include <stdint.h>
#include <string.h>

/* What starting any step costs, for its size. More passes over brief repeats. */
static const float ENTRY = 0.07F;
/* Where the evidence is equal, a row is rather a step than a pause. */
static const float PAUSE = 0.1F;

/* A step's places, as a share of the rows of a short segment of it. */
static const float PLACES = 0.9F;
static const float HURRY = 1.5F; /* of passing over them all, in doubts */
/* The share of the surprise that is left for a step that may come anywhere. */
static const float ROAMING = 0.25F;
enum { MOST_PLACES = 48, LONGEST_STRIDE = 2 };

typedef struct {
    Matrix scores;
    const Rules *rules;
    VisitOptions options;
    const bool *roaming; /* for each step, whether it may come anywhere; NULL for none */
    int places;
    int *first_place; /* of each step, and then `places`: the wait before the first step */
    uint8_t *stride;  /* rows x places: how far the best path moved to be there at that row */
    int16_t *source;  /* rows x steps: the step that it came from into a first place */
} Trellis;

static void trellis_clear(Trellis *trellis) {
    g_free(trellis->first_place);
    g_free(trellis->stride);
    g_free(trellis->source);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trellis, trellis_clear)

/* The best column, of the parts that a place stands for. */
static int class_at(const Trellis *trellis, int row, int step, int place) {
    int length = trellis->first_place[step + 1] - trellis->first_place[step];
    int index = place - trellis->first_place[step];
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
    const bool *roaming = trellis->roaming;
    if (roaming && from != to && ((from < ends && roaming[from]) || (to < ends && roaming[to])))
        surprise *= ROAMING;
    if (trellis->options.cyclic)
        surprise = fminf(surprise, matrix_row(rules->surprise, from)[ends] +
                                       matrix_row(rules->surprise, ends)[to]);
    /* Doing a step again straight away must show more than a long go at it would. */
    float entry = to == ends ? 0 : (from == to ? 3 : 1) * ENTRY * rules->size[to];
    return rules->usual * trellis->options.tempo * (entry + trellis->options.doubt * surprise);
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
    const Rules *rules = trellis->rules;
    for (int step = 0; step < rules->steps; step++) {
        int first = trellis->first_place[step], last = last_place(trellis, step);
        double entering = 0;
        trellis->source[(size_t)row * rules->steps + step] =
            (int16_t)best_source(trellis, totals, matrix_row(costs, step), &entering);
        float hurry = HURRY * trellis->options.doubt * rules->size[step] * rules->usual *
                      trellis->options.tempo / (float)(last + 1 - first);
        for (int place = first; place <= last; place++) {
            float score = scores[class_at(trellis, row, step, place)];
            uint8_t *taken = &trellis->stride[(size_t)row * trellis->places + place];
            next[place] = totals[place] + fmaxf(score, pause);
            for (int stride = 1; stride <= MIN(LONGEST_STRIDE, place - first + 1); stride++) {
                double by = (place - stride < first ? entering : totals[place - stride]) + score -
                            hurry * (float)(stride - 1);
                if (by > next[place]) {
                    next[place] = by;
                    *taken = (uint8_t)stride;
                }
            }
        }
    }
}

static GArray *trace_back(const Trellis *trellis, int step, int *classes) {
    int steps = trellis->rules->steps, place = last_place(trellis, step), end = 0;
    GArray *visits = g_array_new(false, false, sizeof(Visit));
    for (int row = trellis->scores.rows - 1; row >= 0; row--) {
        int stride = step < steps ? trellis->stride[(size_t)row * trellis->places + place] : 0;
        int column = step < steps ? class_at(trellis, row, step, place) : -1;
        if (column < 0 ||
            (stride == 0 && matrix_row(trellis->scores, row)[column] < pause_score(trellis, row)))
            column = trellis->scores.cols - 1;
        else if (end == 0)
            end = row + 1;
        if (classes)
            classes[row] = column;
        place -= stride;
        if (place < trellis->first_place[step]) {
            Visit visit = {step, row, end};
            g_array_prepend_val(visits, visit);
            step = trellis->source[(size_t)row * steps + step];
            place = last_place(trellis, step);
            end = 0;
        }
    }
    return visits;
}

static GArray *read_once(Matrix scores, const Rules *rules, VisitOptions options,
                         const bool *roaming, int *classes, GError **error) {
    int steps = rules->steps;
    g_auto(Trellis) trellis = {scores, rules, options, roaming,
                               .first_place = g_new0(int, steps + 1)};
    for (int step = 0; step < steps; step++)
        trellis.first_place[step + 1] = trellis.places +=
            (int)fminf(ceilf(PLACES * rules->brief[step] * options.tempo), MOST_PLACES);
    g_auto(Matrix) costs = {0}; /* a row for each step that is entered */
    size_t rows = (size_t)scores.rows;
    trellis.stride = alloc_array(rows * trellis.places, 1, error);
    trellis.source = trellis.stride ? alloc_array(rows * steps, sizeof(int16_t), error) : NULL;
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

/* A swap breaks the order three times and a skip once, so a step that seems missing is looked for
 * again wherever it may be. */
GArray *visits_read(Matrix scores, const Rules *rules, VisitOptions options, int *classes,
                    GError **error) {
    g_autoptr(GArray) visits = read_once(scores, rules, options, NULL, classes, error);
    g_autofree bool *missing = g_new(bool, rules->steps);
    for (int step = 0; step < rules->steps; step++)
        missing[step] = !task_graph_step(rules->reference.graph, step)->optional;
    for (guint i = 0; visits && i < visits->len; i++)
        missing[g_array_index(visits, Visit, i).step] = false;
    if (!visits || !memchr(missing, true, rules->steps))
        return g_steal_pointer(&visits);
    return read_once(scores, rules, options, missing, classes, error);
}
