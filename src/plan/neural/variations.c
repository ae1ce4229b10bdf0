#include "plan/neural/variations.h"

#include "math/linear.h"
#include "plan/edge_samples.h"

#include <string.h>

static int label_of(const Variations *variations, int state) {
    return variations->by_step ? demonstrations_label(variations->shown, state) : 0;
}

/* Leaves whole rows in `deviations`. */
static bool project_samples(Variations *variations, const Network *network, GError **error) {
    const Demonstrations *shown = variations->shown;
    int states = SIDES * shown->count, most = states * edge_samples_most(shown), at = 0;
    g_auto(Matrix) rows = {0};
    if (!matrix_alloc(&rows, most, shown->width, error) ||
        !matrix_alloc(&variations->deviations, most, SEEN_SIZE, error) ||
        !(variations->weights = alloc_new(float, most, error)) ||
        !(variations->first = alloc_new(int, states + 1, error)))
        return false;
    for (int state = 0; state < states; state++) {
        EdgeSample samples[MOST_EDGE_SAMPLES];
        int count = edge_samples(shown, state, samples);
        for (int i = 0; i < count; i++, at++) {
            observation_inner_mean(samples[i].observation, state % SIDES == OPENING,
                                   matrix_row(rows, at));
            variations->weights[at] = samples[i].weight;
        }
        variations->first[state + 1] = at;
    }
    projection_apply(network->sight, rows, variations->deviations);
    return true;
}

/* Takes each label's mean out of its rows. Then, as the default planner does, it draws the mean
 * toward 0 along each axis by the share that is chance. counts has each label's observations. */
static void separate_means(Variations *variations, const float *counts) {
    int states = SIDES * variations->shown->count;
    for (int state = 0; state < states; state++)
        for (int i = variations->first[state]; i < variations->first[state + 1]; i++)
            vector_add_scaled(matrix_row(variations->means, label_of(variations, state)),
                              variations->weights[i] / counts[label_of(variations, state)],
                              matrix_row(variations->deviations, i), SEEN_SIZE);
    float between[SEEN_SIZE] = {0}, within[SEEN_SIZE] = {0};
    for (int state = 0; state < states; state++) {
        const float *mean = matrix_row(variations->means, label_of(variations, state));
        for (int i = variations->first[state]; i < variations->first[state + 1]; i++)
            for (int c = 0; c < SEEN_SIZE; c++) {
                float deviation = matrix_row(variations->deviations, i)[c] -= mean[c];
                between[c] += variations->weights[i] * mean[c] * mean[c];
                within[c] += variations->weights[i] * deviation * deviation;
            }
    }
    for (int label = 0; label < variations->means.rows; label++)
        for (int c = 0; c < SEEN_SIZE; c++)
            matrix_row(variations->means, label)[c] *=
                counts[label] * between[c] / (counts[label] * between[c] + within[c] + FLT_MIN);
}

bool variations_init(Variations *variations, const Demonstrations *shown, const Network *network,
                     GError **error) {
    *variations = (Variations){shown, network->knows_steps};
    g_autofree float *counts = g_new0(float, SIDES * shown->steps);
    for (int state = 0; state < SIDES * shown->count; state++)
        counts[label_of(variations, state)]++;
    if (!matrix_alloc(&variations->means, SIDES * shown->steps, SEEN_SIZE, error) ||
        !project_samples(variations, network, error))
        return false;
    separate_means(variations, counts);
    return true;
}

void variations_clear(Variations *variations) {
    matrix_clear(&variations->means);
    matrix_clear(&variations->deviations);
    g_clear_pointer(&variations->weights, g_free);
    g_clear_pointer(&variations->first, g_free);
}

void variations_draw(const Variations *variations, int state, bool own, Random *random,
                     float *seen) {
    int lender = own || !variations->by_step
                     ? state
                     : SIDES * random_below(random, variations->shown->count) + state % SIDES;
    int sample = variations->first[lender];
    double left = random_uniform(random);
    while (sample + 1 < variations->first[lender + 1] && (left -= variations->weights[sample]) > 0)
        sample++;
    memcpy(seen, matrix_row(variations->deviations, sample), SEEN_SIZE * sizeof(float));
    vector_add_scaled(seen, 1, matrix_row(variations->means, label_of(variations, state)),
                      SEEN_SIZE);
}
