#include "model/posterior.h"

#include "math/linear.h"

#include <math.h>
#include <string.h>

/* No span is longer than this many steps of average length. */
static const float LONGEST_SPAN = 12;
/* Evidence grows ever less once steps lie this far apart. Their scatter has heavier tails than the
 * model's, so without a bound a few odd cells would outweigh any duration and order. */
static const float PLAIN_SEPARATION = 20;
/* The best guess has the most cells that are expected to be right. Transitions count this much
 * beside a cell, so that a near tie does not flicker. */
static const float LINK_SCALE = 0.02F;

void posterior_clear(Posterior *posterior) {
    matrix_clear(&posterior->occupancy);
    matrix_clear(&posterior->weights);
    matrix_clear(&posterior->counts);
    matrix_clear(&posterior->level);
    g_clear_pointer(&posterior->labels, g_free);
}

/* Over a span each of these is constant: its probability p, its weight w, and the two factors of
 * w * u = (2 t + 1) * rise - start. So spans are summed by their differences at either end. */
typedef struct {
    double probability, weight, rise, start;
} Change;

typedef struct {
    Posterior *posterior;
    const Cells *cells;
    Tally tally;
    int labels;
    float guess_weight;
    int *pins_before; /* for each cell, and the end */
    float *logs;      /* of each length */
    Change *changes;  /* (cells + 1) x labels */
} Summing;

static void summing_clear(Summing *summing) {
    g_free(summing->pins_before);
    g_free(summing->logs);
    g_free(summing->changes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Summing, summing_clear)

static bool summing_start(Summing *summing, GError **error) {
    Posterior *posterior = summing->posterior;
    int count = summing->cells->values.rows, width = summing->cells->values.cols;
    int labels = summing->labels;
    posterior_clear(posterior);
    if (!matrix_alloc(&posterior->occupancy, count, labels, error) ||
        !matrix_alloc(&posterior->weights, count, 2 * labels, error) ||
        !matrix_alloc(&posterior->counts, 1, tally_size(labels, width), error) ||
        !(posterior->labels = alloc_new(int, count, error)) ||
        !(summing->pins_before = alloc_new(int, count + 1, error)) ||
        !(summing->logs = alloc_new(float, count + 1, error)) ||
        !(summing->changes = alloc_new(Change, (size_t)(count + 1) * labels, error)))
        return false;
    summing->tally = tally_at(posterior->counts.data, labels, width);
    for (int t = 0; t < count; t++) {
        summing->pins_before[t + 1] =
            summing->pins_before[t] + (summing->cells->pinned[t] != NO_LABEL);
        summing->logs[t + 1] = logf((float)t + 1);
    }
    return true;
}

static void add_span(void *data, int label, int first, int end, float probability) {
    Summing *summing = data;
    bool pinned = summing->pins_before[end] > summing->pins_before[first];
    float weight = probability * (pinned ? 1 : summing->guess_weight), size = (float)(end - first);
    Change change = {probability, weight, weight / size, (double)(weight / size) * (first + end)};
    for (int side = 0; side < 2; side++) {
        Change *at = &summing->changes[(size_t)(side ? end : first) * summing->labels + label];
        double sign = side ? -1 : 1;
        at->probability += sign * change.probability;
        at->weight += sign * change.weight;
        at->rise += sign * change.rise;
        at->start += sign * change.start;
    }
    float *durations = matrix_row(summing->tally.durations, label),
          log = summing->logs[end - first];
    durations[0] += weight;
    durations[1] += weight * log;
    durations[2] += weight * log * log;
    summing->tally.cells[label] += weight * size;
    summing->tally.cells[summing->labels + label] += weight * (size - 1 / size) / 3;
}

static void summing_finish(const Summing *summing) {
    const Posterior *posterior = summing->posterior;
    for (int label = 0; label < summing->labels; label++) {
        Change sum = {0};
        for (int t = 0; t < posterior->occupancy.rows; t++) {
            Change change = summing->changes[(size_t)t * summing->labels + label];
            sum = (Change){sum.probability + change.probability, sum.weight + change.weight,
                           sum.rise + change.rise, sum.start + change.start};
            float *weights = matrix_row(posterior->weights, t);
            matrix_row(posterior->occupancy, t)[label] = (float)CLAMP(sum.probability, 0, 1);
            weights[label] = (float)sum.weight;
            weights[summing->labels + label] = (float)((2 * t + 1) * sum.rise - sum.start);
        }
    }
    matrix_multiply(summing->tally.sums, 1, posterior->weights, TRANSPOSED, summing->cells->values,
                    AS_IS, 0);
}

static void count_transitions(const Summing *summing, const int *labels) {
    int count = summing->cells->values.rows, steps = summing->labels - 1, before = steps;
    for (int t = 0; t <= count; t++) {
        int label = t < count ? labels[t] : steps;
        if (t < count && (label == steps || (t > 0 && label == labels[t - 1])))
            continue;
        bool pinned = summing->cells->pinned[MIN(t, count - 1)] != NO_LABEL;
        float weight = pinned ? 1 : summing->guess_weight;
        if (label != NO_LABEL && before != NO_LABEL) {
            matrix_row(summing->tally.transitions, before)[label] += weight;
            *summing->tally.pauses += t > 0 && labels[t - 1] == steps ? weight : 0;
        }
        before = label;
    }
}

bool posterior_of_labels(Posterior *posterior, const Cells *cells, const int *labels, int steps,
                         float guess_weight, GError **error) {
    g_auto(Summing) summing = {posterior, cells, .labels = steps + 1, guess_weight};
    if (!summing_start(&summing, error))
        return false;
    int count = cells->values.rows;
    memcpy(posterior->labels, labels, count * sizeof *labels);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && labels[end] == labels[first])
            end++;
        if (labels[first] != NO_LABEL)
            add_span(&summing, labels[first], first, end, 1);
    }
    count_transitions(&summing, labels);
    summing_finish(&summing);
    return true;
}

