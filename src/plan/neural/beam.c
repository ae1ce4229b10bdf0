#include "plan/neural/beam.h"

#include "nn/choice.h"
#include "nn/shape.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_BEAM = 1024 };

typedef struct {
    int parent, step;
    double probability;
} Extension;

static int likeliest_first(const void *left, const void *right) {
    const Extension *a = left, *b = right;
    if (a->probability != b->probability)
        return a->probability > b->probability ? -1 : 1;
    return a->parent != b->parent ? a->parent - b->parent : a->step - b->step;
}

/* Every plan followed by every step, sorted. */
static Extension *extensions_of(Tape *tape, const GArray *plans, Matrix chances) {
    Extension *extensions = tape_alloc(tape, matrix_size(chances) * sizeof(Extension));
    if (!extensions)
        return NULL;
    for (int p = 0; p < chances.rows; p++)
        for (int step = 0; step < chances.cols; step++) {
            /* fmaxf turns a damaged model's NaN into 0, which can be sorted. */
            double chance = fmaxf(matrix_row(chances, p)[step], 0);
            extensions[p * chances.cols + step] =
                (Extension){p, step, g_array_index(plans, Plan, p).probability * chance};
        }
    qsort(extensions, matrix_size(chances), sizeof(Extension), likeliest_first);
    return extensions;
}

/* Replaces the plans by their best extensions, and returns the states of those. */
static Node *extend(const BeamModel *model, Tape *tape, Node *states, int t, int width,
                    GArray *plans) {
    Node *chances = nn_softmax(tape, model->score_steps(model->data, tape, states, t));
    const Extension *best = chances ? extensions_of(tape, plans, chances->value) : NULL;
    if (!best)
        return NULL;
    int kept = (int)MIN((size_t)width, matrix_size(chances->value));
    int parents[WIDEST_BEAM] = {0}, steps[WIDEST_BEAM] = {0};
    guint before = plans->len;
    for (int i = 0; i < kept; i++) {
        Plan plan = g_array_index(plans, Plan, best[i].parent);
        parents[i] = best[i].parent;
        steps[i] = plan.steps[plan.horizon++] = best[i].step;
        plan.probability = best[i].probability;
        g_array_append_val(plans, plan);
    }
    g_array_remove_range(plans, 0, before);
    return model->advance(model->data, tape, nn_picked(tape, states, parents, kept),
                          nn_one_hot(tape, steps, kept, chances->value.cols), t);
}

Node *beam_search(const BeamModel *model, Tape *tape, Node *start, int horizon, int width,
                  GArray *plans, GError **error) {
    Plan empty = {.probability = 1};
    g_array_append_val(plans, empty);
    Node *states = start;
    for (int t = 0; t < horizon && states; t++)
        states = extend(model, tape, states, t, CLAMP(width, 1, WIDEST_BEAM), plans);
    return tape_check(tape, error) ? states : NULL;
}