bool parameters_estimate(Parameters *parameters, Tally tally, Matrix precision, float length,
                         GError **error) {
    parameters->length = length;
    return emissions_estimate(&parameters->emissions, tally, precision, length, error) &&
           dynamics_estimate(&parameters->dynamics, tally, length, error);
}

void parameters_clear(Parameters *parameters) {
    emissions_clear(&parameters->emissions);
    dynamics_clear(&parameters->dynamics);
}

static bool infer_in(Summing *summing, Lattice lattice, SpanScores scores, bool counts_only,
                     bool *possible, GError **error) {
    Posterior *posterior = summing->posterior;
    double total = 0;
    g_autofree float *uses = alloc_new(float, lattice.links->len, error);
    if (!uses || !semi_markov_posterior(lattice, scores, add_span, summing, uses, &total, error))
        return false;
    *possible = total > -INFINITY;
    if (!*possible)
        return true;
    summing_finish(summing);
    float pinned = (float)summing->pins_before[scores.level.rows] / (float)scores.level.rows;
    lattice_count(summing->tally, lattice, uses, pinned + (1 - pinned) * summing->guess_weight);
    return counts_only || lattice_best_labels(lattice, posterior->occupancy, LINK_SCALE,
                                              scores.pinned, posterior->labels, error);
}

bool posterior_infer(Posterior *posterior, const Parameters *parameters, Inference inference,
                     const Cells *cells, const Constraints *constraints, GError **error) {
    const Dynamics *dynamics = &parameters->dynamics;
    int count = cells->values.rows, labels = dynamics->steps + 1;
    float weight = inference.evidence / parameters->length /
                   (1 + emissions_usual_separation(&parameters->emissions) / PLAIN_SEPARATION);
    g_auto(Summing) summing = {posterior, cells, .labels = labels, 1};
    g_auto(Matrix) slope = {0}, durations = {0};
    if (!summing_start(&summing, error) || !matrix_alloc(&posterior->level, count, labels, error) ||
        !matrix_alloc(&slope, count, labels, error) ||
        !dynamics_duration_table(dynamics, MIN(count, (int)(LONGEST_SPAN * parameters->length)),
                                 &durations, error))
        return false;
    emissions_score(&parameters->emissions, cells->values, weight, posterior->level, slope);
    /* Over d cells, u squared sums to (d - 1 / d) / 3. */
    for (int label = 0; label < labels; label++) {
        float cost = weight * emissions_separation(&parameters->emissions, labels + label) / 2;
        float bonus = inference.bonus && label < dynamics->steps ? inference.bonus[label] : 0;
        for (int d = 1; d <= durations.cols; d++)
            matrix_row(durations, label)[d - 1] += bonus - cost * ((float)d - 1 / (float)d) / 3;
    }
    SpanScores scores = {posterior->level, slope, durations, cells->boundary, cells->pinned};
    bool possible = false;
    if (constraints_give_order(constraints)) {
        const GArray *transcript = constraints->transcript;
        g_auto(Lattice) ordered =
            lattice_in_order(dynamics, cells, transcript && transcript->len ? transcript : NULL);
        if (!infer_in(&summing, ordered, scores, inference.counts_only, &possible, error))
            return false;
    }
    if (possible)
        return true;
    summing.guess_weight = inference.guess_weight;
    g_auto(Lattice) any =
        lattice_any_order(dynamics, cells, inference.order_weight, inference.cyclic);
    return infer_in(&summing, any, scores, inference.counts_only, &possible, error) &&
           (possible || fail(error, ERROR_INPUT,
                             "the features are too large to compute with; scale them down"));
}
